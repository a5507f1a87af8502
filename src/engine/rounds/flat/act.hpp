#pragma once

// The last step of a flat round.

#include "engine/rounds/flat/settle.hpp"

namespace carom::rounds::flat {

/// Whether a claimant's plan is to be carried out now, and is a pair's event or an undoing.
template <Model M>
CAROM_HD bool may_act_on_pair(const World<M>& world, const Epoch& epoch, int slot, const Plan& plan) {
  const Plan partners_plan = fetch(&world.agendas[second_party(slot, plan)].plan);
  const bool is_mutual = partners_plan.partner.code == Partner::of(slot, plan.partner.parity()).code;
  const bool is_free = has_won(world, epoch, slot, plan) && !plan.is_refuted() &&
                       !(world.rules.may_use(Feature::solo_events) && is_solo(plan));
  bool waits = partners_plan.time < plan.time;
  if (is_free && !plan.undoes() && !is_mutual && partners_plan.time == plan.time)
    waits = partner_may_go_first<true>(world, epoch, slot, last_round, plan.event(), partners_plan);
  return is_free && !waits;
}

/// As `rounds::act` without drafts, hits or kicks. It writes only once both new sketches are made, so that
/// the two are worked out side by side. An undoing writes its one particle twice.
template <Model M, class G>
CAROM_HD void act_on_pair(G& group, const World<M>& world, const Epoch& epoch, int slot) {
  if (!may_act_on_pair(world, epoch, slot, fetch(&own(world.agendas, slot)->plan))) return;
  Parties parties = Parties::of(world, slot);
  auto& [own_slot, plan, history, a, b] = parties;
  const int partner = second_party(slot, plan);
  const bool undoes = plan.undoes();
  History partners_history = world.agendas[partner].history;
  const int entry = undoes ? 0 : group.take(&world.words->logged);
  if (entry >= world.log.capacity) return;

  const bool undid_solo = rewind(world, epoch, partner, b, plan.time);
  partners_history.top_speed = top_speed_after(world, epoch, b.flight, partners_history.top_speed);
  history.top_speed = top_speed_after(world, epoch, a.flight, history.top_speed);
  if (undoes) {
    history = partners_history;
    a = b;
  } else {
    const int* listed = entry_for(world, slot, partner);
    fire_listed_pair(world, entry, slot, plan.event(), a, b, listed, shell_at(world, listed), Write::alone);
  }
  const Sketch sketch = sketch_of(world, epoch, a.flight, a.body, history.top_speed);
  const Sketch partners_sketch = sketch_of(world, epoch, b.flight, b.body, partners_history.top_speed);
  const int round = epoch.round;
  put_flight(world, round, slot, a, sketch, history, undoes ? due::restored : due::fresh + partner,
             Write::alone, SideSet::of_pairs);
  put_flight(world, round, partner, b, partners_sketch, partners_history,
             undoes ? due::restored : due::fresh + slot, Write::alone, SideSet::of_pairs);
  note_solo_times(world, epoch, parties, partners_history, undid_solo);
}

/// A kick takes far longer than a collision, and the round waits for it. So where kicks are rare, they
/// fire together in every fourth round. Until then their claims hold their later events back.
template <Model M>
CAROM_HD bool do_kicks_wait(const World<M>& world, const Epoch& epoch) {
  constexpr double rare_kicks_per_step = 0.04;
  return epoch.round % 4 != 0 && epoch.horizon < epoch.end &&
         world.rules.physics.kicks.rate * world.step < rare_kicks_per_step;
}

template <Model M, class G>
CAROM_HD void act_if_solo(G& group, const World<M>& world, const Epoch& epoch, int slot) {
  const Plan plan = fetch(&own(world.agendas, slot)->plan);
  if (plan.partner.index() == Partner::kick && do_kicks_wait(world, epoch)) return;
  if (is_solo(plan) && has_won(world, epoch, slot, plan)) act_alone(group, world, epoch, slot, plan.event());
}

}  // namespace carom::rounds::flat
