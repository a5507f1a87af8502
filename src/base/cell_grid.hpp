#pragma once

#include <algorithm>

#include "carom/dynamics/box.hpp"

// The cell search that overlaps, contacts and measurements share, on the CPU or the GPU.

namespace carom {

/// Cuts a box into cells, and gives each a bucket of a table. If the cells outnumber the buckets, short
/// segments of each row are hashed into the table, so empty space costs neither memory nor time. A tilted box
/// is cut as the upright one with its sides, whose images are staggered like bricks.
struct CellGrid {
  using Index = std::int64_t;
  static constexpr Index segment = 64;

  Box box;
  std::array<Index, 3> cells{1, 1, 1};
  /// Cells per unit length.
  Vec3 density;
  /// The places at which a hashed segment may start; 0 if every cell has a bucket of its own.
  std::uint32_t hashed_starts = 0;

  CellGrid() = default;
  /// Cells are at least `width` wide, unless the box is narrower. There are at most `most_buckets + segment`
  /// buckets.
  CellGrid(const Box& cut, Vec3 width, std::size_t most_buckets) : box(cut) {
    double count = 1;
    for (int axis = 0; axis < box.dimensions; ++axis) {
      const double along = std::floor(std::clamp(box.length[axis] / width[axis], 1.0, 0x1p44));
      cells[axis] = static_cast<Index>(along);
      density[axis] = along / box.length[axis];
      count *= along;
    }
    if (count > static_cast<double>(most_buckets + segment))
      hashed_starts = static_cast<std::uint32_t>(std::max<std::size_t>(most_buckets, 1));
  }

  [[nodiscard]] std::size_t buckets() const {
    return hashed_starts > 0 ? hashed_starts + segment : cells[0] * cells[1] * cells[2];
  }

  struct Address {
    std::uint32_t bucket;
    /// Tells apart the cells that share a bucket, among those that one search can reach.
    std::uint16_t tag;
  };

  [[nodiscard]] CAROM_HD Address address(Index x, Index y, Index z) const {
    if (hashed_starts == 0) return {static_cast<std::uint32_t>((z * cells[1] + y) * cells[0] + x), 0};
    const auto part = static_cast<std::uint64_t>(x) / segment;
    std::uint64_t hash = part * 0x9E3779B97F4A7C15 + static_cast<std::uint64_t>(y) * 0xBF58476D1CE4E5B9 +
                         static_cast<std::uint64_t>(z) * 0x94D049BB133111EB;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
    return {static_cast<std::uint32_t>(((hash >> 32) * hashed_starts >> 32) + (x & (segment - 1))),
            static_cast<std::uint16_t>((part & 3) << 14 | (z & 127) << 7 | (y & 127))};
  }

  [[nodiscard]] CAROM_HD Address address(Vec3 inside) const {
    return address(clamped(0, inside.x), clamped(1, inside.y), clamped(2, inside.z));
  }

  [[nodiscard]] CAROM_HD Index clamped(int axis, double coordinate) const {
    const auto last = static_cast<double>(cells[axis] - 1);
    return static_cast<Index>(greater(0.0, lesser(coordinate * density[axis], last)));
  }

  /// Counts on through the box's images.
  [[nodiscard]] CAROM_HD Index unbounded(int axis, double coordinate) const {
    const double exact = coordinate * density[axis];
    const auto whole = static_cast<Index>(exact);
    return static_cast<double>(whole) > exact ? whole - 1 : whole;
  }

  [[nodiscard]] CAROM_HD Vec3 wrapped(Vec3 position) const {
    if (box.tilt.any()) {
      for (int axis = 2; axis >= 0; --axis) {
        Vec3 turns;
        turns[axis] = box.periodic(axis) ? std::floor(position[axis] / box.length[axis]) : 0;
        position = position - box.edges().times(turns);
      }
      return position;
    }
    // Wrapping is a library call on a baseline x86 build, and most positions need none.
    const auto inside = [&](int axis) {
      return !box.periodic(axis) || (position[axis] >= 0 && position[axis] < box.length[axis]);
    };
    Wraps wraps{};
    return inside(0) && inside(1) && inside(2) ? position : wrap(box, position, wraps);
  }
};

/// A particle, wrapped into the box.
struct alignas(16) Site {
  Vec3 position;
  std::int32_t id = 0;
  std::uint16_t tag = 0;
  /// For measurements, which tell only a few apart.
  std::int16_t species = 0;
};

/// A view of sites that are sorted by bucket.
struct SortedSites {
  using Index = CellGrid::Index;

