#pragma once

#include "actions/action.hpp"

namespace carom {

/// The time between renewals of the velocities, in a stage that has them and starts with this system.
double time_step_of(const StageConfig& stage, const StageKind& kind, const System& system);

}  // namespace carom
