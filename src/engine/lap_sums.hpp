#pragma once

// Turns the jobs' fixed-point sums into the integrals and energies that users see.

#include "engine/body_statistics.hpp"
#include "engine/engine.hpp"
#include "engine/store/store.hpp"

namespace carom {

/// The quanta of the lap that `progress` is in.
Resolution resolution_of(const Rules<>& rules, const BodyStatistics& statistics, const Progress& progress);

/// Adds the events that a job committed.
void add_tally(Progress& progress, const JobCounters& counters);

struct Observation {
  Totals totals;
  /// This lap's share of `totals.integrals`.
  Integrals lap;
};

/// `counters` is that of a job that observed the particles at the clock of `progress`.
Observation observation_of(const Progress& progress, const Store<>& store, const JobCounters& counters);

}  // namespace carom
