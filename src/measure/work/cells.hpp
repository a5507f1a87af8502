#pragma once

#include "base/cell_grid.hpp"
#include "engine/store/atomics.hpp"
#include "measure/work/sums.hpp"

// A counting sort by cell. The order within a cell differs from run to run.

namespace carom::measure {

/// Counts each bucket's particles, and gives each its rank within the bucket.
struct CountCells {
  /// More than a uniform system puts in a bucket.
  static constexpr std::uint32_t crowd = 16;

  CellGrid grid;
  const Vec3* position;
  std::uint32_t* counts;
  std::uint32_t* rank;
  /// Gains the ranks from `crowd` on: about the number of pairs that share a crowded bucket.
  std::uint64_t* crowded_pairs;

  CAROM_HD void operator()(std::size_t id) const {
    rank[id] = atomic_add(counts + grid.address(grid.wrapped(position[id])).bucket, 1U);
    if (rank[id] >= crowd) atomic_add<std::uint64_t>(crowded_pairs, rank[id]);
  }
};

struct FillCells {
  CellGrid grid;
  const Vec3* position;
  const std::int32_t* species;
  /// As in `Snapshot`.
  const std::uint32_t* origins;
  const std::uint32_t* starts;
  const std::uint32_t* rank;
  Site* sites;

  CAROM_HD void operator()(std::size_t id) const {
    const Vec3 inside = grid.wrapped(position[id]);
    const CellGrid::Address at = grid.address(inside);
    sites[starts[at.bucket] + rank[id]] = {
        inside, static_cast<std::int32_t>(id), at.tag,
        static_cast<std::int16_t>(species_of(species, origins != nullptr ? origins[id] : id))};
  }
};

}  // namespace carom::measure
