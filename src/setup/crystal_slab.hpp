#pragma once

// An unstrained crystal beside its fluid.

#include "setup/cohort.hpp"
#include "setup/slab.hpp"

namespace carom {

/// Sets the outline's box and slab. The crystal gives the cross-section, and the other particles the length.
void plan_crystal_slab(const Config& config, const std::vector<Cohort>& cohorts, double particle_volume,
                       SystemOutline& outline);

std::vector<Vec3> crystal_slab_positions(const Config& config, const System& system,
                                         const SystemOutline::SlabShape& slab, const FillRegion& fill);

}  // namespace carom
