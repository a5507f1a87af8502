#pragma once

#include "carom/system.hpp"
#include "dynamics/physics.hpp"

namespace carom {

/// Draws Maxwell velocities with zero momentum, at exactly `temperature` as a stage with this physics counts
/// it.
void draw_velocities(System& system, double temperature, const Physics& physics, std::uint64_t seed,
                     std::uint32_t stream);

}  // namespace carom
