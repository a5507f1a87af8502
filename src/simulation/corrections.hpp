// How a stage that was stored under an earlier revision of the rules goes on under the present one.
#pragma once

#include "carom/config.hpp"
#include "io/checkpoint.hpp"

namespace carom {

struct Corrections {
  /// Whether what the stage has summed so far cannot be joined to what it will sum.
  bool restarts_averages = false;
  bool restarts_measurements = false;
  /// For the user; empty if nothing changes.
  std::string notice;
};

/// Brings the checkpoint's state and ledger up to date. `system` is its `starting_system_of`.
Corrections correct_rules(const StageConfig& stage, const System& system, Checkpoint& checkpoint);

}  // namespace carom
