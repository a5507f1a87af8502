#pragma once

// What the keys of tilts, containers, obstacles and materials come to. All throw `InputError`.

#include "carom/config.hpp"
#include "carom/system.hpp"

namespace carom {

/// The box of a generated start. `shape` gives the proportions if the config does not.
Box make_box(const Config& config, int dimensions, Vec3 shape, std::size_t particles, double particle_volume);

/// Gives a start file's box the config's tilt and container.
void shape_box(const Config& config, Box& box);

std::vector<Obstacle> obstacles_of(const Config& config, const Box& box);

/// Puts the config's keys over those that a start file brought. All defaults give an empty list.
void apply_materials(const Config& config, std::vector<Material>& materials);

/// Refuses shapes that do not go together, with the config's line.
void check_shapes(const Config& config, const Box& box, const std::vector<Obstacle>& obstacles,
                  const std::vector<Material>& materials);

/// Takes the velocities, spins, directions and wraps of fixed particles away.
void hold_fixed_particles(System& system);

}  // namespace carom
