#include "measure/subject.hpp"

#include <algorithm>
#include <numeric>

#include "carom/dynamics/physics.hpp"
#include "measure/distinct_names.hpp"
#include "measure/interacting.hpp"
#include "setup/enskog.hpp"
#include "setup/geometry.hpp"
#include "setup/stage_physics.hpp"

namespace carom::measure {
namespace {

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

Vec3 centre_of_mass_velocity(const System& system) {
  Vec3 momentum;
  for (std::size_t id = 0; id < system.size(); ++id)
    momentum = momentum + system.mass[id] * system.velocity[id];
  // A lone particle's motion is all the temperature that it has.
  return system.size() > 1 ? (1 / sum_of(system.mass)) * momentum : Vec3{};
}

/// kT / m as it is, or as the stage's baths and gravity will soon make it.
double squared_thermal_speed(const System& system, const StageConfig& stage) {
  const double bath = hottest_bath(stage);
  // A common motion causes no collisions, unless it meets a wall or kicks break it up.
  Vec3 common = centre_of_mass_velocity(system);
  for (int axis = 0; axis < 3; ++axis)
    if (stage.thermostat || !system.box.periodic(axis)) common[axis] = 0;
  double present = 0;
  double heated = 0;
  for (std::size_t id = 0; id < system.size(); ++id) {
    const Vec3 own = system.velocity[id] - common;
    present += dot(own, own) / system.box.dimensions;
    heated += bath / system.mass[id];
  }
  double driving = std::abs(stage.shear_rate) * mean_diameter(system);
  for (const WallPhysics& wall : stage_physics(stage).walls) driving = std::max(driving, wall.top_speed());
  return std::max({std::max(present, heated) / static_cast<double>(system.size()),
                   norm(stage.gravity) * mean_diameter(system), driving * driving});
}

double collision_rate(const System& system, const StageConfig& stage) {
  const int dimensions = system.box.dimensions;
  const auto size = static_cast<double>(system.size());
  const double diameter = mean_diameter(system);
  // Unequal particles meet as often as equal ones of the same mean cross-section would.
  double widening = 1;
  if (dimensions == 3) {
    const double squares =
        std::inner_product(system.radius.begin(), system.radius.end(), system.radius.begin(), 0.0);
    widening = (1 + 4 * squares / (size * diameter * diameter)) / 2;
  }
  const double if_equal = size * particle_volume(dimensions, diameter / 2) / system.box.volume();
  const double filled = std::min(packing_fraction(system), dimensions == 3 ? 0.75 : 0.9);
  const double per_thermal_time =
      system.interactions.plain() ? enskog_collision_rate(dimensions, filled) * widening * if_equal / filled
                                  : enskog_collision_rate(dimensions, equivalent_fraction(system));
  return per_thermal_time * std::sqrt(squared_thermal_speed(system, stage)) / diameter;
}

double freedom_of(const System& system, const StageConfig& stage) {
  return degrees_of_freedom(system.box, stage_physics(stage), system.size(), system.is_obstructed());
}

}  // namespace

double mean_diameter(const System& system) {
  // Summing the differences from the first keeps the mean of equal diameters exact.
  double excess = 0;
  for (const double radius : system.radius) excess += radius - system.radius.front();
  return 2 * (system.radius.front() + excess / static_cast<double>(system.size()));
}

double hottest_bath(const StageConfig& stage) {
  const double wall = std::ranges::max(stage.wall_temperature);
  if (!stage.thermostat) return wall;
  return std::max({wall, stage.thermostat->temperature, stage.thermostat->final_temperature.value_or(0)});
}

Vec3 conserved_flow(const System& system, const StageConfig& stage) {
  // The centre of mass has no share in the temperature exactly where momentum is conserved.
  if (freedom_of(system, stage) == system.box.dimensions * static_cast<double>(system.size())) return {};
  if (stage_physics(stage).has_flow()) return {};
  const Vec3 flow = centre_of_mass_velocity(system);
  double twice_energy = 0;
  for (std::size_t id = 0; id < system.size(); ++id)
    twice_energy += system.mass[id] * dot(system.velocity[id], system.velocity[id]);
  return sum_of(system.mass) * dot(flow, flow) > 1e-20 * twice_energy ? flow : Vec3{};
}

double sampling_unit(const System& system, const StageConfig& stage) {
  const double rate = collision_rate(system, stage);
  if (!(rate > 0)) return 1;
  const double free_times = system.size() < large_system ? 4 : 32;
  return std::ldexp(2.0, std::ilogb(free_times / rate));
}

Subject::Subject(const System& system, Device& on, const StageConfig& stage)
    : device(&on),
      box(system.box),
      is_obstructed(system.is_obstructed()),
      size(system.size()),
      diameter(mean_diameter(system)),
      outermost_distance(measure::outermost_distance(system.interactions.pairs)),
      total_mass(sum_of(system.mass)),
      freedom(freedom_of(system, stage)),
      counts{static_cast<double>(size)} {
  if (system.species_names.size() < 2 || system.species_names.size() > most_species) return;
  names = system.species_names;
  counts.assign(names.size(), 0);
  for (const std::int32_t kind : system.species) ++counts[kind];
  species = Buffer<std::int32_t>(on, system.species);
}

double Subject::temperature(const Totals& totals) const {
  const double of_drift = conserves_momentum() ? dot(totals.momentum, totals.momentum) / total_mass : 0;
  return std::max(2 * totals.kinetic_energy - of_drift, 0.0) / freedom;
}

std::array<bool, 3> Subject::free_axes() const {
  const std::array<bool, 3> periodic{box.periodic(0), box.periodic(1), box.periodic(2)};
  if (periodic == std::array<bool, 3>{}) return {true, true, box.dimensions == 3};
  return periodic;
}

std::vector<std::string> Subject::species_labels() const {
  std::vector<std::string> labels{"all"};
  labels.insert(labels.end(), names.begin(), names.end());
  return distinct_names(std::move(labels));
}

std::vector<std::string> Subject::pair_labels() const {
  std::vector<std::string> labels{"all"};
  for (std::size_t a = 0; a < names.size(); ++a)
    for (std::size_t b = a; b < names.size(); ++b) labels.push_back(names[a] + '-' + names[b]);
  return distinct_names(std::move(labels));
}

std::vector<double> Subject::per_particle(const std::vector<double>& sums) const {
  std::vector<double> means = with_total(sums);
  const std::vector<double> particles = with_total(counts);
  for (std::size_t k = 0; k < means.size(); ++k) means[k] = quotient(means[k], particles[k]);
  return means;
}

void append_with_total(const std::vector<double>& parts, std::vector<double>& values) {
  values.push_back(sum_of(parts));
  if (parts.size() > 1) values.insert(values.end(), parts.begin(), parts.end());
}

std::vector<double> with_total(const std::vector<double>& parts) {
  std::vector<double> values;
  append_with_total(parts, values);
  return values;
}

}  // namespace carom::measure