  CellGrid grid;
  /// Each bucket's first site, and one past the last bucket's last.
  const std::uint32_t* starts;
  const Site* sites;

  /// Calls visit(site, separation) once for every image within `radius` of `centre`, and for some beyond, of
  /// the sites from `first` on. Swapping two sites negates their separation exactly. The radius must be under
  /// 60 cells. `Side` squared threads may share the rows of cells, each with its own `part`.
  template <int Side = 1, class Visit>
  CAROM_HD void around(Vec3 centre, double radius, std::uint32_t first, const Visit& visit,
                       int part = 0) const {
    grid.hashed_starts > 0 ? search<true, Side>(centre, radius, first, visit, part)
                           : search<false, Side>(centre, radius, first, visit, part);
  }

  template <bool Hashed, int Side, class Visit>
  CAROM_HD void search(Vec3 centre, double radius, std::uint32_t first, const Visit& visit, int part) const {
    const Tilt& tilt = grid.box.tilt;
    const Vec3& length = grid.box.length;
    const bool is_tilted = tilt.any();
    Range xs = range(0, centre.x, radius);
    Range ys = range(1, centre.y, radius);
    const Range zs = range(2, centre.z, radius);
    for (Index z = zs.low + part / Side; z <= zs.high; z += Side) {
      const Folded in_z = fold(2, z);
      const double stagger_y = in_z.turns * tilt.yz;
      if (is_tilted) ys = range(1, centre.y - stagger_y, radius);
      for (Index y = ys.low + part % Side; y <= ys.high; y += Side) {
        const Folded in_y = fold(1, y);
        const double stagger_x = in_z.turns * tilt.xz + in_y.turns * tilt.xy;
        if (is_tilted) xs = range(0, centre.x - stagger_x, radius);
        // Cells along x are neighbours in memory, up to the end of the box or of a segment.
        for (Index x = xs.low; x <= xs.high;) {
          const Folded in_x = fold(0, x);
          Index run = lesser(xs.high - x + 1, grid.cells[0] - in_x.cell);
          if (Hashed) run = lesser(run, CellGrid::segment - (in_x.cell & (CellGrid::segment - 1)));
          const CellGrid::Address at = grid.address(in_x.cell, in_y.cell, in_z.cell);
          const Vec3 shift{in_x.turns * length.x + stagger_x, in_y.turns * length.y + stagger_y,
                           in_z.turns * length.z};
          const std::uint32_t end = starts[at.bucket + run];
          for (std::uint32_t k = greater(starts[at.bucket], first); k < end; ++k)
            if (!Hashed || sites[k].tag == at.tag) visit(sites[k], (sites[k].position - centre) + shift);
          x += run;
        }
      }
    }
  }

  struct Range {
    Index low, high;
  };
  [[nodiscard]] CAROM_HD Range range(int axis, double centre, double radius) const {
    // The margin covers the rounding of separations, and of coordinates in the largest box.
    const double reach = radius * (1 + 1e-6) + 0x1p-50 * grid.box.length[axis];
    if (grid.box.periodic(axis))
      return {grid.unbounded(axis, centre - reach), grid.unbounded(axis, centre + reach)};
    return {grid.clamped(axis, centre - reach), grid.clamped(axis, centre + reach)};
  }

  struct Folded {
    Index cell;
    double turns;
  };
  [[nodiscard]] CAROM_HD Folded fold(int axis, Index cell) const {
    if (cell >= 0 && cell < grid.cells[axis]) return {cell, 0};
    int turns = 0;
    for (; cell < 0; cell += grid.cells[axis]) --turns;
    for (; cell >= grid.cells[axis]; cell -= grid.cells[axis]) ++turns;
    return {cell, static_cast<double>(turns)};
  }
};

}  // namespace carom
