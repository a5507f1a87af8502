#pragma once

// Which shapes, surfaces and ways of driving go together. All of these throw `InputError`, with the cause.

#include "dynamics/state.hpp"

namespace carom {

/// The tilt, the container and the obstacles.
void check_shapes(const Box& box, const std::vector<Obstacle>& obstacles, bool has_fixed_particles);

/// Fixed particles take no steps, and no core but their own.
void check_fixed_pairs(const std::vector<Material>& materials, const std::vector<PairPotential>& pairs);

/// What a stage does in such a box.
void check_driving(const Box& box, const Physics& physics, bool is_obstructed, bool has_shells);

/// All of those, and the state's tables.
void check_driving(const State& state);

void check_driven_progress(const State& state);

}  // namespace carom
