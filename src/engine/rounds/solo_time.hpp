#pragma once

// When a flight is made, a time is noted before which it has no hit or kick. It takes only the distance to
// the nearest surface, so it is cheap. A search works the real event out if it finds nothing before that
// time.

#include "engine/rounds/surface_distance.hpp"
#include "engine/store/fire.hpp"

namespace carom::rounds {

/// No later than a flight's first hit, in laps since the epoch began.
template <Model M>
CAROM_HD float earliest_hit(const World<M>& world, const Epoch& epoch, const Flight& flight, double radius) {
  const Rules<M>& rules = world.rules;
  const FloatFrame& frame = world.frame;
  const double time = greater(flight.time, epoch.start);
  const double distance = distance_to_surfaces(world, position_at(rules, flight, time), time);
  if (distance == never) return far_future;
  const auto gap =
      static_cast<float>((distance - radius * rules.scale(time)) * frame.units_per_length) - frame.margin;
  if (gap <= 0) return elapsed(world, epoch, time);
  const Vec3 velocity = rules.lap_length * frame.units_per_length * velocity_at(rules, flight, time);
  const float speed = rough_root(static_cast<float>(dot(velocity, velocity))) + frame.surface_speed;
  // As if it flew and fell straight at the surface. The last term keeps a particle at rest from dividing by
  // 0.
  const float wait =
      rough_quotient(2 * gap, speed + rough_root(std::fma(speed, speed, 2 * frame.fall * gap)) + 1e-15F);
  return (elapsed(world, epoch, time) + wait) * (1 - 0x1p-16F);
}

template <Model M>
CAROM_HD void note_solo_time(const World<M>& world, const Epoch& epoch, int slot, const Mover& mover) {
  if (!world.rules.uses(Feature::solo_events)) return;
  const Timers& timers = mover.sides;
  world.solo_times[slot] = lesser(elapsed(world, epoch, timers.next_kick),
                                  earliest_hit(world, epoch, mover.flight, mover.body.radius));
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

/// The earlier of `best` and a particle's exact wall hit or kick, if that comes by `until`.
template <Model M>
CAROM_COLD Encounter with_solo_events(const World<M>& world, int slot, Encounter best, double until) {
  const Encounter solo = next_solo_event(world, slot, world.particles.flights[slot],
                                         world.particles.body(slot).radius, lesser(until, best.time));
  return solo.time < best.time ? solo : best;
}

}  // namespace carom::rounds
