#pragma once

// The start of a round: which particles must search, and which may claim with the plans they have.

#include "carom/rounds/claim.hpp"

namespace carom::rounds {

/// The part of a flight that tells of the event which began it.
struct Birth {
  double time;
  Partner partner;
  int previous;

  CAROM_HD static Birth of(const Flight* flight) {
    return {fetch(&flight->time), fetch(&flight->partner), fetch(&flight->previous)};
  }
};

/// A plan to undo the earliest of a particle's events that its partner has undone, from `doubt` on.
CAROM_HD Plan first_orphan(const World& world, const Epoch& epoch, int slot, std::uint32_t doubt) {
  Plan orphan;
  for (Birth birth = Birth::of(world.particles.flights + slot);
       birth.previous >= 0 && doubt_word(world, epoch, birth.time) >= doubt;) {
    const double logged_time = fetch(&world.log.entries[birth.previous / 2].time);
    const Birth before = Birth::of(world.log.flights + birth.previous);
    if (logged_time == never) orphan = {birth.time, birth.partner, Plan::undo};
    birth = before;
  }
  return orphan;
}

/// What a particle that is doubted, or whose plan has come due, does in this round.
CAROM_HD Next triage(const World& world, const Epoch& epoch, int slot, std::uint32_t state,
                     const Plan& plan) {
  if (state < due::unsearched) {
    // An earlier orphan may still be waiting for the horizon.
    const Plan orphan = first_orphan(
        world, epoch, slot, plan.undoes() ? lesser(state, doubt_word(world, epoch, plan.time)) : state);
    // Whatever lies past the end is undone when the epoch closes.
    return orphan.time < epoch.end ? adopt(world, epoch, slot, orphan) : Next::search;
  }
  // A refuted draft counts as made in round 0.
  const bool stale =
      plan.partner.is_particle() && world.agendas[plan.partner.index()].history.changed >= plan.round();
  return stale ? Next::search : stake(world, epoch, slot, plan);
}

/// A list of slots that the lanes of one group fill together.
struct Worklist {
  int* slots = nullptr;
  int* size = nullptr;
};

/// A run of slots that one group works on: a thread block, or a single CPU thread. The lists start empty.
struct Tile {
  int first = 0;
  int last = 0;
  Worklist unsure;
  Worklist searchers;
  Worklist claimants;
};

/// Sorts a tile's due particles into searchers and claimants, which keeps a group's lanes on one kind of
/// work.
template <class Group>
CAROM_HD void triage_tile(Group& group, const World& world, const Epoch& epoch, const Tile& tile) {
  const std::uint32_t limit = due_word(world, epoch, epoch.horizon);
  const auto file = [&](int slot) {
    const std::uint32_t state = fetch(world.dues + slot);
    const Plan plan = fetch(&world.agendas[slot].plan);
    if (state > limit) return;
    const Next next = due::needs_search(state) ? Next::search : triage(world, epoch, slot, state, plan);
    if (next == Next::search) group.push(tile.searchers, slot);
    if (next == Next::act) group.push(tile.claimants, slot);
  };
  if (tile.first == 0 && group.lane() == group.lanes() - 1)
    world.ledger->signals.logged = world.ledger->logged;

  // With a lane for each particle, it is quickest to read all the plans along with the words.
  const bool small = tile.last - tile.first <= group.lanes();
  if (!small) {
    group.for_each_due(world.dues, tile, limit, [&](int slot, std::uint32_t state) {
      group.push(due::needs_search(state) ? tile.searchers : tile.unsure, slot);
    });
    group.sync();
  }
  const int unsure = small ? tile.last - tile.first : *tile.unsure.size;
  for (int index = group.lane(); index < unsure; index += group.lanes())
    file(small ? tile.first + index : tile.unsure.slots[index]);
  group.sync();
}

}  // namespace carom::rounds
