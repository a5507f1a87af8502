#pragma once

#include "setup/inserted.hpp"

namespace carom {

/// Places every molecule bead by bead, as a random walk that avoids all that is there. False if it had to
/// leave overlaps, or bonds outside their limits, as it does in a molecule with several loops.
bool walk_molecules(Inserted& inserted, std::uint64_t seed);

}  // namespace carom
