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
