#pragma once

#include "actions/renewal.hpp"
#include "carom/config.hpp"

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

}  // namespace carom
