#include "oracle/scenarios.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numbers>

#include "dynamics/solo.hpp"
#include "oracle/oracle.hpp"

namespace carom::oracle {
namespace {

Vec3 fcc_site(int index, int cells) {
  const int cell = index / 4;
  const int basis = index % 4;
  const std::array<int, 3> corner{cell % cells, cell / cells % cells, cell / cells / cells};
  return {corner[0] + (basis == 1 || basis == 2 ? 0.5 : 0), corner[1] + (basis % 2 == 1 ? 0.5 : 0),
          corner[2] + (basis >= 2 ? 0.5 : 0)};
}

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
        if (worst_overlap(trial) == 0) system = trial;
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
    }
  }

  Random random;
};

using Recipes = std::map<std::string, std::function<void(Builder&)>>;

void add_tied_recipes(Recipes& recipes) {
  recipes["cubic_lattice"] = [](Builder& b) { b.cubic_lattice(); };
  recipes["inelastic_lattice"] = [](Builder& b) {
    b.cubic_lattice();
    b.make_inelastic();
  };
  recipes["growing_lattice"] = [](Builder& b) {
    b.cubic_lattice();
    if (b.coin()) std::ranges::fill(b.system.velocity, Vec3{});
    b.grow(1.0 / 64);
  };
  recipes["fcc_lattice"] = [](Builder& b) {
    const double spacing = b.coin() ? 1.5 : 2;
    b.system.box.length = 2 * spacing * Vec3{1, 1, 1};
    for (int site = 0; site < 32; ++site) {
      Vec3 velocity;
      velocity[b.pick(0, 2)] = b.sign();
      add(b.system, spacing * fcc_site(site, 2), velocity);
    }
  };
  recipes["cradle"] = [](Builder& b) {
    b.cradle();
    if (b.coin()) b.make_inelastic();
  };
  recipes["line"] = [](Builder& b) {
    double x = 1;
    for (int left = b.pick(3, 40); left > 0; --left) {
      add(b.system, {x, 2, 2}, {1.0 * b.pick(-1, 1), 0, 0});
      x += 1 + b.pick(1, 3) / 8.0;
    }
    b.system.box = {3, {x, 4, 4}, {b.coin(), false, false}};
    b.stop = {.time = 30, .collisions = b.pick(1, 100)};
  };
  recipes["corners"] = [](Builder& b) {
    b.system.box = {3, {4, 4, 4}, {true, true, true}};
    add(b.system, {1, 1, 1}, {-1, -1, -1});
    add(b.system, {3, 3, 3}, {1, 1, 1});
    add(b.system, {1, 3, 2}, {-1, 1, 0});
    add(b.system, {3, 1, 2}, {1, -1, 0});
    b.physics.wall_temperature[4] = b.coin() ? 1 : 0;
    b.stop.collisions = b.pick(1, 80);
  };
  recipes["two_images_at_once"] = [](Builder& b) {
    b.system.box.length = {1.5, 4, 4};
    add(b.system, {0, 1, 2}, {0, 1, 0});
    add(b.system, {0.75, 3, 2}, {});
    b.stop.collisions = b.pick(1, 30);
  };
  recipes["closed_ring"] = [](Builder& b) {
    b.system.box = {3, {3, 4, 4}, {b.coin(), false, false}};
    for (int id = 0; id < 3; ++id) add(b.system, {0.5 + id, 2, 2}, {id == 0 ? 1.0 : 0, 0, 0});
    b.stop = {.time = 1};
  };
}

void add_elastic_recipes(Recipes& recipes) {
  recipes["fluid"] = [](Builder& b) { b.gas(b.pick(32, 70), 0.3, false); };
  recipes["disks"] = [](Builder& b) {
    b.system.box.dimensions = 2;
    b.some_walls();
    b.any_gas(60, 0.4);
  };
  recipes["walled_mixture"] = [](Builder& b) {
    b.some_walls();
    const double fraction = b.between(0.05, 0.3);
    b.gas(b.pick(2, 60), fraction, true);
  };
  recipes["tiny_box"] = [](Builder& b) {
    b.flatten_sometimes();
    b.any_gas(5, 0.5);
  };
  recipes["long_flights"] = [](Builder& b) {
    b.flatten_sometimes();
    b.any_gas(6, 0.004);
    b.stop = {.time = 3000, .collisions = 40};
  };
  recipes["wide_sizes"] = [](Builder& b) {
    b.flatten_sometimes();
    b.some_walls();
    std::vector<Body> bodies{{5, 20}, {2, 5}, {1, 2}};
    bodies.resize(50, {0.1, 1});
    b.scatter(bodies, 12);
    b.stop.collisions = 200;
  };
  recipes["si_units"] = [](Builder& b) {
    b.some_walls();
    b.any_gas(40, 0.2);
    const double length = b.coin() ? 3e-10 : 7e12;
    const double speed = b.coin() ? 400 : 1e-25;
    b.system.box.length = length * b.system.box.length;
    for (std::size_t id = 0; id < b.system.size(); ++id) {
      b.system.position[id] = length * b.system.position[id];
      b.system.velocity[id] = speed * b.system.velocity[id];
      b.system.radius[id] *= length;
      b.system.mass[id] *= 6.6e-26;
    }
    b.stop.time *= length / speed;
  };
}

