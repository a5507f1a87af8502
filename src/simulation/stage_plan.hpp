#pragma once

#include "carom/simulation.hpp"
#include "measure/descriptor.hpp"
#include "setup/build_system.hpp"
#include "setup/stage_physics.hpp"

namespace carom {

struct Scales;

/// The system as a stage takes it over: with its vibrating walls shown at rest, and without a drift if the
/// box is to deform.
std::shared_ptr<const System> taken_over(const StageConfig& stage, std::shared_ptr<const System> system);

/// The state at the start of `config.stages[index]`, with its physics settled and its own random stream of
/// `seed`.
State begin_planned_stage(const Config& config, std::size_t index, const System& system, std::uint64_t seed,
                          const Handovers& before = {});

/// The TC rule's time, given or by default; 0 where the rule plays no part.
double contact_time_of(const StageConfig& stage, const StageKind& kind, const Scales& scales);

inline bool follows_sheared_paths(const StageConfig& stage) {
  return stage.shear_rate != 0 && any_needs(stage.measure, &measure::Needs::paths);
}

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
