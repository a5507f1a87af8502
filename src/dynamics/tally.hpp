#pragma once

// What events and flights add to the integrals. Each share is rounded to a whole number of quanta before it
// is added, so the sums do not depend on the order of the additions.
//
// A quantum is fixed when a lap begins, and is far too coarse if the lap turns out much shorter or slower
// than foreseen, as the first one of a jammed packing does. So the remainders of small shares are summed too.

#include "dynamics/integrals.hpp"
#include "dynamics/pairs/pair_rule.hpp"
#include "dynamics/surfaces/bounce.hpp"

namespace carom {

/// Where each quantity stands in `EventSums`: the members of `Integrals` in order, then the counts. The
/// impulses on surfaces are too many for a thread to hold, and go straight to shared counters.
namespace tallied {
inline constexpr int virial = 0;
inline constexpr int kinetic = 6;
inline constexpr int energy_current = 12;
inline constexpr int wall_impulse = 15;
inline constexpr int pair_energy = 21;
inline constexpr int energy_put_in = 22;
inline constexpr int energy_dissipated = 23;
inline constexpr int rotational_energy = 24;
inline constexpr int by_threads = 25;
inline constexpr int surface_energy = integral_count - surface::count;
inline constexpr int surface_virial = surface_energy - 2;
inline constexpr int fixed_hits = surface_energy - 1;
inline constexpr int collisions = by_threads;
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
  double energy = 1;

