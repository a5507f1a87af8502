#include "oracle/builder.hpp"

namespace carom::oracle {
namespace {

Roughness any_roughness(Builder& b) {
  const double tangential = b.coin() ? 1 : b.between(-0.9, 1);
  return {tangential, b.coin() ? never : b.between(0.05, 1)};
}

/// Gives every particle one of three species.
void mix_species(Builder& b) {
  b.system.species.resize(b.system.size());
  for (std::int32_t& species : b.system.species) species = b.pick(0, 2);
  b.system.materials = {{}, {.inertia = 0.05}, {.inertia = 1}};
}

void roughen_walls(Builder& b) {
  b.physics.contact_time = 1e-2;
  for (WallPhysics& wall : b.physics.walls) {
    wall.restitution = 0.5 * b.pick(0, 2);
    if (b.coin()) wall.roughness = any_roughness(b);
  }
}

Vec3 any_vector(Builder& b, double size) { return thermal_velocity(b.random, b.system.box.dimensions, size); }

/// Fills a box that is ready with what fits of so many particles.
void fill(Builder& b, int count) {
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

void size_box(Builder& b, double least, double most) {
  b.flatten_sometimes();
  for (int axis = 0; axis < b.system.box.dimensions; ++axis)
    b.system.box.length[axis] = b.between(least, most);
}

void contain(Builder& b, double diameter) {
  Box& box = b.system.box;
  box.container = {b.coin() ? Shape::sphere : Shape::cylinder, box.dimensions == 3 ? b.pick(0, 2) : 2,
                   diameter};
  for (int axis = 0; axis < box.dimensions; ++axis) {
    box.walled[axis] = box.container.encloses(axis) || b.coin();
    box.length[axis] = box.container.encloses(axis) ? diameter + b.pick(0, 1) : b.between(3, 6);
  }
}

void fall_sometimes(Builder& b) {
  if (b.coin()) return;
  b.physics.gravity = any_vector(b, 1);
  b.physics.contact_time = 1e-2;
  b.stop.time = 4;
}

void add_flow_recipes(Recipes& recipes) {
  recipes["tilted"] = [](Builder& b) {
    size_box(b, 2.2, 6);
    Box& box = b.system.box;
    box.tilt.xy = b.between(-0.5, 0.5) * box.length.x;
    if (box.dimensions == 3) {
      box.tilt.xz = b.between(-0.4, 0.4) * box.length.x;
      box.tilt.yz = b.between(-0.4, 0.4) * box.length.y;
      box.walled[2] = b.coin();
    }
    fill(b, b.pick(2, 30));
    if (b.coin()) return;
    b.grow(0.02);
    b.stop.time = 3;
  };
  recipes["sheared"] = [](Builder& b) {
    size_box(b, 2.5, b.coin() ? 4 : 9);
    fill(b, b.pick(2, 40));
    b.physics.shear_rate = b.sign() * (b.coin() ? 1 : b.between(0.01, 5));
    b.stop.time = std::min(10.0, 20 / std::fabs(b.physics.shear_rate));
    if (b.coin()) b.make_inelastic();
    if (b.coin()) b.physics.roughness = any_roughness(b);
    if (b.coin()) return;
    b.physics.kicks.rate = 0.5;
    b.physics.kicks.temperature = 1;
  };
  recipes["sheared_wells"] = [](Builder& b) {
    size_box(b, 4.5, 6);
    b.system.box.walled[2] = b.system.box.dimensions == 3 && b.coin();
    fill(b, 30);
    b.system.interactions.pairs = {{.steps = {{1.4, b.sign()}}}};
    b.physics.shear_rate = b.between(0.2, 2);
    if (b.coin()) b.physics.roughness = any_roughness(b);
    b.physics.wall_temperature[4] = b.system.box.walled[2] ? 1 : 0;
    b.stop.time = 4;
  };
  recipes["stretched"] = [](Builder& b) {
    size_box(b, 3.5, 6);
    b.some_walls();
    Box& box = b.system.box;
    if (box.periodic(0) && b.coin()) box.tilt.xy = 1;
    fill(b, b.pick(2, box.dimensions == 3 ? 16 : 6));
    for (int axis = 0; axis < box.dimensions; ++axis) b.physics.stretching[axis] = 0.15 * b.pick(-1, 2);
    b.physics.held_temperature = b.pick(0, 1);
    b.stop.time = 5;
  };
  recipes["barostat"] = [](Builder& b) {
    size_box(b, 4.5, 6);
    b.some_walls();
    const Box& box = b.system.box;
    fill(b, b.pick(6, box.dimensions == 3 ? 30 : 10));
    Barostat& barostat = b.physics.barostat;
    barostat = {b.between(0.05, 0.3), b.between(0.05, 0.4), 12};
    for (int axis = 0; axis < box.dimensions; ++axis) {
      barostat.axes[axis] = b.seed % 2 == 0 && b.coin();
      b.physics.gravity[axis] = box.walled[axis] && b.coin() ? b.between(-0.5, 0.5) : 0;
    }
    b.physics.contact_time = 1e-2;
    if (b.pick(0, 2) == 0) b.system.interactions.pairs = {{.steps = {{1.2, -0.5}}}};
    if (b.coin()) b.make_inelastic();
    if (b.coin()) b.physics.roughness = any_roughness(b);
    b.physics.held_temperature = b.pick(0, 1);
    b.physics.kicks.rate = b.physics.kicks.temperature = 1 - b.physics.held_temperature;
    b.stop.time = 5;
  };
  recipes["held_grains"] = [](Builder& b) {
    size_box(b, 3.5, 5);
    b.some_walls();
    if (b.coin()) contain(b, 4.5);
    fill(b, b.pick(8, 24));
    b.make_inelastic();
    if (b.coin()) b.physics.roughness = any_roughness(b);
    b.grow(0.002);
    b.stop.collisions = 700;
  };
  recipes["shrinking"] = [](Builder& b) {
    size_box(b, 4, 5);
    b.some_walls();
    fill(b, 30);
    if (b.coin()) b.system.interactions.pairs = {{.steps = {{1.3, -1}}}};
    for (Vec3& velocity : b.system.velocity) velocity = (b.seed % 2 == 0 ? 1 : 0.02) * velocity;
    b.physics.growth_rate = -0.1;
    b.stop.time = 5;
  };
}

void add_surface_recipes(Recipes& recipes) {
  recipes["contained"] = [](Builder& b) {
    b.flatten_sometimes();
    contain(b, b.between(1.3, 5));
    fill(b, b.pick(1, 24));
    fall_sometimes(b);
    if (b.coin()) roughen_walls(b);
    if (b.pick(0, 3) > 0) return;
    b.grow(0.01);
    b.stop.time = 3;
  };
  recipes["obstacles"] = [](Builder& b) {
    size_box(b, 4, 7);
    b.some_walls();
    const Box& box = b.system.box;
    b.system.obstacles = {{Shape::sphere, any_vector(b, 3), {}, b.between(0.1, 1.5)},
                          {Shape::cylinder, any_vector(b, 1), {0, 0, 1}, b.between(0, 1)}};
    if (box.walled[0] && box.walled[1])
      b.system.obstacles.push_back({Shape::plane, {1, 1, 0}, {0.6, 0.8, 0}});
    fill(b, b.pick(1, 20));
    fall_sometimes(b);
    if (b.coin()) roughen_walls(b);
  };
  recipes["fixed_particles"] = [](Builder& b) {
    size_box(b, 3, 7);
    b.some_walls();
    fill(b, b.pick(4, 40));
    mix_species(b);
    b.system.species[1] = 0;
    b.system.materials[1].fixed = true;
    fall_sometimes(b);
    if (b.coin()) b.make_inelastic();
    if (b.coin()) b.physics.roughness = any_roughness(b);
    if (b.pick(0, 3) > 0) return;
    b.grow(0.01);
    b.stop.time = 2;
  };
  // Most of the box is far from any surface.
  recipes["fixed_slab"] = [](Builder& b) {
    size_box(b, 7, 12);
    b.some_walls();
    fill(b, 50);
    mix_species(b);
    const Vec3 drift = any_vector(b, b.pick(0, 2));
    for (std::size_t id = 0; id < b.system.size(); ++id) {
      b.system.species[id] = id > 1 && b.system.position[id].x < 2.5 ? 1 : 0;
      if (b.system.species[id] == 0) b.system.velocity[id] = b.system.velocity[id] + drift;
    }
    b.system.materials[1].fixed = true;
    fall_sometimes(b);
    if (b.coin()) return;
    b.physics.kicks.rate = 0.5;
    b.physics.kicks.temperature = 1;
  };
  recipes["tethered"] = [](Builder& b) {
    size_box(b, 3, 6);
    b.some_walls();
    if (b.system.box.periodic(0) && b.coin()) b.system.box.tilt.xy = b.between(-1, 1);
    fill(b, b.pick(2, 40));
    b.tether_length = b.between(0.02, 1.2);
    fall_sometimes(b);
    if (b.coin()) b.physics.roughness = any_roughness(b);
    b.stop.time = 5;
    if (b.coin()) return;
    b.physics.kicks.rate = 0.5;
    b.physics.kicks.temperature = 1;
  };
  recipes["grafted"] = [](Builder& b) {
    size_box(b, 5, 7);
    b.some_walls();
    fill(b, b.pick(15, 40));
    mix_species(b);
    System& system = b.system;
    system.species[1] = 0;
    system.materials[1].fixed = true;
    const bool has_mobile_bonds = b.coin();
    for (std::uint32_t second = 0; second < system.size(); ++second) {
      for (std::uint32_t first = 0; first < second; ++first) {
        const double length = norm(system.position[second] - system.position[first]);
        if (length > 1.8 || b.coin() ||
            !(has_mobile_bonds || system.is_fixed(first) || system.is_fixed(second)))
          continue;
        system.interactions.bonds.push_back({first, second, b.coin() ? 0 : 0.6 * length, 1.15 * length});
      }
    }
    fall_sometimes(b);
    b.stop.time = 2;
    if (b.pick(0, 2) == 0) b.grow(0.01);
  };
  recipes["shaken"] = [](Builder& b) {
    size_box(b, 3, 5);
    const int axis = b.floor_axis();
    fill(b, b.pick(1, 14));
    if (b.coin()) b.make_inelastic();
    roughen_walls(b);
    b.physics.gravity[axis] = -b.between(0, 4);
    WallPhysics& floor = b.physics.walls[2 * axis];
    floor.amplitude = b.between(0.01, 0.3);
    floor.frequency = b.between(0.1, 4);
    if (b.coin()) b.physics.walls[2 * axis + 1] = floor;
    b.stop.time = 5;
  };
  recipes["pistons"] = [](Builder& b) {
    size_box(b, 4, 6);
    const int axis = b.floor_axis();
    fill(b, b.pick(1, 8));
    if (b.coin()) roughen_walls(b);
    for (const int wall : {2 * axis, 2 * axis + 1}) {
      b.physics.walls[wall].velocity = any_vector(b, 1);
      b.physics.walls[wall].velocity[axis] = inward_sign(wall) * b.between(-0.5, 0.1);
    }
    b.physics.wall_temperature[2 * axis] = b.pick(0, 1);
    b.stop.time = 5;
  };
}

/// Walls and gravity, shear, a barostat, growth, wells, swaps or fixed particles.
void fill_for_a_bath(Builder& b, bool may_need_equilibrium) {
  size_box(b, 4.5, 6);
  const auto setting = b.seed % (may_need_equilibrium ? 7 : 5);
  if (setting != 1) b.some_walls();
  fill(b, b.pick(4, b.system.box.dimensions == 3 ? 24 : 10));
  mix_species(b);
  b.system.species[1] = 0;
  if (setting == 0) fall_sometimes(b);
  if (setting == 1) b.physics.shear_rate = b.sign();
  if (setting == 2) b.grow(0.01);
  if (setting == 3) b.system.interactions.pairs = {{.steps = {{1.3, b.sign()}}}};
  if (setting == 4) b.system.materials[1].fixed = true;
  if (setting == 5) b.physics.barostat = {0.2, b.between(0.05, 0.4), 12};
  if (setting == 6) b.physics.swaps = {b.between(0.1, 1), 2};
  b.physics.renewal.every = b.coin() ? 0.125 : b.between(0.03, 0.3);
  b.stop.time = 4;
}

void drive_by_species(Builder& b) {
  b.drives.resize(3);
  for (Drive& drive : b.drives) {
    drive.force = any_vector(b, b.pick(0, 1));
    for (bool* reaches : {&drive.is_damped, &drive.is_heated, &drive.swims, &drive.is_kicked})
      *reaches = b.coin();
    for (int axis = 0; axis < 3; ++axis) b.physics.renewal.forced[axis] |= drive.force[axis] != 0;
  }
}

void add_solvent(Builder& b, bool is_brownian) {
  Renewal& renewal = b.physics.renewal;
  renewal.temperature = b.between(0.5, 2);
  (is_brownian ? renewal.diffusion : renewal.damping_rate) = b.between(0.1, 0.5);
}

void add_bath_recipes(Recipes& recipes) {
  recipes["brownian"] = [](Builder& b) {
    fill_for_a_bath(b, true);
    add_solvent(b, true);
  };
  recipes["langevin_and_white_noise"] = [](Builder& b) {
    fill_for_a_bath(b, true);
    if (b.coin()) add_solvent(b, false);
    if (!b.physics.renewal.has_solvent() || b.coin()) b.physics.renewal.heating_rate = b.between(0.1, 1);
    if (b.coin()) b.make_inelastic();
    if (b.coin()) b.physics.roughness = any_roughness(b);
  };
  recipes["driven_species"] = [](Builder& b) {
    fill_for_a_bath(b, false);
    drive_by_species(b);
    if (b.coin()) add_solvent(b, false);
    if (b.coin()) b.physics.renewal.heating_rate = b.between(0.1, 1);
    if (b.coin()) b.physics.kicks = {0.5, 1};
  };
  recipes["active"] = [](Builder& b) {
    fill_for_a_bath(b, false);
    add_solvent(b, b.coin());
    if (b.coin()) drive_by_species(b);
    Renewal& renewal = b.physics.renewal;
    renewal.is_active = true;
    renewal.swim_speed = b.between(0.5, 3);
    renewal.rotational_diffusion = b.pick(0, 2);
  };
}

/// Grains of three species, which lose energy in any of the usual ways.
void any_grains(Builder& b) {
  size_box(b, 4.5, 6);
  b.some_walls();
  fill(b, b.pick(8, 30));
  mix_species(b);
  b.physics.restitution = b.coin() ? 1 : b.between(0.1, 1);
  b.physics.contact_time = 1e-2;
  b.stop.time = 8;
  if (b.coin()) b.physics.roughness = any_roughness(b);
  if (b.coin()) b.restitutions = {{0, 1, 0.5}, {2, 2, 0}};
  if (b.coin()) roughen_walls(b);
  fall_sometimes(b);
}

void add_grain_recipes(Recipes& recipes) {
  recipes["viscoelastic"] = [](Builder& b) {
    any_grains(b);
    b.physics.restitution_speed = b.between(0.01, 3);
    for (double& speed : b.physics.wall_restitution_speeds) speed = b.pick(0, 2);
    b.system.materials[2].fixed = b.coin();
  };
  recipes["delta"] = [](Builder& b) {
    any_grains(b);
    b.physics.delta = b.between(0.01, 0.3);
    b.physics.restitution_speed = b.pick(0, 1);
    b.system.materials[2].fixed = b.coin();
    if (b.pick(0, 2) == 0) b.grow(0.01);
  };
  recipes["wet"] = [](Builder& b) {
    any_grains(b);
    std::vector<PairPotential>& pairs = b.system.interactions.pairs;
    pairs = {{.steps = {{b.between(1.01, 1.4), -0.5 * b.pick(0, 3)}}, .is_wet = true}};
    if (b.coin()) pairs.push_back({0, 1, 1, {{1.3, b.sign()}}});
    if (b.coin()) pairs.push_back({2, 2});
    if (b.pick(0, 2) == 0) b.physics.delta = 0.1;
    if (b.pick(0, 2) == 0) b.grow(0.01);
  };
}

}  // namespace

void add_driven_recipes(Recipes& recipes) {
  recipes["rough"] = [](Builder& b) {
    size_box(b, 2, 5);
    b.some_walls();
    fill(b, b.pick(2, 30));
    mix_species(b);
    b.physics.roughness = any_roughness(b);
    if (!b.coin()) roughen_walls(b);
  };
  recipes["swaps"] = [](Builder& b) {
    size_box(b, 3, 5);
    b.some_walls();
    if (b.pick(0, 3) == 0) contain(b, 4);
    fill(b, 30);
    if (b.coin()) {
      for (double& radius : b.system.radius) radius = std::min(radius, b.coin() ? 0.2 : 0.5);
    }
    mix_species(b);
    b.physics.swaps = {b.between(0.1, 1), b.pick(1, 4)};
    b.stop.time = 4;
    if (b.coin()) b.physics.roughness = any_roughness(b);
    if (b.coin()) b.grow(0.01);
    if (!b.system.box.container.exists() && b.coin()) b.physics.stretching.x = 0.1;
  };
  add_flow_recipes(recipes);
  add_surface_recipes(recipes);
  add_bath_recipes(recipes);
  add_grain_recipes(recipes);
}

}  // namespace carom::oracle
