#pragma once

#include "carom/dynamics/box.hpp"

namespace carom {

/// The layers of a profile: slabs that are parallel to two faces of the box, or shells in its container.
struct Bins {
  /// As an axis: the distance from the container's centre or axis.
  static constexpr int radial = 3;

  int axis = 0;
  /// 0 stands for no profile.
  int count = 0;
  /// The last bin may be narrower. Both are for the box at the start of the stage, and stretch with it.
  double width = 0;
  double length = 0;

  [[nodiscard]] CAROM_HD double coordinate(const Box& box, Vec3 position) const {
    if (axis == radial) return norm(box.from_centre(position));
    Wraps wraps{};
    const Vec3 inside = wrap(box, position, wraps);
    return box.tilt.any() ? box.edges().fractions(inside)[axis] * length
                          : inside[axis] * (length / box.length[axis]);
  }

  [[nodiscard]] CAROM_HD int at(const Box& box, Vec3 position) const {
    return static_cast<int>(greater(0.0, lesser(coordinate(box, position) / width, count - 1.0)));
  }

  /// A vector's components as a profile gives them: x, y and z; or outwards, around the container's axis, and
  /// along the axis or meridian.
  [[nodiscard]] CAROM_HD Vec3 components(const Box& box, Vec3 position, Vec3 vector) const {
    if (axis != radial) return vector;
    Vec3 pole;
    pole[box.container.axis] = 1;
    const Vec3 outwards = box.from_centre(position);
    const Vec3 around = cross(pole, outwards);
    if (dot(around, around) == 0) return vector;
    const Vec3 third = cross(outwards, around);
    return {dot(vector, outwards) / norm(outwards), dot(vector, around) / norm(around),
            dot(vector, third) / norm(third)};
  }
};

}  // namespace carom
