#pragma once

#include "actions/action.hpp"

namespace carom {

/// Rescales the velocities to `Physics::held_temperature` at the end of every lap.
extern const Action& held_temperature_action;

/// The kT that a stage of this kind would hold, if it began with this system.
double temperature_to_hold(const StageKind& kind, const System& system);

/// Rescales a system to a temperature, and returns the factor.
double restore_temperature(const StageKind& kind, double temperature, System& system);

/// A drift whose share of the kinetic energy is below this is rounding.
inline constexpr double rounding_share = 0x1p-50;

}  // namespace carom
