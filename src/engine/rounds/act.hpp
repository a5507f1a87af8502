#pragma once

// The second phase of a round: a claim that holds all its particles fires, or undoes. Only it may change
// them, or read what it may change.

#include "engine/rounds/plan.hpp"

namespace carom::rounds {

/// Takes a particle back to before its events at or after `time`. Their other parties belong to other
/// threads, so they only get an undo notice, and go back in a later round. Returns whether a hit or kick was
/// among them.
template <Model M>
CAROM_HD bool rewind(const World<M>& world, const Epoch& epoch, int slot, Mover& mover, double time) {
  bool undid_solo = false;
  while (mover.flight.time >= time && mover.flight.previous >= 0) {
    const Flight undone = mover.flight;
    CAROM_ASSERT(undone.previous / 2 < world.log.capacity && undone.time >= epoch.start);
    mover = world.log.mover(undone.previous, mover.body, SideSet::of_pairs);
    restore_shell(world, slot, undone);
    undid_solo = restore_after_solo(world, slot, undone) || undid_solo;
    double* logged_time = &world.log.entries[undone.previous / 2].time;
    // An entry that is void already was undone by the partner, which needs no notice.
    if (undone.partner.is_particle() && load_shared(logged_time) != never)
      atomic_min(world.dues + undone.partner.index(), undo_notice(world, epoch, undone.time));
    store_shared(logged_time, never);
  }
  return undid_solo;
}

/// `history` has the particle's new top speed.
template <Model M>
CAROM_HD void put_flight(const World<M>& world, int round, int slot, const Mover& mover, const Sketch& sketch,
                         History history, std::uint32_t state, Write how, SideSet set) {
  world.particles.put(slot, mover, how, set);
  deposit(world.sketches + slot, sketch, how);
  world.agendas[slot].history = {static_cast<std::uint16_t>(round & last_round), state == due::restored,
                                 world.rules.may_use(Feature::solo_events) && history.is_clear != 0,
                                 history.top_speed};
  // An undo notice that arrives in this same phase must survive.
  atomic_min(world.dues + slot, state);
}

template <Model M>
CAROM_HD void set_flight(const World<M>& world, const Epoch& epoch, int slot, const Mover& mover,
                         History history, std::uint32_t state, Write how, SideSet set) {
  put_flight(world, epoch.round, slot, mover,
             sketch_of(world, epoch, mover.flight, mover.body, history.top_speed), history, state, how, set);
}

/// Whether the partner may have an earlier event of its own. Its plan may be the only record of that event,
/// and would be lost if this one fired. `changed` is that of the particle in `slot`.
template <bool Drafts, Model M>
CAROM_HD bool partner_may_go_first(const World<M>& world, const Epoch& epoch, int slot, int changed,
                                   Encounter event, const Plan& partners_plan) {
  if (Drafts && partners_plan.is_draft()) {
    const bool mutual =
        static_cast<int>(partners_plan.partner.index()) == slot && changed < partners_plan.round();
    return mutual ? partners_plan.valid_until() <= elapsed(world, epoch, event.time)
                  : partners_plan.time <= event.time;
  }
  const bool mutual = partners_plan.partner.code == Partner::of(slot, event.partner.parity()).code;
  if (mutual && partners_plan.time == event.time) return false;
  return world.particles.before(static_cast<int>(event.partner.index()), partners_plan.event(), slot, event);
}

/// Whether a draft's event, now that its time is known, may not be the first. The particle must then search.
template <Model M>
CAROM_HD bool refutes(const World<M>& world, const Epoch& epoch, int slot, const Plan& draft,
                      Encounter event) {
  CAROM_ASSERT(event.time >= draft.time);
  if (draft.valid_until() > elapsed(world, epoch, event.time)) return false;
  world.agendas[slot].plan.mark = Plan::refuted;
  return true;
}

template <Model M>
CAROM_COLD void fire_alone(const World<M>& world, Epoch epoch, int slot, Encounter event, int entry) {
  const Mover before = world.particles.mover(slot);
  const Mover after = fire_solo_event(world, entry, slot, event, before);
  History history = world.agendas[slot].history;
  history.top_speed = top_speed_after(world, epoch, before.flight, history.top_speed);
  set_flight(world, epoch, slot, after, history, due::unsearched, Write::alone, SideSet::all);
  note_solo_time(world, epoch, slot, after, history.is_clear != 0);
}

/// Carries out a hit or kick whose claim has won.
template <Model M, Group<M> G>
CAROM_HD void act_alone(G& group, const World<M>& world, const Epoch& epoch, int slot, Encounter event) {
  const int entry = group.take(&world.words->logged);
  if (entry < world.log.capacity) fire_alone(world, epoch, slot, event, entry);
}

CAROM_HD bool is_solo(const Plan& plan) { return !plan.undoes() && !plan.partner.is_particle(); }

/// The other particle that a plan must hold; or its own, if there is none. Undoing so takes the path of a
/// collision's partner, and the lanes of a warp stay together.
CAROM_HD int second_party(int slot, const Plan& plan) {
  return plan.undoes() || !plan.partner.is_particle() ? slot : static_cast<int>(plan.partner.index());
}

/// Whether a particle's plan holds both its parties. Nobody writes claims in this phase, nor another's plan.
template <Model M>
CAROM_HD bool has_won(const World<M>& world, const Epoch& epoch, int slot, const Plan& plan) {
  const ClaimWord<M> own = fetch(claim_on(world, slot));
  const ClaimWord<M> other = fetch(claim_on(world, second_party(slot, plan)));
  // It has claimed in this round, so the lot alone says whose word that is.
  if constexpr (is_in_shared_memory<M>)
    return ((own ^ other) | (own ^ lot_of(epoch, slot)) << (32 - slot_bits<M>)) == 0;
  const ClaimWord<M> word = claim_word(world, epoch, slot, plan);
  return ((own ^ word) | (other ^ word)) == 0;
}

/// The first half of that test, which rules most losers out with one read.
template <Model M>
CAROM_HD bool holds_itself(const World<M>& world, const Epoch& epoch, int slot) {
  const ClaimWord<M> claim = fetch(claim_on(world, slot));
  return claim == claim_word(world, epoch, slot, fetch(&world.agendas[slot].plan));
}

/// What an act reads of its parties.
///
/// A CPU reads it once the claim has won. A GPU reads it sooner, to hide the wait for memory: if the claim
/// wins, nobody has written to it meanwhile, and otherwise it is thrown away unused.
struct Parties {
  int slot = 0;
  Plan plan;
  History history;
  Mover own;
  Mover other;

