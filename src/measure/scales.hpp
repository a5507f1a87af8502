#pragma once

#include <span>

#include "dynamics/physics.hpp"
#include "setup/build_system.hpp"

namespace carom {

inline double total_energy(const Totals& totals) {
  return totals.kinetic_energy + totals.potential_energy + totals.pair_energy + totals.rotational_energy;
}

/// Twice the rotational energy over this is the rotational kT.
inline double spin_freedom(const System& system) {
  return (system.box.dimensions == 3 ? 3 : 1) * static_cast<double>(mobile_count(system));
}

struct MeanParticle {
  double diameter = 0;
  double mass = 0;
};

MeanParticle mean_particle(const SystemOutline& outline);

/// The natural units of a stage, from its first moment. They have the same bits on every machine.
///
/// Among Brownian particles kT is the solvent's, and the times are those to diffuse a diameter and a gap.
struct Scales {
  Scales(const System& system, const Physics& physics);

  double diameter = 0;
  double mass = 0;
  /// Without a drift that is faster than heat would make it.
  double temperature = 0;
  /// The greatest speed that the temperature, the baths, gravity, shear or the walls make typical; positive
  /// even at rest.
  double speed = 0;
  /// The mean diameter over the mean of the particles' own speeds at that energy, so that a few heavy ones do
  /// not set it.
  double collision_time = 0;
  /// By `enskog_collision_rate` in that time, and at most the time to cross the box or, in a thin gas,
  /// between kicks.
  double mean_free_time = 0;
};

}  // namespace carom
