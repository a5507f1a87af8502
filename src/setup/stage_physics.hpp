#pragma once

#include "carom/config.hpp"

namespace carom {

/// In units of the time to fly one diameter: a thousandth of the mean free time of a dense gas.
inline constexpr double default_contact_time = 1e-4;

/// The physics that a stage's keys give. Where `contact_time`, growth, stretching or a window may act they
/// are nonzero, but only the particles settle their values.
Physics stage_physics(const StageConfig& stage);

/// Whether restitution or a shaker can make collisions come ever faster, which `contact_time` prevents.
bool may_collapse(const StageConfig& stage);

/// Whether any contact loses energy.
bool dissipates(const StageConfig& stage);

/// Whether a thermostat, a wall, shear or a barostat gives the particles energy.
bool is_driven(const Physics& physics);

/// Whether the volume changes, other than by `compress`.
inline bool changes_volume(const StageConfig& stage) {
  return stage.barostat || stage_physics(stage).has_piston();
}

inline bool compresses_along_axes(const StageConfig& stage) {
  return stage.compress && stage.compress->axes != std::array<bool, 3>{};
}

}  // namespace carom
