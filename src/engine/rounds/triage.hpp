#pragma once

// The start of a round: which particles must search, and which may claim with the plans they have.

#include "engine/rounds/claim.hpp"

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

/// An orphan is an event that only its other party has undone. This is a plan to undo a particle's earliest,
/// from `notice` on.
template <Model M>
CAROM_HD Plan first_orphan(const World<M>& world, const Epoch& epoch, int slot, std::uint32_t notice) {
  Plan orphan;
  for (Birth birth = Birth::of(world.particles.flights + slot);
       birth.previous >= 0 && undo_notice(world, epoch, birth.time) >= notice;) {
    const double logged_time = fetch(&world.log.entries[birth.previous / 2].time);
    const Birth before = Birth::of(world.log.flights + birth.previous);
    if (logged_time == never) orphan = {birth.time, birth.partner, Plan::undo};
    birth = before;
  }
  return orphan;
}

/// A stale draft still rules out all other events while it is valid. So if its partner has turned away before
/// their contact, the search can wait until then, and a collision often spares it. Returns whether it waits.
template <Model M>
CAROM_HD bool postpone_search(const World<M>& world, const Epoch& epoch, int slot, Plan draft) {
  if (!draft.is_draft()) return false;
  const double until = clock_at(world, epoch, surely_before(draft.valid_until()));
  if (until < epoch.horizon) return false;
  const float turned = fetch(&world.sketches[draft.partner.index()].time);
  if (turned >= surely_before(elapsed(world, epoch, draft.time))) return false;
  // It keeps its round, and so stays stale.
  draft.time = until;
  adopt(world, epoch, slot, draft);
  return true;
}

/// What a particle that has an undo notice, or whose plan has come due, does in this round.
template <bool Drafts, Model M>
CAROM_HD Next triage(const World<M>& world, const Epoch& epoch, int slot, std::uint32_t state,
                     const Plan& plan) {
  if (state < due::unsearched) {
    // An earlier orphan may still be waiting for the horizon.
    const Plan orphan = first_orphan(
        world, epoch, slot, plan.undoes() ? lesser(state, undo_notice(world, epoch, plan.time)) : state);
    // Whatever lies past the end is undone when the epoch closes.
    return orphan.time < epoch.end ? adopt(world, epoch, slot, orphan) : Next::search;
  }
  if (!plan.partner.is_particle()) return claim_if_due(world, epoch, slot, plan);
  // A refuted draft counts as made in round 0, so it is stale too.
  const History partners = fetch(&world.agendas[plan.partner.index()].history);
  if (partners.changed < plan.round()) return claim_if_due(world, epoch, slot, plan);
  // A restored flight may be the very one that the plan is about.
  return Drafts && partners.restored == 0 && postpone_search(world, epoch, slot, plan) ? Next::rest
                                                                                       : Next::search;
}

/// Sorts a tile's due particles into searchers and claimants, which keeps a group's lanes on one kind of
/// work.
template <Model M, TileGroup<M> G>
CAROM_HD void triage_tile(G& group, const World<M>& world, const Epoch& epoch, const Tile& tile) {
  const std::uint32_t limit = due_word(world, epoch, epoch.horizon);
  const auto file = [&](int slot) {
    const std::uint32_t state = fetch(world.dues + slot);
    const Plan plan = fetch(&world.agendas[slot].plan);
    if (state > limit) return;
    const Next next =
        due::needs_search(state) ? Next::search : triage<G::drafts>(world, epoch, slot, state, plan);
    if (next == Next::search) group.push(tile.searchers, slot);
    if (next == Next::act) group.push(tile.claimants, slot);
  };
  if (tile.first == 0 && group.lane() == group.lanes() - 1) world.words->signals.logged = world.words->logged;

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
