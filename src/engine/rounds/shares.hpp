#pragma once

// Sharing the slots out among threads or blocks.

#include "engine/rounds/world.hpp"

namespace carom::rounds {

struct Share {
  int first;
  int last;
};

/// One of `parts` runs of slots with about equal work in a round. Some may be empty.
///
/// A particle with a longer list both collides more often and searches for longer, and the large ones lie
/// side by side, so equal counts would leave most of the work to one part.
template <Model M>
CAROM_HD Share share_of_work(const World<M>& world, int part, int parts) {
  const int particles = world.particles.count;
  const auto count_of = [&](int index) {
    return world.size_classes[index].end_slot - world.size_classes[index].first_slot;
  };
  const auto weight_of = [&](int index) {
    const std::int64_t list = world.size_classes[index].list_capacity;
    const std::int64_t shortest = world.size_classes[0].list_capacity;
    // One particle cannot keep several parts busy.
    return greater<std::int64_t>(lesser<std::int64_t>(list * list / (shortest * shortest), particles / parts),
                                 1);
  };
  std::int64_t total = 0;
  for (int index = 0; index < world.class_count; ++index) total += count_of(index) * weight_of(index);

  const auto start_of = [&](int number) {
    std::int64_t before = total * number / parts;
    for (int index = 0; index < world.class_count; ++index) {
      if (const std::int64_t slots = before / weight_of(index); slots < count_of(index))
        return world.size_classes[index].first_slot + static_cast<int>(slots);
      before -= count_of(index) * weight_of(index);
    }
    return particles;
  };
  return {start_of(part), start_of(part + 1)};
}

}  // namespace carom::rounds
