// A proportional controller, as Berendsen's is. The constants here are part of the trajectory.

#include "engine/barostat.hpp"

#include <algorithm>

namespace carom {
namespace {

/// From the rate of collisions, which attraction does not cancel as it does the pressure.
double bulk_modulus(const Rules<>& rules, const BodyStatistics& statistics, const Progress& progress,
                    double volume) {
  const auto count = static_cast<double>(statistics.count);
  const double temperature = progress.window_temperature / progress.window_time;
  if (!(temperature > 0)) return rules.physics.barostat.pressure;
  const double thermal_time =
      2 * statistics.mean_radius * std::sqrt(statistics.total_mass / count / temperature);
  const double hard_z = 1 + 0.6 * progress.window_collisions / count * thermal_time / progress.window_time;
  return std::max(rules.physics.barostat.pressure, count / volume * temperature * hard_z) * (1 + hard_z / 3);
}

}  // namespace

Vec3 follow_barostat(const Rules<>& rules, const BodyStatistics& statistics, const Integrals& lap,
                     Progress& progress) {
  const Barostat& barostat = rules.physics.barostat;
  if (barostat.every == 0) return progress.stretching;
  const int dimensions = rules.box.dimensions;
  const auto chosen = static_cast<int>(std::ranges::count(barostat.axes, true));
  const double freedom = degrees_of_freedom(rules, statistics.count);
  const Box middle = standing_box(rules, (rules.lap_length + progress.clock) / 2).box;

  progress.window_time += progress.clock - rules.lap_length;
  progress.window_collisions += static_cast<double>(progress.lap_collisions);
  progress.window_temperature += trace(lap.kinetic) / freedom;
  for (int axis = 0; axis < dimensions; ++axis) {
    const double inside =
        lap.kinetic[axis] * dimensions * static_cast<double>(statistics.count) / freedom + lap.virial[axis];
    const double on_walls =
        (lap.wall_impulse[2 * axis] + lap.wall_impulse[2 * axis + 1]) / 2 * middle.length[axis];
    progress.window_stress[axis] += (chosen > 0 && middle.walled[axis] ? on_walls : inside) / middle.volume();
  }
  if (progress.clock < window_end(rules, barostat.every, progress.barostat_windows))
    return progress.stretching;

  // This window's own estimate would follow its pressure's noise, and bias the mean.
  const double modulus = bulk_modulus(rules, statistics, progress, middle.volume());
  const double stiffness = progress.barostat_windows > 0 ? progress.stiffness : modulus;
  const Vec3 stress = (1 / progress.window_time) * progress.window_stress;
  const Vec3 length = rules.edges_at(progress.clock).length;
  Vec3 stretching;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (chosen > 0 && !barostat.axes[axis]) continue;
    const double pressure = chosen > 0 ? stress[axis] : (stress.x + stress.y + stress.z) / dimensions;
    const double strain = std::clamp((pressure - barostat.pressure) / stiffness, -1.0, 1.0);
    stretching[axis] = length[axis] * strain / (barostat.response_time * (chosen > 0 ? chosen : dimensions));
  }
  ++progress.barostat_windows;
  progress.stiffness = modulus;
  progress.window_time = progress.window_collisions = progress.window_temperature = 0;
  progress.window_stress = {};
  return stretching;
}

}  // namespace carom
