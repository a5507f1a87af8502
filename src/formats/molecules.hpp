#pragma once

#include "carom/system.hpp"

namespace carom {

/// For each particle, the number of its set of bonded particles. They count from 1, in the order of their
/// first particles; a particle without bonds has 0, as in LAMMPS.
std::vector<std::uint32_t> molecule_numbers(const System& system);

}  // namespace carom
