#pragma once

#include "carom/engine.hpp"
#include "measure/subject.hpp"
#include "measure/work/cells.hpp"

namespace carom::measure {

/// Sorts snapshots into cells, on their device.
class CellList {
 public:
  static constexpr std::size_t bytes_per_particle = sizeof(Site) + 2 * sizeof(std::uint32_t);

  /// Cells are about `width` wide, or wider if they would outnumber the particles.
  CellList(const Subject& subject, double width);

  /// Valid until the next call.
  Cells sort(const Snapshot& snapshot);

 private:
  const Subject* subject_;
  Grid grid_;
  Buffer<std::uint32_t> starts_;
  Buffer<std::uint32_t> rank_;
  Buffer<Site> sites_;
  Buffer<std::byte> scratch_;
};

}  // namespace carom::measure
