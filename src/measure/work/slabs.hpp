#pragma once

#include "dynamics/flight.hpp"
#include "measure/work/partition.hpp"
#include "measure/work/sums.hpp"

namespace carom::measure {

/// Sums in slots [cell, species, count and m v^2].
struct SumSlabs {
  Box box;
  Partition cells;
  int species_count;
  /// Turns m v^2 into fixed point; 0 if only the counts are wanted.
  double energy_scale;
  const std::int32_t* species;
  const Vec3* position;
  const Vec3* velocity;
  const Body* bodies;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    const int cell = cells.at(box, position[id]);
    if (cell < 0) return;
    const int slot = 2 * (cell * species_count + species_of(species, id));
    sums.add(slot, 1);
    if (energy_scale > 0)
      sums.add(slot + 1, nearest_integer(bodies[id].mass * square(velocity[id]) * energy_scale));
  }
};

/// Sums in slots [cell, species, and then the count, m, m v and m v (x) v], with components as the cells give
/// them.
struct SumFlow {
  static constexpr int mass = 1, momentum = 2, flux = 5, slots = 11;

  Box box;
  Partition cells;
  int species_count;
  /// These turn m and v into fixed point.
  double per_mass, per_speed;
  const std::int32_t* species;
  const Vec3* position;
  const Vec3* velocity;
  const Body* bodies;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    const int cell = cells.at(box, position[id]);
    if (cell < 0) return;
    const int first = slots * (cell * species_count + species_of(species, id));
    const double m = per_mass * bodies[id].mass;
    const Vec3 v = per_speed * cells.components(box, position[id], velocity[id]);
    const std::array<double, slots> terms{1,
                                          m,
                                          m * v.x,
                                          m * v.y,
                                          m * v.z,
                                          m * v.x * v.x,
                                          m * v.y * v.y,
                                          m * v.z * v.z,
                                          m * v.x * v.y,
                                          m * v.x * v.z,
                                          m * v.y * v.z};
    for (int k = 0; k < slots; ++k) sums.add(first + k, nearest_integer(terms[k]));
  }
};

/// Sums the particles' volume in a slot a cell, from evenly scattered points inside each.
struct SumSolid {
  Box box;
  Partition cells;
  /// In the cube around a particle.
  std::uint32_t points;
  /// Turns a volume into fixed point.
  double per_volume;
  const Vec3* position;
  const Body* bodies;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    // Multiples of the inverse powers of the root of x^4 = x + 1, which fill a cube evenly. Each particle
    // takes the next stretch of them, so their errors do not add up.
    constexpr std::array<std::uint32_t, 3> strides{3518319155U, 2882110345U, 2360945575U};
    const double side = 2 * bodies[id].radius;
    const std::int64_t share =
        nearest_integer(per_volume * side * side * (box.dimensions == 3 ? side : 1) / points);
    for (std::uint32_t k = 0; k < points; ++k) {
      Vec3 offset;
      for (int axis = 0; axis < box.dimensions; ++axis)
        offset[axis] = 0x1p-32 * (strides[axis] * (static_cast<std::uint32_t>(id) * points + k)) - 0.5;
      const int cell = square(offset) < 0.25 ? cells.at(box, position[id] + side * offset) : -1;
      if (cell >= 0) sums.add(cell, share);
    }
  }
};

}  // namespace carom::measure
