#pragma once

#include "setup/build_system.hpp"

// Particles that a caller hands over.

namespace carom {

/// Fills in what may be left empty at a start, bar the velocities: masses and species.
void fill_defaults(System& system);

/// Makes the checks of a start file, and throws `InputError`. Wraps positions into the box, and removes
/// overlaps within the config's tolerance. Particles that stand as in `known` are taken as they are.
void accept_system(System& system, const Config& config, const SetupHooks& hooks,
                   const System* known = nullptr);

/// Whether the box, the positions and the radii have the same bits.
bool same_geometry(const System& a, const System& b);

/// Makes the config's [system] and [[species]] say that the particles were given.
void describe_given_system(Config& config, const System& system);

}  // namespace carom
