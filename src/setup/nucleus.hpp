#pragma once

// A ball of crystal in the middle of its fluid.

#include "setup/cohort.hpp"
#include "setup/slab.hpp"

namespace carom {

struct CrystalBall {
  std::vector<Vec3> sites;
  /// Of each site, as `occupants` takes them.
  std::vector<std::int32_t> species;
  /// The sphere that the fluid starts outside of.
  Obstacle shell;
};

/// The sites of `system.nucleus`. Throws `InputError` if it does not fit the system.
CrystalBall plan_nucleus(const Config& config, const SystemOutline& outline,
                         const std::vector<Cohort>& cohorts);

/// Nothing holds the crystal afterwards, so any stage may follow.
std::vector<Vec3> nucleus_positions(const Config& config, const System& system, const CrystalBall& ball,
                                    const FillRegion& fill, const std::shared_ptr<Device>& device,
                                    const EngineOptions& options);

}  // namespace carom
