#pragma once

// Which shapes, surfaces and ways of driving go together. All of these throw `InputError`, with the cause.

#include "actions/action.hpp"

namespace carom {

/// The tilt, the container and the obstacles.
void check_shapes(const Box& box, const std::vector<Obstacle>& obstacles, bool has_fixed_particles);

/// Fixed particles take no steps, and no core but their own.
void check_fixed_pairs(const std::vector<Material>& materials, const std::vector<PairPotential>& pairs);

/// What a stage does in such a box.
void check_driving(const Combination& with);

/// For a feature that deforms the box, and changes its length along the `stretched` axes.
void check_deformation(const Combination& with, const char* cause, std::array<bool, 3> stretched);

/// All of those, and the state's tables.
void check_driving(const State& state);

void check_driven_progress(const State& state);

}  // namespace carom
