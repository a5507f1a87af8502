#pragma once

// Cheap lower bounds on the distance from a place to the walls, the container and the obstacles.

#include "dynamics/surfaces/boundary.hpp"
#include "engine/rounds/sketch.hpp"

namespace carom::rounds {

/// A length to about six digits, in any user's units.
CAROM_HD double rough_norm(const FloatFrame& frame, Vec3 vector) {
  const Vec3 scaled = frame.units_per_length * vector;
  return frame.unit * rough_root(static_cast<float>(dot(scaled, scaled)));
}
inline constexpr double rough_error = 0x1p-19;

/// No more than the distance from a place to the surface of an obstacle.
template <Model M>
CAROM_HD double distance_to(const World<M>& world, const Obstacle& obstacle, Vec3 place, double time) {
  Vec3 offset = place - obstacle.centre;
  if (obstacle.shape == Shape::plane) return dot(offset, obstacle.direction);
  offset = in_image(world.rules, offset, nearest_image(world.rules, offset, time), time);
  if (obstacle.shape == Shape::cylinder)
    offset = scaled_add(-dot(offset, obstacle.direction), obstacle.direction, offset);
  return (1 - rough_error) * rough_norm(world.frame, offset) - obstacle.radius;
}

/// The same for all surfaces but the fixed particles, with vibrating walls at the end of their swing.
template <Model M>
CAROM_HD double distance_to_surfaces(const World<M>& world, Vec3 place, double time) {
  const Rules<M>& rules = world.rules;
  const bool is_plain = !rules.uses(Feature::surfaces);
  double distance = never;
  CAROM_UNROLL
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!rules.box.has_flat_walls(wall / 2)) continue;
    const double position =
        is_plain ? wall % 2 * rules.box.length[wall / 2] : wall_position(rules, wall, time);
    const double swing = is_plain ? 0 : std::fabs(rules.physics.walls[wall].amplitude);
    distance = lesser(distance, inward_sign(wall) * (place[wall / 2] - position) - swing);
  }
  if (is_plain) return distance;
  if (rules.box.container.exists()) {
    distance =
        lesser(distance, 0.5 * rules.box.container.diameter -
                             (1 + rough_error) * rough_norm(world.frame, rules.box.from_centre(place)));
  }
  for (int index = 0; index < rules.scenery.obstacle_count; ++index)
    distance = lesser(distance, distance_to(world, rules.scenery.obstacles[index], place, time));
  return distance;
}

}  // namespace carom::rounds
