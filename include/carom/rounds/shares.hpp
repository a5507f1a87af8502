#pragma once

// Sharing the slots out among threads or blocks.

#include "carom/rounds/world.hpp"

namespace carom::rounds {

struct Share {
  int first;
  int last;
};

/// One of `parts` runs of slots with about equal work in a round. Some may be empty.
///
/// A particle with a longer row both collides more often and searches for longer, and the large ones lie side
/// by side, so equal counts would leave most of the work to one part.
CAROM_HD Share share_of_work(const World& world, int part, int parts) {
  const int particles = world.particles.count;
  const auto count_of = [&](int level) {
    return (level + 1 < world.level_count ? world.levels[level + 1].first_slot : particles) -
           world.levels[level].first_slot;
  };
  const auto weight_of = [&](int level) {
    const std::int64_t row = world.levels[level].row_capacity;
    const std::int64_t shortest = world.levels[0].row_capacity;
    // One particle cannot keep several parts busy.
    return greater<std::int64_t>(lesser<std::int64_t>(row * row / (shortest * shortest), particles / parts),
                                 1);
  };
  std::int64_t total = 0;
  for (int level = 0; level < world.level_count; ++level) total += count_of(level) * weight_of(level);

  const auto start_of = [&](int number) {
    std::int64_t before = total * number / parts;
    for (int level = 0; level < world.level_count; ++level) {
      if (const std::int64_t slots = before / weight_of(level); slots < count_of(level))
        return world.levels[level].first_slot + static_cast<int>(slots);
      before -= count_of(level) * weight_of(level);
    }
    return particles;
  };
  return {start_of(part), start_of(part + 1)};
}

}  // namespace carom::rounds
