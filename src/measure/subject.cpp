#include "measure/subject.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/bond_graph.hpp"
#include "engine/mobile_momentum.hpp"
#include "measure/distinct_names.hpp"
#include "measure/interacting.hpp"

namespace carom::measure {
namespace {

double sum_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

}  // namespace

double mean_diameter(const System& system) {
  // Summing the differences from the first keeps the mean of equal diameters exact.
  double excess = 0;
  for (const double radius : system.radius) excess += radius - system.radius.front();
  return 2 * (system.radius.front() + excess / static_cast<double>(system.size()));
}

double hottest_bath(const StageConfig& stage) {
  const double others =
      std::max({std::ranges::max(stage.wall_temperature), stage.brownian ? stage.brownian->temperature : 0,
                stage.langevin ? stage.langevin->temperature : 0});
  if (!stage.thermostat) return others;
  return std::max({others, stage.thermostat->temperature, stage.thermostat->final_temperature.value_or(0)});
}

bool has_unequal_baths(const StageConfig& stage) {
  std::set<double> temperatures(stage.wall_temperature.begin(), stage.wall_temperature.end());
  temperatures.erase(0);
  if (stage.langevin) temperatures.insert(stage.langevin->temperature);
  if (stage.thermostat) temperatures.insert(stage.thermostat->temperature);
  return temperatures.size() > 1;
}

Vec3 mean_velocity(const System& system) {
  const auto [momentum, mass] = mobile_momentum(system);
  return (1 / mass) * momentum;
}

Subject::Subject(const System& mobile, Device& on, StageKind of_stage)
    : device(&on),
      box(mobile.box),
      obstacles(mobile.obstacles),
      kind(std::move(of_stage)),
      has_steps(measure::has_steps(mobile.interactions.pairs)),
      size(mobile.size()),
      diameter(mean_diameter(mobile)),
      outermost_distance(measure::outermost_distance(mobile.interactions.pairs)),
      total_mass(sum_of(mobile.mass)),
      ignores_centre(kind.is_lone || kind.has_some_swimmers),
      counts{static_cast<double>(size)},
      diameters{diameter} {
  if (mobile.species_names.size() < 2 || mobile.species_names.size() > most_species) return;
  names = mobile.species_names;
  counts.assign(names.size(), 0);
  for (const std::int32_t own : mobile.species) ++counts[own];
  diameters.assign(names.size(), 0);
  for (std::size_t id = 0; id < size; ++id) diameters[mobile.species[id]] += 2 * mobile.radius[id];
  for (std::size_t own = 0; own < names.size(); ++own)
    diameters[own] = counts[own] > 0 ? diameters[own] / counts[own] : diameter;
  species = Buffer<std::int32_t>(on, mobile.species);
}

void Subject::share_friction(const System& mobile) {
  std::vector<double> shares = kind.is_brownian ? mobile.radius : mobile.mass;
  const double total = sum_of(shares);
  for (double& share : shares) share /= total;
  const auto species_of = [&](std::size_t id) { return names.empty() ? 0 : mobile.species[id]; };
  friction_shares.resize(counts.size());
  for (std::size_t id = 0; id < shares.size(); ++id)
    friction_shares[species_of(id)] += shares[id] / counts[species_of(id)];

  const auto molecules = BondGraph(mobile).molecules();
  for (const std::vector<BondGraph::Bead>& beads : molecules) {
    double whole = 0;
    for (const BondGraph::Bead bead : beads) whole += shares[bead.id];
    for (const BondGraph::Bead bead : beads) shares[bead.id] = whole;
    ignores_centre |= beads.size() == mobile.size();
  }
  if (molecules.empty() || ignores_centre || kind.is_obstructed) return;
  // A molecule's diffusion goes as one over its share.
  double diffusion = 0;
  double kept = 0;
  for (std::size_t id = 0; id < shares.size(); ++id) {
    diffusion += 1 / shares[id];
    kept += (1 / shares[id] - 1) / (1 - friction_shares[species_of(id)]);
  }
  kept_diffusion = kept / diffusion;
}

Axes Subject::diffusive_axes() const {
  Axes axes{};
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_even = kind.flow == Flow::uniform && !ignores_centre;
    axes[axis] =
        box.periodic(axis) && !kind.sorts[axis] && (is_even || !(kind.flows[axis] || kind.streams[axis]));
  }
  return axes;
}

Axes Subject::wave_axes() const {
  const Axes periodic{box.periodic(0), box.periodic(1), box.periodic(2)};
  return periodic != Axes{} ? periodic : Axes{true, true, box.dimensions == 3};
}

Axes Subject::free_axes() const {
  const Axes diffusive = diffusive_axes();
  return diffusive != Axes{} ? diffusive : wave_axes();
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

std::vector<double> with_totals(std::span<const double> values, std::size_t parts) {
  std::vector<double> all;
  for (; !values.empty(); values = values.subspan(parts)) {
    all.push_back(sum_of(values.first(parts)));
    if (parts > 1) std::ranges::copy(values.first(parts), std::back_inserter(all));
  }
  return all;
}

}  // namespace carom::measure
