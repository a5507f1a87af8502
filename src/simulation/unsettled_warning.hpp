#pragma once

#include "carom/simulation.hpp"
#include "simulation/thermodynamics.hpp"

namespace carom {

/// Names the results that the stage was asked for and that suffer, and says what to do. Empty if none does.
/// `measured` has the measurements' values with the errors that they would have in a settled stage.
std::string unsettled_warning(const Unsettled& why, const StageConfig& stage, const StageResult& result,
                              const StageSummary& measured);

}  // namespace carom
