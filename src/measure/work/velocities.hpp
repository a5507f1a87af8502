#pragma once

#include "dynamics/flight.hpp"
#include "measure/work/sums.hpp"

namespace carom::measure {

/// Counts the components of v sqrt(m / kT) in slots [bin, axis]. The bins lie evenly about 0.
struct CountVelocities {
  int dimensions;
  int bins;
  double width;
  double temperature;
  const Vec3* velocity;
  const Body* bodies;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    const Vec3 scaled = std::sqrt(bodies[id].mass / temperature) * velocity[id];
    for (int axis = 0; axis < dimensions; ++axis) {
      const double place = scaled[axis] / width + 0.5 * bins;
      if (place >= 0 && place < bins) sums.add(static_cast<int>(place) * dimensions + axis, 1);
    }
  }
};

/// Exact sums of the squares and the fourth powers of the components of v sqrt(m / kT), as [species, axis,
/// power].
struct SumVelocityPowers {
  double temperature;
  const std::int32_t* species;
  const Vec3* velocity;
  const Body* bodies;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    for (int axis = 0; axis < 3; ++axis) {
      const double squared = bodies[id].mass * velocity[id][axis] * velocity[id][axis] / temperature;
      const int first = 2 * (3 * species_of(species, id) + axis);
      add_exactly(sums, first, squared);
      add_exactly(sums, first + 1, squared * squared);
    }
  }
};

/// Exact sums of v(0) . v(t), one a species.
struct SumVelocityProducts {
  const Vec3* now;
  const Vec3* then;
  /// Of the centre of mass, at the two times.
  Vec3 drift_now, drift_then;
  const std::int32_t* species;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    const Vec3 a = now[id] - drift_now;
    const Vec3 b = then[id] - drift_then;
    add_exactly(sums, species_of(species, id), a.x * b.x + a.y * b.y + a.z * b.z);
  }
};

}  // namespace carom::measure
