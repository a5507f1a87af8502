#pragma once

// What the engines need to know of the side array `PairEnergy`. side_arrays.hpp says what each function is
// for.

#include <type_traits>

#include "dynamics/flight.hpp"
#include "dynamics/model.hpp"

namespace carom {

CAROM_HD constexpr Feature feature_of(std::type_identity<PairEnergy> /*side*/) { return Feature::shells; }
CAROM_HD constexpr Feature pair_feature_of(std::type_identity<PairEnergy> side) { return feature_of(side); }

CAROM_HD void move_clock(PairEnergy& /*energy*/, double /*from*/, double /*to*/) {}

inline bool is_possible(const PairEnergy& energy) { return std::isfinite(energy.value); }

/// Adding 0 makes the two zeros one.
inline std::uint64_t digest_word(const PairEnergy& energy) {
  return bits_as<std::uint64_t>(energy.value + 0.0);
}

}  // namespace carom
