#pragma once

#include "carom/dynamics/vec3.hpp"

namespace carom {

/// As in LAMMPS, a box's edges are (length.x, 0, 0), (xy, length.y, 0) and (xz, yz, length.z).
struct Tilt {
  double xy = 0, xz = 0, yz = 0;

  [[nodiscard]] CAROM_HD bool any() const { return xy != 0 || xz != 0 || yz != 0; }
  bool operator==(const Tilt&) const = default;
};

/// The matrix whose columns are a box's edges, or the rate at which it changes.
struct Edges {
  Vec3 length;
  Tilt tilt;

  /// The sum of so many of each edge.
  [[nodiscard]] CAROM_HD Vec3 times(Vec3 counts) const {
    return {std::fma(length.x, counts.x, std::fma(tilt.xy, counts.y, tilt.xz * counts.z)),
            std::fma(length.y, counts.y, tilt.yz * counts.z), length.z * counts.z};
  }

  /// The inverse of `times`. A box of no depth gives z = 0.
  [[nodiscard]] CAROM_HD Vec3 fractions(Vec3 place) const {
    const double z = length.z != 0 ? place.z / length.z : 0;
    const double y = std::fma(-tilt.yz, z, place.y) / length.y;
    return {std::fma(-tilt.xy, y, std::fma(-tilt.xz, z, place.x)) / length.x, y, z};
  }

  [[nodiscard]] CAROM_HD Edges after(double duration, const Edges& rates) const {
    return {scaled_add(duration, rates.length, length),
            {std::fma(duration, rates.tilt.xy, tilt.xy), std::fma(duration, rates.tilt.xz, tilt.xz),
             std::fma(duration, rates.tilt.yz, tilt.yz)}};
  }

  bool operator==(const Edges&) const = default;
};

}  // namespace carom
