#include "oracle/scenarios.hpp"

#include <algorithm>
#include <numbers>

#include "oracle/builder.hpp"

namespace carom::oracle {
namespace {

Vec3 fcc_site(int index, int cells) {
  const int cell = index / 4;
  const int basis = index % 4;
  const std::array<int, 3> corner{cell % cells, cell / cells % cells, cell / cells / cells};
  return {corner[0] + (basis == 1 || basis == 2 ? 0.5 : 0), corner[1] + (basis % 2 == 1 ? 0.5 : 0),
          corner[2] + (basis >= 2 ? 0.5 : 0)};
}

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

void add_forced_recipes(Recipes& recipes) {
  recipes["thermal_wall"] = [](Builder& b) {
    b.flatten_sometimes();
    b.physics.wall_temperature[2 * b.floor_axis() + b.pick(0, 1)] = 2;
    b.any_gas(40, 0.2);
  };
  recipes["kicks"] = [](Builder& b) {
    b.flatten_sometimes();
    b.any_gas(40, b.between(0.05, 0.2));
    b.physics.kicks.rate = b.between(0.1, 5);
    b.physics.kicks.temperature = 1.5;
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
    b.physics.kicks.rate = 0.5;
    b.physics.kicks.temperature = 1;
    b.stop.collisions = 2000;
  };
}

const Recipes& recipes() {
  static const Recipes all = [] {
    Recipes made;
    add_tied_recipes(made);
    add_elastic_recipes(made);
    add_forced_recipes(made);
    add_stepped_recipes(made);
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
  return static_cast<Scenario&&>(builder);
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
