#include "simulation/scales.hpp"

#include <algorithm>
#include <numeric>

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
  const auto count = static_cast<double>(system.size());
  diameter = 2 * std::accumulate(system.radius.begin(), system.radius.end(), 0.0) / count;
  mass = std::accumulate(system.mass.begin(), system.mass.end(), 0.0) / count;
  temperature =
      2 * kinetic_energy(system.velocity, system.mass) / degrees_of_freedom(box, physics, system.size());

  const double hottest =
      std::max({temperature, physics.kick_temperature, std::ranges::max(physics.wall_temperature),
                mass * norm(physics.gravity) * diameter});
  speed = hottest > 0 ? std::sqrt(hottest / mass) : 1;

  const double rate =
      enskog_collision_rate(box.dimensions, measure::equivalent_fraction(system)) * speed / diameter;
  mean_free_time = std::min(1 / rate, norm(box.length) / speed);
}

}  // namespace carom
