#pragma once

#include "engine/body_statistics.hpp"
#include "engine/engine.hpp"
#include "engine/stage_kind.hpp"
#include "engine/stage_rules.hpp"

namespace carom {

/// The pressure acts a window late, which widens the volume's variance by about one part in this many.
inline constexpr double barostat_windows_per_response = 30;

/// Adds a lap that is ending to the barostat's window. Returns the next lap's stretching, which changes only
/// if the window ends too. `potential_energy` is that of gravity at the lap's end.
Vec3 follow_barostat(const Rules<>& rules, const StageKind& kind, const BodyStatistics& statistics,
                     const Integrals& lap, double potential_energy, Progress& progress);

/// Whether the pressure along an axis is one that the barostat holds. In a box that keeps its shape it holds
/// their mean.
bool is_held_by_barostat(const Physics& physics, int dimensions, int axis);

/// The wall that gravity pulls the particles away from, along an axis that it acts on.
inline int lid_of(Vec3 gravity, int axis) { return 2 * axis + (gravity[axis] < 0 ? 1 : 0); }

}  // namespace carom
