#pragma once

#include <array>

#include "actions/declarations.hpp"
#include "carom/dynamics/vec3.hpp"

namespace carom {

/// Brownian and Langevin dynamics, white noise, forces and swimming. Each time step begins by renewing every
/// velocity, and the dynamics within it is the usual one. A rate of 0 stands for none.
struct Renewal {
  /// The time step.
  double every = 0;
  /// Of the solvent.
  double temperature = 0;
  /// Langevin's.
  double damping_rate = 0;
  /// Of a free Brownian particle of the mean diameter.
  double diffusion = 0;
  double heating_rate = 0;
  double swim_speed = 0;
  double rotational_diffusion = 0;
  bool is_active = false;
  /// The axes along which some species has a force.
  std::array<bool, 3> forced{};
  /// Whether each step has a second renewal half way, which only adds to the drift.
  bool is_split = false;

  [[nodiscard]] bool is_brownian() const { return diffusion != 0; }
  [[nodiscard]] bool has_solvent() const { return is_brownian() || damping_rate != 0; }
  [[nodiscard]] bool has_force() const { return forced[0] || forced[1] || forced[2]; }
  /// The key that pushes particles along, or null.
  [[nodiscard]] const char* propulsion() const {
    return is_active ? "active" : has_force() ? "force" : nullptr;
  }

  bool operator==(const Renewal&) const = default;
};

constexpr auto sections_of(const Renewal*) {
  return std::tuple{Section("every", &Renewal::every),
                    Section("temperature", &Renewal::temperature),
                    Section("damping_rate", &Renewal::damping_rate),
                    Section("diffusion", &Renewal::diffusion),
                    Section("heating_rate", &Renewal::heating_rate),
                    Section("swim_speed", &Renewal::swim_speed),
                    Section("rotational_diffusion", &Renewal::rotational_diffusion),
                    Section("is_active", &Renewal::is_active),
                    Section("forced", &Renewal::forced),
                    Section("is_split", &Renewal::is_split)};
}

struct RenewalProgress {
  std::int64_t count = 0;
};

constexpr auto sections_of(const RenewalProgress*) {
  return std::tuple{Section("renewals", &RenewalProgress::count)};
}

/// The force on each particle of one species, and which of the stage's baths reach it.
struct Drive {
  Vec3 force{};
  bool is_damped = true;
  bool is_heated = true;
  bool swims = true;
  bool is_kicked = true;
};

constexpr auto sections_of(const Drive*) {
  return std::tuple{Section("force", &Drive::force), Section("is_damped", &Drive::is_damped),
                    Section("is_heated", &Drive::is_heated), Section("swims", &Drive::swims),
                    Section("is_kicked", &Drive::is_kicked)};
}

/// What each particle has in an active stage.
struct Swimmer {
  /// A unit vector, if it swims.
  Vec3 direction{};
  /// Its friction times its swim speed.
  double force = 0;
  /// How far it has advanced along its changing direction, less direction . position.
  double offset = 0;

  /// The work that its swim force has done, up to a constant. The position is unwrapped.
  [[nodiscard]] double work(Vec3 position) const { return force * (offset + dot(direction, position)); }
};

extern const Action& renewal_action;

}  // namespace carom
