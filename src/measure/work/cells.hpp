#pragma once

#include "carom/dynamics/box.hpp"
#include "measure/work/sums.hpp"

namespace carom::measure {

/// A particle, wrapped into the box and sorted by cell. The order within a cell differs from run to run.
struct alignas(16) Site {
  Vec3 position;
  std::int32_t species = 0;
};

struct Grid {
  Box box;
  std::array<int, 3> cells{1, 1, 1};
  /// Cells per unit length.
  Vec3 density;

  [[nodiscard]] CAROM_HD int unbounded(int axis, double coordinate) const {
    return static_cast<int>(std::floor(coordinate * density[axis]));
  }
  [[nodiscard]] CAROM_HD int clamped(int axis, double coordinate) const {
    return static_cast<int>(greater(0.0, lesser(coordinate * density[axis], cells[axis] - 1.0)));
  }
  [[nodiscard]] CAROM_HD int index(int x, int y, int z) const { return (z * cells[1] + y) * cells[0] + x; }
  [[nodiscard]] CAROM_HD int cell_of(Vec3 inside) const {
    return index(clamped(0, inside.x), clamped(1, inside.y), clamped(2, inside.z));
  }
  [[nodiscard]] CAROM_HD Vec3 wrapped(Vec3 position) const {
    Wraps wraps{};
    return wrap(box, position, wraps);
  }
};

/// Counts each cell's particles, and gives each its rank within the cell.
struct CountCells {
  Grid grid;
  const Vec3* position;
  std::uint32_t* counts;
  std::uint32_t* rank;

  CAROM_HD void operator()(std::size_t id) const {
    std::uint32_t* count = counts + grid.cell_of(grid.wrapped(position[id]));
#ifdef __CUDA_ARCH__
    rank[id] = atomicAdd(count, 1U);
#else
    rank[id] = __atomic_fetch_add(count, 1U, __ATOMIC_RELAXED);
#endif
  }
};

struct FillCells {
  Grid grid;
  const Vec3* position;
  const std::int32_t* species;
  const std::uint32_t* starts;
  const std::uint32_t* rank;
  Site* sites;

  CAROM_HD void operator()(std::size_t id) const {
    const Vec3 inside = grid.wrapped(position[id]);
    sites[starts[grid.cell_of(inside)] + rank[id]] = {inside, species_of(species, id)};
  }
};

/// A view of particles sorted by cell.
struct Cells {
  Grid grid;
  /// Each cell's first site, and one past the last cell's last.
  const std::uint32_t* starts;
  const Site* sites;

  /// Calls visit(site, separation) for every image within `radius` of `centre`, and some beyond, of the sites
  /// from `first` on. Swapping two sites negates their separation exactly.
  template <class Visit>
  CAROM_HD void around(Vec3 centre, double radius, std::uint32_t first, const Visit& visit) const {
    const double reach = radius * (1 + 1e-6);
    const Range xs = range(0, centre.x, reach);
    const Range ys = range(1, centre.y, reach);
    const Range zs = range(2, centre.z, reach);
    for (int z = zs.low; z <= zs.high; ++z) {
      const Folded in_z = fold(2, z);
      for (int y = ys.low; y <= ys.high; ++y) {
        const Folded in_y = fold(1, y);
        // Cells along x are neighbours in memory, up to the box's edge.
        for (int x = xs.low; x <= xs.high;) {
          const Folded in_x = fold(0, x);
          const int run = lesser(xs.high - x + 1, grid.cells[0] - in_x.cell);
          const int cell = grid.index(in_x.cell, in_y.cell, in_z.cell);
          const Vec3 shift{in_x.shift, in_y.shift, in_z.shift};
          const std::uint32_t end = starts[cell + run];
          for (std::uint32_t k = greater(starts[cell], first); k < end; ++k)
            visit(sites[k], (sites[k].position - centre) + shift);
          x += run;
        }
      }
    }
  }

  struct Range {
    int low, high;
  };
  [[nodiscard]] CAROM_HD Range range(int axis, double centre, double reach) const {
    if (grid.box.periodic(axis))
      return {grid.unbounded(axis, centre - reach), grid.unbounded(axis, centre + reach)};
    return {grid.clamped(axis, centre - reach), grid.clamped(axis, centre + reach)};
  }

  struct Folded {
    int cell;
    double shift;
  };
  [[nodiscard]] CAROM_HD Folded fold(int axis, int cell) const {
    int turns = 0;
    for (; cell < 0; cell += grid.cells[axis]) --turns;
    for (; cell >= grid.cells[axis]; cell -= grid.cells[axis]) ++turns;
    return {cell, turns * grid.box.length[axis]};
  }
};

}  // namespace carom::measure
