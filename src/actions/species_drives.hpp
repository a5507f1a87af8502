#pragma once

// What a stage does to some species and not to others.

#include "carom/config.hpp"
#include "carom/system.hpp"

namespace carom {

/// Whether a force or a bath goes by species.
bool drives_by_species(const StageConfig& stage);
/// The share of the mobile particles that a thermostat or a Langevin bath acts on; 1 if there is neither.
double bathed_share(const StageConfig& stage, const System& system);
/// Whether a force acts on a species of one particle.
bool pulls_one_particle(const StageConfig& stage, const System& system);

}  // namespace carom
