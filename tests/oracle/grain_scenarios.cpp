#include "oracle/driven_builder.hpp"

namespace carom::oracle {
namespace {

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

}  // namespace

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

}  // namespace carom::oracle
