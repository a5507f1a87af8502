#pragma once

// Events of one particle: wall hits and the thermostat's kicks.

#include "dynamics/surfaces/walls.hpp"

namespace carom {

/// The first wall hit or kick of a flight.
template <Model M>
CAROM_COLD Encounter next_solo_event(const Rules<M>& rules, Flight flight, double radius, double next_kick) {
  Encounter first;
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!rules.box.walled[wall / 2]) continue;
    const double time = wall_time(rules, flight, radius, wall);
    if (time < first.time) first = {time, Partner::of(Partner::first_wall + wall)};
  }
  const double kick = greater(next_kick, just_after(flight.time));
  if (kick < first.time) first = {kick, Partner::of(Partner::kick)};
  return first;
}

/// Andersen's thermostat: a new Maxwellian velocity, and the time of the next kick.
template <Model M>
CAROM_HD void kick(const Rules<M>& rules, Mover& mover, std::uint32_t id) {
  const Physics& physics = rules.physics;
  Timers& timers = mover.sides;
  Random random(rules.seed, rules.stream, id, timers.draws++);
  const double stage_time = rules.lap_start_time + (mover.flight.time - rules.lap_length);
  const double temperature =
      greater(std::fma(physics.kick_temperature_slope, stage_time, physics.kick_temperature), 0.0);
  mover.flight.velocity =
      thermal_velocity(random, rules.box.dimensions, std::sqrt(temperature / mover.body.mass));
  timers.next_kick = mover.flight.time + random.exponential() / physics.kick_rate;
}

/// The particle just after a wall hit or kick.
template <Model M>
CAROM_COLD Mover after_solo_event(const Rules<M>& rules, Mover mover, std::uint32_t id, Encounter event) {
  mover.flight = advanced(rules, mover.flight, event.time);
  mover.flight.partner = event.partner;
  if (event.partner.index() == Partner::kick) {
    kick(rules, mover, id);
  } else {
    leave_wall(rules, mover, id, static_cast<int>(event.partner.index() - Partner::first_wall));
  }
  return mover;
}

}  // namespace carom
