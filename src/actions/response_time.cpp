#include "actions/response_time.hpp"

#include "actions/species_drives.hpp"
#include "base/bond_graph.hpp"
#include "base/portable_exp.hpp"
#include "measure/scales.hpp"
#include "setup/enskog.hpp"
#include "setup/geometry.hpp"

namespace carom {
namespace {

/// The default response time, in thermal times.
constexpr double usual_response = 3;

/// About the squared radius of the largest body that bonds or wells may hold together; 0 without them.
double largest_body(const System& system, double diameter) {
  double longest = 0;
  for (const Bond& bond : system.interactions.bonds) longest = std::max(longest, bond.longest);
  std::size_t beads = 0;
  for (const auto& molecule : BondGraph(system).molecules()) beads = std::max(beads, molecule.size());
  double square = static_cast<double>(beads) * longest * longest;
  // Wells may gather all the particles into one drop.
  const double drop =
      portable_exp(2 * portable_log(static_cast<double>(system.size())) / system.box.dimensions);
  for (const PairPotential& pair : system.interactions.pairs) {
    const double reach = pair.steps.empty() ? 0 : pair.steps.back().distance * diameter;
    square = std::max(square, drop * reach * reach);
  }
  return std::min(square, dot(system.box.length, system.box.length)) / 4;
}

/// Each window changes the flow, which shakes a body that is held together, however thin the gas around it.
/// That heat goes as the inverse cube of the response time, and must be shared before it adds up to 0.3%.
double response_time_for_bodies(const StageStart& start, double bath) {
  const Scales& scales = start.scales;
  const double time = scales.collision_time;
  const double body = largest_body(start.system, scales.diameter) / (scales.diameter * scales.diameter);
  if (body == 0) return 0;
  const double axes = start.system.box.dimensions;
  // The mean free time counts the events inside a body too, which share nothing with the others.
  const double collisions =
      enskog_collision_rate(start.system.box.dimensions, std::min(packing_fraction(start.system), 0.6));
  const double cooling = static_cast<double>(start.system.size()) * (bath < never ? bath * time : collisions);
  // Z of hard spheres, from their rate of collisions.
  const double hard_z = 1 + 0.3 * collisions;
  const double heating =
      6 * windows_per_response * windows_per_response * body / (axes * hard_z * (axes + hard_z));
  return time * portable_exp(portable_log(heating / (0.003 * cooling)) / 3);
}

}  // namespace

double default_response_time(const StageStart& start, const Physics& physics, double earlier) {
  const System& system = start.system;
  const Scales& scales = start.scales;
  const double time = scales.collision_time;
  double hits = 0;
  // In a narrow tube or slit, collisions are slow to share the heat with the motion across it.
  double narrowness = 1;
  // The heat of the particles outside a bath must reach it by collisions.
  double bath =
      bathed_share(start.stage, system) * std::min(bath_of(physics).rate, 1 / scales.mean_free_time);
  // The jitter is nothing beside white noise.
  if (physics.held_temperature > 0 || physics.renewal.heating_rate > 0) bath = never;
  for (int wall = 0; wall < wall_count; ++wall) {
    const double rate =
        system.box.walled[wall / 2] ? 0.4 * scales.diameter / (system.box.length[wall / 2] * time) : 0;
    hits += rate;
    if (rate > 0)
      narrowness = std::max(narrowness, 2 / std::max(system.box.length[wall / 2] / scales.diameter - 1, 0.1));
    bath += physics.wall_temperature[wall] > 0 ? rate : 0;
  }
  // The bulk viscosity over the bulk modulus.
  const double lag = time * std::min(0.1, time * (0.11 / scales.mean_free_time + hits));
  const double cooling = static_cast<double>(system.size()) * std::min(1 / scales.mean_free_time, bath);
  // A Brownian particle's velocity is drawn anew at each step.
  const double for_bodies = physics.renewal.is_brownian() ? 0 : response_time_for_bodies(start, bath);
  const double fitting =
      narrowness * std::max({usual_response * time,
                             std::sqrt(2 * windows_per_response * lag / (0.0045 * cooling)), for_bodies});
  return earlier >= 0.8 * fitting && earlier <= 2 * fitting ? earlier : fitting;
}

}  // namespace carom
