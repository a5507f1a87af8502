#pragma once

#include <functional>
#include <map>

#include "dynamics/solo.hpp"
#include "oracle/oracle.hpp"
#include "oracle/scenarios.hpp"

namespace carom::oracle {

/// Makes a scenario by lot.
struct Builder : Scenario {
  explicit Builder(std::uint64_t builder_seed) : random(builder_seed, 1U << 31, 0) {
    seed = builder_seed;
    stop = {.time = 200, .collisions = pick(300, 900)};
  }

  int pick(int low, int high) { return low + static_cast<int>(random.uniform() * (high - low + 1)); }
  bool coin() { return pick(0, 1) == 1; }
  double between(double low, double high) { return low + (high - low) * random.uniform(); }
  double sign() { return coin() ? 1 : -1; }
  void some_walls() {
    for (int axis = 0; axis < system.box.dimensions; ++axis) system.box.walled[axis] = pick(0, 2) == 0;
  }
  int floor_axis() {
    some_walls();
    system.box.walled[system.box.dimensions - 1] = true;
    return system.box.dimensions - 1;
  }

  /// Inserts the bodies at random, in a box that grows until they fit.
  void scatter(const std::vector<Body>& bodies, double side) {
    Box& box = system.box;
    for (; system.size() < bodies.size(); side *= 1.05) {
      system = {box, {}, {}, {}, {}, {}, {}, {}};
      for (int axis = 0; axis < box.dimensions; ++axis) box.length[axis] = side * between(1, 1.3);
      for (std::size_t tries = 0; tries < 30 * bodies.size() && system.size() < bodies.size(); ++tries) {
        const Body body = bodies[system.size()];
        Vec3 position;
        for (int axis = 0; axis < box.dimensions; ++axis) position[axis] = between(0, box.length[axis]);
        System trial = system;
        add(trial, position, thermal_velocity(random, box.dimensions, 1 / std::sqrt(body.mass)), body);
        if (oracle::worst_overlap(trial) == 0) system = trial;
      }
    }
  }

  void gas(int count, double fraction, bool mixed) {
    std::vector<Body> bodies(count);
    for (Body& body : bodies) body = mixed ? Body{between(0.2, 0.6), 0.1 / between(0.01, 1)} : Body{0.5, 1};
    double side = 1.3;
    while (side * side * (system.box.dimensions == 3 ? side : 0.7) * fraction < count * 0.5) side *= 1.05;
    scatter(bodies, side);
  }

  /// Draws never share an argument list, whose order of evaluation differs between x86 and Arm.
  void any_gas(int most, double fraction) {
    const bool mixed = coin();
    gas(pick(2, most), fraction, mixed);
  }
  void flatten_sometimes() { system.box.dimensions = pick(0, 2) == 0 ? 2 : 3; }
  void make_inelastic() {
    physics.restitution = coin() ? 0 : 0.3;
    physics.contact_time = 1e-3;
  }
  void grow(double rate) {
    physics.growth_rate = rate;
    physics.held_temperature = 1;
  }

  /// Exactly representable sites and velocities, so that many events tie.
  void cubic_lattice() {
    const int cells = pick(2, 3);
    const double spacing = coin() ? 1.25 : 1.5;
    system.box.length = cells * spacing * Vec3{1, 1, 1};
    some_walls();
    const bool diagonal = coin();
    for (int site = 0; site < cells * cells * cells; ++site) {
      const std::array<int, 3> cell{site % cells, site / cells % cells, site / cells / cells};
      Vec3 velocity = diagonal ? Vec3{sign(), sign(), sign()} : Vec3{};
      velocity[pick(0, 2)] = sign();
      add(system, spacing * Vec3{cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5}, velocity);
    }
  }

  void cradle() {
    const int count = pick(3, 12);
    system.box.length = {count + 4.0, 4, 4};
    system.box.walled[0] = coin();
    add(system, {1, 2, 2}, {1, 0, 0});
    for (int id = 1; id < count - 1; ++id) add(system, {2.0 + id, 2, 2}, {});
    add(system, {count + 2.0, 2, 2}, {coin() ? -1.0 : 0, 0, 0});
  }

  /// Ids must not follow the geometry, or ties would always be settled in storage order.
  void shuffle_ids() {
    for (int id = 1; id < static_cast<int>(system.size()); ++id) {
      const int other = pick(0, id);
      std::swap(system.position[id], system.position[other]);
      std::swap(system.velocity[id], system.velocity[other]);
      std::swap(system.radius[id], system.radius[other]);
      std::swap(system.mass[id], system.mass[other]);
      if (!system.species.empty()) std::swap(system.species[id], system.species[other]);
      for (Bond& bond : system.interactions.bonds) {
        for (std::uint32_t* end : {&bond.first, &bond.second})
          *end = static_cast<int>(*end) == id ? other : static_cast<int>(*end) == other ? id : *end;
      }
    }
  }

  Random random;
};

using Recipes = std::map<std::string, std::function<void(Builder&)>>;

/// Wells, steps, cores and tethers.
void add_stepped_recipes(Recipes& recipes);

/// Spin, flow, surfaces, swaps and baths.
void add_driven_recipes(Recipes& recipes);

}  // namespace carom::oracle
