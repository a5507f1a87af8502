#pragma once

// One step of the classic event loop, as one thread sees it. After the argmin has selected the earliest time,
// every particle goes through `move`; one thread calls `collide`; and the particles that `enlist` get new
// plans.

#include "engine/argmin/world.hpp"
#include "engine/store/fire.hpp"

namespace carom::argmin {

template <Model M>
CAROM_HD Motion motion_at(const Rules<M>& rules, const Flight& flight, double time) {
  return {position_at(rules, flight, time), velocity_at(rules, flight, time)};
}

/// The stop test.
CAROM_HD bool may_step(const Control& control, double time) {
  return time < control.budget.until && control.has_budget();
}

/// Brings a particle to the selected time, in scratch, and puts its event forward if that is due then.
template <Model M>
CAROM_HD void move(const World<M>& world, const Arrays& arrays, int particle) {
  Control& control = *arrays.control;
  const double time = control.selected_time;
  const double own_time = arrays.times[particle];
  const std::uint64_t rank = rank_of(particle, arrays.partners[particle]);
  const Flight flight = arrays.flight(particle);
  const bool active = may_step(control, time);
  if (particle == 0) {
    control.active = active ? 1 : 0;
    control.target_count = 0;
  }
  if (!active) return;
  arrays.moved[particle] = motion_at(world.rules, flight, time);
  if (own_time != time) return;
  if (particle == control.selected) {
    control.selected_rank = rank;
  } else {
    atomic_min(&control.tied_rank, rank);
  }
}

/// The event of this step, once `move` has settled any tie.
CAROM_HD Key selected_event(const Control& control) {
  return {control.selected_time, lesser(control.selected_rank, control.tied_rank)};
}

template <Model M>
CAROM_HD ShellIndex shell_of(const World<M>& world, int a, int b) {
  const Id* ids = world.particles.ids;
  return has_shells<M> ? world.captures.row(ids[a]).place_of(ids[b]).shell_or(world.outermost_shell(a, b))
                       : 0;
}

// Hits and kicks are long and rare. As calls they take no registers from the loop.

template <Model M>
CAROM_COLD Encounter next_hit_or_kick(const World<M>& world, int id, Flight flight) {
  const Timers timers = world.particles.sides.load(id);
  return next_solo_event(world.rules, flight, world.particles.body(id).radius, tethers_of(world.rules, id),
                         timers.next_kick);
}

template <Model M>
CAROM_COLD Mover fire_alone(const World<M>& world, int entry, int id, Encounter event, Mover before) {
  return fire_solo_event(world, entry, id, event, before);
}

/// One thread fires the event.
template <Model M>
CAROM_HD void collide(const World<M>& world, const Arrays& arrays, Key key) {
  Control& control = *arrays.control;
  const auto first = static_cast<int>(first_of(key.rank));
  const Encounter event{key.time, second_of(key.rank)};
  Budget left = control.budget;
  const int steps_left = control.steps_left - 1;
  const Particles<M>& particles = world.particles;
  const auto mover = [&](int id) {
    return Mover{arrays.flight(id), particles.sides.load(id), particles.body(id)};
  };
  const auto put = [&](int id, const Mover& moved) {
    arrays.flight(id) = moved.flight;
    arrays.moved[id] = {moved.flight.position, moved.flight.velocity};
    particles.sides.store(id, moved.sides);
  };
  if (event.partner.is_particle()) {
    const auto second = static_cast<int>(event.partner.index());
    Mover a = mover(first);
    Mover b = mover(second);
    const ShellIndex shell = shell_of(world, first, second);
    const Passage passage = fire_pair_event(world, control.logged++, first, event, a, b, {shell, shell});
    if (const ShellIndex next = shell_after(shell, passage); next != shell) {
      const Id one = world.particles.ids[first];
      const Id other = world.particles.ids[second];
      world.captures.row(one).set(other, next);
      world.captures.row(other).set(one, next);
      if (world.captures.row(one).is_full() || world.captures.row(other).is_full()) control.captures_full = 1;
    }
    put(first, a);
    put(second, b);
    if (is_collision(passage)) --left.collisions;
    --left.events;
  } else if (event.partner.index() != look_ahead) {
    put(first, fire_alone(world, control.logged++, first, event, mover(first)));
    if (event.partner.index() == Partner::fixed_particle) --left.collisions;
    --left.events;
  }
  control.budget = left;
  control.steps_left = steps_left;
  control.now = event.time;
  const bool has_room = !has_shells<M> || control.captures_full == 0;
  control.status =
      steps_left > 0 && left.collisions > 0 && left.events > 0 && has_room ? event.time : stopped;
}

CAROM_HD bool takes_part(Key event, std::uint32_t particle) {
  return particle == first_of(event.rank) ||
         (second_of(event.rank).is_particle() && particle == second_of(event.rank).index());
}

/// Meanwhile, every particle lists itself if the event spoils its plan.
CAROM_HD void enlist(const Arrays& arrays, Key event, int particle) {
  const bool changes_flights = second_of(event.rank).index() != look_ahead;
  if (takes_part(event, particle) ||
      (changes_flights && takes_part(event, arrays.partners[particle].index()))) {
    arrays.targets[atomic_add(&arrays.control->target_count, 1)] = particle;
  }
}

/// Among one particle's events, the order of the partners' codes is the order of the ranks.
struct Earlier {
  CAROM_HD Encounter operator()(Encounter a, Encounter b) const {
    return b.time < a.time || (b.time == a.time && b.partner.code < a.partner.code) ? b : a;
  }
};

/// The first of a target's wall hit, its kick, and the time by which it has used up its half of the way to an
/// image that predictions leave out.
template <Model M>
CAROM_HD Encounter predict_alone(const World<M>& world, const Arrays& arrays, int target, double now) {
  const Rules<M>& rules = world.rules;
  const Flight& flight = arrays.flight(target);
  Encounter first;
  if (world.image_distance < never) {
    const double room = 0.49 * (world.image_distance - world.widest_contact * rules.scale(now));
    double speed = norm(arrays.moved[target].velocity);
    // The flow brings images nearer, and changes the velocity relative to it by less than it is.
    if (rules.uses(Feature::deformation))
      speed = 2 * norm(peculiar_velocity_at(rules, flight, now)) + world.flow_gradient * world.image_distance;
    speed += 0.5 * world.widest_contact * greater(rules.physics.growth_rate, 0.0);
    const double top_speed =
        rules.uses(Feature::gravity) ? std::sqrt(speed * speed + 2 * world.gravity * room) : speed;
    first = {greater(now + room / top_speed, just_after(now)), Partner::of(look_ahead)};
  }
  if (!rules.uses(Feature::solo_events)) return first;
  return Earlier{}(first, next_hit_or_kick(world, target, flight));
}

/// False only if two particles are sure to miss in their nearest image. It costs a third of the exact test.
template <Model M>
CAROM_HD bool may_meet(const World<M>& world, const Motion& a, const Motion& b, double reach_sum,
                       double now) {
  const Vec3 offset = a.position - b.position;
  const Vec3 image = nearest_image(world.rules, offset, now);
  const Vec3 r = in_image(world.rules, offset, image, now);
  const Vec3 v = velocity_in_image(world.rules, a.velocity - b.velocity, image);
  const double reach = reach_sum * world.largest_scale;
  const double closing = lesser(dot(r, v), 0.0);
  // Rounding in the distance is taken off it, since a far pair's would outweigh the margin in `reach`.
  const double gap = std::fma(dot(r, r), 1 - 0x1p-40, -reach * reach);
  // An overlap makes the right side negative, so it passes too. The tiny term rules out a pair at rest.
  const bool on_course = closing * closing >= gap * (dot(v, v) + std::numeric_limits<double>::min());
  return on_course || world.multi_image;
}

template <Model M>
CAROM_HD Encounter predict_pair(const World<M>& world, const Arrays& arrays, int target, int other,
                                double now) {
  const Flight own = arrays.flight(target);
  const Flight flight = arrays.flight(other);
  const Approach approach = approach_of(world.rules, own, target, flight, other);
  const Vec3 image =
      nearest_image(world.rules, arrays.moved[target].position - arrays.moved[other].position, now);
  const auto pair = world.pair_in(shell_of(world, target, other), world.particles.body(target),
                                  world.particles.body(other));
  return world.rules.may_use(Feature::multi_image) && world.multi_image
             ? next_around_image(world.rules, pair, approach, image, other)
             : next_in_image(world.rules, pair, approach, image, other);
}

/// Calls `visit` with those of the particles `first`, `first` + `stride` and so on that a target may meet.
template <Model M, class Visit>
CAROM_HD void for_each_candidate(const World<M>& world, const Arrays& arrays, int target, int first,
                                 int stride, double now, Visit visit) {
  const Particles<M>& particles = world.particles;
  const Motion own = arrays.moved[target];
  const double reach = particles.reach(target);
  for (int other = first; other < particles.count; other += stride) {
    const Motion motion = arrays.moved[other];
    if (may_meet(world, own, motion, reach + particles.reach(other), now) && other != target) visit(other);
  }
}

/// A target's first contact among them.
template <Model M>
CAROM_HD Encounter predict_pairs(const World<M>& world, const Arrays& arrays, int target, int first,
                                 int stride, double now) {
  Encounter best;
  for_each_candidate(world, arrays, target, first, stride, now, [&](int other) {
    best = Earlier{}(best, predict_pair(world, arrays, target, other, now));
  });
  return best;
}

CAROM_HD void set_plan(const Arrays& arrays, int target, Encounter plan) {
  arrays.times[target] = plan.time;
  arrays.partners[target] = plan.partner;
}

}  // namespace carom::argmin
