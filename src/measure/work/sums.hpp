#pragma once

#include <cstddef>
#include <span>

#include "carom/dynamics/vec3.hpp"

// The folder work/ holds what one thread does, on the CPU or the GPU. A work functor takes an item's index
// and, if it has results, a `Sums` whose add(slot, integer) accumulates them. Integers add up alike in any
// order.

namespace carom::measure {

/// Unlike `dot` it needs no fused multiply-add, which is a library call on a baseline x86 build.
CAROM_HD double square(Vec3 a) { return a.x * a.x + a.y * a.y + a.z * a.z; }

/// Null stands for a single species.
CAROM_HD int species_of(const std::int32_t* species, std::size_t id) {
  return species == nullptr ? 0 : species[id];
}

/// The fixed-point 1 for values within [-1, 1]: the most particles there can be still fit in 63 bits.
inline constexpr double fixed_one = 0x1p32;

CAROM_HD std::int64_t nearest_integer(double value) {
  return static_cast<std::int64_t>(value < 0 ? value - 0.5 : value + 0.5);
}

/// The slots of a sum that is exact for doubles of any size: slot k counts units of 2^(32 k - 1075).
inline constexpr int exact_slots = 66;

template <class Sums>
CAROM_HD void add_exactly(Sums& sums, int which, double value) {
  const auto bits = bits_as<std::uint64_t>(value);
  const auto exponent = static_cast<int>(bits >> 52 & 0x7FF);
  if (exponent == 0) return;
  constexpr std::uint64_t leading_one = std::uint64_t{1} << 52;
  constexpr std::uint64_t digit = 0xFFFFFFFF;
  const std::uint64_t mantissa = (bits & (leading_one - 1)) | leading_one;
  const std::uint64_t upper = mantissa >> (32 - exponent % 32);
  const std::int64_t sign = value < 0 ? -1 : 1;
  const int slot = which * exact_slots + exponent / 32;
  sums.add(slot, sign * static_cast<std::int64_t>(mantissa << exponent % 32 & digit));
  sums.add(slot + 1, sign * static_cast<std::int64_t>(upper & digit));
  sums.add(slot + 2, sign * static_cast<std::int64_t>(upper >> 32));
}

inline double exact_sum(std::span<const std::int64_t> slots, int which) {
  double sum = 0;
  for (int k = exact_slots - 1; k >= 0; --k)
    sum += std::ldexp(static_cast<double>(slots[which * exact_slots + k]), 32 * k - 1075);
  return sum;
}

}  // namespace carom::measure
