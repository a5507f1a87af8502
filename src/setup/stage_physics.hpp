#pragma once

#include "carom/config.hpp"
#include "engine/stage_kind.hpp"

namespace carom {

/// In units of the time to fly one diameter: a thousandth of the mean free time of a dense gas.
inline constexpr double default_contact_time = 1e-4;

/// The physics that a stage's keys give. Where `contact_time`, growth, stretching, a held temperature or a
/// window may act they are nonzero, but only the particles settle their values.
Physics stage_physics(const StageConfig& stage);

/// The kind of a stage with this physics, among particles that bring this flow.
StageKind kind_of(const StageConfig& stage, const Physics& physics, const System& system,
                  const StartFlow& flow);

/// As far as the keys alone tell it: all but what follows from the box and its surfaces.
StageKind kind_of(const StageConfig& stage);

inline bool compresses_along_axes(const StageConfig& stage) {
  return stage.compress && stage.compress->axes != std::array<bool, 3>{};
}

}  // namespace carom
