#pragma once

#include <array>

#include "carom/dynamics/edges.hpp"

namespace carom {

/// Walls are numbered 2 axis + side: x_low, x_high, y_low, y_high, z_low, z_high.
inline constexpr int wall_count = 6;
/// In a list of surfaces, these follow the flat walls.
inline constexpr int container_wall = wall_count;
inline constexpr int obstacle_wall = wall_count + 1;

/// In two dimensions a sphere is a circle.
enum class Shape : std::int32_t { none, sphere, cylinder, plane };

/// A sphere or cylinder that holds the particles. It is centred in the box, and takes the place of the flat
/// walls along the axes that it encloses. Those must be walled.
struct Container {
  Shape shape = Shape::none;
  /// Of a cylinder.
  int axis = 2;
  double diameter = 0;

  [[nodiscard]] CAROM_HD bool exists() const { return shape != Shape::none; }
  [[nodiscard]] CAROM_HD bool encloses(int other) const {
    return shape == Shape::sphere || (shape == Shape::cylinder && other != axis);
  }
  bool operator==(const Container&) const = default;
};

/// A box with a corner at 0. In two dimensions length.z is 0 and z is neither periodic nor walled.
struct Box {
  int dimensions = 3;
  Vec3 length;
  std::array<bool, 3> walled{};
  /// An edge may lean only along a periodic axis.
  Tilt tilt{};
  Container container{};

  [[nodiscard]] CAROM_HD bool periodic(int axis) const { return axis < dimensions && !walled[axis]; }
  [[nodiscard]] CAROM_HD bool has_walls() const { return walled[0] || walled[1] || walled[2]; }
  [[nodiscard]] CAROM_HD bool has_flat_walls(int axis) const {
    return walled[axis] && !container.encloses(axis);
  }
  [[nodiscard]] CAROM_HD Edges edges() const { return {length, tilt}; }

  /// Of the container's inside, if there is one.
  [[nodiscard]] CAROM_HD double volume() const {
    if (!container.exists()) return length.x * length.y * (dimensions == 3 ? length.z : 1);
    const double disk = 0.7853981633974483 * container.diameter * container.diameter;
    if (dimensions == 2) return disk;
    return disk * (container.shape == Shape::sphere ? 2 * container.diameter / 3 : length[container.axis]);
  }

  /// From the container's centre, or from the nearest point of its axis.
  [[nodiscard]] CAROM_HD Vec3 from_centre(Vec3 position) const { return across(position - 0.5 * length); }
  /// Without its part along a cylinder's axis.
  [[nodiscard]] CAROM_HD Vec3 across(Vec3 vector) const {
    return {container.encloses(0) ? vector.x : 0, container.encloses(1) ? vector.y : 0,
            container.encloses(2) ? vector.z : 0};
  }

  bool operator==(const Box&) const = default;
};

/// How many box lengths a particle has travelled along each axis.
using Wraps = std::array<std::int32_t, 3>;

/// Moves a position into the box along the periodic axes, and adds the box lengths removed to `wraps`.
CAROM_HD Vec3 wrap(const Box& box, Vec3 position, Wraps& wraps) {
  if (box.tilt.any()) {
    Vec3 turns = box.edges().fractions(position);
    for (int axis = 0; axis < 3; ++axis) {
      turns[axis] = box.periodic(axis) ? std::floor(turns[axis]) : 0;
      wraps[axis] += static_cast<std::int32_t>(turns[axis]);
    }
    return position - box.edges().times(turns);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (!box.periodic(axis)) continue;
    const double turns = std::floor(position[axis] / box.length[axis]);
    position[axis] = std::fma(-turns, box.length[axis], position[axis]);
    wraps[axis] += static_cast<std::int32_t>(turns);
  }
  return position;
}

CAROM_HD Vec3 unwrap(const Box& box, Vec3 position, const Wraps& wraps) {
  if (box.tilt.any()) return position + box.edges().times({1.0 * wraps[0], 1.0 * wraps[1], 1.0 * wraps[2]});
  return {std::fma(static_cast<double>(wraps[0]), box.length.x, position.x),
          std::fma(static_cast<double>(wraps[1]), box.length.y, position.y),
          std::fma(static_cast<double>(wraps[2]), box.length.z, position.z)};
}

}  // namespace carom
