#pragma once

#include <numbers>

namespace carom {

/// The collisions of a particle in a thermal time, in a fluid of equal particles at this packing fraction.
inline double enskog_collision_rate(int dimensions, double fraction) {
  // It is proportional to Z - 1, here by Carnahan and Starling or by Henderson.
  const double room = 1 - fraction;
  const double excess = dimensions == 3 ? 2 * fraction * (2 - fraction) / (room * room * room)
                                        : fraction * (2 - 0.875 * fraction) / (room * room);
  return 2 * dimensions * std::numbers::inv_sqrtpi * excess;
}

}  // namespace carom
