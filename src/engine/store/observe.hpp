#pragma once

// Passes over all particles that belong to neither engine.

#include "dynamics/laps.hpp"
#include "engine/store/store.hpp"

namespace carom {

/// A particle's kinetic, potential, pair and rotational energy.
template <Model M>
CAROM_HD std::array<double, 4> energies(const Store<M>& store, int slot, double now) {
  const Rules<M>& rules = store.rules;
  const Flight flight = fetch(store.particles.flights + slot);
  const double mass = store.particles.body(slot).mass;
  const Vec3 velocity = peculiar_velocity_at(rules, flight, now);
  double potential = 0;
  if (rules.uses(Feature::gravity)) {
    const Wraps& wraps = store.particles.wraps_by_id[store.particles.ids[slot]];
    potential = -mass * dot(rules.physics.gravity, unwrap(rules.box, position_at(rules, flight, now), wraps));
  }
  const PairEnergy pair_energy = store.particles.sides.load(slot);
  return {0.5 * mass * dot(velocity, velocity), potential, pair_energy.value,
          rules.uses(Feature::spin) ? rotational_energy(rules, store.particles.mover(slot)) : 0};
}

struct FindLargestEnergies {
  double now;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int slot) const {
    const auto energy = energies(store, slot, now);
    atomic_max_together(store.counters->largest_energy.data(), ordered(energy[0]));
    if (store.rules.uses(Feature::gravity))
      atomic_max_together(&store.counters->largest_energy[1], ordered(std::fabs(energy[1])));
    if constexpr (has_shells<M>)
      atomic_max_together(&store.counters->largest_energy[2], ordered(std::fabs(energy[2])));
    if (store.rules.uses(Feature::spin))
      atomic_max_together(&store.counters->largest_energy[3], ordered(energy[3]));
  }
};

/// An energy is summed as two words of 30 bits each, scaled to the largest term.
inline constexpr double energy_word = 0x1p30;

CAROM_HD double energy_resolution(std::uint64_t largest) {
  const double power_below = from_ordered(largest & ordered(never));
  return energy_word / greater(power_below, 0x1p-900);
}

/// No particle's momentum exceeds that of the whole mass with the largest kinetic energy.
CAROM_HD double momentum_resolution(std::uint64_t largest_energy, double total_mass) {
  // The square of a speed, or an energy, may have underflowed.
  const double energy = greater(from_ordered(largest_energy), 0x1p-1000 * greater(total_mass, 1.0));
  return energy_resolution(ordered(std::sqrt(2 * total_mass) * std::sqrt(energy)));
}

/// Sums the energies, the momentum, and what the open flights have carried so far.
struct Observe {
  static constexpr int width = observed::count;
  double now;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int slot, Sums<width>& sums) const {
    const Mover mover = store.particles.mover(slot);
    add_carried<M>(Accumulator<width, Counter>{sums, store.counters->observed_remainders.data()},
                   store.resolution, carried(store.rules, mover, now));
    const auto add_two_words = [&](int first, double quanta) {
      sums[first] += whole(quanta);
      sums[first + 1] += whole((quanta - std::rint(quanta)) * energy_word);
    };
    const auto energy = energies(store, slot, now);
    const auto& largest = store.counters->largest_energy;
    add_two_words(observed::kinetic_energy, energy[0] * energy_resolution(largest[0]));
    add_two_words(observed::potential_energy, energy[1] * energy_resolution(largest[1]));
    if constexpr (has_shells<M>)
      add_two_words(observed::pair_energy, energy[2] * energy_resolution(largest[2]));
    if (store.rules.uses(Feature::spin))
      add_two_words(observed::rotational_energy, energy[3] * energy_resolution(largest[3]));
    const Vec3 momentum = mover.body.mass * peculiar_velocity_at(store.rules, mover.flight, now);
    const double resolution = momentum_resolution(largest[0], store.particles.total_mass);
    CAROM_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      add_two_words(observed::momentum + 2 * axis, momentum[axis] * resolution);
  }
};

struct TakeTotals {
  double now = 0;

  CAROM_TEAM_CODE
  template <class Team, class World>
  CAROM_HD void run(Team& team, const World& world) const {
    team.each(world, world.particles.count, FindLargestEnergies{now});
    team.sum(world, world.particles.count, Observe{now}, world.counters->observation.data());
  }
};

/// Makes a pass of a phase that visits each slot.
template <class Phase>
struct OverSlots {
  CAROM_TEAM_CODE
  template <class Team, class World>
  CAROM_HD void run(Team& team, const World& world) const {
    team.each(world, world.particles.count, static_cast<const Phase&>(*this));
  }
};

struct StartLap {
  LapChange change;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int slot) const {
    const Particles<M>& particles = store.particles;
    const Id id = particles.ids[slot];
    Flight flight = fetch(particles.flights + slot);
    restart_clock(store.rules, change, flight, particles.wraps_by_id[id], particles.path_of(id));
    deposit(particles.flights + slot, flight, Write::paired);
    Sides sides = particles.sides.load(slot);
    restart_clock(change, sides);
    particles.sides.store(slot, sides);
  }
};

/// Writes positions and then velocities, by id, over the log.
struct TakeSnapshot : OverSlots<TakeSnapshot> {
  double now;
  /// Each is null if the stage lacks it.
  Vec3* spins;
  Vec3* unconvected;

  template <Model M>
  CAROM_HD static Vec3* positions(const Store<M>& store) {
    return reinterpret_cast<Vec3*>(store.log.flights);
  }
  template <Model M>
  CAROM_HD static Vec3* velocities(const Store<M>& store) {
    return positions(store) + store.particles.count;
  }

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int slot) const {
    const Flight flight = advanced(store.rules, store.particles.flights[slot], now);
    const Id id = store.particles.ids[slot];
    const Rules<M>& rules = store.rules;
    const auto [box, corner] = standing_box(rules, now);
    positions(store)[number_of(id)] = unwrap(box, flight.position, store.particles.wraps_by_id[id]) - corner;
    velocities(store)[number_of(id)] =
        rules.uses(Feature::deformation) ? peculiar_velocity_at(rules, flight, now) : flight.velocity;
    if (rules.uses(Feature::spin))
      spins[number_of(id)] = static_cast<Spin>(store.particles.sides.load(slot)).angular_velocity;
    if (rules.uses(Feature::deformation) && unconvected != nullptr)
      unconvected[number_of(id)] =
          unconvected_position(rules, store.particles.path_of(id), store.particles.flights[slot], now);
  }
};

/// Writes the flights and side arrays, by id, over the log.
struct GatherState : OverSlots<GatherState> {
  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int slot) const {
    Mover mover = store.particles.mover(slot);
    mover.flight.partner = store.particles.by_id(mover.flight.partner);
    mover.flight.previous = -1;
    store.log.put(static_cast<int>(store.particles.ids[slot]), mover);
  }
};

}  // namespace carom
