#pragma once

#include "formats/dynamo/kinds.hpp"
#include "formats/frame.hpp"

// The parts of a frame, in the order in which they are read.

namespace carom::dynamo {

/// Sizes, pair potentials, bonds and captures. The frame has its species.
void read_interactions(const ConfigFile& file, const std::vector<Rule>& rules, const Kinds& kinds,
                       Frame& frame);

/// The box and its walls. Moves the positions to its corner, and makes a thin box two-dimensional.
void read_box(ConfigFile& file, Frame& frame);

/// Restitution, gravity and thermostats. Refuses all other forces and events.
void read_dynamics(const ConfigFile& file, const Kinds& kinds, Frame& frame);

}  // namespace carom::dynamo
