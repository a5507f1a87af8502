#include "measure/interacting.hpp"

#include <algorithm>

#include "setup/geometry.hpp"

namespace carom::measure {

bool has_steps(const std::vector<PairPotential>& pairs) {
  return std::ranges::any_of(pairs,
                             [](const PairPotential& pair) { return !pair.steps.empty() && !pair.is_wet; });
}

double outermost_distance(const std::vector<PairPotential>& pairs) {
  double distance = 1;
  for (const PairPotential& pair : pairs)
    distance = std::max(distance, pair.steps.empty() ? pair.core : pair.steps.back().distance);
  return distance;
}

double attractive_distance(const PairPotential& pair) {
  double distance = 0;
  for (const Step& step : pair.steps)
    if (step.energy < 0 && !pair.is_wet) distance = step.distance;
  return distance;
}

double equivalent_fraction(const System& system) {
  const Interactions& interactions = system.interactions;
  if (interactions.plain()) return packing_fraction(system);
  const bool is_bound = !interactions.bonds.empty() ||
                        (interactions.captures && 4 * interactions.captures->size() >= system.size());
  const int dimensions = system.box.dimensions;
  const double range = outermost_distance(interactions.pairs);
  // Molecules and drops keep their neighbours however empty the box is, and particles that pass through each
  // other are a fluid however full it is.
  return std::clamp(packing_fraction(system) * range * range * (dimensions == 3 ? range : 1),
                    is_bound ? 0.2 : 0.0, dimensions == 3 ? 0.45 : 0.65);
}

}  // namespace carom::measure
