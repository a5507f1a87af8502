#pragma once

#include "carom/simulation.hpp"

namespace carom {

/// What the engine is given for one stage.
struct StagePlan {
  Physics physics;
  Stop stop;
};

/// The plan of `config.stages[index]`, for the particles that the stage starts from.
StagePlan plan_stage(const Config& config, std::size_t index, const System& system);

/// `begin_stage` with that plan and the stage's own random stream.
State begin_planned_stage(const Config& config, std::size_t index, const System& system);

/// The particles that the first stage starts from. Uses the options' device and log.
System starting_system(const Config& config, const RunOptions& options);

/// Takes `system` through the stages [first, last) as a run does, but measures and writes nothing.
void run_stages(const Config& config, std::size_t first, std::size_t last, System& system,
                const std::shared_ptr<Device>& device, const EngineOptions& options = {});

}  // namespace carom
