#pragma once

#include "setup/bond_graph.hpp"

namespace carom {

/// Moves particles until nothing overlaps and every bond is within its limits; false if it gets stuck.
/// Molecules must be in one piece, and stay so. It is for mending a loose system, and samples no ensemble.
bool relax(System& system, const BondGraph& graph);

}  // namespace carom
