#pragma once

// How the rules go from one lap to the next. All of it is part of the trajectory.

#include "dynamics/laps.hpp"
#include "dynamics/state.hpp"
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

inline bool is_obstructed(const State& state) { return !state.obstacles.empty() || !state.fixed.empty(); }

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
  rules.is_obstructed = is_obstructed(state);
  return rules;
}

/// The clock's reading at the end of the window that follows so many.
inline double window_end(const Rules<>& rules, double every, std::int64_t ended) {
  return every > 0 ? rules.lap_length + (static_cast<double>(ended + 1) * every - rules.lap_start_time)
                   : never;
}

/// Where the lap ends, unless its events run out first.
inline double lap_end(const Rules<>& rules, const Progress& progress) {
  return std::min({2 * rules.lap_length,
                   window_end(rules, rules.physics.barostat.every, progress.barostat_windows),
                   window_end(rules, rules.physics.swaps.every, progress.swap_windows)});
}

/// The box at `end`, with a lap that is no longer than its deformation allows.
inline LapChange change_of_lap(const Rules<>& rules, double end, double wanted_length,
                               const Rescaling& rescaling, Vec3 stretching) {
  Box box = rules.box;
  Edges edges = rules.edges_at(end);
  box.length = edges.length;
  const double length = std::min(wanted_length, longest_driven_lap(box, rules.physics, stretching));
  // The tilt then keeps as near to 0 as it can throughout the lap.
  const double folds = folds_of(edges, rules.physics.shear_rate, length / 2);
  edges.tilt.xy = std::fma(-folds, edges.length.x, edges.tilt.xy);
  box.tilt = edges.tilt;
  return {end, length, rescaling, box, rates_of(edges, stretching, rules.physics.shear_rate), folds};
}

/// Sets what the next lap's rules are made from.
inline void carry_over(const Rules<>& rules, const LapChange& change, Progress& progress) {
  progress.lap_length = change.next_length;
  progress.clock = change.next_length;
  progress.lap_start_time = rules.lap_start_time + (change.end - rules.lap_length);
  progress.lap_start_scale = rules.scale(change.end);
  for (int wall = 0; wall < wall_count; ++wall) {
    const double phase = wall_phase(rules, wall, change.end);
    progress.wall_phases[wall] = phase - std::floor(phase);
  }
  if (!rules.physics.has_flow()) return;
  progress.lap_start_edges = change.box.edges();
  progress.stretching = change.edge_rates.length;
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
