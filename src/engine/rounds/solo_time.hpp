#pragma once

// When a flight is made, a time is noted before which it has no hit or kick. It takes little more than the
// distance to the nearest surface, so it is cheap. A search works the real event out if it finds nothing
// before that time.

#include "engine/rounds/fixed_time.hpp"
#include "engine/rounds/surface_distance.hpp"
#include "engine/store/fire.hpp"

namespace carom::rounds {

template <Model M>
CAROM_HD bool has_fixed_particles(const Rules<M>& rules) {
  return rules.uses(Feature::surfaces) && rules.scenery.fixed != nullptr;
}

/// No later than a flight's first hit, in laps since the epoch began.
template <Model M>
CAROM_HD float earliest_hit(const World<M>& world, const Epoch& epoch, const Flight& flight, double radius) {
  const Rules<M>& rules = world.rules;
  const FloatFrame& frame = world.frame;
  const double time = greater(flight.time, epoch.start);
  const Vec3 place = position_at(rules, flight, time);
  const double distance = distance_to_surfaces(world, place, time);
  const bool has_fixed = has_fixed_particles(rules);
  if (distance == never && !has_fixed) return far_future;
  const Float3 velocity = rough_velocity(world, {0, {}, velocity_at(rules, flight, time)});
  float wait = has_fixed ? wait_for_fixed(world, place, velocity, radius, time) : far_future;
  if (distance < never) {
    const auto gap =
        static_cast<float>((distance - radius * rules.scale(time)) * frame.units_per_length) - frame.margin;
    // As if it flew and fell straight at the surface.
    wait =
        lesser(wait, least_wait(greater(gap, 0.0F), length_of(velocity) + frame.surface_speed, frame.fall));
  }
  return (elapsed(world, epoch, time) + wait) * (1 - 0x1p-16F);
}

/// Whether no surface is within a particle's displacement limit, at any time in the epoch that is opening.
template <Model M>
CAROM_HD bool is_clear_of_surfaces(const World<M>& world, const Epoch& epoch, const Mover& mover) {
  const Rules<M>& rules = world.rules;
  if (rules.uses(Feature::fixed_tethers)) return false;
  const FloatFrame& frame = world.frame;
  const Vec3 place = position_at(rules, mover.flight, epoch.start);
  double distance = distance_to_surfaces(world, place, epoch.start);
  if (has_fixed_particles(rules)) distance = lesser(distance, distance_to_fixed(rules, place, epoch.start));
  // In a box that deforms, the limit travels with the flow.
  if (rules.uses(Feature::deformation)) return distance == never;
  const float duration = elapsed(world, epoch, epoch.end);
  const float drift = length_of(rough_velocity(world, {0, {}, frame_velocity(world, epoch)}));
  // The anchor may be most of a half skin ahead.
  const float travel = frame.displacement_limit + frame.half_skin + 2 * frame.margin +
                       duration * (drift + frame.surface_speed + 0.5F * frame.fall * duration);
  return distance - mover.body.radius * rules.scale(epoch.start) > 1.001 * travel * frame.unit;
}

/// The particle's timers must be in memory.
template <Model M>
CAROM_HD void note_solo_time(const World<M>& world, const Epoch& epoch, int slot, const Mover& mover,
                             bool is_clear) {
  const Timers timers = world.particles.sides.load(slot);
  const float hit = is_clear ? far_future : earliest_hit(world, epoch, mover.flight, mover.body.radius);
  double exact = timers.next_kick;
  // A tether is always near, so a distance would tell nothing.
  if (const Tethers tethers = tethers_of(world.rules, number_of(world.particles.ids[slot])); tethers.any())
    exact = lesser(exact, tether_time(world.rules, mover.flight, tethers, 2 * world.rules.lap_length));
  world.solo_times[slot] = lesser(elapsed(world, epoch, exact), hit);
}

template <Model M>
CAROM_HD float solo_time(const World<M>& world, int slot) {
  return world.rules.uses(Feature::solo_events) ? fetch(world.solo_times + slot) : far_future;
}

/// Whether a hit or kick may come by `time`, and within the epoch.
template <Model M>
CAROM_HD bool solo_may_lead(const World<M>& world, const Epoch& epoch, float solo_time, double time) {
  return world.rules.uses(Feature::solo_events) &&
         solo_time <= elapsed(world, epoch, lesser(time, epoch.end));
}

/// The earlier of `best` and a particle's exact wall hit or kick, if that comes by `until`. None comes before
/// `from`.
template <Model M>
CAROM_HD Encounter with_solo_events(const World<M>& world, int slot, Encounter best, double from,
                                    double until) {
  const Mover own = world.particles.mover(slot);
  const Timers& timers = own.sides;
  const Encounter solo = next_solo_event(world.rules, own.flight, own.body.radius,
                                         tethers_of(world.rules, number_of(world.particles.ids[slot])),
                                         timers.next_kick, from, lesser(until, best.time));
  return solo.time < best.time ? solo : best;
}

}  // namespace carom::rounds
