#pragma once

#include "carom/dynamics/box.hpp"
#include "measure/work/sums.hpp"

namespace carom::measure {

/// Exact sums, as [species, count and m], of how many images of a plane lie below each unwrapped position,
/// give or take a constant. Each changes by just the net crossings, however many there were in between.
struct SumPlanesPassed {
  Box box;
  int axis;
  /// Where the plane cuts that edge of the box, from 0 to 1.
  double share;
  const std::int32_t* species;
  const Vec3* position;
  const double* mass;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    const double beyond = box.edges().fractions(position[id])[axis] - share;
    const double passed = box.periodic(axis) ? std::floor(beyond) : beyond < 0 ? -1 : 0;
    add_exactly(sums, 2 * species_of(species, id), passed);
    add_exactly(sums, 2 * species_of(species, id) + 1, passed * mass[id]);
  }
};

}  // namespace carom::measure
