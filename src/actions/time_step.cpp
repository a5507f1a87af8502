// The default time steps of the baths. The constants here are part of the trajectory.

#include "actions/time_step.hpp"

#include <algorithm>
#include <utility>

#include "engine/demand.hpp"
#include "measure/interacting.hpp"
#include "measure/scales.hpp"
#include "setup/enskog.hpp"
#include "setup/geometry.hpp"
#include "setup/stage_physics.hpp"

namespace carom {
namespace {

/// Of a Brownian particle in one step. The error of the dynamics goes as this.
constexpr double collisions_per_step = 0.4;
/// In diameters: the longest random step, and the furthest that a force or a flow may move a particle in one.
constexpr double longest_random_step = 0.1;
constexpr double longest_drift = 0.02;
/// The same over the random step. These keep the pressure of driven particles within 2%.
constexpr double most_drift_share = 0.4;
constexpr double most_flow_share = 0.1;

/// The packing fraction that a compression, a held pressure or the weight of a sediment will bring about.
double densest_fraction(const StageConfig& stage, const Physics& physics, const System& system,
                        const Scales& scales) {
  const Box& box = system.box;
  const double present = packing_fraction(system);
  double fraction = measure::equivalent_fraction(system);
  if (stage.compress) fraction *= std::max(stage.compress->packing_fraction.value_or(0) / present, 1.0);

  const auto count = static_cast<double>(mobile_count(system));
  double pressure = bath_of(physics).pressure;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (box.walled[axis])
      pressure += count * scales.mass * std::fabs(stage.gravity[axis]) * box.length[axis] / box.volume();
  }
  const double densest = box.dimensions == 3 ? 0.64 : 0.84;
  const double wanted = pressure * (present * box.volume() / count) / scales.temperature;
  const auto z_at = [&](double filled) {
    return 1 +
           enskog_collision_rate(box.dimensions, filled) / (2 * box.dimensions * std::numbers::inv_sqrtpi);
  };
  while (fraction < densest && fraction * z_at(fraction) < wanted) fraction += 0.005;
  return std::min(fraction, densest);
}

/// The narrowest room between two surfaces of a pair, or within a tether.
double narrowest_shell(const StageConfig& stage, const Interactions& interactions, double diameter) {
  double narrowest = stage.tether ? 2 * stage.tether->length : never;
  for (const Bond& bond : interactions.bonds) narrowest = std::min(narrowest, bond.longest - bond.shortest);
  for (const PairPotential& pair : interactions.pairs) {
    double inner = pair.core;
    for (const Step& step : pair.steps)
      narrowest = std::min(narrowest, diameter * (step.distance - std::exchange(inner, step.distance)));
  }
  return narrowest;
}

/// The size of the force on each species that the system names.
std::vector<double> forces_by_species(const StageConfig& stage, const System& system) {
  std::vector<double> forces(std::max<std::size_t>(system.species_names.size(), 1));
  for (const auto& [name, force] : stage.forces) {
    const auto found = std::ranges::find(system.species_names, name);
    if (found != system.species_names.end()) forces[found - system.species_names.begin()] = norm(force);
  }
  return forces;
}

double brownian_step(const StageConfig& stage, const Physics& physics, const System& system,
                     const Scales& scales) {
  const Renewal& renewal = physics.renewal;
  const auto time_to_diffuse = [&](double length) { return length * length / (2 * renewal.diffusion); };
  if (const std::optional<double> given = stage.brownian->step) {
    demand(*given <= scales.diameter,
           "stage {}: brownian.step is a length, and cannot be above the mean diameter, {:.6g}", stage.name,
           scales.diameter);
    return time_to_diffuse(*given);
  }
  const double rate =
      enskog_collision_rate(system.box.dimensions, densest_fraction(stage, physics, system, scales));
  double step = time_to_diffuse(std::min(collisions_per_step * scales.diameter / rate,
                                         narrowest_shell(stage, system.interactions, scales.diameter) / 8));
  const std::vector<double> forces = forces_by_species(stage, system);
  const double stirring = stirring_speed(physics, scales.diameter);
  for (std::size_t id = 0; id < system.size(); ++id) {
    if (system.is_fixed(id)) continue;
    const double diameter = 2 * system.radius[id];
    const double size = diameter / scales.diameter;
    const double diffusion = renewal.diffusion / size;
    const double force = forces[system.species[id]] + system.mass[id] * norm(stage.gravity);
    const double drift = renewal.swim_speed + force * diffusion / renewal.temperature;
    const double lean = std::max(drift / most_drift_share, stirring / most_flow_share);
    step =
        std::min({step, size * time_to_diffuse(longest_random_step * diameter), 2 * diffusion / (lean * lean),
                  longest_drift * std::min(diameter, scales.diameter) / (drift + stirring)});
  }
  return step;
}

/// About the share of a particle's heat that one of its collisions takes.
double loss_per_collision(const StageConfig& stage, const StageKind& kind, const Physics& physics,
                          int dimensions) {
  if (!kind.dissipates) return 0;
  double restitution = physics.restitution;
  for (const auto& pair : stage.pair_restitutions) restitution = std::min(restitution, pair.restitution);
  const bool is_known = restitution < 1 && !physics.roughness.rubs();
  return (is_known ? 1 - restitution * restitution : 1) / dimensions;
}

/// A step may change a velocity by a tenth, and the heat by a twentieth.
double inertial_step(const StageConfig& stage, const StageKind& kind, const Physics& physics,
                     const System& system, const Scales& scales) {
  const Renewal& renewal = physics.renewal;
  const double loss = std::max(loss_per_collision(stage, kind, physics, system.box.dimensions), 0.001);
  const double cooling_time = scales.mean_free_time / loss;
  // Under white noise collisions quicken as the root of kT, until their losses match the heating.
  const double imbalance = renewal.heating_rate * cooling_time / (scales.mass * scales.speed * scales.speed);
  double step = std::min({0.25 * scales.collision_time, 0.1 / renewal.damping_rate,
                          0.05 * cooling_time / dimension_root(3, std::max(imbalance, 1.0))});
  if (!renewal.has_force() && renewal.swim_speed == 0) return step;

  // An impulse stands for a force only if few collisions come between two of them.
  step = std::min(step, 0.25 * scales.mean_free_time);
  if (stage.tether) step = std::min(step, 0.25 * stage.tether->length / scales.speed);
  const std::vector<double> forces = forces_by_species(stage, system);
  for (std::size_t id = 0; id < system.size(); ++id) {
    const double acceleration =
        forces[system.species[id]] / system.mass[id] + renewal.damping_rate * renewal.swim_speed;
    step = std::min(step, std::sqrt(0.002 * scales.diameter / acceleration));
  }
  return step;
}

}  // namespace

double time_step_of(const StageConfig& stage, const StageKind& kind, const System& system) {
  const Physics physics = stage_physics(stage);
  const Scales scales(system, physics);
  double step = stage.brownian ? brownian_step(stage, physics, system, scales)
                               : inertial_step(stage, kind, physics, system, scales);
  step = std::min(step, 0.01 / physics.renewal.rotational_diffusion);
  // A step that is cut short would bias a short stage. Rounding must not let a further one begin.
  const double steps = std::ceil(stage.time.value_or(never) / step);
  return steps <= 32 ? *stage.time / steps * (1 + 0x1p-40) : step;
}

}  // namespace carom
