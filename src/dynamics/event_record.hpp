#pragma once

#include "carom/dynamics/vec3.hpp"

namespace carom {

/// What happened to a pair.
enum class Passage : std::int32_t {
  /// The cores met. Wall hits and kicks have this value too.
  collision,
  /// At a step or a tether.
  rebound,
  /// The pair crossed a step.
  inwards,
  outwards,
  /// The cores met, and made a wet bridge.
  bridging,
};

CAROM_HD bool is_collision(Passage passage) {
  return passage == Passage::collision || passage == Passage::bridging;
}

inline constexpr std::int32_t point_tether_code = -8;

/// One event of the collision log.
struct EventRecord {
  /// Since the start of the stage.
  double time = 0;
  /// The particle's id; of a pair, the lower one.
  std::int32_t first = 0;
  /// The other id; or -1 - wall for a wall; -7 for a thermostat kick; -8 for a tether to a point; -9 for the
  /// container; or -10 - k for obstacle k. A fixed particle always comes second.
  std::int32_t second = 0;
  /// Velocities just after the event.
  Vec3 first_velocity;
  Vec3 second_velocity;
  Passage passage = Passage::collision;
};

}  // namespace carom
