#pragma once

// Turns the ledgers' fixed-point sums into the integrals and energies that users see.

#include "carom/engine.hpp"
#include "carom/store/store.hpp"
#include "engine/makeup.hpp"

namespace carom {

/// The quanta of the lap that `progress` is in.
Resolution resolution_of(const Rules& rules, const Makeup& makeup, const Progress& progress);

/// Adds the events that a job committed.
void add_tally(Progress& progress, const Ledger& ledger);

struct Observation {
  Totals totals;
  /// This lap's share of `totals.integrals`.
  Integrals lap;
};

/// `ledger` is that of a job that observed the particles at the clock of `progress`.
Observation observation_of(const Progress& progress, const Store& store, const Ledger& ledger);

}  // namespace carom
