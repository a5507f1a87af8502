#pragma once

#include "carom/dynamics/box.hpp"

namespace carom {

/// The other party of an event: a particle in one periodic image, a surface or a thermostat kick.
///
/// The upper 29 bits are the party's index. The lower three are the parity of the image on each axis, which
/// singles it out among the images that can touch, and reads the same from both sides of a pair.
struct Partner {
  static constexpr std::uint32_t first_wall = (1U << 29) - 16;
  static constexpr std::uint32_t kick = first_wall + wall_count;
  static constexpr std::uint32_t container = kick + 2;
  /// Any of them: which one follows from the flight and the time.
  static constexpr std::uint32_t obstacle = kick + 3;
  static constexpr std::uint32_t fixed_particle = kick + 4;
  static constexpr std::uint32_t tether = kick + 5;
  static constexpr std::uint32_t nobody = (1U << 29) - 1;

  std::uint32_t code = nobody << 3;

  CAROM_HD static Partner of(std::uint32_t index, std::uint32_t parity = 0) { return {index << 3 | parity}; }
  [[nodiscard]] CAROM_HD std::uint32_t index() const { return code >> 3; }
  [[nodiscard]] CAROM_HD std::uint32_t parity() const { return code & 7; }
  [[nodiscard]] CAROM_HD bool is_particle() const { return index() < first_wall; }
};

/// A particle's motion since its own last event. Only its own events and the end of a lap change it.
struct alignas(16) Flight {
  /// Wrapped into the box at the start of a lap, and left unwrapped within it.
  Vec3 position;
  /// On the lap's clock.
  double time = 0;
  Vec3 velocity;
  /// Of the event that began this flight.
  Partner partner;
  /// An engine's own note of the flight before this one; no part of the trajectory.
  std::int32_t previous = -1;
};

/// The part of a flight that only the TC rule, kicks and thermal walls use.
struct Timers {
  /// For the TC rule. A pair's collision sets it only if the stage has inelastic ones.
  double last_collision = -never;
  double next_kick = never;
  std::uint64_t draws = 0;
};

/// A particle's half of the energies of the steps that it is inside. Only its own events change it.
struct PairEnergy {
  double value = 0;
};

/// What a contact needs of a particle that is rough, or whose restitution goes by its species.
struct alignas(16) Spin {
  Vec3 angular_velocity;
  std::int64_t species = 0;
};

/// How far a particle has moved against the flow of a box that deforms.
struct Wander {
  Vec3 lap_start_position;
  /// Its position at the start of the stage, and that displacement up to the start of the lap.
  Vec3 sum;
};

/// A particle that never moves. To the dynamics it is a small obstacle.
struct FixedParticle {
  Vec3 position;
  double radius = 0;
  double mass = 0;
  std::int32_t id = 0;
  std::int32_t species = 0;
};

/// Keeps a particle between two distances from a point. They grow with the diameters.
struct Tether {
  Vec3 anchor;
  double shortest = 0;
  double longest = 0;
  std::int32_t particle = 0;
  /// The index of the fixed particle at the anchor, or -1.
  std::int32_t fixed = -1;
};

/// What a particle keeps for a whole stage.
struct alignas(16) Body {
  double radius = 0;
  double mass = 0;
};

}  // namespace carom
