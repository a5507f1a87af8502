#pragma once

#include "carom/system.hpp"

namespace carom {

/// The seed of a run whose particles come from a file or from the caller. It depends on their positions and
/// velocities, so a run that goes on from another's end does not replay that run's random numbers.
std::uint64_t seed_for_start(std::uint64_t seed, const System& system, bool with_velocities);

/// The seed that `Simulation::reseed` gives.
std::uint64_t seed_for_copy(std::uint64_t seed, std::uint64_t number);

}  // namespace carom
