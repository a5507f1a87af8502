#pragma once

#include "carom/dynamics/bins.hpp"

namespace carom::measure {

/// The cells of a profile or a map. Lengths are for the box at the start of the stage, and stretch with it.
struct Partition {
  /// x, y, z and r, in the order of `Bins::axis`.
  using Place = std::array<double, 4>;

  /// They begin at `low`. A profile has one bin in `second`, whose axis is -1.
  Bins first;
  Bins second{-1, 1};
  Vec3 sides{};
  /// Along a coordinate that is limited, only what lies from `low` to `high` is in a cell.
  std::array<bool, 4> is_limited{};
  Place low{}, high{};
  /// If a coordinate is r: the sphere or cylinder whose radius it is, and a point at r = 0.
  Container round{};
  Vec3 centre{};

  [[nodiscard]] CAROM_HD int count() const { return first.count * second.count; }

  /// The cell's number, with `first` varying fastest; -1 if there is none.
  [[nodiscard]] CAROM_HD int at(const Box& box, Vec3 position) const {
    const Vec3 inside = within_sides(box, position);
    Place place{inside.x, inside.y, inside.z, round.exists() ? norm(from_centre(box, inside)) : 0};
    for (int axis = 0; axis < 4; ++axis) {
      if (!is_limited[axis]) continue;
      if (box.periodic(axis))
        place[axis] -= sides[axis] * std::floor((place[axis] - low[axis]) / sides[axis]);
      if (place[axis] < low[axis] || place[axis] > high[axis]) return -1;
    }
    return bin_of(first, place) + (second.axis < 0 ? 0 : first.count * bin_of(second, place));
  }

  /// As `Bins::components`.
  [[nodiscard]] CAROM_HD Vec3 components(const Box& box, Vec3 position, Vec3 vector) const {
    if (!round.exists()) return vector;
    return Bins{Bins::radial}.components(about_origin(), from_centre(box, within_sides(box, position)),
                                         vector);
  }

 private:
  [[nodiscard]] CAROM_HD Box about_origin() const { return {3, {}, {}, {}, round}; }

  [[nodiscard]] CAROM_HD Vec3 within_sides(const Box& box, Vec3 position) const {
    Wraps wraps{};
    Vec3 inside = wrap(box, position, wraps);
    if (box.tilt.any()) inside = box.edges().fractions(inside);
    for (int axis = 0; axis < box.dimensions; ++axis)
      inside[axis] *= box.tilt.any() ? sides[axis] : sides[axis] / box.length[axis];
    return inside;
  }

  /// From its nearest image.
  [[nodiscard]] CAROM_HD Vec3 from_centre(const Box& box, Vec3 inside) const {
    Vec3 offset = inside - centre;
    for (int axis = 0; axis < 3; ++axis) {
      if (box.periodic(axis)) offset[axis] -= sides[axis] * std::rint(offset[axis] / sides[axis]);
    }
    return about_origin().across(offset);
  }

  [[nodiscard]] CAROM_HD int bin_of(const Bins& bins, const Place& place) const {
    const double widths = (place[bins.axis] - low[bins.axis]) / bins.width;
    return static_cast<int>(greater(0.0, lesser(widths, bins.count - 1.0)));
  }
};

}  // namespace carom::measure
