// Stochastic cell rescaling (Bernetti and Bussi, 2020), which samples the isobaric ensemble. In a window w,
// ln V changes by (P - P0) w / (K T) and a normal deviate of variance 2 kT w / (K T V), where T is the
// response time, K an estimate of the bulk modulus, and P the last window's mean pressure. The ensemble does
// not depend on K, so long as K does not follow the volume's fluctuations.
//
// The constants here are part of the trajectory.

#include <numeric>

#include "actions/held_temperature.hpp"
#include "actions/response_time.hpp"
#include "carom/simulation.hpp"
#include "dynamics/random.hpp"
#include "dynamics/streams.hpp"
#include "engine/demand.hpp"
#include "engine/driving_checks.hpp"
#include "engine/lap_end.hpp"
#include "setup/config/tables.hpp"
#include "setup/geometry.hpp"

namespace carom {
namespace {

/// The most that earlier stages' stiffness counts for, so that it follows a new state in a few dozen response
/// times.
constexpr std::int64_t most_inherited_windows = 1000;

/// Whether the pressure along an axis is one that is held. In a box that keeps its shape, their mean is.
bool is_held(const Physics& physics, int dimensions, int axis) {
  if (physics.barostat.axes != Axes{}) return physics.barostat.axes[axis];
  return axis < dimensions && (physics.gravity == Vec3{} || physics.gravity[axis] != 0);
}

/// The wall that gravity pulls the particles away from, along an axis that it acts on.
int lid_of(Vec3 gravity, int axis) { return 2 * axis + (gravity[axis] < 0 ? 1 : 0); }

/// For each axis, the time integral over a lap of the pressure that does work as that side lengthens. Under
/// gravity it is the pressure on the lid.
Vec3 stress_of(const EndingLap& ending, const Box& box, double duration) {
  const auto& [rules, kind, statistics, totals, lap, particles] = ending;
  const Vec3 gravity = rules.physics.gravity;
  const double restoring = box.dimensions * static_cast<double>(statistics.count) / kind.freedom;
  Vec3 stress;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    Vec3 own;
    own[axis] = gravity[axis];
    // By the virial theorem this has the mean of the hits on the lid, without their noise.
    stress[axis] = restoring * lap.kinetic[axis] + lap.virial[axis];
    if (gravity[axis] == 0) continue;
    // The engine's potential energy is not that of Brownian particles.
    if (own == gravity && !kind.is_brownian) {
      stress[axis] -= duration * (totals.potential_energy +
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
    return 0.6 * static_cast<double>(progress.counts.*events - progress.barostat.start_counts.*events) /
           count * thermal_time / progress.barostat.time;
  };
  const double ideal = count / volume * temperature;
  const double hard_z = 1 + share_of_z(&EventCounts::collisions) + 2 * share_of_z(&EventCounts::wall_hits);
  // The bulk viscosity answers a window late too, and must stay a small part of the response.
  const double viscosity = 0.4 * ideal * thermal_time *
                           (share_of_z(&EventCounts::collisions) + share_of_z(&EventCounts::step_events));
  return std::max(std::max(barostat.pressure, ideal * hard_z) * (1 + hard_z / rules.box.dimensions),
                  10 * viscosity / barostat.response_time);
}

/// The estimate begins anew only at a value far beyond the windows' noise, as on the way to equilibrium.
void doubt_stiffness(double modulus, std::size_t particles, BarostatProgress& progress) {
  const double leeway = 0.4 + 6 / std::sqrt(static_cast<double>(particles));
  if (progress.stiffness_windows > 0 && std::fabs(portable_log(modulus / progress.stiffness)) > leeway)
    progress.stiffness_windows = 0;
}

/// The estimate is a mean over ever more windows.
void learn_stiffness(double modulus, std::size_t particles, BarostatProgress& progress) {
  doubt_stiffness(modulus, particles, progress);
  progress.stiffness += (modulus - progress.stiffness) / static_cast<double>(++progress.stiffness_windows);
}

/// exp(x) - 1 for a small x, from operations that round alike on every processor.
double relative_change(double x) { return x / (1 - x / 2 + x * x / 12); }

Box middle_box(const Rules<>& rules, const Progress& progress) {
  return standing_box(rules, rules.lap_length + (progress.clock - rules.lap_length) / 2).box;
}

/// The next window's stretching of the box.
Vec3 close_window(const EndingLap& lap, Progress& progress) {
  const Rules<>& rules = lap.rules;
  const Barostat& barostat = rules.physics.barostat;
  BarostatProgress& window = progress.barostat;
  const Box box = standing_box(rules, progress.clock).box;
  const double temperature = window.temperature / window.time;
  const double modulus =
      bulk_modulus(rules, lap.statistics, progress, temperature, middle_box(rules, progress).volume());
  // An earlier stage's estimate may be of quite another state.
  if (window.windows == 0) doubt_stiffness(modulus, lap.statistics.count, window);
  // This window's own estimate would follow its pressure's noise, and bias the mean.
  const double stiffness = window.stiffness_windows > 0 ? window.stiffness : modulus;

  Random random(rules.seed, rules.stream, streams::barostat_id, window.windows);
  const auto strain = [&](double stress, double sides) {
    const double gain = barostat.every / (sides * stiffness * barostat.response_time);
    const double change = gain * (stress / window.time - barostat.pressure) +
                          std::sqrt(2 * temperature * gain / box.volume()) * random.normal();
    // Only a start far from equilibrium comes near this limit.
    return std::clamp(change, -0.75, 0.75);
  };
  double held_axes = 0;
  double held_stress = 0;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (!is_held(rules.physics, box.dimensions, axis)) continue;
    ++held_axes;
    held_stress += window.stress[axis];
  }
  const bool keeps_shape = barostat.axes == Axes{};
  const double common = keeps_shape ? strain(held_stress / held_axes, 1) / box.dimensions : 0;
  Vec3 stretching;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    const double own = barostat.axes[axis] ? strain(window.stress[axis], held_axes) : common;
    stretching[axis] = box.length[axis] * relative_change(own) / barostat.every;
  }

