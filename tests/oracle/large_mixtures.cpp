#include "dynamics/solo.hpp"
#include "oracle/scenarios.hpp"

namespace carom::oracle {

std::vector<Scenario> large_mixtures() {
  const auto mixture = [](std::array<bool, 3> walled, double largest_radius, const Physics& physics) {
    constexpr int sites = 15;
    constexpr double spacing = 1.2;
    Random random(walled[0] + 2 * walled[2], 1U << 31, 0);
    System system;
    system.box = {3, sites * spacing * Vec3{1, 1, 1}, walled};
    const auto add_if_clear = [&](Vec3 position, double radius) {
      for (std::size_t id = 0; id < system.size() && system.radius[id] > 1; ++id) {
        if (norm(position - system.position[id]) < radius + system.radius[id]) return;
      }
      add(system, position, thermal_velocity(random, 3, 1 / (2 * radius)), {radius, 4 * radius * radius});
    };
    for (const double along : {0.27, 0.73}) add_if_clear(along * system.box.length, largest_radius);
    for (int middling = 0; middling < 40; ++middling)
      add_if_clear(Vec3{2, 2, 2} + 14 * Vec3{random.uniform(), random.uniform(), random.uniform()}, 1.6);
    for (int site = 0; site < sites * sites * sites; ++site) {
      const std::array<int, 3> cell{site % sites, site / sites % sites, site / sites / sites};
      add_if_clear(spacing * Vec3{cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5},
                   0.4 + 0.15 * random.uniform());
    }
    return Scenario{system, physics, {.collisions = 1500}, 1};
  };
  Scenario stepped = mixture({true, true, true}, 4, {});
  stepped.system.interactions.pairs = {{.steps = {{1.1, 0.5}, {1.3, -1}}}};
  for (std::uint32_t id = 1; id < stepped.system.size(); ++id) {
    const double distance = norm(stepped.system.position[id] - stepped.system.position[id - 1]);
    if (distance < 1.3 && id % 5 != 0) stepped.system.interactions.bonds.push_back({id - 1, id, 1.1, 1.4});
  }
  stepped.stop.collisions = 400;
  return {stepped, mixture({}, 4.7, {}),
          mixture({true, true, true}, 4,
                  {.gravity = {0, 0, -3},
                   .restitution = 0.8,
                   .contact_time = 1e-3,
                   .wall_temperature = {0, 0, 0, 0, 3, 0}}),
          mixture({false, false, true}, 4, {.gravity = {}, .kicks = {2, 1}, .growth_rate = 0.02})};
}

}  // namespace carom::oracle
