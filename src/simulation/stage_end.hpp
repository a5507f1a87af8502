#pragma once

#include <atomic>
#include <optional>

#include "carom/config.hpp"
#include "carom/summary.hpp"
#include "engine/engine.hpp"
#include "setup/geometry.hpp"

namespace carom {

/// Whether the engine cannot take the stage to its end.
bool falls_short(Outcome outcome);

/// Takes `system` from the stage's start to the state's moment, in the output's lengths.
void move_to_state(const StageConfig& stage, const State& state, System& system);

/// What the end of a stage found.
struct StageEnd {
  double worst_overlap = 0;
  /// The factor on the velocities that restored a held temperature.
  double velocity_factor = 1;
  std::optional<Jamming> jamming;
  /// Empty unless there is `jamming`.
  Contacts contacts;
  /// Why the stage fell short; empty if it did not.
  std::string failure;
  std::vector<std::string> warnings;
};

/// Takes `system` from the stage's start to its end, in the output's lengths, and examines it. If that takes
/// long and `stop` is set, it gives up and returns nothing. `dead_end` is why an idle stage cannot end.
std::optional<StageEnd> finish_stage(const StageConfig& stage, const State& state, Outcome outcome,
                                     const std::string& dead_end, System& system, int threads,
                                     const std::atomic<bool>* stop);

}  // namespace carom
