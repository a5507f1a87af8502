#pragma once

// The tangential part of a contact, between two particles or with a surface.

#include "dynamics/rules.hpp"

namespace carom {

/// A particle's spin, as a contact sees it. Growth is left out of its radius, so it changes no energy.
class Rotor {
 public:
  template <Model M>
  CAROM_HD Rotor(const Rules<M>& rules, const Mover& mover)
      : spin_(static_cast<const Spin&>(mover.sides).angular_velocity),
        inertia_(rules.species.inertias[static_cast<const Spin&>(mover.sides).species]),
        body_(mover.body) {}

  [[nodiscard]] CAROM_HD Vec3 rim_velocity() const { return body_.radius * spin_; }
  /// The change of sliding velocity for each unit of tangential impulse.
  [[nodiscard]] CAROM_HD double mobility() const { return (1 + inertia_) / (inertia_ * body_.mass); }
  /// `twist` is the impulse that it takes, crossed with the normal that points towards it.
  [[nodiscard]] CAROM_HD Vec3 spin_after(Vec3 twist) const {
    return scaled_add(1 / (inertia_ * body_.mass * body_.radius), twist, spin_);
  }

  [[nodiscard]] CAROM_HD double energy(Vec3 background = {}) const {
    const Vec3 rim = body_.radius * (spin_ - background);
    return 0.5 * inertia_ * body_.mass * dot(rim, rim);
  }

 private:
  Vec3 spin_;
  double inertia_;
  Body body_;
};

template <Model M>
CAROM_HD double rotational_energy(const Rules<M>& rules, const Mover& mover, Vec3 background = {}) {
  return rules.uses(Feature::spin) ? Rotor(rules, mover).energy(background) : 0;
}

struct Grip {
  Vec3 impulse;
  double dissipated = 0;
  /// An impulse along the normal, which an elastic contact adds.
  double parting = 0;
};

/// Whether a contact has a tangential impulse. One that the TC rule keeps elastic needs Coulomb's limit for
/// it.
CAROM_HD bool grips(Roughness roughness, bool may_lose) {
  return roughness.is_rough() && (may_lose || roughness.friction < never || !roughness.rubs());
}

/// The normal part of a contact, which comes first.
struct NormalRebound {
  /// A unit vector.
  Vec3 normal;
  double impulse = 0;
  double leaving_speed = 0;
  double reduced_mass = 0;
  /// False if the TC rule keeps the contact elastic.
  bool may_lose = true;
};

/// `velocity` is that of the centre, and `rim` the sum of the rim velocities.
///
/// A contact that is kept elastic reverses the sliding as far as Coulomb's limit lets it, and what that would
/// lose goes into the normal speed. So friction still holds a bed, and cannot make it collapse.
CAROM_HD Grip grip(Roughness roughness, const NormalRebound& rebound, Vec3 velocity, Vec3 rim,
                   double mobility) {
  const auto [normal, normal_impulse, leaving, mass, may_lose] = rebound;
  const bool is_kept_elastic = !may_lose && roughness.rubs();
  const Vec3 sliding = scaled_add(-dot(velocity, normal), normal, velocity) - cross(rim, normal);
  const double square = dot(sliding, sliding);
  double factor = (is_kept_elastic ? 2 : 1 + roughness.tangential_restitution) / mobility;
  if (roughness.friction < never) {
    const double limit = roughness.friction * greater(normal_impulse, 0.0);
    if (factor * factor * square > limit * limit) factor = limit / std::sqrt(square);
  }
  const double lost = factor * square * (1 - 0.5 * factor * mobility);
  if (!is_kept_elastic) return {-factor * sliding, lost};
  const double faster = std::sqrt(std::fma(leaving, leaving, 2 * greater(lost, 0.0) / mass));
  return {-factor * sliding, 0, mass * (faster - leaving)};
}

template <Model M>
CAROM_HD double restitution_between(const Rules<M>& rules, const Spin& own, std::int64_t other_species) {
  const SpeciesTable& table = rules.species;
  return rules.uses(Feature::spin) && table.restitutions != nullptr
             ? table.restitutions[own.species * table.count + other_species]
             : rules.physics.restitution;
}

}  // namespace carom
