#pragma once

#include "dynamics/state.hpp"

namespace carom {

/// The ids that a state's particles have in their system, and then those of its fixed particles.
std::vector<std::int32_t> system_ids(const State& state);
/// The first part of those, from the system.
std::vector<std::int32_t> ids_of_mobile(const System& system);

/// The radius of each of the system's particles, with the swaps so far but without growth.
std::vector<double> ungrown_radii(const State& state);

/// Gives the bonds and captures new ids, which must keep their order.
void renumber(Interactions& interactions, const std::vector<std::int32_t>& new_ids);

/// Takes the bonds that have a fixed particle out of a list of the system's.
std::vector<FixedBond> take_fixed_bonds(std::vector<Bond>& bonds, const System& system);

/// The state's interactions as the system has them: with its ids, and its bonds to fixed particles.
Interactions system_interactions(const State& state);

/// Those to points, and then the bonds of mobile particles to fixed ones. Throws `InputError` for one that
/// is impossible.
std::vector<Tether> every_tether(const State& state);

}  // namespace carom
