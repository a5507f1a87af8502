#pragma once

#include "formats/frame.hpp"
#include "setup/build_system.hpp"

namespace carom {

/// Pairs the config's species with the frame's, and takes names, masses and missing sizes from them.
void apply_species(const Config& config, Frame& frame, const SetupHooks& hooks);

}  // namespace carom
