#pragma once

#include "dynamics/flight.hpp"
#include "measure/work/circle.hpp"
#include "measure/work/sums.hpp"

namespace carom::measure {

struct CopyPositions {
  const Vec3* from;
  Vec3* to;

  CAROM_HD void operator()(std::size_t id) const { to[id] = from[id]; }
};

/// Exact sums of m r, one an axis.
struct SumMoments {
  const Vec3* position;
  const Body* bodies;
  /// With the diameter in place of the mass.
  bool by_size = false;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    const double weight = by_size ? 2 * bodies[id].radius : bodies[id].mass;
    for (int axis = 0; axis < 3; ++axis) add_exactly(sums, axis, weight * position[id][axis]);
  }
};

/// How far each particle has moved since an earlier moment, relative to the centre of mass.
struct Displacements {
  const Vec3* now;
  const Vec3* then;
  Vec3 drift;
  const std::int32_t* species;
  /// By species, or null: see `Tracker`.
  const double* stretches = nullptr;

  [[nodiscard]] CAROM_HD Vec3 of(std::size_t id) const {
    const Vec3 step = (now[id] - then[id]) - drift;
    return stretches != nullptr ? stretches[species_of(species, id)] * step : step;
  }
};

/// Exact sums of squared displacements, as [species, axis].
struct SumSquares {
  Displacements moved;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    const Vec3 step = moved.of(id);
    for (int axis = 0; axis < 3; ++axis)
      add_exactly(sums, 3 * species_of(moved.species, id) + axis, step[axis] * step[axis]);
  }
};

/// Sums cos(q dx) over the chosen axes, in a slot a species.
struct SumCosines {
  Displacements moved;
  std::array<bool, 3> axes;
  double wavelength;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    const Vec3 step = moved.of(id);
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis)
      if (axes[axis]) sum += phasor(angle_of(step[axis] / wavelength)).cosine;
    sums.add(species_of(moved.species, id), nearest_integer(fixed_one * sum));
  }
};

/// Exact sums of the squared displacement of each species and of the fourth power of all, then a slot of
/// cos(q dx) for each wavelength. Only the chosen axes count.
struct SumRelaxation {
  Displacements moved;
  std::array<bool, 3> axes;
  int species_count;
  const double* wavelengths;
  int wavelength_count;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    Vec3 step = moved.of(id);
    for (int axis = 0; axis < 3; ++axis) step[axis] = axes[axis] ? step[axis] : 0;
    add_exactly(sums, species_of(moved.species, id), square(step));
    add_exactly(sums, species_count, square(step) * square(step));
    for (int k = 0; k < wavelength_count; ++k) {
      double sum = 0;
      for (int axis = 0; axis < 3; ++axis)
        if (axes[axis]) sum += phasor(angle_of(step[axis] / wavelengths[k])).cosine;
      sums.add((species_count + 1) * exact_slots + k, nearest_integer(fixed_one * sum));
    }
  }
};

/// Puts each particle's value where its body was at the stage's start.
template <class Value>
struct OrderByOrigin {
  const std::uint32_t* origins;
  const Value* from;
  Value* to;

  CAROM_HD void operator()(std::size_t id) const { to[origins[id]] = from[id]; }
};

}  // namespace carom::measure
