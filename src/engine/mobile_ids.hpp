#pragma once

#include "dynamics/state.hpp"

namespace carom {

/// The ids that a state's particles have in their system, and then those of its fixed particles.
std::vector<std::int32_t> system_ids(const State& state);

/// The radius of each of the system's particles, with the swaps so far but without growth.
std::vector<double> ungrown_radii(const State& state);

/// Gives the bonds and captures new ids, which must keep their order.
void renumber(Interactions& interactions, const std::vector<std::int32_t>& new_ids);

}  // namespace carom
