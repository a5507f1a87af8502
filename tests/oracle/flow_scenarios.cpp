#include "oracle/driven_builder.hpp"

namespace carom::oracle {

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

}  // namespace carom::oracle