  learn_stiffness(modulus, lap.statistics.count, window);
  window = {window.windows + 1,       progress.counts,  0, 0, {}, window.stiffness,
            window.stiffness_windows, window.head_start};
  return stretching;
}

/// Goes on with the window in which an earlier stage ended.
void take_up_window(const Handover& before, State& state) {
  const Barostat& barostat = state.physics.barostat;
  const BarostatProgress& earlier = before.progress.barostat;
  BarostatProgress& window = state.progress.barostat;
  window.time = earlier.time;
  window.temperature = earlier.temperature;
  window.stress = earlier.stress;
  window.head_start = head_start_after(window.time, barostat.every);
  // The counts begin at 0 again.
  for (const auto events : {&EventCounts::collisions, &EventCounts::wall_hits, &EventCounts::step_events})
    window.start_counts.*events = earlier.start_counts.*events - before.progress.counts.*events;
  if (window.stiffness_windows == 0) return;

  // A new pressure acts at once.
  const double rate =
      (before.physics.barostat.pressure - barostat.pressure) / (window.stiffness * barostat.response_time);
  const Axes axes = barostat.axes == Axes{} ? Axes{true, true, state.box.dimensions == 3} : barostat.axes;
  const auto sides = static_cast<double>(std::ranges::count(axes, true));
  for (int axis = 0; axis < 3; ++axis) {
    if (axes[axis])
      state.progress.stretching[axis] =
          before.progress.stretching[axis] + rate / sides * state.box.length[axis];
  }
}

/// The kinetic energy over its mean, in the canonical ensemble: a gamma deviate, by Marsaglia and Tsang's
/// method.
double canonical_ratio(double freedom, Random random) {
  if (freedom < 2) {
    const double normal = random.normal();
    return normal * normal;
  }
  const double scale = freedom / 2 - 1.0 / 3;
  for (;;) {
    const double normal = random.normal();
    const double root = 1 + normal / std::sqrt(9 * scale);
    const double cube = root * root * root;
    if (cube > 0 && -random.exponential() < normal * normal / 2 + scale * (1 - cube + portable_log(cube)))
      return 2 * scale * cube / freedom;
  }
}

/// Each pressure that is held, block by block.
std::vector<std::vector<double>> held_pressures(const StageRecord& record) {
  const Physics& physics = record.physics;
  std::vector<std::vector<double>> held;
  for (int axis = 0; axis < 3; ++axis) {
    if (!is_held(physics, record.start.box.dimensions, axis)) continue;
    held.push_back(
        record.series(physics.gravity[axis] != 0
                          ? fmt::format("wall_pressure_{}", wall_words[lid_of(physics.gravity, axis)])
                          : fmt::format("pressure_{0}{0}", axis_words[axis])));
  }
  if (physics.barostat.axes != Axes{}) return held;
  std::vector<double> mean(held[0].size());
  for (const std::vector<double>& series : held) {
    for (std::size_t block = 0; block < series.size(); ++block)
      mean[block] += series[block] / static_cast<double>(held.size());
  }
  return {mean};
}

class BarostatAction final : public Action {
 public:
  void plan(const StageConfig& stage, Physics& physics) const override {
    if (!stage.barostat) return;
    physics.barostat = {stage.barostat->pressure, 1, 6, stage.barostat->axes};
    if (bath_of(physics).temperature == 0) physics.held_temperature = 1;
  }
  [[nodiscard]] bool is_in(const Physics& physics) const override { return physics.barostat.every != 0; }

