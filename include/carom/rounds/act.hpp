#pragma once

// The second phase of a round. Plans are read-only: a claim that holds all its particles fires.

#include "carom/rounds/plan.hpp"

namespace carom::rounds {

/// The particle as it was before its events at or after `time`. Their partners are told to check.
CAROM_HD Mover rewound(const World& world, int slot, double time) {
  Mover mover = world.particles.mover(slot);
  while (mover.flight.time >= time && mover.flight.previous >= 0) {
    double* logged_time = &world.log.entries[mover.flight.previous / 2].time;
    // An entry that is already void was undone by the partner, which knows.
    if (mover.flight.partner.is_particle() && load_shared(logged_time) != never) {
      atomic_min(world.dues + mover.flight.partner.index(), due::doubted);
    }
    store_shared(logged_time, never);
    mover = world.log.mover(mover.flight.previous, mover.body);
  }
  return mover;
}

CAROM_HD void set_flight(const World& world, const Epoch& epoch, int slot, const Mover& mover,
                         std::uint32_t bounds, std::uint32_t state) {
  world.particles.put(slot, mover);
  world.sketches[slot] = sketch_of(world, epoch, mover.flight, bounds);
  // A doubt raised in this same phase must survive.
  atomic_min(world.dues + slot, state);
}

/// Whether a particle's claim holds. A partner's own, earlier plan also stops it: nobody else may know of
/// that one.
CAROM_HD bool wins(const World& world, const Epoch& epoch, int slot, const Agenda& own) {
  const std::uint64_t word = claim_word(world, epoch, slot, own.plan);
  if (own.claim != word) return false;
  if (!own.plan.partner.is_particle() || own.plan.flight == Plan::undo) return true;
  const auto partner = static_cast<int>(own.plan.partner.index());
  const Agenda other = world.agendas[partner];
  if (other.claim != word) return false;
  const bool mutual = other.plan.partner.code == Partner::of(slot, own.plan.partner.parity()).code;
  if (mutual && other.plan.time == own.plan.time) return true;
  return !world.particles.before(partner, other.plan.event(), slot, own.plan.event());
}

template <class Group>
CAROM_HD void act(Group& group, const World& world, const Epoch& epoch, int slot) {
  const Agenda own = world.agendas[slot];
  if (!wins(world, epoch, slot, own)) return;
  const Plan& plan = own.plan;
  const std::uint32_t bounds = world.sketches[slot].bounds;
  if (plan.flight == Plan::undo) {
    set_flight(world, epoch, slot, rewound(world, slot, plan.time), bounds, due::restored);
    return;
  }
  if (!plan.partner.is_particle()) {
    const int entry = group.take(&world.ledger->logged);
    if (entry >= world.log.capacity) return;
    set_flight(world, epoch, slot, fire_solo_event(world, entry, slot, plan.event()), bounds, due::restored);
    return;
  }

  const auto partner = static_cast<int>(plan.partner.index());
  const std::uint32_t partner_bounds = world.sketches[partner].bounds;
  Mover a = world.particles.mover(slot);
  prefetch(world.particles.flights + partner);
  const int entry = group.take(&world.ledger->logged);
  if (entry >= world.log.capacity) return;
  Mover b = rewound(world, partner, plan.time);
  fire_collision(world, entry, slot, plan.event(), a, b);
  set_flight(world, epoch, slot, a, bounds, due::fresh);
  set_flight(world, epoch, partner, b, partner_bounds, due::fresh);
}

}  // namespace carom::rounds
