#pragma once

// The first phase of a round. Flights are read-only: particles search, and claim those they plan to meet.

#include "carom/rounds/draft.hpp"
#include "carom/rounds/search.hpp"

namespace carom::rounds {

/// The least word wins a particle: the latest round's, then roughly the earliest, then by lot.
///
/// Claims only keep two events off one particle, so they need not follow the full order; `act` sees to that.
/// The lot changes every round, so the first event of all cannot lose for ever.
CAROM_HD std::uint64_t claim_word(const World& world, const Epoch& epoch, int slot, const Plan& plan) {
  const std::uint32_t time =
      plan.undoes() ? 0 : 1 + (bits_as<std::uint32_t>(elapsed(world, epoch, plan.time)) >> 8);
  const std::uint32_t lot =
      (static_cast<std::uint32_t>(slot) ^ epoch.salt >> 3) * (epoch.salt | 1) & 0x1FFFFFFF;
  return static_cast<std::uint64_t>(last_round - epoch.round) << 53 | std::uint64_t{time} << 29 | lot;
}

enum class Next { rest, search, act };

CAROM_HD Next stake(const World& world, const Epoch& epoch, int slot, const Plan& plan) {
  if (plan.time >= epoch.horizon) return Next::rest;
  if (plan.partner.index() == Partner::nobody) {
    atomic_min(&world.ledger->signals.exit, ordered(plan.time));
    return Next::rest;
  }
  const std::uint64_t word = claim_word(world, epoch, slot, plan);
  atomic_min(&world.agendas[slot].claim, word);
  if (plan.partner.is_particle() && !plan.undoes())
    atomic_min(&world.agendas[plan.partner.index()].claim, word);
  return Next::act;
}

CAROM_HD std::uint32_t due_word(const World& world, const Epoch& epoch, double time) {
  return greater(bits_as<std::uint32_t>(elapsed(world, epoch, time)), due::planned);
}

CAROM_HD Next adopt(const World& world, const Epoch& epoch, int slot, const Plan& plan) {
  world.agendas[slot].plan = plan;
  world.dues[slot] = due_word(world, epoch, plan.time);
  return stake(world, epoch, slot, plan);
}

/// A plan to undo the earliest of a particle's events that its partner has undone.
CAROM_HD Plan first_orphan(const World& world, int slot) {
  Plan orphan;
  for (const Flight* flight = world.particles.flights + slot; flight->previous >= 0;
       flight = world.log.flights + flight->previous) {
    if (world.log.entries[flight->previous / 2].time == never)
      orphan = {flight->time, flight->partner, Plan::undo};
  }
  return orphan;
}

/// What a particle that is doubted, or whose plan has come due, does in this round.
CAROM_HD Next triage(const World& world, const Epoch& epoch, int slot, std::uint32_t state) {
  if (state == due::doubted) {
    const Plan orphan = first_orphan(world, slot);
    // Whatever lies past the end is undone when the epoch closes.
    return orphan.time < epoch.end ? adopt(world, epoch, slot, orphan) : Next::search;
  }
  const Plan plan = fetch(&world.agendas[slot].plan);
  // A refuted draft counts as made in round 0.
  const bool stale =
      plan.partner.is_particle() && world.agendas[plan.partner.index()].changed >= plan.round();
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
  const auto file = [&](int slot, std::uint32_t state) {
    const Next next = triage(world, epoch, slot, state);
    if (next == Next::search) group.push(tile.searchers, slot);
    if (next == Next::act) group.push(tile.claimants, slot);
  };
  if (tile.first == 0 && group.lane() == group.lanes() - 1)
    world.ledger->signals.logged = world.ledger->logged;

  group.for_each_due(world.dues, tile, due_word(world, epoch, epoch.horizon),
                     [&](int slot, std::uint32_t state) {
                       if (state != due::doubted && state < due::planned) {
                         group.push(tile.searchers, slot);
                       } else if (tile.last - tile.first <= group.lanes()) {
                         file(slot, state);
                       } else {
                         group.push(tile.unsure, slot);
                       }
                     });
  group.sync();
  const int unsure = *tile.unsure.size;
  if (unsure == 0) return;
  for (int index = group.lane(); index < unsure; index += group.lanes()) {
    const int slot = tile.unsure.slots[index];
    file(slot, world.dues[slot]);
  }
  group.sync();
}

/// Searches for every slot of a list, and adds those that then make a claim to `claimants`.
template <class Group>
CAROM_HD void search_all(Group& group, const World& world, const Epoch& epoch, const int* searchers,
                         int count, const Worklist& claimants) {
  if (count == 0) return;
  const int lane_bits = group.lane_bits_per_search(count);
  const int lane = group.lane() & ((1 << lane_bits) - 1);
  for (int index = group.lane() >> lane_bits; index < count; index += group.lanes() >> lane_bits) {
    group.look_ahead(world, searchers, index, count);
    const int slot = searchers[index];
    const Encounter event =
        group.earliest(world.particles, slot, search<Group>(world, epoch, slot, lane, lane_bits), lane_bits);
    if (lane == 0 && adopt(world, epoch, slot, Plan::exact(event, epoch.round)) == Next::act)
      group.push(claimants, slot);
  }
}

/// As `search_all`, with drafts. The slots that need an exact search go to `hard`.
template <class Group>
CAROM_HD void draft_all(Group& group, const World& world, const Epoch& epoch, const int* searchers, int count,
                        const Worklist& claimants, const Worklist& hard) {
  const int lane_bits = group.lane_bits_per_search(count);
  const int lane = group.lane() & ((1 << lane_bits) - 1);
  for (int index = group.lane() >> lane_bits; index < count; index += group.lanes() >> lane_bits) {
    group.look_ahead(world, searchers, index, count);
    const int slot = searchers[index];
    const Plan plan = draft(group, world, epoch, slot, lane, lane_bits);
    if (lane != 0) continue;
    if (plan.is_refuted()) {
      group.push(hard, slot);
    } else if (adopt(world, epoch, slot, plan) == Next::act) {
      group.push(claimants, slot);
    }
  }
}

/// Drafts a tile's plans, unless a sample shows that few would do, as near jamming. For a group of one lane.
/// Returns how many searchers it has dealt with.
template <class Group>
CAROM_HD int draft_tile(Group& group, const World& world, const Epoch& epoch, const Tile& tile) {
  constexpr int sample = 16;
  const Worklist& hard = tile.unsure;
  *hard.size = 0;
  int done = 0;
  for (int count = lesser(sample, *tile.searchers.size); count > 0 && 2 * *hard.size <= done;
       count = *tile.searchers.size - done) {
    draft_all(group, world, epoch, tile.searchers.slots + done, count, tile.claimants, hard);
    done += count;
  }
  for (int index = 0; index < *hard.size; ++index) tile.searchers.slots[--done] = hard.slots[index];
  return done;
}

/// The whole plan phase of one tile.
template <class Group>
CAROM_HD void plan_tile(Group& group, const World& world, const Epoch& epoch, const Tile& tile) {
  const std::uint64_t began = world.profile ? group.ticks() : 0;
  triage_tile(group, world, epoch, tile);
  const std::uint64_t triaged = world.profile ? group.ticks() : 0;
  const int searchers = *tile.searchers.size;
  int drafted = 0;
  if constexpr (Group::drafts) drafted = may_draft(world) ? draft_tile(group, world, epoch, tile) : 0;
  search_all(group, world, epoch, tile.searchers.slots + drafted, searchers - drafted, tile.claimants);
  group.sync();

  if (group.lane() != 0) return;
  if (*tile.claimants.size > 0) store_shared(&world.ledger->signals.busy_round, epoch.round);
  if (!world.profile) return;
  atomic_add(&world.ledger->searches, static_cast<std::uint64_t>(searchers));
  atomic_add(&world.ledger->triage_ticks, triaged - began);
  atomic_add(&world.ledger->search_ticks, group.ticks() - triaged);
}

}  // namespace carom::rounds
