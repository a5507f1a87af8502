#pragma once

#include "setup/build_system.hpp"

// The checks of a config that need to know the system. They throw `InputError`.

namespace carom {

/// The key that sets the density.
const char* density_key(const SystemConfig& system);

/// Refuses a density that no packing has, and particles wider than the box.
void check_fit(const Config& config, const SystemOutline& outline);

/// Refuses a stage that needs walls or an axis that the box lacks, or that compresses to a lower density.
void check_stage(const Config& config, std::size_t index, const SystemOutline& outline,
                 const SetupHooks& hooks);
/// The same for every stage, given the system that the first starts from.
void check_stages(const Config& config, const SystemOutline& outline, const SetupHooks& hooks);

}  // namespace carom