void add_driven_recipes(Recipes& recipes) {
  recipes["thermal_wall"] = [](Builder& b) {
    b.flatten_sometimes();
    b.physics.wall_temperature[2 * b.floor_axis() + b.pick(0, 1)] = 2;
    b.any_gas(40, 0.2);
  };
  recipes["kicks"] = [](Builder& b) {
    b.flatten_sometimes();
    b.any_gas(40, b.between(0.05, 0.2));
    b.physics.kick_rate = b.between(0.1, 5);
    b.physics.kick_temperature = 1.5;
    b.stop.collisions = 300;
  };
  recipes["inelastic"] = [](Builder& b) {
    b.flatten_sometimes();
    b.some_walls();
    b.any_gas(50, 0.3);
    b.make_inelastic();
  };
  recipes["gravity"] = [](Builder& b) {
    b.flatten_sometimes();
    const int axis = b.floor_axis();
    b.any_gas(40, 0.15);
    b.physics.gravity[axis] = -b.between(1, 5);
    b.physics.gravity.x = b.coin() ? 0.1 : 0;
    b.physics.contact_time = 1e-2;
    b.physics.restitution = b.coin() ? 1 : 0.3;
    b.stop.time = 15;
  };
  recipes["resting_on_the_floor"] = [](Builder& b) {
    b.system.box = {3, {4, 4, 4}, {false, false, true}};
    add(b.system, {1, 1, b.coin() ? 0.5 : std::nextafter(0.5, 0.0)}, {});
    add(b.system, {b.coin() ? 1.0 : 3.0, 1, 2}, {});
    b.physics.gravity.z = -1;
    b.physics.contact_time = 2e-3;
    b.stop.time = 4;
  };
  recipes["growth"] = [](Builder& b) {
    b.flatten_sometimes();
    b.some_walls();
    const bool mixed = b.coin();
    b.gas(b.pick(9, 30), 0.1, mixed);
    b.grow(b.between(0.01, 0.3));
    b.stop.collisions = 2000;
  };
  recipes["jamming"] = [](Builder& b) {
    b.flatten_sometimes();
    b.gas(b.pick(9, 12), 0.2, true);
    b.grow(0.3);
    b.stop.collisions = 8000;
  };
  recipes["everything"] = [](Builder& b) {
    b.flatten_sometimes();
    const int axis = b.floor_axis();
    b.gas(b.pick(9, 30), 0.15, true);
    b.make_inelastic();
    b.grow(0.02);
    b.physics.gravity[axis] = -1;
    b.physics.wall_temperature[2 * axis] = 1;
    b.physics.kick_rate = 0.5;
    b.physics.kick_temperature = 1;
    b.stop.collisions = 2000;
  };
}

const Recipes& recipes() {
  static const Recipes all = [] {
    Recipes made;
    add_tied_recipes(made);
    add_elastic_recipes(made);
    add_driven_recipes(made);
    return made;
  }();
  return all;
}

}  // namespace

const std::vector<std::string>& scenario_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> keys;
    for (const auto& [name, recipe] : recipes()) keys.push_back(name);
    return keys;
  }();
  return names;
}

Scenario make_scenario(const std::string& name, std::uint64_t seed) {
  Builder builder(seed);
  recipes().at(name)(builder);
  builder.shuffle_ids();
  return {builder.system, builder.physics, builder.stop, seed};
}

System fcc_fluid(int cells, double packing_fraction, std::uint64_t seed) {
  System system;
  const double spacing = std::cbrt(4 * std::numbers::pi / 6 / packing_fraction);
  system.box.length = cells * spacing * Vec3{1, 1, 1};
  Random random(seed, 1U << 31, 0);
  for (int site = 0; site < 4 * cells * cells * cells; ++site) {
    add(system, spacing * fcc_site(site, cells), thermal_velocity(random, 3, 1));
  }
  return system;
}

}  // namespace carom::oracle
