#include "carom/state.hpp"

#include <algorithm>

#include "carom/dynamics/random.hpp"
#include "carom/errors.hpp"
#include "dynamics/laps.hpp"
#include "dynamics/models.hpp"
#include "engine/body_statistics.hpp"
#include "engine/captures.hpp"
#include "engine/input_checks.hpp"
#include "engine/stage_rules.hpp"

namespace carom {
namespace {

double twice_kinetic_energy(const System& system) {
  double sum = 0;
  for (std::size_t id = 0; id < system.size(); ++id)
    sum += system.mass[id] * dot(system.velocity[id], system.velocity[id]);
  return sum;
}

/// Wrapping would then change no bit, and is dear without a processor's newer instructions.
bool is_inside(const Box& box, Vec3 at) {
  return at.x >= 0 && at.x < box.length.x && at.y >= 0 && at.y < box.length.y &&
         (box.dimensions == 2 || (at.z >= 0 && at.z < box.length.z));
}

/// The finaliser of SplitMix64.
std::uint64_t mixed(std::uint64_t word) {
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27) * 0x94D049BB133111EB;
  return word ^ word >> 31;
}

std::uint64_t sides_word(const State& state, std::size_t id) {
  std::uint64_t word = 0;
  for_each_side_array(state, [&](const char* /*name*/, const auto& values) {
    word += id < values.size() ? digest_word(values[id]) : 0;
  });
  return word;
}

void add_interactions(const System& system, State& state) {
  const ShellTable table(system);
  // A search for close pairs takes long in a box that is too small.
  check_period(state, table);
  std::vector<Capture> captures = find_captures(system, table, state.physics.growth_rate);
  state.species = system.species;
  state.pair_energies = pair_energies_of(captures, table);
  state.interactions = {system.interactions.pairs, system.interactions.bonds, std::move(captures)};
  check_interactions(state, table);
}

}  // namespace

State begin_stage(const System& system, const Physics& physics, std::uint64_t seed, std::uint32_t stream) {
  check_arrays(system);
  const std::size_t count = system.size();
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
  for (std::size_t id = 0; id < count; ++id) {
    // Adding 0 makes -0 into 0. Its sign would outlive a flight only in models that skip gravity's terms.
    state.flights[id] = {system.position[id] + Vec3{}, 0, system.velocity[id] + Vec3{}, {}, -1};
    state.bodies[id] = {system.radius[id], system.mass[id]};
  }
  check_setting(state);

  // The first lap lasts about as long as a particle takes to cover its own diameter.
  const BodyStatistics statistics(state.bodies);
  Progress& progress = state.progress;
  progress.lap_start_speed = std::sqrt(twice_kinetic_energy(system) / statistics.total_mass);
  const double speed =
      std::max(progress.lap_start_speed, driven_speed(system.box, physics, statistics, never));
  progress.lap_length = speed > 0 ? power_of_two_below(2 * statistics.mean_radius / speed) : 1;
  progress.clock = progress.lap_length;

  for (std::size_t id = 0; id < count; ++id) {
    state.flights[id].time = progress.clock;
    if (physics.kick_rate == 0) continue;
    Timers& timers = state.timers[id];
    Random random(seed, stream, static_cast<std::uint32_t>(id), timers.draws++);
    timers.next_kick = progress.clock + random.exponential() / physics.kick_rate;
  }
  if (!system.interactions.plain()) add_interactions(system, state);
  return state;
}

void end_stage(const State& state, System& system) {
  const Rules<> rules = rules_of(state);
  const double now = state.progress.clock;
  const double scale = rules.scale(now);
  check_arrays(system);
  if (state.flights.size() != system.size() || state.bodies.size() != system.size())
    throw InputError("a stage must end in a system of as many particles as it began with");
  system.wraps = state.wraps;
  system.wraps.resize(system.size());
  Models::choose(rules.features, [&]<Model M>(M /*model*/) {
    const auto own_rules = std::bit_cast<Rules<M>>(rules);
    for (std::size_t id = 0; id < system.size(); ++id) {
      const Flight flight = advanced(own_rules, state.flights[id], now);
      system.position[id] = is_inside(state.box, flight.position)
                                ? flight.position
                                : wrap(state.box, flight.position, system.wraps[id]);
      system.velocity[id] = flight.velocity;
      system.radius[id] = state.bodies[id].radius * scale;
    }
  });
  if (!state.interactions.plain()) {
    system.interactions = state.interactions;
    for (Bond& bond : system.interactions.bonds) {
      bond.shortest *= scale;
      bond.longest *= scale;
    }
  }
  if (state.physics.held_temperature == 0) return;
  const double factor = holding_factor(rules, system.size(), twice_kinetic_energy(system) / 2);
  for (Vec3& velocity : system.velocity) velocity = factor * velocity;
}

std::uint64_t digest(const State& state) {
  // Each particle's hash is one long chain of multiplications, so several are worked out side by side.
  constexpr std::size_t batch = 8;
  std::uint64_t hash = 0;
  for (std::size_t first = 0; first < state.flights.size(); first += batch) {
    const std::size_t count = std::min(batch, state.flights.size() - first);
    std::array<std::uint64_t, batch> own{};
    const auto absorb = [&](auto word_of) {
      for (std::size_t k = 0; k < count; ++k) own[k] = mixed(own[k] ^ word_of(first + k));
    };
    // Adding 0 makes the two zeros one.
    const auto word = [](double value) { return bits_as<std::uint64_t>(value + 0.0); };
    absorb([&](std::size_t id) { return state.flights[id].partner.code + sides_word(state, id); });
    absorb([&](std::size_t id) { return word(state.flights[id].time); });
    CAROM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      absorb([&](std::size_t id) { return word(state.flights[id].position[axis]); });
      absorb([&](std::size_t id) { return word(state.flights[id].velocity[axis]); });
      absorb([&](std::size_t id) { return word(id < state.wraps.size() ? state.wraps[id][axis] : 0); });
    }
    for (std::size_t k = 0; k < count; ++k) hash = mixed(hash + own[k]);
  }
  return hash;
}

}  // namespace carom
