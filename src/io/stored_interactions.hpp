#pragma once

#include "carom/system.hpp"
#include "io/hdf5.hpp"

// A result's pair potentials and bonds. Only the bonds' limits change from frame to frame.

namespace carom {

/// All but the limits. For plain spheres it writes nothing.
void write_interactions(hid_t file, const Interactions& interactions);
void append_bond_limits(h5::Series& limits, std::span<const Bond> bonds);

/// Those of a frame, whose particles have been read. Throws `RunError` if they are impossible.
Interactions read_interactions(hid_t file, std::size_t frame, const System& particles);

}  // namespace carom
