#include "simulation/scales.hpp"

#include <algorithm>

#include "measure/interacting.hpp"
#include "setup/enskog.hpp"

namespace carom {

double kinetic_energy(std::span<const Vec3> velocity, std::span<const double> mass) {
  double twice = 0;
  for (std::size_t i = 0; i < velocity.size(); ++i) twice += mass[i] * dot(velocity[i], velocity[i]);
  return twice / 2;
}

MeanParticle mean_particle(const SystemOutline& outline) {
  MeanParticle mean;
  for (const SystemOutline::Species& species : outline.species) {
    if (species.count == 0) continue;
    const double share = static_cast<double>(species.count) / static_cast<double>(outline.particles);
    mean.diameter += share * species.mean_diameter;
    mean.mass += share * species.mean_mass;
  }
  return mean;
}

Scales::Scales(const System& system, const Physics& physics) {
  const Box& box = system.box;
  const auto count = static_cast<double>(mobile_count(system));
  for (std::size_t id = 0; id < system.size(); ++id) {
    if (system.is_fixed(id)) continue;
    diameter += system.radius[id];
    mass += system.mass[id];
  }
  diameter = 2 * diameter / count;
  mass /= count;
  temperature = 2 * kinetic_energy(system.velocity, system.mass) / degrees_of_freedom(system, physics);

  double driving = std::abs(physics.shear_rate) * diameter;
  for (const WallPhysics& wall : physics.walls) driving = std::max(driving, wall.top_speed());
  const double hottest =
      std::max({temperature, physics.kick_temperature, std::ranges::max(physics.wall_temperature),
                mass * norm(physics.gravity) * diameter, mass * driving * driving});
  speed = hottest > 0 ? std::sqrt(hottest / mass) : 1;

  const double rate =
      enskog_collision_rate(box.dimensions, measure::equivalent_fraction(system)) * speed / diameter;
  mean_free_time = std::min(1 / rate, norm(box.length) / speed);
}

}  // namespace carom
