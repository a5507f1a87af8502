#pragma once

#include "setup/build_system.hpp"

namespace carom {

/// Finds positions without overlaps for a system that has its box, radii and interactions. Throws
/// `InputError` if the particles jam before they have their full size, or the bonds cannot be met.
std::vector<Vec3> random_positions(const System& system, const Config& config, std::uint64_t seed,
                                   const std::shared_ptr<Device>& device, const EngineOptions& options,
                                   const SetupHooks& hooks);

}  // namespace carom
