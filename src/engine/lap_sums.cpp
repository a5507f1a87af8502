#include "engine/lap_sums.hpp"

#include "carom/store/observe.hpp"

namespace carom {
namespace {

__extension__ using Wide = __int128;
using Flat = std::array<double, integral_count>;

Wide widened(const Counter& counter) {
  return Wide{static_cast<std::int64_t>(counter.high)} * (Wide{1} << 32) + counter.low;
}

/// A sum that an observation keeps in a coarse and a fine word.
double two_words(const Ledger& ledger, int first_word, double resolution) {
  const Wide quanta = widened(ledger.observation[first_word]) * static_cast<std::int64_t>(energy_word) +
                      widened(ledger.observation[first_word + 1]);
  return static_cast<double>(quanta) / energy_word / resolution;
}

void add(WideSum& sum, const Counter& counter) {
  sum = std::bit_cast<WideSum>(std::bit_cast<Wide>(sum) + widened(counter));
}

}  // namespace

Resolution resolution_of(const Rules& rules, const Makeup& makeup, const Progress& progress) {
  double speed =
      std::max(progress.lap_start_speed, driven_speed(rules.box, rules.physics, makeup, rules.lap_length));
  const double diameter = 2 * makeup.mean_radius * rules.lap_start_scale;
  if (speed == 0) speed = diameter / rules.lap_length;
  // Each bounds the order of what one thread can sum in an epoch, and 2^46 quanta leave room for far more.
  const double momentum = makeup.total_mass * speed * (1 + 64 / static_cast<double>(makeup.count));
  const double carried = momentum * speed * rules.lap_length;
  const auto quanta = [](double scale) { return power_of_two_below(0x1p46 / scale); };
  return {quanta(momentum * diameter), quanta(carried),
          quanta(std::max(momentum * diameter, carried) * speed), quanta(momentum)};
}

void add_tally(Progress& progress, const Ledger& ledger) {
  for (int index = 0; index < integral_count; ++index) {
    add(progress.lap_sums[index], ledger.tally[index]);
    add(progress.lap_remainders[index], ledger.remainders[index]);
  }
  const EventCounts added{ledger.tally[tallied::collisions].value(), ledger.tally[tallied::wall_hits].value(),
                          ledger.tally[tallied::kicks].value()};
  progress.counts.collisions += added.collisions;
  progress.counts.wall_hits += added.wall_hits;
  progress.counts.kicks += added.kicks;
  progress.lap_collisions += added.collisions;
  progress.lap_events += added.events();
}

Observation observation_of(const Progress& progress, const Store& store, const Ledger& ledger) {
  Flat lap{};
  auto stage = std::bit_cast<Flat>(progress.finished);
  for (int index = 0; index < integral_count; ++index) {
    auto quanta = std::bit_cast<Wide>(progress.lap_sums[index]);
    auto remainder = std::bit_cast<Wide>(progress.lap_remainders[index]);
    if (index >= tallied::kinetic && index < tallied::wall_impulse) {
      quanta += widened(ledger.observation[index]);
      remainder += widened(ledger.observed_remainders[index]);
    }
    lap[index] = (static_cast<double>(quanta) + static_cast<double>(remainder) / remainder_parts) /
                 store.resolution.of(index);
    stage[index] += lap[index];
  }
  Totals totals{std::bit_cast<Integrals>(stage),
                two_words(ledger, observed::kinetic_energy, energy_resolution(ledger.largest_energy[0])),
                two_words(ledger, observed::potential_energy, energy_resolution(ledger.largest_energy[1]))};
  const double resolution = momentum_resolution(ledger.largest_energy[0], store.particles.total_mass);
  for (int axis = 0; axis < 3; ++axis)
    totals.momentum[axis] = two_words(ledger, observed::momentum + 2 * axis, resolution);
  return {totals, std::bit_cast<Integrals>(lap)};
}

}  // namespace carom
