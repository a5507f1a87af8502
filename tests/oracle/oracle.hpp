#pragma once

#include "engine/engine.hpp"

namespace carom::oracle {

struct Result {
  State state;
  Outcome outcome = Outcome::paused;
  /// In order, with times since the start of the stage.
  std::vector<EventRecord> events;
  /// Plain floating-point sums, made without the engines' tally.
  double virial = 0;
  double absolute_virial = 0;
  double wall_impulse = 0;
  double pair_energy_integral = 0;
  /// Events that shared their time with the one before.
  int ties = 0;
};

/// Runs a stage by brute force: a table of every pair in every image, and one event at a time. It shares the
/// dynamics and the end of a lap with the engines, and nothing else.
Result run(const State& start, const Stop& stop);

/// How far the worst of all pairs is inside its core, or outside its bond's limits or the shell that the
/// captures give it; or a particle inside a wall. It is relative.
double worst_overlap(const System& system);

/// Kinetic, and of the captured pairs.
double total_energy(const System& system);

const PairPotential& potential_of(const Interactions& interactions, const std::vector<std::int32_t>& species,
                                  std::size_t a, std::size_t b);

}  // namespace carom::oracle
