#include "engine/lap_sums.hpp"

#include "dynamics/surfaces/boundary.hpp"

#include "engine/store/observe.hpp"

namespace carom {
namespace {

__extension__ using Wide = __int128;
using Flat = std::array<double, integral_count>;

Wide widened(const Counter& counter) {
  return Wide{static_cast<std::int64_t>(counter.high)} * (Wide{1} << 32) + counter.low;
}

/// A sum that an observation keeps in a coarse and a fine word.
double two_words(const JobCounters& counters, int first_word, double resolution) {
  const Wide quanta = widened(counters.observation[first_word]) * static_cast<std::int64_t>(energy_word) +
                      widened(counters.observation[first_word + 1]);
  return static_cast<double>(quanta) / energy_word / resolution;
}

void add(WideSum& sum, const Counter& counter) {
  sum = std::bit_cast<WideSum>(std::bit_cast<Wide>(sum) + widened(counter));
}

}  // namespace

Resolution resolution_of(const Rules<>& rules, const BodyStatistics& statistics, const Progress& progress) {
  double speed = std::max(progress.lap_start_speed,
                          driven_speed(rules.box, rules.physics, statistics, rules.lap_length));
  speed = std::max({speed, statistics.step_speed, progress.lap_start_rim_speed});
  const double diameter = 2 * statistics.mean_radius * rules.lap_start_scale;
  if (speed == 0) speed = diameter / rules.lap_length;
  // Each bounds the order of what one thread can sum in an epoch, and 2^46 quanta leave room for far more.
  const double momentum = statistics.total_mass * speed * (1 + 64 / static_cast<double>(statistics.count));
  const double carried = momentum * speed * rules.lap_length;
  const auto quanta = [](double scale) { return power_of_two_below(0x1p46 / scale); };
  return {quanta(momentum * diameter),
          quanta(carried),
          quanta(std::max(momentum * diameter, carried) * speed),
          quanta(momentum),
          quanta(carried),
          quanta(momentum * speed)};
}

void add_tally(Progress& progress, const JobCounters& counters) {
  for (int index = tallied::by_threads; index < integral_count; ++index)
    add(progress.lap_sums[index], counters.surface_tally[index - tallied::by_threads]);
  for (int index = 0; index < tallied::by_threads; ++index) {
    add(progress.lap_sums[index], counters.tally[index]);
    add(progress.lap_remainders[index], counters.remainders[index]);
  }
  const EventCounts added = counters.event_counts();
  progress.counts.collisions += added.collisions;
  progress.counts.wall_hits += added.wall_hits;
  progress.counts.kicks += added.kicks;
  progress.counts.step_events += added.step_events;
  progress.swaps.attempts += counters.swaps[0].value();
  progress.swaps.accepted += counters.swaps[1].value();
  progress.lap_collisions += added.collisions;
  progress.lap_events += added.events();
}

Observation observation_of(const Progress& progress, const Store<>& store, const JobCounters& counters) {
  Flat lap{};
  auto stage = std::bit_cast<Flat>(progress.finished);
  for (int index = 0; index < integral_count; ++index) {
    auto quanta = std::bit_cast<Wide>(progress.lap_sums[index]);
    auto remainder = std::bit_cast<Wide>(progress.lap_remainders[index]);
    if ((index >= tallied::kinetic && index < tallied::wall_impulse) ||
        (index >= tallied::pair_energy && index < tallied::by_threads)) {
      quanta += widened(counters.observation[index]);
      remainder += widened(counters.observed_remainders[index]);
    }
    lap[index] = (static_cast<double>(quanta) + static_cast<double>(remainder) / remainder_parts) /
                 store.resolution.of(index);
    stage[index] += lap[index];
  }
  Totals totals{
      std::bit_cast<Integrals>(stage),
      two_words(counters, observed::kinetic_energy, energy_resolution(counters.largest_energy[0])),
      two_words(counters, observed::potential_energy, energy_resolution(counters.largest_energy[1]))};
  totals.pair_energy =
      two_words(counters, observed::pair_energy, energy_resolution(counters.largest_energy[2]));
  totals.rotational_energy =
      two_words(counters, observed::rotational_energy, energy_resolution(counters.largest_energy[3]));
  if (const Rules<>& rules = store.rules; rules.physics.has_flow() || rules.physics.has_piston()) {
    const auto inverse_at = [&](double time) { return 1 / standing_box(rules, time).box.volume(); };
    // Simpson's rule.
    const double mean =
        (inverse_at(rules.lap_length) + 4 * inverse_at((rules.lap_length + progress.clock) / 2) +
         inverse_at(progress.clock)) /
        6;
    totals.by_volume = progress.by_volume;
    totals.by_volume.inverse_volume += mean * (progress.clock - rules.lap_length);
    for (int k = 0; k < 6; ++k) totals.by_volume.virial[k] += mean * lap[tallied::virial + k];
  }
  if (const Renewal& renewal = store.rules.physics.renewal; renewal.is_brownian()) {
    // Their ideal stress is known, and the engine's velocities would only add noise and the step's error.
    const double time = progress.lap_start_time + (progress.clock - progress.lap_length);
    totals.integrals.kinetic = {};
    std::fill_n(totals.integrals.kinetic.begin(), store.rules.box.dimensions,
                store.particles.count * renewal.temperature * time);
  }
  const double resolution = momentum_resolution(counters.largest_energy[0], store.particles.total_mass);
  for (int axis = 0; axis < 3; ++axis)
    totals.momentum[axis] = two_words(counters, observed::momentum + 2 * axis, resolution);
  return {totals, std::bit_cast<Integrals>(lap)};
}

}  // namespace carom
