#pragma once

#include <algorithm>

#include "actions/barostat.hpp"
#include "actions/kicks.hpp"
#include "actions/renewal.hpp"
#include "actions/swaps.hpp"
#include "carom/dynamics/box.hpp"

namespace carom {

/// What a contact does to the sliding of two surfaces.
struct Roughness {
  /// The sliding velocity is multiplied by minus this: -1 is smooth, and 1 perfectly rough.
  double tangential_restitution = -1;
  /// Coulomb's limit on the tangential impulse, over the normal one.
  double friction = never;

  [[nodiscard]] CAROM_HD bool is_rough() const { return tangential_restitution > -1 && friction > 0; }
  /// Whether it loses energy.
  [[nodiscard]] CAROM_HD bool rubs() const {
    return is_rough() && (tangential_restitution < 1 || friction < never);
  }
  bool operator==(const Roughness&) const = default;
};

constexpr auto sections_of(const Roughness*) {
  return std::tuple{Section("tangential_restitution", &Roughness::tangential_restitution),
                    Section("friction", &Roughness::friction)};
}

/// By default a wall is elastic, smooth and at rest.
struct WallPhysics {
  double restitution = 1;
  Roughness roughness{};
  /// Along a flat wall's normal it makes a piston. Otherwise the surface slides.
  Vec3 velocity{};
  /// A flat wall is displaced along its axis by amplitude x sin(2 pi frequency x time).
  double amplitude = 0;
  double frequency = 0;

  [[nodiscard]] double top_speed() const {
    return norm(velocity) + 6.283185307179586 * frequency * amplitude;
  }
  bool operator==(const WallPhysics&) const = default;
};

using Walls = std::array<WallPhysics, obstacle_wall + 1>;

/// What acts on the particles during one stage, in the user's units.
struct Physics {
  Vec3 gravity;
  double restitution = 1;
  /// The TC rule: a collision loses no energy if either partner had one this recently. A wall that gravity
  /// presses on returns at least |g| contact_time / 2, so it must be positive wherever gravity meets a wall.
  double contact_time = 0;
  Kicks kicks{};
  /// 0 leaves a wall specular.
  std::array<double, wall_count> wall_temperature{};
  /// Radii are multiplied by 1 + growth_rate x time.
  double growth_rate = 0;
  /// If positive, velocities about the centre of mass are rescaled to this temperature at the end of every
  /// lap.
  double held_temperature = 0;
  /// Between particles, fixed ones included.
  Roughness roughness{};
  Walls walls{};
  /// Lees-Edwards shear: the flow is along x, and its gradient along y.
  double shear_rate = 0;
  /// The rate at which each side of the box lengthens.
  Vec3 stretching{};
  Barostat barostat{};
  Swaps swaps{};
  Renewal renewal{};
  /// The speed of impact at which the restitutions of particles hold, and that of each of `walls`. With 0
  /// they hold at any speed.
  double restitution_speed = 0;
  std::array<double, obstacle_wall + 1> wall_restitution_speeds{};
  /// Two particles that meet at the normal speed g part at e g + 2 delta.
  double delta = 0;

  /// Whether the box deforms, and carries the particles along.
  [[nodiscard]] bool has_flow() const {
    return shear_rate != 0 || stretching != Vec3{} || barostat.every > 0;
  }
  [[nodiscard]] bool has_piston() const {
    for (int wall = 0; wall < wall_count; ++wall) {
      if (walls[wall].velocity[wall / 2] != 0) return true;
    }
    return false;
  }
  /// A piston or a vibrating wall.
  [[nodiscard]] bool has_advancing_wall() const {
    return has_piston() ||
           any_wall([](const WallPhysics& wall) { return wall.amplitude * wall.frequency > 0; });
  }
  [[nodiscard]] bool is_rough() const {
    return roughness.is_rough() ||
           any_wall([](const WallPhysics& wall) { return wall.roughness.is_rough(); });
  }
  [[nodiscard]] bool has_grain_laws() const {
    return restitution_speed > 0 || delta > 0 || std::ranges::max(wall_restitution_speeds) > 0;
  }
  template <class Test>
  [[nodiscard]] bool any_wall(Test test) const {
    return std::any_of(walls.begin(), walls.end(), test);
  }

  bool operator==(const Physics&) const = default;
};

constexpr auto sections_of(const Physics*) {
  return std::tuple{Section("gravity", &Physics::gravity),
                    Section("restitution", &Physics::restitution),
                    Section("contact_time", &Physics::contact_time),
                    Sections(&Physics::kicks),
                    Section("wall_temperature", &Physics::wall_temperature),
                    Section("growth_rate", &Physics::growth_rate),
                    Section("held_temperature", &Physics::held_temperature),
                    Section("roughness", &Physics::roughness),
                    Section("walls", &Physics::walls),
                    Section("shear_rate", &Physics::shear_rate),
                    Section("stretching", &Physics::stretching),
                    Section("barostat", &Physics::barostat),
                    Section("swaps", &Physics::swaps),
                    Section("renewal", &Physics::renewal),
                    Section("restitution_speed", &Physics::restitution_speed),
                    Section("wall_restitution_speeds", &Physics::wall_restitution_speeds),
                    Section("delta", &Physics::delta)};
}

}  // namespace carom
