#pragma once

// An unstrained crystal beside its fluid.

#include "setup/slab.hpp"

namespace carom {

/// Sets the outline's box and slab. The crystal gives the cross-section, and the other particles the length.
void plan_crystal_slab(const Config& config, double particle_volume, SystemOutline& outline);

std::vector<Vec3> crystal_slab_positions(const Config& config, const System& system,
                                         const SystemOutline::SlabShape& slab, const FillRegion& fill);

}  // namespace carom
