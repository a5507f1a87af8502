#pragma once

// One step of the classic event loop, as one thread sees it. After the argmin has selected the earliest time,
// every particle goes through `move` and then `collide`; then `predict` runs for the targets that `collide`
// listed.

#include "carom/argmin/world.hpp"
#include "carom/store/fire.hpp"

namespace carom::argmin {

/// Brings a particle to the selected time, in scratch, and puts its event forward if that is due then.
CAROM_HD void move(const World& world, int particle) {
  Control& control = *world.control;
  const double time = control.selected_time;
  const bool active = time < control.budget.until && control.has_budget();
  if (particle == 0) {
    control.active = active ? 1 : 0;
    control.target_count = 0;
  }
  if (!active) return;
  world.moved[particle] = position_at(world.rules, world.particles.flights[particle], time);
  if (world.times[particle] != time) return;
  const std::uint64_t rank = rank_of(particle, world.partners[particle]);
  if (particle == control.selected) {
    control.selected_rank = rank;
  } else {
    atomic_min(&control.tied_rank, rank);
  }
}

CAROM_HD void fire(const World& world, int first, Encounter event) {
  Control& control = *world.control;
  const Particles& particles = world.particles;
  if (event.partner.is_particle()) {
    const auto second = static_cast<int>(event.partner.index());
    Mover a = particles.mover(first);
    Mover b = particles.mover(second);
    fire_collision(world, control.logged++, first, event, a, b);
    particles.put(first, a);
    particles.put(second, b);
    --control.budget.collisions;
    --control.budget.events;
  } else if (event.partner.index() != look_ahead) {
    particles.put(first, fire_solo_event(world, control.logged++, first, event));
    --control.budget.events;
  }
  --control.steps_left;
  control.now = event.time;
  control.status = control.has_budget() ? event.time : stopped;
}

/// The thread of particle 0 fires the event. Every thread lists its particle if that event spoils its plan.
CAROM_HD void collide(const World& world, int particle) {
  Control& control = *world.control;
  if (control.active == 0) {
    if (particle == 0) control.status = stopped;
    return;
  }
  const std::uint64_t rank = lesser(control.selected_rank, control.tied_rank);
  const std::uint32_t first = first_of(rank);
  const Partner second = second_of(rank);
  const auto takes_part = [&](std::uint32_t index) {
    return index == first || (second.is_particle() && index == second.index());
  };
  if (takes_part(particle) ||
      (second.index() != look_ahead && takes_part(world.partners[particle].index()))) {
    world.targets[atomic_add(&control.target_count, 1)] = particle;
  }
  if (particle == 0) fire(world, static_cast<int>(first), {control.selected_time, second});
}

/// Among one particle's events, the order of the partners' codes is the order of the ranks.
struct Earlier {
  CAROM_HD Encounter operator()(Encounter a, Encounter b) const {
    return b.time < a.time || (b.time == a.time && b.partner.code < a.partner.code) ? b : a;
  }
};

/// The first of a target's wall hit, its kick, and the time by which it has used up its half of the way to an
/// image that predictions leave out.
CAROM_HD Encounter predict_alone(const World& world, int target, double now) {
  const Rules& rules = world.rules;
  const Flight& flight = world.particles.flights[target];
  Encounter first;
  if (world.image_distance < never) {
    const double room = 0.49 * (world.image_distance - 2 * world.largest_radius * rules.scale(now));
    const double speed =
        norm(velocity_at(rules, flight, now)) + world.largest_radius * rules.physics.growth_rate;
    const double top_speed = rules.has_gravity ? std::sqrt(speed * speed + 2 * world.gravity * room) : speed;
    first = {greater(now + room / top_speed, just_after(now)), Partner::of(look_ahead)};
  }
  if (!rules.has_solo_events) return first;
  return Earlier{}(first, next_solo_event(world, target, flight, world.particles.body(target).radius));
}

/// A target's first contact with the particles `first`, `first` + `stride` and so on.
CAROM_HD Encounter predict_pairs(const World& world, int target, int first, int stride) {
  const Particles& particles = world.particles;
  const Flight own = particles.flights[target];
  const Vec3 position = world.moved[target];
  const double radius = particles.body(target).radius;
  Encounter best;
  for (int other = first; other < particles.count; other += stride) {
    if (other == target) continue;
    const Approach approach = approach_of(world.rules, own, target, particles.flights[other], other);
    const Vec3 image = nearest_image(world.rules, position - world.moved[other]);
    best = Earlier{}(best, first_contact(world.rules, approach, image, radius + particles.body(other).radius,
                                         other, world.cramped));
  }
  return best;
}

CAROM_HD void set_plan(const World& world, int target, Encounter plan) {
  world.times[target] = plan.time;
  world.partners[target] = plan.partner;
}

}  // namespace carom::argmin
