#pragma once

// The cells of the fixed particles' grid, and those of their entries that lie near a path.

#include "dynamics/rules.hpp"

namespace carom {

/// Counts on through the images of a periodic box.
using FixedCell = std::array<int, 3>;

/// Beyond a wall, this is the nearest cell.
template <Model M>
CAROM_HD FixedCell cell_at(const Rules<M>& rules, Vec3 place) {
  FixedCell cell{};
  CAROM_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const double whole = std::floor(place[axis] * rules.scenery.cells_per_length[axis]);
    cell[axis] = static_cast<int>(
        rules.box.periodic(axis) ? whole : lesser(greater(whole, 0.0), rules.scenery.cells[axis] - 1.0));
  }
  return cell;
}

CAROM_HD Vec3 middle_of(const Scenery& scenery, FixedCell cell) {
  const Vec3& sides = scenery.cell_sides;
  return {(cell[0] + 0.5) * sides.x, (cell[1] + 0.5) * sides.y, (cell[2] + 0.5) * sides.z};
}

/// A cell's place in the grid's arrays, and the image of the box that it is in.
struct WrappedCell {
  int number = 0;
  Vec3 image;
};

CAROM_HD WrappedCell wrapped(const Scenery& scenery, FixedCell cell) {
  Vec3 image;
  CAROM_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    for (; cell[axis] < 0; cell[axis] += scenery.cells[axis]) --image[axis];
    for (; cell[axis] >= scenery.cells[axis]; cell[axis] -= scenery.cells[axis]) ++image[axis];
  }
  return {(cell[2] * scenery.cells[1] + cell[1]) * scenery.cells[0] + cell[0], image};
}

/// A piece of a path, which keeps within `error` of the straight line between its ends.
struct Stretch {
  Vec3 begin;
  Vec3 end;
  double error = 0;

  /// The low and high corner of a box around it, with a margin. A negative one shrinks it, to a point at
  /// most.
  [[nodiscard]] CAROM_HD std::array<Vec3, 2> box(double margin) const {
    Vec3 low;
    Vec3 high;
    CAROM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      high[axis] = greater(begin[axis], end[axis]) + (error + margin);
      low[axis] = lesser(lesser(begin[axis], end[axis]) - (error + margin), high[axis]);
    }
    return {low, high};
  }
};

/// A bit for each of up to 32 of a cell's entries, from `first` on, that may be within `reach` of a stretch.
CAROM_HD std::uint32_t entries_near(const Scenery& scenery, FixedCell cell, int first, int count,
                                    const Stretch& stretch, double reach) {
  const Vec3 middle = middle_of(scenery, cell) - stretch.begin;
  const Vec3 travel = stretch.end - stretch.begin;
  const double inverse = 1 / greater(dot(travel, travel), 0x1p-1000);
  std::uint32_t chosen = 0;
  for (int number = 0; number < count; number += 4) {
    // Four loads in flight hide most of their latency.
    CAROM_UNROLL
    for (int k = 0; k < 4; ++k) {
      const FixedEntry entry = scenery.entries[first + lesser(number + k, count - 1)];
      const Vec3 centre = scaled_add(
          scenery.step, {1.0 * entry.centre[0], 1.0 * entry.centre[1], 1.0 * entry.centre[2]}, middle);
      const Vec3 apart =
          scaled_add(-lesser(greater(dot(centre, travel) * inverse, 0.0), 1.0), travel, centre);
      const double range = std::fma(1.0 * entry.radius, scenery.step, reach + stretch.error);
      chosen |= dot(apart, apart) <= range * range ? 1U << (number + k) : 0;
    }
  }
  return chosen & ~0U >> (32 - count);
}

}  // namespace carom
