#pragma once

// A stage's `tether`. The rules of its hits are in dynamics/surfaces/tethers.hpp.

#include "actions/declarations.hpp"
#include "carom/config.hpp"
#include "dynamics/flight.hpp"

namespace carom {

struct System;
struct SystemOutline;

extern const KeyTable<TetherConfig> tether_keys;

/// Refuses tethers that cannot go with the rest of the stage, or with this system.
void check_tether_keys(const Config& config, std::size_t index, const SystemOutline& outline);

/// As `State::tethers`, for a stage that starts with these particles. Throws `InputError` if one is too far
/// from its point.
std::vector<Tether> tethers_of_stage(const Config& config, std::size_t index, const System& system);

}  // namespace carom
