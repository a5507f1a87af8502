#pragma once

#include <algorithm>

#include "carom/dynamics/box.hpp"

namespace carom {

/// How narrow a box gets while its edges change evenly from one shape to another.
class Widths {
 public:
  Widths(const Edges& first, const Edges& last) {
    // Each entry of the inverse matrix changes one way only, under shear and under stretching.
    for (int column = 0; column < 3; ++column) {
      Vec3 unit;
      unit[column] = 1;
      for (int row = 0; row < 3; ++row)
        rows_[row][column] =
            std::max(std::fabs(first.fractions(unit)[row]), std::fabs(last.fractions(unit)[row]));
    }
    if (first.length.z == 0) rows_[2].z = 1;
  }
  explicit Widths(const Box& box) : Widths(box.edges(), box.edges()) {}

  /// Between two opposite faces.
  [[nodiscard]] double between_faces(int axis) const { return 1 / norm(rows_[axis]); }

  /// The side of an upright box in which no two places are further apart than they are in this one.
  [[nodiscard]] double upright_side(int axis) const {
    // Gershgorin's bound, for the cosines between the faces' normals.
    double cosines = 0;
    for (const Vec3& row : rows_) cosines += dot(rows_[axis], row) / (norm(rows_[axis]) * norm(row));
    return between_faces(axis) / std::sqrt(cosines);
  }

 private:
  std::array<Vec3, 3> rows_;
};

/// Between two opposite faces.
inline double width_of(const Box& box, int axis) {
  if (box.container.encloses(axis)) return box.container.diameter;
  return box.tilt.any() ? Widths(box).between_faces(axis) : box.length[axis];
}

}  // namespace carom
