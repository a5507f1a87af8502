#include "measure/scales.hpp"

#include <algorithm>

#include "actions/held_temperature.hpp"
#include "measure/interacting.hpp"
#include "measure/subject.hpp"
#include "setup/enskog.hpp"
#include "setup/geometry.hpp"

namespace carom {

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
  double mobility = 0;
  for (std::size_t id = 0; id < system.size(); ++id) {
    if (system.is_fixed(id)) continue;
    diameter += system.radius[id];
    mass += system.mass[id];
    mobility += 1 / std::sqrt(system.mass[id]);
  }
  diameter = 2 * diameter / count;
  mass /= count;
  if (physics.renewal.is_brownian()) {
    temperature = physics.renewal.temperature;
    speed = physics.renewal.diffusion / diameter;
    collision_time = diameter / speed;
    const double rate = enskog_collision_rate(box.dimensions, measure::equivalent_fraction(system));
    mean_free_time = collision_time * std::min(1 / (rate * rate), 0.1);
    return;
  }
  const StageKind kind = kind_of(system, physics);
  const Vec3 drift = kind.drift_of(measure::mean_velocity(system));
  temperature = 2 * kinetic_energy(system) / kind.freedom;
  if (const double of_drift = count * mass * dot(drift, drift); of_drift > temperature) {
    const double heat = temperature_to_hold(kind, system);
    if (of_drift > 40 * heat) temperature = heat;
  }

  const Bath bath = bath_of(physics);
  const double stirring = stirring_speed(physics, diameter);
  const double hottest = std::max(
      {temperature, bath.temperature, mass * norm(physics.gravity) * diameter, mass * stirring * stirring});
  speed = hottest > 0 ? std::sqrt(hottest / mass) : 1;
  collision_time = diameter / (speed * (std::sqrt(mass) * mobility / count));
  mean_free_time = collision_time *
                   std::min(1 / enskog_collision_rate(box.dimensions, measure::equivalent_fraction(system)),
                            norm(box.length) / diameter);
  if (bath.rate > 0) mean_free_time = std::min(mean_free_time, std::max(1 / bath.rate, collision_time));
}

}  // namespace carom
