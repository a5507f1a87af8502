#include "oracle/driven_builder.hpp"

namespace carom::oracle {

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
