#pragma once

// What a config's keys do to the frame of a start file.

#include "carom/config.hpp"
#include "formats/frame.hpp"
#include "setup/build_system.hpp"

namespace carom {

bool gives_every_mass(const Config& config);

/// Pairs the config's species with the frame's, and takes names, masses and missing sizes from them.
void apply_species(const Config& config, Frame& frame, const SetupHooks& hooks);

/// Gives a start file's bonds the limits of the [[bond]] entries that list no pairs. The frame has a box.
/// Throws `InputError` if a bond is left without limits, or an entry is for no bond.
void apply_bond_limits(const Config& config, Frame& frame);

/// Carom's velocities are relative to the flow of a shear, and a file's may include it. Takes that flow off
/// if `system.velocities` is "streaming". Throws `InputError` if a sheared start leaves it in doubt.
void remove_flow(const Config& config, const std::string& file, Frame& frame);

}  // namespace carom
