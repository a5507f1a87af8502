#pragma once

#include "setup/build_system.hpp"

namespace carom {

/// Finds positions without overlaps for a system that has its box and radii. Throws `InputError` if the
/// particles jam before they have their full size.
std::vector<Vec3> random_positions(const System& system, const Config& config,
                                   const std::shared_ptr<Device>& device, const EngineOptions& options,
                                   const SetupHooks& hooks);

}  // namespace carom
