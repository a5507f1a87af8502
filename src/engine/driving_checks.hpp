#pragma once

// Which shapes, surfaces and ways of driving go together. All of these throw `InputError`, with the cause.

#include "carom/state.hpp"

namespace carom {

/// The tilt, the container and the obstacles.
void check_shapes(const Box& box, const std::vector<Obstacle>& obstacles, bool has_fixed_particles);

/// What a stage does in such a box.
void check_driving(const Box& box, const Physics& physics, bool is_obstructed, bool has_shells);

/// Both of those, and the state's tables.
void check_driving(const State& state);

void check_driven_progress(const State& state);

}  // namespace carom
