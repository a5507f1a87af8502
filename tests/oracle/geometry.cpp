// Checks from the particles' places alone, which share no code with the dynamics.

#include <algorithm>
#include <map>

#include "oracle/oracle.hpp"

namespace carom::oracle {
namespace {

double distance_of(const System& system, std::size_t a, std::size_t b) {
  Vec3 offset = system.position[a] - system.position[b];
  for (int axis = 0; axis < 3; ++axis) {
    if (system.box.periodic(axis)) offset[axis] = std::remainder(offset[axis], system.box.length[axis]);
  }
  return norm(offset);
}

}  // namespace

const PairPotential& potential_of(const Interactions& interactions, const std::vector<std::int32_t>& species,
                                  std::size_t a, std::size_t b) {
  static const PairPotential hard;
  const auto is = [&](std::int32_t name, std::size_t id) {
    return name == PairPotential::any_species || name == (species.empty() ? 0 : species[id]);
  };
  const auto last =
      std::find_if(interactions.pairs.rbegin(), interactions.pairs.rend(), [&](const PairPotential& pair) {
        return (is(pair.first, a) && is(pair.second, b)) || (is(pair.first, b) && is(pair.second, a));
      });
  return last != interactions.pairs.rend() ? *last : hard;
}

double worst_overlap(const System& system) {
  std::map<std::pair<std::size_t, std::size_t>, std::pair<double, double>> limits;
  for (const Bond& bond : system.interactions.bonds)
    limits[std::minmax(bond.first, bond.second)] = {bond.shortest, bond.longest};
  for (const auto& [a, b, step] : system.interactions.captures.value_or(std::vector<Capture>{})) {
    const PairPotential& potential = potential_of(system.interactions, system.species, a, b);
    const double measure = system.radius[a] + system.radius[b];
    limits[{a, b}] = {measure * (step > 0 ? potential.steps[step - 1].distance : potential.core),
                      measure * potential.steps[step].distance};
  }

  const Box& box = system.box;
  double worst = 0;
  for (std::size_t b = 0; b < system.size(); ++b) {
    for (int axis = 0; axis < 3; ++axis) {
      const double height = std::min(system.position[b][axis], box.length[axis] - system.position[b][axis]);
      if (box.walled[axis]) worst = std::max(worst, 1 - height / system.radius[b]);
    }
    for (std::size_t a = 0; a < b; ++a) {
      const PairPotential& potential = potential_of(system.interactions, system.species, a, b);
      const bool knows_shells = system.interactions.captures && !potential.steps.empty();
      const double range = (knows_shells ? potential.steps.back().distance : potential.core) *
                           (system.radius[a] + system.radius[b]);
      const auto listed = limits.find({a, b});
      const auto [inner, outer] = listed != limits.end() ? listed->second : std::pair(range, never);
      const double distance = distance_of(system, a, b);
      worst = std::max({worst, inner > 0 ? 1 - distance / inner : 0, distance / outer - 1});
    }
  }
  return worst;
}

double total_energy(const System& system) {
  double energy = 0;
  for (std::size_t id = 0; id < system.size(); ++id)
    energy += 0.5 * system.mass[id] * dot(system.velocity[id], system.velocity[id]);
  for (const auto& [a, b, step] : system.interactions.captures.value_or(std::vector<Capture>{}))
    energy += potential_of(system.interactions, system.species, a, b).steps[step].energy;
  return energy;
}

}  // namespace carom::oracle
