#pragma once

#include "carom/state.hpp"
#include "dynamics/rules.hpp"

namespace carom {

/// The rules of the lap that a state is in.
inline Rules<> rules_of(const State& state) {
  Rules<> rules(state.box, state.physics, state.seed, state.stream);
  rules.lap_length = state.progress.lap_length;
  rules.lap_start_scale = state.progress.lap_start_scale;
  rules.lap_start_time = state.progress.lap_start_time;
  rules.features.set(Feature::shells, !state.interactions.plain());
  return rules;
}

/// The factor on all velocities that restores the held temperature, if there is one.
inline double holding_factor(const Rules<>& rules, std::size_t particles, double kinetic_energy) {
  if (rules.physics.held_temperature == 0 || kinetic_energy == 0) return 1;
  return std::sqrt(rules.physics.held_temperature * degrees_of_freedom(rules.box, rules.physics, particles) /
                   (2 * kinetic_energy));
}

}  // namespace carom
