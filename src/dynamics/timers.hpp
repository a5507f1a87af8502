#pragma once

// What the engines need to know of the side array `Timers`. side_arrays.hpp says what each function is for.

#include <type_traits>

#include "dynamics/flight.hpp"
#include "dynamics/model.hpp"
#include "dynamics/physics.hpp"

namespace carom {

CAROM_HD constexpr Feature feature_of(std::type_identity<Timers> /*side*/) { return Feature::timers; }
CAROM_HD constexpr Feature pair_feature_of(std::type_identity<Timers> /*side*/) {
  return Feature::contact_times;
}

inline bool needs_contact_times(const Physics& physics) {
  return physics.restitution < 1 || physics.roughness.rubs() || physics.any_wall([](const WallPhysics& wall) {
    return wall.restitution < 1 || wall.roughness.rubs();
  });
}

inline bool needs_timers(const Physics& physics) {
  return needs_contact_times(physics) || physics.kicks.rate > 0 ||
         physics.wall_temperature != std::array<double, wall_count>{};
}

/// A pending kick moves with the clock: drawing it again would bias the rate.
CAROM_HD void move_clock(Timers& timers, double from, double to) {
  timers.last_collision = timers.last_collision - from + to;
  timers.next_kick = timers.next_kick - from + to;
}

inline bool is_possible(const Timers& timers) {
  return !std::isnan(timers.last_collision) && !std::isnan(timers.next_kick);
}

inline std::uint64_t digest_word(const Timers& timers) { return timers.draws << 32; }

}  // namespace carom
