#pragma once

// The flat walls at the ends of the box, specular or thermal.

#include "dynamics/random.hpp"
#include "dynamics/rules.hpp"

namespace carom {

CAROM_HD Vec3 thermal_velocity(Random& random, int dimensions, double deviation) {
  Vec3 velocity;
  for (int axis = 0; axis < dimensions; ++axis) velocity[axis] = deviation * random.normal();
  return velocity;
}

CAROM_HD double inward_sign(int wall) { return wall % 2 == 0 ? 1 : -1; }

template <Model M>
CAROM_HD double wall_time(const Rules<M>& rules, const Flight& flight, double radius, int wall) {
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

/// Gives a particle that has just reached a wall its new velocity.
template <Model M>
CAROM_HD void leave_wall(const Rules<M>& rules, Mover& mover, std::uint32_t id, int wall) {
  const Physics& physics = rules.physics;
  Vec3& velocity = mover.flight.velocity;
  const int axis = wall / 2;
  const double growth = mover.body.radius * physics.growth_rate;
  double leaving = std::fabs(inward_sign(wall) * velocity[axis] - growth);
  if (physics.wall_temperature[wall] > 0) {
    Timers& timers = mover.sides;
    Random random(rules.seed, rules.stream, id, timers.draws++);
    const double deviation = std::sqrt(physics.wall_temperature[wall] / mover.body.mass);
    velocity = thermal_velocity(random, rules.box.dimensions, deviation);
    leaving = deviation * std::sqrt(2 * random.exponential());
  }
  // Without a least speed, a sphere at rest on the floor would bounce infinitely often.
  leaving = greater(leaving, -0.5 * inward_sign(wall) * physics.gravity[axis] * physics.contact_time);
  velocity[axis] = inward_sign(wall) * (leaving + growth);
}

}  // namespace carom
