#include "carom/state.hpp"

#include <algorithm>

#include "carom/dynamics/laps.hpp"
#include "carom/dynamics/random.hpp"
#include "carom/errors.hpp"
#include "engine/makeup.hpp"
#include "engine/stage_rules.hpp"

namespace carom {
namespace {

double twice_kinetic_energy(const System& system) {
  double sum = 0;
  for (std::size_t id = 0; id < system.size(); ++id)
    sum += system.mass[id] * dot(system.velocity[id], system.velocity[id]);
  return sum;
}

/// The finaliser of SplitMix64.
std::uint64_t mixed(std::uint64_t word) {
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27) * 0x94D049BB133111EB;
  return word ^ word >> 31;
}

}  // namespace

State begin_stage(const System& system, const Physics& physics, std::uint64_t seed, std::uint32_t stream) {
  const std::size_t count = system.size();
  if (count == 0 || count > max_particles) throw InputError("a system needs from 1 to 500,000,000 particles");
  if (system.velocity.size() != count || system.radius.size() != count || system.mass.size() != count) {
    throw InputError("a system needs a position, velocity, radius and mass for every particle");
  }
  State state{system.box,
              physics,
              seed,
              stream,
              {},
              std::vector<Flight>(count),
              std::vector<Timers>(count),
              system.wraps,
              std::vector<Body>(count)};
  state.wraps.resize(count);
  for (std::size_t id = 0; id < count; ++id) state.bodies[id] = {system.radius[id], system.mass[id]};

  // The first lap lasts about as long as a particle takes to cover its own diameter.
  const Makeup makeup(state.bodies);
  Progress& progress = state.progress;
  progress.lap_start_speed = std::sqrt(twice_kinetic_energy(system) / makeup.total_mass);
  const double speed = std::max(progress.lap_start_speed, driven_speed(system.box, physics, makeup, never));
  progress.lap_length = speed > 0 ? power_of_two_below(2 * makeup.mean_radius / speed) : 1;
  progress.clock = progress.lap_length;

  for (std::size_t id = 0; id < count; ++id) {
    state.flights[id] = {system.position[id], progress.clock, system.velocity[id], {}, -1};
    if (physics.kick_rate == 0) continue;
    Timers& timers = state.timers[id];
    Random random(seed, stream, static_cast<std::uint32_t>(id), timers.draws++);
    timers.next_kick = progress.clock + random.exponential() / physics.kick_rate;
  }
  return state;
}

void end_stage(const State& state, System& system) {
  const Rules rules = rules_of(state);
  const double now = state.progress.clock;
  system.wraps = state.wraps;
  for (std::size_t id = 0; id < system.size(); ++id) {
    const Flight flight = advanced(rules, state.flights[id], now);
    system.position[id] = wrap(state.box, flight.position, system.wraps[id]);
    system.velocity[id] = flight.velocity;
    system.radius[id] = state.bodies[id].radius * rules.scale(now);
  }
  const double factor = holding_factor(rules, system.size(), twice_kinetic_energy(system) / 2);
  for (Vec3& velocity : system.velocity) velocity = factor * velocity;
}

std::uint64_t digest(const State& state) {
  std::uint64_t hash = 0;
  for (std::size_t id = 0; id < state.flights.size(); ++id) {
    const Flight& flight = state.flights[id];
    std::uint64_t own = mixed(flight.partner.code + (state.timers[id].draws << 32));
    // Adding 0 makes the two zeros one.
    const auto absorb = [&own](double value) { own = mixed(own ^ bits_as<std::uint64_t>(value + 0.0)); };
    absorb(flight.time);
    for (int axis = 0; axis < 3; ++axis) {
      absorb(flight.position[axis]);
      absorb(flight.velocity[axis]);
      absorb(state.wraps[id][axis]);
    }
    hash = mixed(hash + own);
  }
  return hash;
}

}  // namespace carom
