#pragma once

#include "carom/dynamics/flight.hpp"
#include "measure/work/sums.hpp"

namespace carom::measure {

/// Sums in slots [slab, species, count and m v^2].
struct SumSlabs {
  Box box;
  int axis;
  int slabs;
  double width;
  int species_count;
  /// Turns m v^2 into fixed point; 0 if only the counts are wanted.
  double energy_scale;
  const std::int32_t* species;
  const Vec3* position;
  const Vec3* velocity;
  const Body* bodies;
  /// Velocities count relative to this.
  Vec3 flow;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    Wraps wraps{};
    const Vec3 inside = wrap(box, position[id], wraps);
    const auto slab = static_cast<int>(greater(0.0, lesser(inside[axis] / width, slabs - 1.0)));
    const int slot = 2 * (slab * species_count + species_of(species, id));
    sums.add(slot, 1);
    if (energy_scale > 0)
      sums.add(slot + 1, nearest_integer(bodies[id].mass * square(velocity[id] - flow) * energy_scale));
  }
};

}  // namespace carom::measure
