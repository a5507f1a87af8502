#pragma once

#include "carom/simulation.hpp"
#include "setup/build_system.hpp"
#include "setup/stage_physics.hpp"

namespace carom {

/// The state at the start of `config.stages[index]`, with its physics settled and its own random stream.
State begin_planned_stage(const Config& config, std::size_t index, const System& system);

/// Where the stage ends, given that physics. Only the box and radii of `system` count.
Stop stop_of(const StageConfig& stage, const System& system, const Physics& physics);

/// Throws `InputError` if a stage asks for a measurement that such a system does not allow.
void check_measurements(const Config& config, const SystemOutline& outline);

/// How set-up reads results, logs, shows progress and stops. It throws `SetupStopped` on the stop flag.
SetupHooks setup_hooks(const RunOptions& options);

inline void log_to(const RunOptions& options, LogLevel level, const std::string& message) {
  if (options.log) options.log(level, message);
}

inline bool is_set(const std::atomic<bool>* flag) { return flag != nullptr && *flag; }

/// Whether the output of this stage shows growth as a shrinking box.
inline bool shrinks_box(const StageConfig& stage) {
  return stage.compress && stage.compress->by == Compression::By::box && !compresses_along_axes(stage);
}

}  // namespace carom
