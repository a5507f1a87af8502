#include <algorithm>

#include "oracle/builder.hpp"

namespace carom::oracle {
namespace {

PairPotential for_all(double core, std::vector<Step> steps) {
  return {.core = core, .steps = std::move(steps)};
}
PairPotential well_or_shoulder(Builder& b, double range) { return for_all(1, {{range, b.sign()}}); }

/// Up to a dozen steps, up and down, and some of no height.
PairPotential stairs(Builder& b, double core) {
  PairPotential potential = for_all(core, {});
  const int count = b.pick(1, 12);
  for (int step = 1; step <= count; ++step)
    potential.steps.push_back({core + (1.6 - core) * step / count, 0.5 * b.pick(-3, 3)});
  return potential;
}

/// Particles on shaken sites, in a box that is wide enough for a range of 1.7. Neighbours in id are so in
/// space.
void sites(Builder& b, int count, double spacing, bool mixed) {
  Box& box = b.system.box;
  const int along = box.dimensions == 3 ? 4 : 7;
  for (int axis = 0; axis < box.dimensions; ++axis) box.length[axis] = along * spacing;
  for (int id = 0; id < std::min(count, along * along * (box.dimensions == 3 ? along : 1)); ++id) {
    const int line = id / along;
    const int plane = line / along;
    const std::array<int, 3> cell{line % 2 == 0 ? id % along : along - 1 - id % along,
                                  plane % 2 == 0 ? line % along : along - 1 - line % along, plane};
    Vec3 position;
    for (int axis = 0; axis < box.dimensions; ++axis)
      position[axis] = spacing * (cell[axis] + 0.5) + b.between(-0.02, 0.02);
    const Body body = mixed ? Body{b.between(0.25, 0.5), 0.1 / b.between(0.02, 1)} : Body{0.5, 1};
    add(b.system, position, thermal_velocity(b.random, box.dimensions, 1 / std::sqrt(body.mass)), body);
  }
  b.stop = {.time = 20, .collisions = b.pick(50, 300)};
}

void any_sites(Builder& b) {
  b.flatten_sometimes();
  b.some_walls();
  const int count = b.pick(8, 48);
  const double spacing = b.between(1.1, 1.6);
  sites(b, count, spacing, b.coin());
}

/// Tethers runs of particles at about their present distances.
void link(Builder& b, int length, double slack) {
  for (std::uint32_t id = 1; id < b.system.size(); ++id) {
    const double distance = norm(b.system.position[id] - b.system.position[id - 1]);
    if (id % length != 0)
      b.system.interactions.bonds.push_back({id - 1, id, distance * (1 - slack), distance * (1 + slack)});
  }
}

/// Exactly representable sites and velocities, with every neighbour on a step or a tether's limit.
void exact_lattice(Builder& b, double spacing, double side) {
  b.system.box.length = side * Vec3{1, 1, 1};
  for (int site = 0; site < 27; ++site) {
    const std::array<int, 3> cell{site % 3, site / 3 % 3, site / 9};
    Vec3 velocity;
    velocity[b.pick(0, 2)] = b.sign();
    add(b.system, spacing * Vec3{cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5}, velocity);
  }
  b.stop = {.time = 1.5, .collisions = b.pick(5, 100)};
}

void add_potential_recipes(Recipes& recipes) {
  recipes["wells"] = [](Builder& b) {
    any_sites(b);
    b.system.interactions.pairs = {well_or_shoulder(b, b.between(1.01, 1.7))};
  };
  recipes["stairs"] = [](Builder& b) {
    any_sites(b);
    b.system.interactions.pairs = {stairs(b, b.coin() ? 1 : 0.3 * b.pick(0, 2))};
    b.stop.time = 1.5;
  };
  recipes["species_with_cores"] = [](Builder& b) {
    b.flatten_sometimes();
    sites(b, 40, 1.4, b.coin());
    for (std::size_t id = 0; id < b.system.size(); ++id) b.system.species.push_back(b.pick(0, 3));
    b.system.interactions.pairs = {for_all(0, {}),
                                   {0, 1, 1.25},
                                   {1, PairPotential::any_species, 0.8, {{1.3, -2}}},
                                   {2, 2, 1},
                                   {7, 0, 3}};
    if (b.coin()) b.system.interactions.pairs.push_back({0, 1, 1.25});
    b.stop.time = 5;
  };
  recipes["wells_in_a_small_box"] = [](Builder& b) {
    b.flatten_sometimes();
    b.system.box.length = b.between(3.04, 3.3) * Vec3{1, 1, b.system.box.dimensions == 3 ? 1.0 : 0};
    for (int id = b.pick(1, 3); id >= 0; --id) {
      const std::array<int, 2> cell{id % 2, id / 2};
      add(b.system, 1.4 * Vec3{1.0 * cell[0], 1.0 * cell[1], 0},
          thermal_velocity(b.random, b.system.box.dimensions, 1));
    }
    b.system.interactions.pairs = {well_or_shoulder(b, 1.5)};
    b.stop = {.time = 5, .collisions = 20};
  };
  recipes["wells_of_wide_sizes"] = [](Builder& b) {
    b.system.box = {b.coin() ? 2 : 3, {}, {true, true, false}};
    b.system.box.walled[2] = b.system.box.dimensions == 3;
    std::vector<Body> bodies{{3, 20}, {1.2, 5}};
    bodies.resize(40, {0.15, 1});
    b.scatter(bodies, 8);
    b.system.interactions.pairs = {for_all(1, {{1.2, -2}, {1.5, 0.3}})};
    b.stop = {.time = 10, .collisions = 100};
  };
  recipes["lattice_on_a_step"] = [](Builder& b) {
    exact_lattice(b, 1.5, 5.5);
    b.system.interactions.pairs = {well_or_shoulder(b, 1.5)};
  };
  recipes["ring_on_a_step"] = [](Builder& b) {
    b.system.box.length = {4.5, 4, 4};
    for (int id = 0; id < 3; ++id) add(b.system, {0.5 + 1.5 * id, 2, 2}, {id == 0 ? 1.0 : 0, 0, 0});
    b.system.interactions.pairs = {for_all(1, {{1.5, 8}})};
    b.system.interactions.captures.emplace();
    b.stop = {.time = 1};
  };
}

void add_chain_recipes(Recipes& recipes) {
  recipes["chains"] = [](Builder& b) {
    any_sites(b);
    const int length = b.pick(2, 12);
    link(b, length, b.coin() ? 0.05 : 0.25);
    if (b.coin()) b.system.interactions.pairs = {well_or_shoulder(b, 1.5)};
    b.stop.time = 2;
  };
  recipes["taut_chains"] = [](Builder& b) {
    exact_lattice(b, 1.25, 5);
    for (std::uint32_t id = 1; id < 27; ++id) {
      if (id % 3 != 0) b.system.interactions.bonds.push_back({id - 1, id, b.coin() ? 1.0 : 0, 1.25});
    }
    b.stop.time = b.between(0.02, 0.1);
  };
  recipes["growing_chains"] = [](Builder& b) {
    b.flatten_sometimes();
    b.some_walls();
    sites(b, 24, 1.3, b.coin());
    link(b, b.pick(1, 6), 0.1);
    b.system.interactions.pairs = {stairs(b, 1)};
    if (b.coin()) std::ranges::fill(b.system.velocity, Vec3{});
    b.grow(b.between(0.01, 0.2));
    b.stop.time = 1.5;
  };
  recipes["driven_chains"] = [](Builder& b) {
    b.flatten_sometimes();
    const int axis = b.floor_axis();
    sites(b, 24, 1.3, true);
    link(b, b.pick(1, 6), 0.2);
    b.system.interactions.pairs = {well_or_shoulder(b, 1.4)};
    b.make_inelastic();
    b.physics.gravity[axis] = -2;
    b.physics.wall_temperature[2 * axis] = 1;
    b.physics.kicks.rate = 0.5;
    b.physics.kicks.temperature = 1;
    b.physics.kicks.slope = b.between(-0.5, 1);
    b.stop.time = 3;
  };
}

}  // namespace

void add_stepped_recipes(Recipes& recipes) {
  add_potential_recipes(recipes);
  add_chain_recipes(recipes);
}

}  // namespace carom::oracle
