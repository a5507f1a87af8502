// Stochastic cell rescaling (Bernetti and Bussi, 2020), which samples the isobaric ensemble. In a window w,
// ln V changes by (P - P0) w / (K T) and a normal deviate of variance 2 kT w / (K T V), where T is the
// response time, K an estimate of the bulk modulus, and P the last window's mean pressure. The ensemble does
// not depend on K, so long as K does not follow the volume's fluctuations.
//
// The constants here are part of the trajectory.
#include "engine/barostat.hpp"

#include "dynamics/random.hpp"
#include "dynamics/streams.hpp"

namespace carom {
namespace {

/// For each axis, the time integral over a lap of the pressure that does work as that side lengthens. Under
/// gravity it is the pressure on the lid.
Vec3 stress_of(const Rules<>& rules, const StageKind& kind, const BodyStatistics& statistics, const Box& box,
               const Integrals& lap, double potential_energy, double duration) {
  const Vec3 gravity = rules.physics.gravity;
  const double restoring = box.dimensions * static_cast<double>(statistics.count) / kind.freedom;
  Vec3 stress;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    Vec3 own;
    own[axis] = gravity[axis];
    // By the virial theorem this has the mean of the hits on the lid, without their noise.
    stress[axis] = restoring * lap.kinetic[axis] + lap.virial[axis];
    if (gravity[axis] == 0) continue;
    if (own == gravity) {
      stress[axis] -= duration * (potential_energy +
                                  std::max(gravity[axis], 0.0) * statistics.total_mass * box.length[axis]);
    } else {
      stress[axis] = lap.wall_impulse[lid_of(gravity, axis)] * box.length[axis];
    }
  }
  return (1 / box.volume()) * stress;
}

/// From the rates of events in the window, which attraction does not cancel as it does the pressure.
double bulk_modulus(const Rules<>& rules, const BodyStatistics& statistics, const Progress& progress,
                    double temperature, double volume) {
  const Barostat& barostat = rules.physics.barostat;
  if (!(temperature > 0)) return barostat.pressure;
  const auto count = static_cast<double>(statistics.count);
  const double thermal_time =
      2 * statistics.mean_radius / (statistics.mean_mobility * std::sqrt(temperature));
  const auto share_of_z = [&](std::int64_t EventCounts::*events) {
    return 0.6 * static_cast<double>(progress.counts.*events - progress.window_start_counts.*events) / count *
           thermal_time / progress.window_time;
  };
  const double ideal = count / volume * temperature;
  const double hard_z = 1 + share_of_z(&EventCounts::collisions) + 2 * share_of_z(&EventCounts::wall_hits);
  // The bulk viscosity answers a window late too, and must stay a small part of the response.
  const double viscosity = 0.4 * ideal * thermal_time *
                           (share_of_z(&EventCounts::collisions) + share_of_z(&EventCounts::step_events));
  return std::max(std::max(barostat.pressure, ideal * hard_z) * (1 + hard_z / rules.box.dimensions),
                  10 * viscosity / barostat.response_time);
}

/// The estimate is a mean over ever more windows. It begins anew only at a value far beyond their noise, as
/// on the way to equilibrium.
void learn_stiffness(double modulus, std::size_t particles, Progress& progress) {
  const double leeway = 0.4 + 6 / std::sqrt(static_cast<double>(particles));
  if (progress.stiffness_windows > 0 && std::fabs(portable_log(modulus / progress.stiffness)) > leeway)
    progress.stiffness_windows = 0;
  progress.stiffness += (modulus - progress.stiffness) / static_cast<double>(++progress.stiffness_windows);
}

/// exp(x) - 1 for a small x, from operations that round alike on every processor.
double relative_change(double x) { return x / (1 - x / 2 + x * x / 12); }

}  // namespace

bool is_held_by_barostat(const Physics& physics, int dimensions, int axis) {
  if (physics.barostat.axes != Axes{}) return physics.barostat.axes[axis];
  return axis < dimensions && (physics.gravity == Vec3{} || physics.gravity[axis] != 0);
}

Vec3 follow_barostat(const Rules<>& rules, const StageKind& kind, const BodyStatistics& statistics,
                     const Integrals& lap, double potential_energy, Progress& progress) {
  const Barostat& barostat = rules.physics.barostat;
  if (barostat.every == 0) return progress.stretching;
  const double duration = progress.clock - rules.lap_length;
  const Box middle = standing_box(rules, rules.lap_length + duration / 2).box;
  progress.window_time += duration;
  progress.window_temperature += trace(lap.kinetic) / kind.freedom;
  progress.window_stress =
      progress.window_stress + stress_of(rules, kind, statistics, middle, lap, potential_energy, duration);
  if (progress.clock < window_end(rules, barostat.every, progress.barostat_windows))
    return progress.stretching;

  const Box box = standing_box(rules, progress.clock).box;
  const double temperature = progress.window_temperature / progress.window_time;
  const double modulus = bulk_modulus(rules, statistics, progress, temperature, middle.volume());
  // This window's own estimate would follow its pressure's noise, and bias the mean.
  const double stiffness = progress.stiffness_windows > 0 ? progress.stiffness : modulus;

  Random random(rules.seed, rules.stream, streams::barostat_id, progress.barostat_windows);
  const auto strain = [&](double stress, double sides) {
    const double gain = barostat.every / (sides * stiffness * barostat.response_time);
    const double change = gain * (stress / progress.window_time - barostat.pressure) +
                          std::sqrt(2 * temperature * gain / box.volume()) * random.normal();
    // Only a start far from equilibrium comes near this limit.
    return std::clamp(change, -0.75, 0.75);
  };
  double held_axes = 0;
  double held_stress = 0;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (!is_held_by_barostat(rules.physics, box.dimensions, axis)) continue;
    ++held_axes;
    held_stress += progress.window_stress[axis];
  }
  const bool keeps_shape = barostat.axes == Axes{};
  const double common = keeps_shape ? strain(held_stress / held_axes, 1) / box.dimensions : 0;
  Vec3 stretching;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    const double own = barostat.axes[axis] ? strain(progress.window_stress[axis], held_axes) : common;
    stretching[axis] = box.length[axis] * relative_change(own) / barostat.every;
  }

  learn_stiffness(modulus, statistics.count, progress);
  ++progress.barostat_windows;
  progress.window_start_counts = progress.counts;
  progress.window_time = progress.window_temperature = 0;
  progress.window_stress = {};
  return stretching;
}

}  // namespace carom
