#pragma once

// How fast a box answers to its pressure. All of this is part of the trajectory.

#include "actions/action.hpp"

namespace carom {

/// The pressure acts a window late, which widens the volume's variance by about one part in this many.
inline constexpr double windows_per_response = 30;

/// The box's jitter heats the particles, the less the slower it is. Collisions and the bath must carry
/// that heat off before it adds up to 0.3%, which takes a longer time only in a small system.
///
/// It is `earlier`, that of the stage before, if that still fits: a time that followed the volume's
/// fluctuations from stage to stage would bias them.
double default_response_time(const StageStart& start, const Physics& physics, double earlier);

}  // namespace carom
