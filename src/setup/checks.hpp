#pragma once

#include "setup/build_system.hpp"

// The checks of a config that need to know the system. They throw `InputError`.

namespace carom {

/// The key that sets the density.
const char* density_key(const SystemConfig& system);

/// Refuses a density that no packing has, particles wider than the box, and a box too small for the range.
void check_fit(const Config& config, const SystemOutline& outline);

/// Refuses chains and bonds that a start without a file cannot have.
void check_generated_bonds(const Config& config);

/// Refuses chains whose bonds are too short to keep the two neighbours of a bead apart.
void check_chains(const Config& config, const SystemOutline& outline);

/// Widens every bond's limits to take in excesses up to `tolerance`, with a warning, and refuses larger ones.
/// Messages start with `source`.
void check_bonds(System& system, double tolerance, const std::string& source, const SetupHooks& hooks);

/// Refuses a stage that needs walls or an axis that the box lacks, that cannot end or meet its stop, or that
/// compresses to a lower density or too small a box.
void check_stage(const Config& config, std::size_t index, const SystemOutline& outline,
                 const SetupHooks& hooks);
/// The same for every stage, given the system that the first starts from.
void check_stages(const Config& config, const SystemOutline& outline, const SetupHooks& hooks);

}  // namespace carom
