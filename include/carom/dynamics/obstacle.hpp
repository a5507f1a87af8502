#pragma once

#include "carom/dynamics/box.hpp"
#include "carom/dynamics/flight.hpp"

namespace carom {

inline constexpr int max_obstacles = 16;

/// A solid that stands in the box, and in each of its periodic images.
struct Obstacle {
  Shape shape = Shape::sphere;
  /// Of a cylinder or plane, any point of its axis or surface.
  Vec3 centre{};
  /// A unit vector: a cylinder's axis, or the normal on a plane's open side. It must be square to every
  /// periodic axis, unless it is a cylinder's and lies along one.
  Vec3 direction{};
  double radius = 0;

  bool operator==(const Obstacle&) const = default;
};

/// A particle that never moves. To the dynamics it is a small obstacle.
struct FixedParticle {
  Vec3 position;
  double radius = 0;
  double mass = 0;
  std::int32_t id = 0;
  std::int32_t species = 0;
};

/// What takes up momentum. The flat walls come first, by their numbers.
namespace surface {
inline constexpr int container = wall_count;
inline constexpr int fixed_particles = wall_count + 1;
inline constexpr int first_obstacle = wall_count + 2;
inline constexpr int count = first_obstacle + max_obstacles;
}  // namespace surface

}  // namespace carom
