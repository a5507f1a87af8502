#include "measure/start_flow.hpp"

#include "carom/dynamics/bins.hpp"
#include "engine/mobile_momentum.hpp"

namespace carom::measure {
namespace {

/// Fewer particles say too little about their own temperature.
constexpr std::size_t fewest_particles = 16;
constexpr int flow_layer_count = 8;

/// Twice the energy of a flow with so many degrees of freedom, in kT, that heat exceeds once in 1e9 times.
double beyond_chance(double freedom) { return freedom + 8 * std::sqrt(2 * freedom) + 28; }

/// For each component, twice the kinetic energy of the layers' mean velocities about `frame`.
Vec3 twice_energy_of_layers(const System& system, int coordinate, Vec3 frame) {
  const Box& box = system.box;
  const double length = coordinate == Bins::radial ? box.container.diameter / 2 : box.length[coordinate];
  const Bins bins{coordinate, flow_layer_count, length / flow_layer_count, length};
  const bool is_upright = coordinate != Bins::radial && !box.tilt.any();
  std::array<Vec3, flow_layer_count> momentum{};
  std::array<double, flow_layer_count> mass{};
  for (std::size_t id = 0; id < system.size(); ++id) {
    if (system.is_fixed(id)) continue;
    const Vec3 place = system.position[id];
    const int layer =
        is_upright ? static_cast<int>(std::clamp(place[coordinate] / bins.width, 0.0, flow_layer_count - 1.0))
                   : bins.at(box, place);
    momentum[layer] =
        momentum[layer] + system.mass[id] * bins.components(box, place, system.velocity[id] - frame);
    mass[layer] += system.mass[id];
  }
  Vec3 energy;
  for (int layer = 0; layer < flow_layer_count; ++layer) {
    for (int axis = 0; axis < 3 && mass[layer] > 0; ++axis)
      energy[axis] += momentum[layer][axis] * momentum[layer][axis] / mass[layer];
  }
  return energy;
}

}  // namespace

StartFlow find_flow(const System& system) {
  const Box& box = system.box;
  const std::size_t count = mobile_count(system);
  if (count < fewest_particles) return {};
  const auto [momentum, mass] = mobile_momentum(system);
  const Vec3 mean = 1 / mass * momentum;
  // Each component is judged by its own heat, unless that is below the mean.
  Vec3 heat;
  for (std::size_t id = 0; id < system.size(); ++id) {
    const Vec3 own = system.is_fixed(id) ? Vec3{} : system.velocity[id] - mean;
    heat = heat + system.mass[id] / static_cast<double>(count - 1) *
                      Vec3{own.x * own.x, own.y * own.y, own.z * own.z};
  }
  const double temperature = (heat.x + heat.y + heat.z) / box.dimensions;

  StartFlow flow;
  for (int axis = 0; axis < 3; ++axis)
    flow.drifts[axis] = momentum[axis] * mean[axis] > beyond_chance(1) * std::max(heat[axis], temperature);
  int coordinates = 0;
  for (int coordinate = 0; coordinate <= Bins::radial; ++coordinate) {
    const bool is_radial = coordinate == Bins::radial;
    if (is_radial ? !box.container.exists()
                  : coordinate >= box.dimensions || box.container.encloses(coordinate))
      continue;
    const Vec3 energy = twice_energy_of_layers(system, coordinate, mean);
    Axes layers{};
    for (int axis = 0; axis < 3; ++axis)
      layers[axis] =
          energy[axis] > beyond_chance(flow_layer_count) * std::max(is_radial ? 0 : heat[axis], temperature);
    if (layers == Axes{}) continue;
    ++coordinates;
    flow.layers = is_radial ? Axes{true, true, box.dimensions == 3} : layers;
    flow.coordinate = coordinate;
  }
  return coordinates > 1 ? StartFlow{flow.drifts} : flow;
}

}  // namespace carom::measure
