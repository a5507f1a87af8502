#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/pair_search.hpp"

namespace carom {

/// The cell search of a random start. Unlike `PairSearch` it takes spheres one at a time, and the order that
/// its cells give to the tries is part of what a seed means.
///
/// Rows of cells are hashed into a table for each size class, so empty space costs no memory. Spheres are
/// added class by class, the largest first.
class InsertionGrid {
 public:
  struct Sphere {
    /// Inside the box along its periodic axes.
    Vec3 position;
    double radius;
    /// The slot of the previous sphere in the same bucket, or -1.
    std::int32_t previous;
    std::uint32_t id;
  };

  /// An empty grid that finds pairs no further apart than `reach` times the sum of their radii.
  InsertionGrid(const Box& box, std::span<const double> radius, double reach);

  /// The ids in each size class.
  [[nodiscard]] std::vector<std::vector<std::int32_t>> ids_by_class(std::span<const double> radius) const;
  /// Orders the ids of one class so that neighbours in space are close in memory.
  void sort_by_cell(std::vector<std::int32_t>& ids, std::span<const Vec3> position, double radius) const;

  void add(Vec3 position, double radius, std::uint32_t id);
  void remove_last();

  /// Whether `test(sphere, separation)` holds for any periodic image within reach. It is asked of some
  /// further away too, and may be asked of one twice.
  template <class Test>
  [[nodiscard]] bool any_near(Vec3 position, double radius, Test test) const {
    const std::size_t own = class_of(radius);
    for (std::size_t index = 0; index <= own; ++index) {
      const SizeClass& sized = classes_[index];
      if (sized.heads.empty()) continue;
      const double range = reach_ * (radius + sized.largest_radius);
      const Span xs = cells_within(sized, 0, position.x, range);
      const Span ys = cells_within(sized, 1, position.y, range);
      const Span zs = cells_within(sized, 2, position.z, range);
      for (const Cell& z : zs) {
        for (const Cell& y : ys) {
          const std::size_t row = sized.row_start(y.index, z.index);
          for (const Cell& x : xs) {
            const Vec3 image{x.shift, y.shift, z.shift};
            for (auto slot = sized.heads[sized.bucket(row, x.index)]; slot >= 0;
                 slot = spheres_[slot].previous) {
              const Sphere& other = spheres_[slot];
              if (test(other, (other.position - position) + image)) return true;
            }
          }
        }
      }
    }
    return false;
  }

 private:
  struct SizeClass {
    double largest_radius = 0;
    std::size_t population = 0;
    std::array<std::int64_t, 3> cells{1, 1, 1};
    Vec3 cells_per_length;
    /// The slot of the last sphere in each bucket, or -1. The size is a power of two.
    std::vector<std::int32_t> heads;

    [[nodiscard]] std::size_t row_start(std::uint64_t y, std::uint64_t z) const {
      return (z * static_cast<std::uint64_t>(cells[1]) + y) * 0x9E3779B97F4A7C15 >> 32;
    }
    [[nodiscard]] std::size_t bucket(std::size_t row, std::size_t x) const {
      return (row + x) & (heads.size() - 1);
    }
    [[nodiscard]] std::int64_t cell(int axis, double coordinate) const {
      return static_cast<std::int64_t>(
          std::clamp(coordinate * cells_per_length[axis], 0.0, static_cast<double>(cells[axis] - 1)));
    }
    [[nodiscard]] std::size_t bucket(Vec3 at) const {
      return bucket(row_start(cell(1, at.y), cell(2, at.z)), cell(0, at.x));
    }
  };

  struct Cell {
    std::int64_t index;
    /// From the cell's own place to the image of it that is meant.
    double shift;
  };

  struct Span {
    std::array<Cell, 3> cells;
    int size;
    [[nodiscard]] const Cell* begin() const { return cells.data(); }
    [[nodiscard]] const Cell* end() const { return cells.data() + size; }
  };

  [[nodiscard]] std::size_t class_of(double radius) const { return size_class_of(radius, largest_radius_); }

  [[nodiscard]] Span cells_within(const SizeClass& sized, int axis, double coordinate, double range) const {
    const std::int64_t count = sized.cells[axis];
    const std::int64_t own = sized.cell(axis, coordinate);
    const double offset = coordinate * sized.cells_per_length[axis] - static_cast<double>(own);
    const double width = range * sized.cells_per_length[axis] + rounding_margin;
    const double length = box_.length[axis];
    Span span{{Cell{own, 0}}, 1};
    if (offset < width && (own > 0 || box_.periodic(axis))) {
      span.cells[span.size++] = own > 0 ? Cell{own - 1, 0} : Cell{count - 1, -length};
    }
    if (1 - offset < width && (own < count - 1 || box_.periodic(axis))) {
      span.cells[span.size++] = own < count - 1 ? Cell{own + 1, 0} : Cell{0, length};
    }
    return span;
  }

  /// In cells. It covers the rounding of a coordinate on the longest axis that a class may have.
  static constexpr double rounding_margin = 1e-3;
  static constexpr double most_cells = 1e12;

  Box box_;
  double reach_;
  double largest_radius_;
  std::vector<SizeClass> classes_;
  std::vector<Sphere> spheres_;
};

}  // namespace carom
