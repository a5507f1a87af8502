#pragma once

#include "carom/dynamics/box.hpp"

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

}  // namespace carom
