#pragma once

// Which pairs are inside a step, from the particles' places.

#include "engine/shell_table.hpp"

namespace carom {

/// A pair is on a step or a limit of its bond if it is this near, relative to the distance.
inline constexpr double surface_tolerance = 1e-9;

/// Those of the system's captures that are wet bridges, and not too long.
std::vector<Capture> bridges_of(const System& system, const ShellTable& table);

/// The captures with which a stage begins: see `Interactions::captures`.
std::vector<Capture> find_captures(const System& system, const ShellTable& table, double growth_rate);

std::vector<PairEnergy> pair_energies_of(const std::vector<Capture>& captures, const ShellTable& table);

/// Throws `InputError` if the box is too small for the interactions.
void check_period(const State& state, const ShellTable& table);
/// Also if a bond is outside its limits, or a capture is impossible.
void check_interactions(const State& state, const ShellTable& table);

}  // namespace carom
