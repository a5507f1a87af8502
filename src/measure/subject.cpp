#include "measure/subject.hpp"

#include <algorithm>
#include <numeric>

#include "measure/work/circle.hpp"

namespace carom::measure {
namespace {

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// kT / m as it is, or as the stage's baths and gravity will soon make it.
double squared_thermal_speed(const System& system, const StageConfig& stage) {
  double bath = std::ranges::max(stage.wall_temperature);
  if (stage.thermostat) bath = std::max(bath, stage.thermostat->temperature);
  double present = 0;
  double heated = 0;
  for (std::size_t id = 0; id < system.size(); ++id) {
    present += dot(system.velocity[id], system.velocity[id]) / system.box.dimensions;
    heated += bath / system.mass[id];
  }
  return std::max(std::max(present, heated) / static_cast<double>(system.size()),
                  norm(stage.gravity) * mean_diameter(system));
}

double enskog_collision_rate(const System& system, const StageConfig& stage) {
  const auto size = static_cast<double>(system.size());
  double squares = 0;
  double cubes = 0;
  for (const double radius : system.radius) {
    squares += 4 * radius * radius;
    cubes += 8 * radius * radius * radius;
  }
  const double volume = system.box.volume();
  const double diameter = mean_diameter(system);
  const double speed = std::sqrt(pi * squared_thermal_speed(system, stage));
  if (system.box.dimensions == 2) {
    const double filled = std::min(pi / 4 * squares / volume, 0.9);
    const double henderson = (1 - 7 * filled / 16) / ((1 - filled) * (1 - filled));
    return 2 * size / volume * diameter * henderson * speed;
  }
  const double filled = std::min(pi / 6 * cubes / volume, 0.75);
  const double carnahan_starling = (1 - filled / 2) / ((1 - filled) * (1 - filled) * (1 - filled));
  return 2 * (squares + size * diameter * diameter) / volume * carnahan_starling * speed;
}

}  // namespace

double mean_diameter(const System& system) {
  // Summing the differences from the first keeps the mean of equal diameters exact.
  double excess = 0;
  for (const double radius : system.radius) excess += radius - system.radius.front();
  return 2 * (system.radius.front() + excess / static_cast<double>(system.size()));
}

double sampling_unit(const System& system, const StageConfig& stage) {
  const double rate = enskog_collision_rate(system, stage);
  if (rate == 0) return 1;
  const double free_times = system.size() < large_system ? 4 : 32;
  return std::ldexp(2.0, std::ilogb(free_times / rate));
}

Subject::Subject(const System& system, Device& on)
    : device(&on),
      box(system.box),
      size(system.size()),
      diameter(mean_diameter(system)),
      total_mass(sum_of(system.mass)),
      counts{static_cast<double>(size)} {
  if (system.species_names.size() < 2 || system.species_names.size() > most_species) return;
  names = system.species_names;
  counts.assign(names.size(), 0);
  for (const std::int32_t kind : system.species) ++counts[kind];
  species = Buffer<std::int32_t>(on, system.species);
}

std::array<bool, 3> Subject::free_axes() const {
  const std::array<bool, 3> periodic{box.periodic(0), box.periodic(1), box.periodic(2)};
  if (periodic == std::array<bool, 3>{}) return {true, true, box.dimensions == 3};
  return periodic;
}

std::vector<std::string> Subject::species_labels() const {
  std::vector<std::string> labels{"all"};
  labels.insert(labels.end(), names.begin(), names.end());
  return labels;
}

std::vector<std::string> Subject::pair_labels() const {
  std::vector<std::string> labels{"all"};
  for (std::size_t a = 0; a < names.size(); ++a)
    for (std::size_t b = a; b < names.size(); ++b) labels.push_back(names[a] + '-' + names[b]);
  return labels;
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
