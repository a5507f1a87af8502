#pragma once

// What the engines need to know of the side array `Spin`. side_arrays.hpp says what each function is for.

#include "dynamics/flight.hpp"
#include "dynamics/model.hpp"

namespace carom {

CAROM_HD constexpr Feature feature_of(std::type_identity<Spin> /*side*/) { return Feature::spin; }
CAROM_HD constexpr Feature pair_feature_of(std::type_identity<Spin> side) { return feature_of(side); }

CAROM_HD void move_clock(Spin& /*spin*/, double /*from*/, double /*to*/) {}

inline bool is_possible(const Spin& spin) {
  return std::isfinite(dot(spin.angular_velocity, spin.angular_velocity));
}

/// Adding 0 makes the two zeros one.
inline std::uint64_t digest_word(const Spin& spin) {
  std::uint64_t word = 0;
  for (int axis = 0; axis < 3; ++axis)
    word = 0x9E3779B97F4A7C15 * word + bits_as<std::uint64_t>(spin.angular_velocity[axis] + 0.0);
  return word;
}

}  // namespace carom
