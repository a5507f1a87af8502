#pragma once

#include <optional>

#include "carom/simulation.hpp"
#include "setup/build_system.hpp"

namespace carom {

/// What the engine is given for one stage.
struct StagePlan {
  Physics physics;
  Stop stop;
};

/// The plan of `config.stages[index]`, for the particles that the stage starts from.
StagePlan plan_stage(const Config& config, std::size_t index, const System& system);

/// The plan's stop, given its physics. Only the box and radii of `system` count.
Stop stop_of(const StageConfig& stage, const System& system, const Physics& physics);

/// `begin_stage` with that plan and the stage's own random stream.
State begin_planned_stage(const Config& config, std::size_t index, const System& system);

/// Throws `InputError` if a stage asks for a measurement that such a system does not allow.
void check_measurements(const Config& config, const SystemOutline& outline);

/// How set-up reads results, logs, shows progress and stops. It throws `SetupStopped` on the stop flag.
SetupHooks setup_hooks(const RunOptions& options);
struct SetupStopped {};

/// The particles that the first stage starts from. Uses the options' device and log.
System starting_system(const Config& config, const RunOptions& options);

/// Takes `system` through the stages [first, last) as a run does, but measures and writes nothing.
void run_stages(const Config& config, std::size_t first, std::size_t last, System& system,
                const std::shared_ptr<Device>& device, const EngineOptions& options = {});

/// Whether the output of this stage shows growth as a shrinking box.
inline bool shrinks_box(const StageConfig& stage) {
  return stage.compress && stage.compress->by == Compression::By::box;
}

/// Divides the box and the positions by `factor`.
void shrink_box(double factor, Box& box, std::vector<Vec3>& positions);

/// What the end of a stage found.
struct StageEnd {
  std::optional<Jamming> jamming;
  /// Why the stage fell short; empty if it did not.
  std::string failure;
  std::string warning;
};

/// Takes `system` from the stage's start to its end, in the output's lengths.
StageEnd finish_stage(const StageConfig& stage, const State& state, Outcome outcome, System& system,
                      int threads);

}  // namespace carom
