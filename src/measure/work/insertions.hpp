#pragma once

#include "base/cell_grid.hpp"
#include "dynamics/flight.hpp"
#include "dynamics/random.hpp"
#include "measure/work/sums.hpp"

namespace carom::measure {

/// Tries a particle at a random place. Slot 0 counts the places inside the container, and slot 1 those where
/// it fits.
struct TryInsertions {
  SortedSites cells;
  const Body* bodies;
  double largest_radius;
  /// The trial particle has one of these.
  const double* radii;
  std::uint32_t radius_count;
  std::uint64_t sample;
  std::uint32_t species;

  template <class Sums>
  CAROM_HD void operator()(std::size_t item, Sums& sums) const {
    const Box& box = cells.grid.box;
    Random random(sample, species, static_cast<std::uint32_t>(item));
    Vec3 place;
    for (int axis = 0; axis < box.dimensions; ++axis) place[axis] = box.length[axis] * random.uniform();
    const double radius =
        radii[lesser(static_cast<std::uint32_t>(random.uniform() * radius_count), radius_count - 1)];
    const double clearance = box.container.exists()
                                 ? box.container.diameter / 2 - std::sqrt(square(box.from_centre(place)))
                                 : never;
    if (clearance < 0) return;
    sums.add(0, 1);
    bool fits = clearance >= radius;
    for (int axis = 0; axis < box.dimensions; ++axis)
      fits &= !box.walled[axis] || (place[axis] >= radius && place[axis] <= box.length[axis] - radius);
    if (!fits) return;
    cells.around(place, radius + largest_radius, 0, [&](const Site& other, Vec3 apart) {
      if (!fits) return;
      const double contact = radius + bodies[other.id].radius;
      fits = square(apart) >= contact * contact;
    });
    if (fits) sums.add(1, 1);
  }
};

}  // namespace carom::measure