  void check(const Combination& with) const override {
    const Physics& physics = with.physics;
    const auto& [pressure, every, response_time, axes] = physics.barostat;
    demand(is_amount(every) && is_amount(pressure) && pressure > 0 && response_time >= 2 * every,
           "a barostat needs a positive pressure, and a response time of two windows or more");
    demand(with.box.dimensions == 3 || !axes[2],
           "the barostat's axes include z, but the system has 2 dimensions");
    demand(!physics.has_advancing_wall(), "a piston or a vibrating wall cannot go with a barostat");
    demand(physics.shear_rate == 0, "shear cannot go with a barostat");
    if (const char* name = physics.renewal.propulsion())
      demand(false, "{} cannot go with a barostat, whose pressure leaves it out", name);
    check_deformation(with, "a barostat", axes == Axes{} ? Axes{true, true, true} : axes);
  }

  void declare(const Physics& physics, Declared& kind) const override {
    kind.deforms = kind.is_driven = kind.holds_pressure = true;
    kind.declare_volume_change("the barostat");
    kind.declare_relaxation(physics.barostat.response_time, "barostat");
    kind.shortest_block = physics.barostat.response_time;
  }

  void add_to_bath(const Physics& physics, Bath& bath) const override {
    bath.pressure = physics.barostat.pressure;
  }

  void settle(const StageStart& start, Physics& physics) const override {
    const Handover* before = handover_for(*this, start.before);
    const double earlier = before != nullptr ? before->physics.barostat.response_time : 0;
    physics.barostat.response_time =
        start.stage.barostat->response_time.value_or(default_response_time(start, physics, earlier));
    physics.barostat.every = physics.barostat.response_time / windows_per_response;
  }

  /// An estimate of the stiffness that began anew in each short stage would follow the volume, and bias it.
  void take_over(const Handover& before, const System& mobile, State& state) const override {
    const Barostat& earlier = before.physics.barostat;
    const Barostat& barostat = state.physics.barostat;
    const double rise = barostat.pressure / earlier.pressure;
    if (earlier.axes != barostat.axes || rise < 0.5 || rise > 2) return;
    BarostatProgress& window = state.progress.barostat;
    window.stiffness = rise * before.progress.barostat.stiffness;
    window.stiffness_windows = std::min(before.progress.barostat.stiffness_windows, most_inherited_windows);
    if (earlier.every == barostat.every &&
        std::fabs(packing_fraction(mobile) / before.packing_fraction - 1) < 1e-9)
      take_up_window(before, state);
  }