  [[nodiscard]] double of(int index) const {
    if (index >= tallied::surface_energy) return energy;
    if (index >= tallied::surface_virial) return index == tallied::surface_virial ? virial : 1;
    if (index >= tallied::by_threads) return wall_impulse;
    if (index == tallied::energy_put_in || index == tallied::energy_dissipated) return energy;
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
  /// Their time integrals.
  double pair_energy = 0;
  double rotational_energy = 0;
  /// What the flow did to its energy relative to the flow.
  double work = 0;
};

template <Model M>
CAROM_HD Carried carried(const Rules<M>& rules, const Mover& mover, double until) {
  const Flight& flight = mover.flight;
  const double mass = mover.body.mass;
  const double duration = until - flight.time;
  Vec3 velocity = rules.uses(Feature::gravity)
                      ? scaled_add(0.5 * duration, rules.physics.gravity, flight.velocity)
                      : flight.velocity;
  Vec3 change = duration * rules.physics.gravity;
  double work = 0;
  if (rules.uses(Feature::deformation)) {
    const double fall = dot(change, velocity);
    const Vec3 first = peculiar_velocity_at(rules, flight, flight.time);
    change = peculiar_velocity_at(rules, flight, until) - first;
    velocity = scaled_add(0.5, change, first);
    work = mass * (dot(change, velocity) - fall);
  }
  Carried result{outer_square(mass * duration, velocity),
                 0.5 * mass * duration * dot(velocity, velocity) * velocity};
  result.work = work;
  if (rules.uses(Feature::gravity) || rules.uses(Feature::deformation)) {
    const Tensor spread = outer_square(mass * duration / 12, change);
    for (int k = 0; k < 6; ++k) result.momentum[k] += spread[k];
  }
  if (rules.uses(Feature::spin))
    result.rotational_energy =
        duration * rotational_energy(rules, mover, {0, 0, -0.5 * rules.physics.shear_rate});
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
  if constexpr (M::features().has(Feature::spin)) {
    tally.add(tallied::rotational_energy, std::array{resolution.pair_energy * flow.rotational_energy}, size);
    tally.sums[tallied::energy_put_in] += whole(resolution.energy * flow.work);
  }
}

/// r (x) dp, made symmetric, times a factor.
CAROM_HD Tensor virial_of(double factor, const Impact& impact, bool has_tangential_part) {
  Tensor virial = outer_square(factor * impact.strength, impact.offset);
  if (!has_tangential_part) return virial;
  const Vec3 r = 0.5 * factor * impact.offset;
  const Vec3 p = impact.tangential;
  const Tensor rough{2 * r.x * p.x,         2 * r.y * p.y,         2 * r.z * p.z,
                     r.x * p.y + r.y * p.x, r.x * p.z + r.z * p.x, r.y * p.z + r.z * p.y};
  for (int k = 0; k < 6; ++k) virial[k] += rough[k];
  return virial;
}

/// The work that a delta, growth and the flow do in a pair's event.
template <Model M>
CAROM_HD double work_of(const Rules<M>& rules, const Impact& impact, double time) {
  double work = impact.put_in;
  if (rules.uses(Feature::growth))
    work +=
        impact.strength * dot(impact.offset, impact.offset) * (rules.physics.growth_rate / rules.scale(time));
  if (rules.uses(Feature::deformation))
    work -=
        dot(scaled_add(impact.strength, impact.offset, impact.tangential), rules.flow(impact.offset, time));
  return work;
}

/// Applies a pair's event, and tallies it and the two flights that it ends. Swapping the pair adds the same
/// numbers.
template <class AnyAccumulator, Model M>
CAROM_HD Impact tally_pair_event(const AnyAccumulator& tally, const Rules<M>& rules,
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
  flow.rotational_energy += other.rotational_energy;
  flow.work += other.work;
  add_carried<M>(tally, resolution, flow);

  const Tensor virial = virial_of(resolution.virial, impact, rules.uses(Feature::spin));
  tally.add(tallied::virial, virial, std::fabs(virial[0] + virial[1] + virial[2]));
  tally.sums[tallied::collisions] += is_collision(impact.passage) ? 1 : 0;
  tally.sums[tallied::step_events] += is_collision(impact.passage) ? 0 : 1;
  if (rules.uses(Feature::contact_times) || rules.uses(Feature::spin) || rules.uses(Feature::grain_laws))
    tally.sums[tallied::energy_dissipated] += whole(resolution.energy * impact.dissipated);
  if (rules.uses(Feature::growth) || rules.uses(Feature::deformation) || rules.uses(Feature::grain_laws))
    tally.sums[tallied::energy_put_in] += whole(resolution.energy * work_of(rules, impact, time));
  return impact;
}

/// A hit on a surface, as `Integrals::virial` counts it. `change` is that of the particle's velocity.
template <Model M>
CAROM_HD Impact impact_of_hit(const Rules<M>& rules, const Mover& moved, Vec3 change, const Touch& touch) {
  Vec3 normal = touch.normal;
  double lever = moved.body.radius;
  bool is_thermal = touch.temperature > 0;
  if (rules.uses(Feature::surfaces)) {
    if (touch.surface == surface::fixed_particles)
      lever = touch.tether_limit != 0 ? touch.tether_limit : lever + rules.scenery.fixed[touch.index].radius;
  } else {
    const auto wall = static_cast<int>(moved.flight.partner.index() - Partner::first_wall);
    normal = {wall / 2 == 0 ? inward_sign(wall) : 0, wall / 2 == 1 ? inward_sign(wall) : 0,
              wall / 2 == 2 ? inward_sign(wall) : 0};
    is_thermal = true;
  }
  lever *= rules.scale(moved.flight.time);
  const double push = dot(change, normal);
  // Making the tensor symmetric halves the tangential part. Friction's torque makes up for that, and a
  // thermal wall has none.
  return {lever * normal, moved.body.mass * push / lever, Passage::collision,
          (is_thermal ? 2 : 1) * moved.body.mass * scaled_add(-push, normal, change)};
}

/// `surfaces` are the shared counters of the integrals from `tallied::by_threads` on.
template <class AnyAccumulator, Model M, class SharedCounter>
CAROM_HD void tally_solo_event(const AnyAccumulator& tally, SharedCounter* surfaces, const Rules<M>& rules,
                               const Resolution& resolution, const Mover& before, const Mover& moved,
                               const Touch& touch) {
  const Flight& after = moved.flight;
  add_carried<M>(tally, resolution, carried(rules, before, after.time));
  const Vec3 change = after.velocity - velocity_at(rules, before.flight, after.time);
  const Vec3 mean_velocity = scaled_add(-0.5, change, peculiar_velocity_at(rules, after, after.time));
  const double gained = before.body.mass * dot(change, mean_velocity) +
                        (rotational_energy(rules, moved) - rotational_energy(rules, before));
  tally.sums[tallied::energy_put_in] += whole(resolution.energy * (gained + touch.dissipated));

  if (rules.uses(Feature::surfaces) && after.partner.index() != Partner::kick) {
    tally.sums[tallied::energy_dissipated] += whole(resolution.energy * touch.dissipated);
    const Vec3 taken = -resolution.wall_impulse * before.body.mass * change;
    if (touch.surface == surface::container) surfaces->add_together(whole(-dot(taken, touch.normal)));
    CAROM_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      surfaces[1 + 3 * touch.surface + axis].add_together(whole(taken[axis]));
    if (touch.surface == surface::fixed_particles) {
      tally.sums[tallied::collisions] += touch.tether_limit == 0 ? 1 : 0;
      tally.sums[tallied::step_events] += touch.tether_limit == 0 ? 0 : 1;
      surfaces[tallied::fixed_hits - tallied::by_threads].add_together(1);
    }
    tally.sums[tallied::wall_hits] +=
        touch.surface >= wall_count && touch.surface != surface::fixed_particles ? 1 : 0;
  }
  if (after.partner.index() != Partner::kick) {
    const Tensor virial = virial_of(resolution.virial, impact_of_hit(rules, moved, change, touch), true);
    const double size = virial[0] + virial[1] + virial[2];
    tally.add(tallied::virial, virial, std::fabs(size));
    surfaces[tallied::surface_virial - tallied::by_threads].add_together(whole(size));
    const int struck = rules.uses(Feature::surfaces)
                           ? touch.surface
                           : static_cast<int>(after.partner.index() - Partner::first_wall);
    surfaces[tallied::surface_energy - tallied::by_threads + struck].add_together(
        whole(resolution.energy * gained));
  }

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
