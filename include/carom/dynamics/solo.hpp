#pragma once

// Events of one particle: walls and thermostat kicks.

#include "carom/dynamics/contact.hpp"
#include "carom/dynamics/random.hpp"

namespace carom {

CAROM_HD double inward_sign(int wall) { return wall % 2 == 0 ? 1 : -1; }

CAROM_HD double wall_time(const Rules& rules, const Flight& flight, double radius, int wall) {
  const int axis = wall / 2;
  const double height =
      wall % 2 == 0 ? flight.position[axis] : rules.box.length[axis] - flight.position[axis];
  const double gap = height - radius * rules.scale(flight.time);
  const double speed = inward_sign(wall) * flight.velocity[axis] - radius * rules.physics.growth_rate;
  const double acceleration = inward_sign(wall) * rules.physics.gravity[axis];
  const double discriminant = std::fma(speed, speed, -2 * acceleration * gap);

  double wait = 0;
  if (speed >= 0) {
    if (acceleration >= 0) return never;
    // A sphere inside the wall that cannot clear it collides at its apex.
    wait = (speed + std::sqrt(greater(discriminant, 0.0))) / -acceleration;
  } else if (gap > 0) {
    if (discriminant <= 0) return never;
    wait = 2 * gap / (std::sqrt(discriminant) - speed);
  }
  return greater(flight.time + wait, just_after(flight.time));
}

/// The first wall hit or kick of a flight.
CAROM_COLD Encounter next_solo_event(const Rules& rules, Flight flight, double radius, double next_kick) {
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

CAROM_HD Vec3 thermal_velocity(Random& random, int dimensions, double deviation) {
  Vec3 velocity;
  for (int axis = 0; axis < dimensions; ++axis) velocity[axis] = deviation * random.normal();
  return velocity;
}

/// The particle just after a wall hit or kick.
CAROM_COLD Mover after_solo_event(const Rules& rules, Mover mover, std::uint32_t id, Encounter event) {
  const Physics& physics = rules.physics;
  mover.flight = advanced(rules, mover.flight, event.time);
  mover.flight.partner = event.partner;
  Vec3& velocity = mover.flight.velocity;

  if (event.partner.index() == Partner::kick) {
    Random random(rules.seed, rules.stream, id, mover.timers.draws++);
    velocity =
        thermal_velocity(random, rules.box.dimensions, std::sqrt(physics.kick_temperature / mover.body.mass));
    mover.timers.next_kick = event.time + random.exponential() / physics.kick_rate;
    return mover;
  }

  const auto wall = static_cast<int>(event.partner.index() - Partner::first_wall);
  const int axis = wall / 2;
  const double growth = mover.body.radius * physics.growth_rate;
  double leaving = std::fabs(inward_sign(wall) * velocity[axis] - growth);
  if (physics.wall_temperature[wall] > 0) {
    Random random(rules.seed, rules.stream, id, mover.timers.draws++);
    const double deviation = std::sqrt(physics.wall_temperature[wall] / mover.body.mass);
    velocity = thermal_velocity(random, rules.box.dimensions, deviation);
    leaving = deviation * std::sqrt(2 * random.exponential());
  }
  // Without a least speed, a sphere at rest on the floor would bounce infinitely often.
  leaving = greater(leaving, -0.5 * inward_sign(wall) * physics.gravity[axis] * physics.contact_time);
  velocity[axis] = inward_sign(wall) * (leaving + growth);
  return mover;
}

}  // namespace carom
