#pragma once

#include "setup/build_system.hpp"

// Particles that a caller hands over.

namespace carom {

/// Fills in what may be left empty at a start, bar the velocities: masses and species.
void fill_defaults(System& system);

/// Makes the checks of a start file, and throws `InputError`. Wraps positions into the box, and removes
/// overlaps within the config's tolerance. Particles that stand as in `known` are taken as they are. Without
/// `known` they are a start, and get the config's pairs and bonds too.
void accept_system(System& system, const Config& config, const SetupHooks& hooks,
                   const System* known = nullptr);

/// Whether the pair potentials are the same, and the bonds join the same particles.
bool same_rules(const System& a, const System& b);

/// Whether the box, the positions, the radii and all that acts between them have the same bits.
bool same_geometry(const System& a, const System& b);

/// Makes the config's [system] and [[species]] say that the particles were given.
void describe_given_system(Config& config, const System& system);

}  // namespace carom
