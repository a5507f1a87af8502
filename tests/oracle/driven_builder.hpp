#pragma once

// The parts that the recipes of driven systems share.

#include "oracle/builder.hpp"

namespace carom::oracle {

inline Roughness any_roughness(Builder& b) {
  const double tangential = b.coin() ? 1 : b.between(-0.9, 1);
  return {tangential, b.coin() ? never : b.between(0.05, 1)};
}

/// Gives every particle one of three species.
inline void mix_species(Builder& b) {
  b.system.species.resize(b.system.size());
  for (std::int32_t& species : b.system.species) species = b.pick(0, 2);
  b.system.materials = {{}, {.inertia = 0.05}, {.inertia = 1}};
}

inline void roughen_walls(Builder& b) {
  b.physics.contact_time = 1e-2;
  for (WallPhysics& wall : b.physics.walls) {
    wall.restitution = 0.5 * b.pick(0, 2);
    if (b.coin()) wall.roughness = any_roughness(b);
  }
}

inline Vec3 any_vector(Builder& b, double size) {
  return thermal_velocity(b.random, b.system.box.dimensions, size);
}

/// Fills a box that is ready with what fits of so many particles.
inline void fill(Builder& b, int count) {
  System& system = b.system;
  const bool mixed = b.coin();
  for (int tries = 0; tries < 30 * count && std::ssize(system.position) < count; ++tries) {
    const Body body = mixed ? Body{b.between(0.2, 0.5), 0.1 / b.between(0.02, 1)} : Body{0.5, 1};
    Vec3 shares;
    for (int axis = 0; axis < system.box.dimensions; ++axis) shares[axis] = b.between(0, 1);
    System trial = system;
    add(trial, system.box.edges().times(shares), any_vector(b, 1 / std::sqrt(body.mass)), body);
    if (!trial.species.empty()) trial.species.push_back(0);
    if (oracle::worst_overlap(trial) == 0) system = trial;
  }
  b.stop = {.time = 15, .collisions = b.pick(100, 400)};
}

inline void size_box(Builder& b, double least, double most) {
  b.flatten_sometimes();
  for (int axis = 0; axis < b.system.box.dimensions; ++axis)
    b.system.box.length[axis] = b.between(least, most);
}

inline void contain(Builder& b, double diameter) {
  Box& box = b.system.box;
  box.container = {b.coin() ? Shape::sphere : Shape::cylinder, box.dimensions == 3 ? b.pick(0, 2) : 2,
                   diameter};
  for (int axis = 0; axis < box.dimensions; ++axis) {
    box.walled[axis] = box.container.encloses(axis) || b.coin();
    box.length[axis] = box.container.encloses(axis) ? diameter + b.pick(0, 1) : b.between(3, 6);
  }
}

inline void fall_sometimes(Builder& b) {
  if (b.coin()) return;
  b.physics.gravity = any_vector(b, 1);
  b.physics.contact_time = 1e-2;
  b.stop.time = 4;
}

void add_flow_recipes(Recipes& recipes);
void add_surface_recipes(Recipes& recipes);
void add_bath_recipes(Recipes& recipes);
void add_grain_recipes(Recipes& recipes);

}  // namespace carom::oracle
