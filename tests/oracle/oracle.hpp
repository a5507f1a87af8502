#pragma once

#include "carom/engine.hpp"

namespace carom::oracle {

struct Result {
  State state;
  Outcome outcome = Outcome::paused;
  /// In order, with times since the start of the stage.
  std::vector<EventRecord> events;
  /// Plain floating-point sums, made without the engines' tally.
  double virial = 0;
  double wall_impulse = 0;
  /// Events that shared their time with the one before.
  int ties = 0;
};

/// Runs a stage by brute force: a table of every pair in every image, and one event at a time. It shares the
/// dynamics with the engines, and nothing else.
Result run(const State& start, const Stop& stop);

/// The deepest relative overlap of two particles, or of one with a wall, from all pairs.
double worst_overlap(const System& system);

}  // namespace carom::oracle
