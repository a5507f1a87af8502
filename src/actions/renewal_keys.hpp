#pragma once

#include "actions/renewal.hpp"
#include "carom/config.hpp"
#include "carom/system.hpp"

namespace carom {

extern const KeyTable<BrownianConfig> brownian_keys;
extern const KeyTable<LangevinConfig> langevin_keys;
extern const KeyTable<WhiteNoiseConfig> white_noise_keys;
extern const KeyTable<ActiveConfig> active_keys;

/// One name, or a list of them.
std::vector<std::string> read_species_names(const Value& list);
std::vector<SpeciesForce> read_forces(const Value& table);
std::string forces_text(const std::vector<SpeciesForce>& forces);
/// Refuses what cannot go together, as far as `Physics` does not show it.
void check_baths(const Value& table, const StageConfig& stage);

/// Whether a force or a bath goes by species.
bool drives_by_species(const StageConfig& stage);
/// The share of the mobile particles that a thermostat or a Langevin bath acts on; 1 if there is neither.
double bathed_share(const StageConfig& stage, const System& system);
/// Whether a force acts on a species of one particle.
bool pulls_one_particle(const StageConfig& stage, const System& system);

}  // namespace carom
