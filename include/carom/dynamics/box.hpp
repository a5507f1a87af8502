#pragma once

#include <array>

#include "carom/dynamics/vec3.hpp"

namespace carom {

/// Walls are numbered 2 axis + side: x_low, x_high, y_low, y_high, z_low, z_high.
inline constexpr int wall_count = 6;

/// A rectangular box spanning [0, length]. In two dimensions length.z is 0 and z is neither periodic nor
/// walled.
struct Box {
  int dimensions = 3;
  Vec3 length;
  std::array<bool, 3> walled{};

  [[nodiscard]] CAROM_HD bool periodic(int axis) const { return axis < dimensions && !walled[axis]; }
  [[nodiscard]] CAROM_HD bool has_walls() const { return walled[0] || walled[1] || walled[2]; }
  [[nodiscard]] CAROM_HD double volume() const {
    return length.x * length.y * (dimensions == 3 ? length.z : 1);
  }
  bool operator==(const Box&) const = default;
};

/// How many box lengths a particle has travelled along each axis.
using Wraps = std::array<std::int32_t, 3>;

/// Moves a position into the box along the periodic axes, and adds the box lengths removed to `wraps`.
CAROM_HD Vec3 wrap(const Box& box, Vec3 position, Wraps& wraps) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!box.periodic(axis)) continue;
    const double turns = std::floor(position[axis] / box.length[axis]);
    position[axis] = std::fma(-turns, box.length[axis], position[axis]);
    wraps[axis] += static_cast<std::int32_t>(turns);
  }
  return position;
}

CAROM_HD Vec3 unwrap(const Box& box, Vec3 position, const Wraps& wraps) {
  return {std::fma(static_cast<double>(wraps[0]), box.length.x, position.x),
          std::fma(static_cast<double>(wraps[1]), box.length.y, position.y),
          std::fma(static_cast<double>(wraps[2]), box.length.z, position.z)};
}

}  // namespace carom
