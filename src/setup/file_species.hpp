#pragma once

#include "formats/frame.hpp"
#include "setup/build_system.hpp"

namespace carom {

bool gives_every_mass(const Config& config);

/// Pairs the config's species with the frame's, and takes names, masses and missing sizes from them.
void apply_species(const Config& config, Frame& frame, const SetupHooks& hooks);

}  // namespace carom
