#pragma once

// What events and flights add to the integrals. Each share is rounded to a whole number of quanta before it
// is added, so the sums do not depend on the order of the additions.
//
// A quantum is fixed when a lap begins, and is far too coarse if the lap turns out much shorter or slower
// than foreseen, as the first one of a jammed packing does. So the remainders of small shares are summed too.

#include "carom/dynamics/integrals.hpp"
#include "dynamics/pairs/pair_rule.hpp"

namespace carom {

/// Where each quantity stands in `EventSums`: the members of `Integrals` in order, then the counts.
namespace tallied {
inline constexpr int virial = 0;
inline constexpr int kinetic = 6;
inline constexpr int energy_current = 12;
inline constexpr int wall_impulse = 15;
inline constexpr int pair_energy = 21;
inline constexpr int collisions = integral_count;
inline constexpr int wall_hits = collisions + 1;
inline constexpr int kicks = collisions + 2;
inline constexpr int step_events = collisions + 3;
inline constexpr int count = collisions + 4;
}  // namespace tallied

/// Two's-complement sums.
template <int Width>
using Sums = std::array<std::uint64_t, Width>;
using EventSums = Sums<tallied::count>;

/// Quanta in one unit of each integral: powers of two, fixed for a lap.
struct Resolution {
  double virial = 1;
  double kinetic = 1;
  double energy_current = 1;
  double wall_impulse = 1;
  double pair_energy = 1;

  [[nodiscard]] double of(int index) const {
    return index < tallied::kinetic          ? virial
           : index < tallied::energy_current ? kinetic
           : index < tallied::wall_impulse   ? energy_current
           : index < tallied::pair_energy    ? wall_impulse
                                             : pair_energy;
  }
};

CAROM_HD std::uint64_t whole(double quanta) { return static_cast<std::uint64_t>(std::llrint(quanta)); }

/// A share of fewer quanta than this keeps its remainder, in so many parts of a quantum.
inline constexpr double few_quanta = 256;
inline constexpr double remainder_parts = 0x1p46;

template <class SharedCounter, std::size_t Count>
CAROM_COLD void add_remainders(SharedCounter* remainders, std::array<double, Count> quanta) {
  for (const double share : quanta) remainders++->add(whole((share - std::rint(share)) * remainder_parts));
}

/// Adds shares to one thread's sums, and their rare remainders to counters that all threads share.
template <std::size_t Width, class SharedCounter>
struct Accumulator {
  std::array<std::uint64_t, Width>& sums;
  SharedCounter* remainders;

  /// `size` is the order of the whole share, in quanta.
  template <std::size_t Count>
  CAROM_HD void add(int first, const std::array<double, Count>& quanta, double size) const {
    CAROM_UNROLL
    for (std::size_t k = 0; k < Count; ++k) sums[first + k] += whole(quanta[k]);
    if (size < few_quanta && size != 0) add_remainders(remainders + first, quanta);
  }
};

CAROM_HD Tensor outer_square(double factor, Vec3 a) {
  const Vec3 b = factor * a;
  return {a.x * b.x, a.y * b.y, a.z * b.z, a.x * b.y, a.x * b.z, a.y * b.z};
}

/// The momentum and energy that a particle carries along a flight.
struct Carried {
  Tensor momentum{};
  Vec3 energy;
  /// Its time integral.
  double pair_energy = 0;
};

template <Model M>
CAROM_HD Carried carried(const Rules<M>& rules, const Mover& mover, double until) {
  const Flight& flight = mover.flight;
  const double mass = mover.body.mass;
  const double duration = until - flight.time;
  const Vec3 velocity = rules.uses(Feature::gravity)
                            ? scaled_add(0.5 * duration, rules.physics.gravity, flight.velocity)
                            : flight.velocity;
  Carried result{outer_square(mass * duration, velocity),
                 0.5 * mass * duration * dot(velocity, velocity) * velocity};
  if (rules.uses(Feature::gravity)) {
    const Tensor spread = outer_square(mass * duration / 12, duration * rules.physics.gravity);
    for (int k = 0; k < 6; ++k) result.momentum[k] += spread[k];
  }
  if constexpr (has_shells<M>) {
    result.pair_energy = duration * static_cast<const PairEnergy&>(mover.sides).value;
    result.energy = scaled_add(result.pair_energy, velocity, result.energy);
  }
  return result;
}

template <Model M, class AnyAccumulator>
CAROM_HD void add_carried(const AnyAccumulator& tally, const Resolution& resolution, const Carried& flow) {
  Tensor momentum{};
  for (int k = 0; k < 6; ++k) momentum[k] = resolution.kinetic * flow.momentum[k];
  const Vec3 energy = resolution.energy_current * flow.energy;
  const double size = momentum[0] + momentum[1] + momentum[2];
  tally.add(tallied::kinetic, momentum, size);
  tally.add(tallied::energy_current, std::array{energy.x, energy.y, energy.z}, size);
  if constexpr (has_shells<M>) {
    const double quanta = resolution.pair_energy * flow.pair_energy;
    tally.add(tallied::pair_energy, std::array{quanta}, size);
  }
}

/// Applies a pair's event, and tallies it and the two flights that it ends. Swapping the pair adds the same
/// numbers.
template <class AnyAccumulator, Model M>
CAROM_HD Passage tally_pair_event(const AnyAccumulator& tally, const Rules<M>& rules,
                                  const Resolution& resolution, const typename M::Pair& pair, Mover& a,
                                  Mover& b, double time, std::uint32_t parity) {
  Carried flow = carried(rules, a, time);
  const Carried other = carried(rules, b, time);
  const Vec3 before = velocity_at(rules, a.flight, time) + velocity_at(rules, b.flight, time);
  const Impact impact = pair.apply(rules, a, b, time, parity);
  // Half the difference of the two energy changes: what passes from b to a. A step changes both alike.
  const double passed =
      0.25 * impact.strength * dot(impact.offset, before + (a.flight.velocity + b.flight.velocity));
  for (int k = 0; k < 6; ++k) flow.momentum[k] += other.momentum[k];
  flow.energy = scaled_add(passed, impact.offset, flow.energy + other.energy);
  flow.pair_energy += other.pair_energy;
  add_carried<M>(tally, resolution, flow);

  const Tensor virial = outer_square(resolution.virial * impact.strength, impact.offset);
  tally.add(tallied::virial, virial, std::fabs(virial[0] + virial[1] + virial[2]));
  tally.sums[tallied::collisions] += impact.passage == Passage::collision ? 1 : 0;
  tally.sums[tallied::step_events] += impact.passage == Passage::collision ? 0 : 1;
  return impact.passage;
}

template <class AnyAccumulator, Model M>
CAROM_HD void tally_solo_event(const AnyAccumulator& tally, const Rules<M>& rules,
                               const Resolution& resolution, const Mover& before, const Flight& after) {
  add_carried<M>(tally, resolution, carried(rules, before, after.time));
  const Vec3 change = after.velocity - velocity_at(rules, before.flight, after.time);
  // A loop with constant indices keeps the tally in registers.
  for (int wall = 0; wall < wall_count; ++wall) {
    if (after.partner.index() != Partner::first_wall + wall) continue;
    const double impulse = resolution.wall_impulse * before.body.mass * std::fabs(change[wall / 2]);
    tally.add(tallied::wall_impulse + wall, std::array{impulse}, impulse);
    ++tally.sums[tallied::wall_hits];
  }
  if (after.partner.index() == Partner::kick) ++tally.sums[tallied::kicks];
}

}  // namespace carom
