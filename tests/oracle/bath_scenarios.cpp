#include "oracle/driven_builder.hpp"

namespace carom::oracle {
namespace {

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

}  // namespace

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

}  // namespace carom::oracle
