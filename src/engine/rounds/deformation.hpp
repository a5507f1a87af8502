#pragma once

// Sketches in a box that deforms. A flight is its place in the box, which the flow carries along, and a
// velocity relative to the flow there. Seen from any other such place, it is still straight.

#include "engine/rounds/world.hpp"

namespace carom::rounds {

struct FloatMath {
  CAROM_HD static float all(float value) { return value; }
  CAROM_HD static float fma(float a, float b, float c) { return std::fma(a, b, c); }
};

/// `Real` is a float, or a vector of them, and `Math` supplies `all` and `fma` for it.
template <class Math, class Real>
CAROM_INLINE void apply_skew(const Skew& skew, std::array<Real, 3>& vector) {
  auto& [x, y, z] = vector;
  x = Math::fma(Math::all(skew[0]), x, Math::fma(Math::all(skew[3]), y, Math::all(skew[4]) * z));
  y = Math::fma(Math::all(skew[1]), y, Math::all(skew[5]) * z);
  z = Math::all(skew[2]) * z;
}

/// Makes an upright offset the true one so many laps into the lap, and adds the flow across it to a velocity.
template <class Math, class Real>
CAROM_INLINE void deform(const Deformation& deformation, const Real& lap_share, std::array<Real, 3>& offset,
                         std::array<Real, 3>& velocity) {
  std::array<Real, 3> flow = offset;
  apply_skew<Math>(deformation.change, flow);
  apply_skew<Math>(deformation.at_start, offset);
  CAROM_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    offset[axis] = Math::fma(lap_share, flow[axis], offset[axis]);
    velocity[axis] = velocity[axis] + flow[axis];
  }
}

/// Makes upright offsets no longer than the true ones are at any time in an epoch, and no shorter than they
/// were.
CAROM_HD Skew list_metric(const Deformation& deformation, float middle_share) {
  Skew metric{};
  CAROM_UNROLL
  for (int k = 0; k < 6; ++k)
    metric[k] =
        deformation.shrinkage * std::fma(middle_share, deformation.change[k], deformation.at_start[k]);
  return metric;
}

}  // namespace carom::rounds
