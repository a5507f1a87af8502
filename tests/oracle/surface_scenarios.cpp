#include "oracle/driven_builder.hpp"

namespace carom::oracle {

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

}  // namespace carom::oracle