  template <Model M>
  CAROM_HD static Parties of(const World<M>& world, int slot) {
    const Plan plan = fetch(&world.agendas[slot].plan);
    const History history = fetch(&world.agendas[slot].history);
    const Mover own = world.particles.mover(slot, SideSet::of_pairs);
    return {slot, plan, history, own, world.particles.mover(second_party(slot, plan), SideSet::of_pairs)};
  }
};

/// Fires a pair's event, and gives both its lists their new shell. `own_entry` is in the first one's.
template <Model M>
CAROM_HD void fire_listed_pair(const World<M>& world, int entry, int slot, Encounter event, Mover& a,
                               Mover& b, const int* own_entry, ShellIndex shell, Write how) {
  const int* partners_entry = entry_for(world, static_cast<int>(event.partner.index()), slot);
  // The copies differ only if one of the two has an orphan, which will take this event back with it.
  const ShellIndex partners_shell = partners_entry != nullptr ? shell_at(world, partners_entry) : shell;
  const ShellIndex next =
      shell_after(shell, fire_pair_event(world, entry, slot, event, a, b, {shell, partners_shell}, how));
  if constexpr (has_shells<M>) {
    if (next == shell && next == partners_shell) return;
    const Surfaces surfaces = surfaces_of(world.frame, world.pair_in(next, a.body, b.body));
    set_shell(world, own_entry, next, surfaces);
    set_shell(world, partners_entry, next, surfaces);
  }
}

/// After a pair's event or an undoing. Far from all surfaces the next kick stands, unless one was undone.
template <Model M>
CAROM_HD void note_solo_times(const World<M>& world, const Epoch& epoch, const Parties& parties,
                              History partners_history, bool undid_solo) {
  if (!world.rules.uses(Feature::solo_events)) return;
  const auto& [slot, plan, history, a, b] = parties;
  if (!plan.undoes() && history.is_clear == 0) note_solo_time(world, epoch, slot, a, false);
  if (undid_solo || partners_history.is_clear == 0)
    note_solo_time(world, epoch, second_party(slot, plan), b, partners_history.is_clear != 0);
}

/// Carries a particle's plan out, if its claim has won.
template <bool MayBeSolo = true, class G, Model M>
requires Group<G, M> CAROM_HD void act(G& group, const World<M>& world, const Epoch& epoch, Parties parties) {
  auto& [slot, plan, history, a, b] = parties;
  const int partner = second_party(slot, plan);
  const Plan partners_plan = fetch(&world.agendas[partner].plan);
  History partners_history = fetch(&world.agendas[partner].history);
  // Where the box deforms, a speed against the flow is quicker read than worked out, unless memory is the
  // bound. A flight that rewinding brings back has ended before, so it is in the top speed already.
  constexpr bool reads_speeds = !G::drafts && Rules<M>::may_use(Feature::deformation);
  if constexpr (reads_speeds) {
    history.top_speed = greater(history.top_speed, speed_bound(fetch(world.sketches + slot).velocity));
    partners_history.top_speed =
        greater(partners_history.top_speed, speed_bound(fetch(world.sketches + partner).velocity));
  }
  if (!has_won(world, epoch, slot, plan)) return;
  const bool undoes = plan.undoes();
  const bool drafted = G::drafts && plan.is_draft();
  Encounter event = plan.event();

  if (MayBeSolo && world.rules.may_use(Feature::solo_events) && is_solo(plan))
    return act_alone(group, world, epoch, slot, event);

  // Triage has sent every stale plan back to search, so the partner's path is the one that was searched.
  CAROM_ASSERT(undoes || partners_history.changed < plan.round());
  const int* own_entry = undoes ? nullptr : entry_for(world, slot, partner);
  const ShellIndex shell = undoes ? 0 : shell_at(world, own_entry);
  if (drafted) {
    const Approach approach = approach_of(world.rules, a.flight, slot, b.flight, partner);
    event = next_in_image(world.rules, world.pair_in(shell, a.body, b.body), approach,
                          image_at(world.rules, approach, epoch.start), partner);
    if (refutes(world, epoch, slot, plan, event)) return;
  }
  if (!undoes && partner_may_go_first<G::drafts>(world, epoch, slot, history.changed, event, partners_plan)) {
    // With its true time the plan no longer outbids the earlier one.
    if (drafted) world.agendas[slot].plan = Plan::exact(event, epoch.round);
    return;
  }

  // With the log full nothing fires, and the next plan phase ends the epoch.
  const int entry = undoes ? 0 : group.take(&world.words->logged);
  if (entry >= world.log.capacity) return;
  const bool undid_solo = rewind(world, epoch, partner, b, event.time);
  if constexpr (!reads_speeds)
    partners_history.top_speed = top_speed_after(world, epoch, b.flight, partners_history.top_speed);
  if (!undoes) {
    if constexpr (!reads_speeds)
      history.top_speed = top_speed_after(world, epoch, a.flight, history.top_speed);
    fire_listed_pair(world, entry, slot, event, a, b, own_entry, shell, G::writes);
    set_flight(world, epoch, slot, a, history, due::fresh + partner, G::writes, SideSet::of_pairs);
  }
  set_flight(world, epoch, partner, b, partners_history, undoes ? due::restored : due::fresh + slot,
             G::writes, SideSet::of_pairs);
  note_solo_times(world, epoch, parties, partners_history, undid_solo);
}

}  // namespace carom::rounds
