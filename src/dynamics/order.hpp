#pragma once

#include "dynamics/flight.hpp"

namespace carom {

/// An event's place in the total order: time, lower id, higher id, image. Walls and kicks rank as high ids.
struct Key {
  double time = never;
  /// 0 comes before every event at that time.
  std::uint64_t rank = 0;
};

CAROM_HD bool operator<(Key a, Key b) { return a.time < b.time || (a.time == b.time && a.rank < b.rank); }

/// `partner` counts in ids here.
CAROM_HD std::uint64_t rank_of(std::uint32_t id, Partner partner) {
  const std::uint32_t low = lesser(id, partner.index());
  const std::uint32_t high = greater(id, partner.index());
  return std::uint64_t{low} << 32 | Partner::of(high, partner.parity()).code;
}

CAROM_HD std::uint32_t first_of(std::uint64_t rank) { return static_cast<std::uint32_t>(rank >> 32); }
CAROM_HD Partner second_of(std::uint64_t rank) { return {static_cast<std::uint32_t>(rank)}; }

}  // namespace carom