  [[nodiscard]] Windows windows(const Physics& physics, const Progress& progress) const override {
    return {physics.barostat.every, progress.barostat.windows, progress.barostat.head_start};
  }

  void add_up(const EndingLap& lap, Progress& progress) const override {
    const double duration = progress.clock - lap.rules.lap_length;
    BarostatProgress& window = progress.barostat;
    window.time += duration;
    window.temperature += trace(lap.integrals.kinetic) / lap.kind.freedom;
    window.stress = window.stress + stress_of(lap, middle_box(lap.rules, progress), duration);
  }

  void end_lap(const EndingLap& lap, NextLap& next, Progress& progress) const override {
    const Rules<>& rules = lap.rules;
    if (progress.clock < window_end(rules, windows(rules.physics, progress))) return;
    if (draws_kinetic_energy(lap)) {
      const Random random(rules.seed, rules.stream, streams::kinetic_energy_id, progress.barostat.windows);
      rescale(lap, rules.physics.held_temperature * canonical_ratio(lap.kind.freedom, random), next);
    }
    next.stretching = close_window(lap, progress);
  }

  /// Warns if the mean pressure is off its target by more than noise explains.
  void report(const StageRecord& record, StageResult& result) const override {
    const StageSummary& summary = result.summary;
    if (!summary.temperature || !summary.mean_packing_fraction) return;
    const System& start = record.start;
    const std::vector<double> durations = record.series("duration");
    const double time = std::accumulate(durations.begin(), durations.end(), 0.0);
    const double target = record.physics.barostat.pressure;
    const double temperature = summary.temperature->mean;
    const double volume = packing_fraction(start) * start.box.volume() / summary.mean_packing_fraction->mean;
    const double stiffness =
        target +
        target * target * volume / (static_cast<double>(start.size()) * start.box.dimensions * temperature);
    // What the barostat's own noise makes of the mean pressure. Within a response time this also covers the
    // noise of the collisions.
    const double noise = 2 * temperature * stiffness / volume * record.physics.barostat.response_time / time;
    for (const std::vector<double>& series : held_pressures(record)) {
      // Differences between neighbours, so that the approach to the target does not count as noise.
      double scatter = 0;
      for (std::size_t block = 1; block < record.whole_blocks; ++block)
        scatter += (series[block] - series[block - 1]) * (series[block] - series[block - 1]) / 2;
      const double variance = std::max(noise, scatter / static_cast<double>(series.size() * series.size()));
      const double mean = std::inner_product(series.begin(), series.end(), durations.begin(), 0.0) / time;
      if (!(std::abs(mean - target) > 0.01 * target + 4 * std::sqrt(variance))) continue;
      result.summary.warnings.push_back(fmt::format(
          "the barostat missed its pressure of {:.6g}, with a mean of {:.4g}: let it settle in an earlier "
          "stage, or for longer",
          target, mean));
      return;
    }
  }

  std::string correct(Physics& physics) const override {
    // The windows must keep their length, since the lap is laid out for it.
    physics.barostat.response_time = physics.barostat.every * windows_per_response;
    return fmt::format("the barostat samples the isobaric ensemble, with a response time of {:.3g}",
                       physics.barostat.response_time);
  }
};

constexpr BarostatAction the_barostat;

}  // namespace

const Action& barostat_action = the_barostat;

const KeyTable<BarostatConfig> barostat_keys{
    required(key("pressure", &BarostatConfig::pressure, &Value::positive)),
    key("axes", &BarostatConfig::axes, KeyRule(read_axes, axes_text)),
    key("response_time", &BarostatConfig::response_time, &Value::positive)};

}  // namespace carom
