#pragma once

#include "carom/dynamics/box.hpp"

namespace carom {

/// What acts on the particles during one stage, in the user's units.
struct Physics {
  Vec3 gravity;
  double restitution = 1;
  /// The TC rule: a collision is elastic if either partner had one this recently. A wall that gravity presses
  /// on returns at least |g| contact_time / 2, so it must be positive wherever gravity meets a wall.
  double contact_time = 0;
  /// Andersen kicks per particle and unit time.
  double kick_rate = 0;
  double kick_temperature = 0;
  /// 0 leaves a wall specular.
  std::array<double, wall_count> wall_temperature{};
  /// Radii are multiplied by 1 + growth_rate x time.
  double growth_rate = 0;
  /// If positive, velocities are rescaled to this temperature at the end of every lap.
  double held_temperature = 0;
  /// Kicks have the temperature `kick_temperature` + this x time, or 0 if that is less.
  double kick_temperature_slope = 0;

  bool operator==(const Physics&) const = default;
};

/// Kinetic degrees of freedom: kT = 2 K / this.
inline double degrees_of_freedom(const Box& box, const Physics& physics, std::size_t particles) {
  const bool conserves_momentum = !box.has_walls() && physics.kick_rate == 0 && physics.gravity == Vec3{};
  return box.dimensions *
         static_cast<double>(conserves_momentum && particles > 1 ? particles - 1 : particles);
}

}  // namespace carom
