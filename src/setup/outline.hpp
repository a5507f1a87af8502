#pragma once

#include "setup/build_system.hpp"

namespace carom {

/// The greatest distance at which two particles may touch.
double widest_contact(const SystemOutline& outline);
/// The range of the cores and steps, as an engine counts it: the sum of the two longest reaches.
double pair_range(const SystemOutline& outline);

/// Enters the pairs, bonds and range in an outline that has its species.
void outline_interactions(SystemOutline& outline, const Interactions& interactions);

}  // namespace carom
