#pragma once

#include "measure/work/cells.hpp"

namespace carom::measure {

/// Numbers the unordered pairs of species: 00, 01, ..., 11, 12, ...
CAROM_HD int pair_index(int a, int b, int species) {
  const int low = lesser(a, b);
  return low * species - low * (low + 1) / 2 + greater(a, b);
}

/// Counts pairs in slots [bin, pair of species]. The range must not exceed half a periodic edge.
struct CountPairs {
  SortedSites cells;
  int species;
  int bins;
  double bin_width;

  template <class Sums>
  CAROM_HD void operator()(std::size_t item, Sums& sums) const {
    const Site self = cells.sites[item];
    const double range = bins * bin_width;
    // A pair in contact belongs above an edge at its contact distance, whichever way it was rounded.
    const double per_width = (1 + 1e-10) / bin_width;
    const int pairs = species * (species + 1) / 2;
    cells.around(self.position, range, static_cast<std::uint32_t>(item) + 1,
                 [&](const Site& other, Vec3 apart) {
                   const double squared = square(apart);
                   if (squared >= range * range) return;
                   const int bin = lesser(static_cast<int>(std::sqrt(squared) * per_width), bins - 1);
                   sums.add(bin * pairs + pair_index(self.species, other.species, species), 1);
                 });
  }
};

}  // namespace carom::measure
