#pragma once

#include "carom/dynamics/vec3.hpp"

namespace carom {

/// One event of the collision log.
struct EventRecord {
  /// Since the start of the stage.
  double time = 0;
  /// The particle's id; of a pair, the lower one.
  std::int32_t first = 0;
  /// The other id; or -1 - wall for a wall; or -7 for a thermostat kick.
  std::int32_t second = 0;
  /// Velocities just after the event.
  Vec3 first_velocity;
  Vec3 second_velocity;
};

}  // namespace carom
