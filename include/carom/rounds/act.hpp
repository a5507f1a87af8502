#pragma once

// The second phase of a round: a claim that holds all its particles fires. Only it may change them.

#include "carom/rounds/plan.hpp"

namespace carom::rounds {

/// Takes a particle back to before its events at or after `time`. Their partners are told to check.
CAROM_HD void rewind(const World& world, const Epoch& epoch, Mover& mover, double time) {
  while (mover.flight.time >= time && mover.flight.previous >= 0) {
    const Flight undone = mover.flight;
    mover = world.log.mover(undone.previous, mover.body);
    double* logged_time = &world.log.entries[undone.previous / 2].time;
    // An entry that is already void was undone by the partner, which knows.
    if (undone.partner.is_particle() && load_shared(logged_time) != never)
      atomic_min(world.dues + undone.partner.index(), doubt_word(world, epoch, undone.time));
    store_shared(logged_time, never);
  }
}

template <Write How>
CAROM_HD void set_flight(const World& world, const Epoch& epoch, int slot, const Mover& mover,
                         Ceiling top_speed, std::uint32_t state) {
  world.particles.put<How>(slot, mover);
  deposit<How>(world.sketches + slot, sketch_of(world, epoch, mover.flight, mover.body.radius, top_speed));
  world.agendas[slot].history = {static_cast<std::uint16_t>(epoch.round), top_speed};
  // A doubt raised in this same phase must survive.
  atomic_min(world.dues + slot, state);
}

/// Whether the partner may have an earlier event of its own. Nobody else may know of that one, so it must not
/// be lost. `changed` is that of the particle in `slot`.
template <bool Drafts>
CAROM_HD bool forestalled(const World& world, const Epoch& epoch, int slot, int changed, Encounter event,
                          const Plan& partners_plan) {
  if (Drafts && partners_plan.is_draft()) {
    const bool mutual =
        static_cast<int>(partners_plan.partner.index()) == slot && changed < partners_plan.round();
    return mutual ? partners_plan.rival() <= elapsed(world, epoch, event.time)
                  : partners_plan.time <= event.time;
  }
  const bool mutual = partners_plan.partner.code == Partner::of(slot, event.partner.parity()).code;
  if (mutual && partners_plan.time == event.time) return false;
  return world.particles.before(static_cast<int>(event.partner.index()), partners_plan.event(), slot, event);
}

CAROM_COLD void act_alone(const World& world, Epoch epoch, int slot, Encounter event, int entry) {
  const Mover before = world.particles.mover(slot);
  set_flight<Write::alone>(
      world, epoch, slot, fire_solo_event(world, entry, slot, event, before),
      top_speed_after(world, epoch, before.flight, world.agendas[slot].history.top_speed), due::unsearched);
}

CAROM_HD bool holds_itself(const World& world, const Epoch& epoch, int slot) {
  const Agenda own = fetch(world.agendas + slot);
  return own.claim == claim_word(world, epoch, slot, own.plan);
}

/// What an act reads that is settled before the claims are. If the claim loses, others may change it
/// meanwhile.
struct Claimant {
  int slot = 0;
  /// Undoing takes the same path as a collision, as its partner, so that the lanes of a warp stay together.
  int partner = 0;
  Plan plan;
  History history;
  Mover own;
  Mover other;

  CAROM_HD static Claimant at(const World& world, int slot) {
    const Plan plan = fetch(&world.agendas[slot].plan);
    const History history = fetch(&world.agendas[slot].history);
    const Mover own = world.particles.mover(slot);
    const int partner =
        plan.undoes() || !plan.partner.is_particle() ? slot : static_cast<int>(plan.partner.index());
    return {slot, partner, plan, history, own, world.particles.mover(partner)};
  }
};

template <class Group>
CAROM_HD void act(Group& group, const World& world, const Epoch& epoch, Claimant claimant) {
  auto& [slot, partner, plan, history, a, b] = claimant;
  const std::uint64_t claim = fetch(&world.agendas[slot].claim);
  const Agenda other = fetch(world.agendas + partner);
  const std::uint64_t word = claim_word(world, epoch, slot, plan);
  if (((claim ^ word) | (other.claim ^ word)) != 0) return;
  const bool undoes = plan.undoes();
  if (unless_lean(!undoes && !plan.partner.is_particle())) {
    const int entry = group.take(&world.ledger->logged);
    if (entry < world.log.capacity) act_alone(world, epoch, slot, plan.event(), entry);
    return;
  }

  Encounter event = plan.event();
  const bool drafted = Group::drafts && plan.is_draft();
  if (drafted) {
    const Approach approach = approach_of(world.rules, a.flight, slot, b.flight, partner);
    event = first_contact<false>(world.rules, approach, image_at(world.rules, approach, epoch.start),
                                 a.body.radius + b.body.radius, partner);
    if (plan.rival() <= elapsed(world, epoch, event.time)) {
      world.agendas[slot].plan.mark = Plan::refuted;
      return;
    }
  }
  if (!undoes && forestalled<Group::drafts>(world, epoch, slot, history.changed, event, other.plan)) {
    // With its true time the plan no longer outbids the earlier one.
    if (drafted) world.agendas[slot].plan = Plan::exact(event, epoch.round);
    return;
  }

  const int entry = undoes ? 0 : group.take(&world.ledger->logged);
  if (entry >= world.log.capacity) return;
  rewind(world, epoch, b, event.time);
  const Ceiling partners_speed = top_speed_after(world, epoch, b.flight, other.history.top_speed);
  if (!undoes) {
    const Ceiling speed = top_speed_after(world, epoch, a.flight, history.top_speed);
    fire_collision<Group::writes>(world, entry, slot, event, a, b);
    set_flight<Group::writes>(world, epoch, slot, a, speed, due::fresh + partner);
  }
  set_flight<Group::writes>(world, epoch, partner, b, partners_speed,
                            undoes ? due::restored : due::fresh + slot);
}

}  // namespace carom::rounds
