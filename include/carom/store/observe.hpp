#pragma once

// Passes over all particles that belong to neither engine.

#include "carom/dynamics/laps.hpp"
#include "carom/store/store.hpp"

namespace carom {

/// A particle's kinetic and potential energy.
CAROM_HD std::array<double, 2> energies(const Store& store, int slot, double now) {
  const Rules& rules = store.rules;
  const Flight& flight = store.particles.flights[slot];
  const double mass = store.particles.body(slot).mass;
  const Vec3 velocity = velocity_at(rules, flight, now);
  double potential = 0;
  if (rules.has_gravity) {
    const Wraps& wraps = store.particles.wraps_by_id[store.particles.ids[slot]];
    potential = -mass * dot(rules.physics.gravity, unwrap(rules.box, position_at(rules, flight, now), wraps));
  }
  return {0.5 * mass * dot(velocity, velocity), potential};
}

struct FindLargestEnergies {
  double now;

  CAROM_HD void operator()(const Store& store, int slot) const {
    const auto energy = energies(store, slot, now);
    atomic_max(store.ledger->largest_energy.data(), ordered(energy[0]));
    if (store.rules.has_gravity) atomic_max(&store.ledger->largest_energy[1], ordered(std::fabs(energy[1])));
  }
};

/// An energy is summed as two words of 30 bits each, scaled to the largest term.
inline constexpr double energy_word = 0x1p30;

CAROM_HD double energy_resolution(std::uint64_t largest) {
  const double power_below = from_ordered(largest & ordered(never));
  return energy_word / greater(power_below, 0x1p-900);
}

/// Sums the energies, and what the open flights have carried so far.
struct Observe {
  static constexpr int width = observed::count;
  double now;

  CAROM_HD void operator()(const Store& store, int slot, Sums<width>& sums) const {
    const Flight& flight = store.particles.flights[slot];
    add_carried(sums, store.resolution, carried(store.rules, flight, store.particles.body(slot).mass, now));
    const auto energy = energies(store, slot, now);
    for (std::size_t kind = 0; kind < 2; ++kind) {
      const double quanta = energy[kind] * energy_resolution(store.ledger->largest_energy[kind]);
      sums[2 * kind] += whole(quanta);
      sums[2 * kind + 1] += whole((quanta - std::rint(quanta)) * energy_word);
    }
  }
};

struct StartLap {
  LapChange change;

  CAROM_HD void operator()(const Store& store, int slot) const {
    const Particles& particles = store.particles;
    restart_clock(store.rules, change, particles.flights[slot], particles.wraps_by_id[particles.ids[slot]]);
    if (particles.timers != nullptr) restart_clock(change, particles.timers[slot]);
  }
};

/// Writes positions and then velocities, by id, over the log.
struct TakeSnapshot {
  double now;

  CAROM_HD static Vec3* positions(const Store& store) { return reinterpret_cast<Vec3*>(store.log.flights); }
  CAROM_HD static Vec3* velocities(const Store& store) { return positions(store) + store.particles.count; }

  CAROM_HD void operator()(const Store& store, int slot) const {
    const Flight flight = advanced(store.rules, store.particles.flights[slot], now);
    const std::uint32_t id = store.particles.ids[slot];
    positions(store)[id] = unwrap(store.rules.box, flight.position, store.particles.wraps_by_id[id]);
    velocities(store)[id] = flight.velocity;
  }
};

/// Writes the flights and timers, by id, over the log.
struct GatherState {
  CAROM_HD void operator()(const Store& store, int slot) const {
    Mover mover = store.particles.mover(slot);
    mover.flight.partner = store.particles.by_id(mover.flight.partner);
    mover.flight.previous = -1;
    store.log.put(static_cast<int>(store.particles.ids[slot]), mover);
  }
};

}  // namespace carom
