#pragma once

#include "carom/config.hpp"
#include "formats/frame.hpp"

namespace carom {

/// Gives a start file's bonds the limits of the [[bond]] entries that list no pairs. The frame has a box.
/// Throws `InputError` if a bond is left without limits, or an entry is for no bond.
void apply_bond_limits(const Config& config, Frame& frame);

}  // namespace carom
