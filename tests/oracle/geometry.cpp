// Checks from the particles' places alone, which share no code with the dynamics.

#include <algorithm>
#include <map>

#include "oracle/oracle.hpp"

namespace carom::oracle {
namespace {

/// To the nearest image. In a tilted box, every image around that one is tried.
double shortest(const Box& box, Vec3 offset) {
  const std::array edges{Vec3{box.length.x, 0, 0}, Vec3{box.tilt.xy, box.length.y, 0},
                         Vec3{box.tilt.xz, box.tilt.yz, box.length.z}};
  for (int axis = 2; axis >= 0; --axis) {
    if (box.periodic(axis))
      offset = scaled_add(-std::round(offset[axis] / box.length[axis]), edges[axis], offset);
  }
  double least = norm(offset);
  for (int image = 0; box.tilt.any() && image < 125; ++image) {
    Vec3 shifted = offset;
    for (int axis = 0, rest = image; axis < 3; ++axis, rest /= 5)
      shifted = shifted + (box.periodic(axis) ? rest % 5 - 2 : 0) * edges[axis];
    least = std::min(least, norm(shifted));
  }
  return least;
}

double distance_of(const System& system, std::size_t a, std::size_t b) {
  return shortest(system.box, system.position[a] - system.position[b]);
}

/// From a centre to the nearest surface.
double room_at(const System& system, Vec3 position) {
  const Box& box = system.box;
  double room = never;
  double square = 0;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (box.walled[axis]) room = std::min({room, position[axis], box.length[axis] - position[axis]});
    if (box.container.encloses(axis)) square += std::pow(position[axis] - box.length[axis] / 2, 2);
  }
  if (box.container.exists()) room = std::min(room, box.container.diameter / 2 - std::sqrt(square));
  for (const auto& [shape, centre, direction, radius] : system.obstacles) {
    const double along = shape == Shape::sphere ? 0 : dot(position - centre, direction);
    room = std::min(
        room, shape == Shape::plane ? along : shortest(box, position - centre - along * direction) - radius);
  }
  return room;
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

  double worst = 0;
  for (std::size_t b = 0; b < system.size(); ++b) {
    if (!system.is_fixed(b))
      worst = std::max(worst, 1 - room_at(system, system.position[b]) / system.radius[b]);
    for (std::size_t a = 0; a < b; ++a) {
      if (system.is_fixed(a) && system.is_fixed(b)) continue;
      const PairPotential& potential = potential_of(system.interactions, system.species, a, b);
      const bool knows_shells = system.interactions.captures && !potential.steps.empty() && !potential.is_wet;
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
  for (std::size_t id = 0; id < system.spin.size(); ++id) {
    const double inertia = system.material_of(id).inertia_in(system.box.dimensions) * system.mass[id] *
                           std::pow(system.radius[id], 2);
    energy += 0.5 * inertia * dot(system.spin[id], system.spin[id]);
  }
  for (const auto& [a, b, step] : system.interactions.captures.value_or(std::vector<Capture>{}))
    energy += potential_of(system.interactions, system.species, a, b).steps[step].energy;
  return energy;
}

}  // namespace carom::oracle
