#pragma once

#include "engine/engine.hpp"
#include "measure/subject.hpp"
#include "measure/work/cells.hpp"

namespace carom::measure {

/// Sorts snapshots into cells, on their device.
class CellList {
 public:
  static constexpr std::size_t bytes_per_particle = sizeof(Site) + 2 * sizeof(std::uint32_t);

  explicit CellList(const Subject& subject);

  /// The cells are `width` wide, or wider if they would outnumber the particles; but where the particles
  /// crowd into few of them, they are narrowed as far as `least_width`. Valid until the next call.
  SortedSites sort(const Snapshot& snapshot, double width, double least_width);
  /// What the last sort chose.
  [[nodiscard]] double width() const { return width_; }

 private:
  CellGrid count(const Snapshot& snapshot);

  const Subject* subject_;
  /// That of as many cells as particles.
  double even_width_;
  double width_ = 0;
  Buffer<std::uint32_t> starts_;
  Buffer<std::uint32_t> rank_;
  Buffer<Site> sites_;
  Buffer<std::byte> scratch_;
  Buffer<std::uint64_t> crowded_pairs_;
};

}  // namespace carom::measure
