#pragma once

#include "actions/action.hpp"

namespace carom {

/// Rescales the velocities to `Physics::held_temperature` at the end of every lap.
extern const Action& held_temperature_action;

/// Rescales the velocities as a lap ends, unless their heat is lost in rounding. Returns the share of it that
/// the lap lost. Grains cool between two rescalings, so their laps start above the temperature by half of
/// that.
double rescale(const EndingLap& lap, double temperature, NextLap& next);

/// Whether the kinetic energy is instead drawn anew at fixed times, as in the canonical ensemble. Rescaling
/// to one value would cool each pair while it is in a well, and so bind too many.
bool draws_kinetic_energy(const EndingLap& lap);

/// The kT that a stage of this kind would hold, if it began with this system.
double temperature_to_hold(const StageKind& kind, const System& system);

/// Rescales a system to a temperature, and returns the factor.
double restore_temperature(const StageKind& kind, double temperature, System& system);

/// A drift whose share of the kinetic energy is below this is rounding.
inline constexpr double rounding_share = 0x1p-50;

}  // namespace carom
