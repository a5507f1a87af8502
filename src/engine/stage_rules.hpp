#pragma once

// How the rules go from one lap to the next. All of it is part of the trajectory.

#include "actions/action.hpp"
#include "dynamics/laps.hpp"
#include "dynamics/surfaces/boundary.hpp"

namespace carom {

/// Takes the constants of the lap that `progress` is in.
inline void enter_lap(Rules<>& rules, const Progress& progress) {
  rules.lap_length = progress.lap_length;
  rules.lap_start_scale = progress.lap_start_scale;
  rules.lap_start_time = progress.lap_start_time;
  rules.wall_phases = progress.wall_phases;
  if (rules.physics.has_flow()) rules.set_edges(progress.lap_start_edges, progress.stretching);
}

inline bool is_obstructed(const State& state) {
  return !state.obstacles.empty() || !state.fixed.empty() || !state.tethers.empty();
}

/// The rules of the lap that a state is in, without their tables.
inline Rules<> rules_of(const State& state) {
  Rules<> rules(state.box, state.physics, state.seed, state.stream);
  enter_lap(rules, state.progress);
  Features& features = rules.features;
  features.set(Feature::shells, !state.interactions.plain());
  const auto add = [&](Feature feature, bool present) {
    features.set(feature, present || features.has(feature));
  };
  for (const Feature feature : {Feature::spin, Feature::timers, Feature::contact_times})
    add(feature, !state.restitutions.empty());
  for (const Feature feature : {Feature::surfaces, Feature::solo_events}) add(feature, is_obstructed(state));
  add(Feature::grain_laws, state.interactions.is_wet());
  features.set(Feature::fixed_tethers, !state.tethers.empty() || !state.fixed_bonds.empty());
  rules.is_obstructed = is_obstructed(state);
  return rules;
}

/// A further limit on a lap, from the box's deformation and the windows at whose ends laps end.
inline double longest_driven_lap(const Box& box, const Physics& physics, Vec3 stretching) {
  double longest = shear_per_lap * std::min(1.0, box.length.x / box.length.y) / std::fabs(physics.shear_rate);
  for (int axis = 0; axis < box.dimensions; ++axis)
    longest = std::min(longest, stretch_per_lap * box.length[axis] / std::fabs(stretching[axis]));
  for (const WallPhysics& wall : physics.walls)
    longest = std::min(longest, longest_travel(box) / wall.top_speed());
  for (const Action* action : actions_of(physics)) {
    if (const double every = action->windows(physics, {}).every; every > 0)
      longest = std::min(longest, 2 * every);
  }
  return longest < never ? power_of_two_below(longest) : never;
}

/// The clock's reading at the end of the present window.
inline double window_end(const Rules<>& rules, Windows windows) {
  const auto [every, ended, head_start] = windows;
  const double time = static_cast<double>(ended + 1) * every - head_start;
  return every > 0 ? rules.lap_length + (time - rules.lap_start_time) : never;
}

/// Where the lap ends, unless its events run out first.
inline double lap_end(const Rules<>& rules, const Progress& progress) {
  double end = 2 * rules.lap_length;
  for (const Action* action : actions_of(rules.physics))
    end = std::min(end, window_end(rules, action->windows(rules.physics, progress)));
  return end;
}

/// The least width along a periodic axis from the lap's start until a time.
inline double narrowest_period(const Rules<>& rules, double until) {
  if (!rules.uses(Feature::deformation)) return shortest_period(rules.box);
  const Widths widths(rules.box.edges(), rules.edges_at(until));
  double narrowest = never;
  for (int axis = 0; axis < 3; ++axis) {
    if (rules.box.periodic(axis)) narrowest = std::min(narrowest, widths.between_faces(axis));
  }
  return narrowest;
}

/// A bound on the flow's difference of velocity over a unit of distance, in this lap.
inline double steepest_flow(const Rules<>& rules) {
  double steepest = 0;
  for (int axis = 0; axis < rules.box.dimensions; ++axis)
    steepest = std::max(steepest, std::fabs(rules.edge_rates.length[axis]) / rules.box.length[axis]);
  return std::fabs(rules.physics.shear_rate) + steepest / (1 - stretch_per_lap);
}

/// Brings a sheared box's tilt within half a side, as outputs have it. Returns the folds.
inline double fold_tilt(Box& box, const Physics& physics) {
  const double folds = folds_of(box.edges(), physics.shear_rate, 0);
  box.tilt.xy = std::fma(-folds, box.length.x, box.tilt.xy);
  return folds;
}

}  // namespace carom
