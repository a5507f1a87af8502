#include "dynamics/state.hpp"

#include <algorithm>

#include "actions/held_temperature.hpp"
#include "carom/errors.hpp"
#include "dynamics/laps.hpp"
#include "dynamics/models.hpp"
#include "engine/body_statistics.hpp"
#include "engine/captures.hpp"
#include "engine/input_checks.hpp"
#include "engine/mobile_ids.hpp"
#include "engine/stage_kind.hpp"
#include "engine/stage_rules.hpp"
#include "engine/swings.hpp"

namespace carom {
namespace {

double twice_kinetic_energy(const System& system) {
  double sum = 0;
  for (std::size_t id = 0; id < system.size(); ++id)
    sum += system.is_fixed(id) ? 0 : system.mass[id] * dot(system.velocity[id], system.velocity[id]);
  return sum;
}

/// Wrapping would then change no bit, and is dear without a processor's newer instructions.
bool is_inside(const Box& box, Vec3 at) {
  return !box.tilt.any() && at.x >= 0 && at.x < box.length.x && at.y >= 0 && at.y < box.length.y &&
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

void add_spins(const System& system, State& state) {
  state.spins.resize(system.size());
  std::int64_t last_species = 0;
  double twice_energy = 0;
  double mass = 0;
  for (std::size_t id = 0; id < system.size(); ++id) {
    const Spin spin{system.spin.empty() ? Vec3{} : system.spin[id],
                    system.species.empty() ? 0 : system.species[id]};
    state.spins[id] = spin;
    last_species = std::max(last_species, spin.species);
    const Vec3 rim = system.radius[id] * spin.angular_velocity;
    twice_energy += system.mass[id] * dot(rim, rim);
    mass += system.mass[id];
  }
  state.progress.lap_start_rim_speed = std::sqrt(twice_energy / mass);
  state.materials.resize(std::max(
      {state.materials.size(), system.species_names.size(), static_cast<std::size_t>(last_species + 1)}));
}

/// Sets the particles moving with the box.
void add_flow(State& state) {
  state.progress.lap_start_edges = state.box.edges();
  const Rules<> rules = rules_of(state);
  for (std::size_t id = 0; id < state.flights.size(); ++id) {
    Flight& flight = state.flights[id];
    flight.velocity = flight.velocity + rules.flow(flight.position, flight.time);
    state.wanders.push_back({flight.position, unwrap(state.box, flight.position, state.wraps[id])});
  }
}

std::vector<FixedParticle> fixed_particles(const System& system) {
  std::vector<FixedParticle> fixed;
  for (std::size_t id = 0; id < system.size(); ++id) {
    Wraps ignored{};
    if (system.is_fixed(id))
      fixed.push_back({is_inside(system.box, system.position[id])
                           ? system.position[id]
                           : wrap(system.box, system.position[id], ignored),
                       system.radius[id], system.mass[id], static_cast<std::int32_t>(id),
                       system.species.empty() ? 0 : system.species[id]});
  }
  return fixed;
}

/// No particle of `system` is fixed.
State first_state(const System& system, std::vector<FixedParticle> fixed, const Physics& physics,
                  std::uint64_t seed, std::uint32_t stream, const std::vector<PairRestitution>& restitutions,
                  const std::vector<Drive>& drives, const Handovers& before) {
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
  state.materials = system.materials;
  state.restitutions = restitutions;
  state.drives = drives;
  if (!drives.empty()) state.species = system.species;
  state.obstacles = system.obstacles;
  state.fixed = std::move(fixed);
  state.interactions = {system.interactions.pairs, system.interactions.bonds, {}};
  if (system.interactions.plain()) state.interactions = {};
  if (physics.is_rough() || !restitutions.empty()) add_spins(system, state);
  for (std::size_t id = 0; id < count; ++id) {
    // Adding 0 makes -0 into 0. Its sign would outlive a flight only in models that skip gravity's terms.
    state.flights[id] = {system.position[id] + Vec3{}, 0, system.velocity[id] + Vec3{}, {}, -1};
    state.bodies[id] = {system.radius[id], system.mass[id]};
  }
  check_setting(state);

  Progress& progress = state.progress;
  progress.stretching = physics.stretching;
  for (const Action* action : actions_of(physics)) {
    if (const Handover* left = handover_for(*action, before)) action->take_over(*left, system, state);
  }

  // The first lap lasts about as long as a particle takes to cover its own diameter.
  const BodyStatistics statistics(state.bodies);
  progress.lap_start_speed = std::sqrt(twice_kinetic_energy(system) / statistics.total_mass);
  const double speed =
      std::max(progress.lap_start_speed, driven_speed(system.box, physics, statistics, never));
  progress.lap_length = speed > 0 ? power_of_two_below(2 * statistics.mean_radius / speed) : 1;
  progress.lap_length =
      std::min(progress.lap_length, longest_driven_lap(system.box, physics, progress.stretching));
  progress.clock = progress.lap_length;
  for (int wall = 0; wall < wall_count; ++wall)
    progress.wall_phases[wall] = physics.walls[wall].amplitude > 0 ? system.swings[wall].phase : 0;

  for (Flight& flight : state.flights) flight.time = progress.clock;
  if (physics.has_flow()) add_flow(state);
  for (const Action* action : actions_of(physics)) action->begin(system, state);
  if (!system.interactions.plain()) add_interactions(system, state);
  return state;
}

}  // namespace

State begin_stage(const System& system, const Physics& physics, std::uint64_t seed, std::uint32_t stream,
                  const std::vector<PairRestitution>& restitutions, const std::vector<Drive>& drives,
                  const Handovers& before) {
  check_arrays(system);
  if (has_unsettled_face(system, physics)) {
    System settled = system;
    settle_faces(settled, physics);
    return begin_stage(settled, physics, seed, stream, restitutions, drives, before);
  }
  if (!system.has_fixed_species())
    return first_state(system, {}, physics, seed, stream, restitutions, drives, before);
  const System mobile = mobile_part(system);
  if (mobile.size() == 0) throw InputError("every particle is fixed, so nothing can move");
  State state =
      first_state(mobile, fixed_particles(system), physics, seed, stream, restitutions, drives, before);
  std::vector<Bond> bonds = system.interactions.bonds;
  state.fixed_bonds = take_fixed_bonds(bonds, system);
  return state;
}

double end_stage(const State& state, System& system) {
  const Rules<> rules = rules_of(state);
  const double now = state.progress.clock;
  const double scale = rules.scale(now);
  const std::size_t count = state.flights.size();
  check_arrays(system);
  if (count + state.fixed.size() != system.size() || state.bodies.size() != count)
    throw InputError("a stage must end in a system of as many particles as it began with");

  StandingBox standing = standing_box(rules, now, true);
  const double folds = fold_tilt(standing.box, state.physics);
  const std::vector<std::int32_t> ids = system_ids(state);
  system.box = standing.box;
  system.wraps.resize(system.size());
  Models::choose<Place::cpu>(rules.features, [&]<Model M>(M /*model*/) {
    const auto own_rules = std::bit_cast<Rules<M>>(rules);
    for (std::size_t own = 0; own < count; ++own) {
      const std::int32_t id = ids[own];
      const Vec3 position = position_at(own_rules, state.flights[own], now) - standing.corner;
      system.wraps[id] = own < state.wraps.size() ? state.wraps[own] : Wraps{};
      fold(system.wraps[id], folds);
      system.position[id] =
          is_inside(system.box, position) ? position : wrap(system.box, position, system.wraps[id]);
      system.velocity[id] = peculiar_velocity_at(own_rules, state.flights[own], now);
      system.radius[id] = state.bodies[own].radius * scale;
    }
  });
  for (std::size_t own = 0; own < state.origins.size(); ++own) {
    const std::uint32_t origin = state.origins[own];
    system.radius[ids[own]] = state.bodies[origin].radius * scale;
    system.mass[ids[own]] = state.bodies[origin].mass;
    if (!state.species.empty()) system.species[ids[own]] = state.species[origin];
  }
  if (!state.spins.empty()) system.spin.resize(system.size());
  for (std::size_t own = 0; own < state.spins.size(); ++own)
    system.spin[ids[own]] = state.spins[own].angular_velocity;
  for (const FixedParticle& fixed : state.fixed) {
    system.position[fixed.id] = fixed.position - standing.corner;
    system.wraps[fixed.id] = {};
    system.velocity[fixed.id] = {};
    system.radius[fixed.id] = fixed.radius * scale;
  }
  // A box that has deformed has no rest position to go back to.
  const bool keeps_shape = !state.physics.has_flow() && state.physics.growth_rate == 0;
  system.swings = swings_at(state.physics, state.progress, keeps_shape ? system.swings : Swings{});
  for (Swing& swing : system.swings) swing.face = swing.displacement;
  system.obstacles = state.obstacles;
  for (Obstacle& obstacle : system.obstacles) obstacle.centre = obstacle.centre - standing.corner;
  if (!state.interactions.plain() || !state.fixed_bonds.empty()) {
    system.interactions = system_interactions(state);
    for (Bond& bond : system.interactions.bonds) {
      bond.shortest *= scale;
      bond.longest *= scale;
    }
  }
  for (const Action* action : actions_of(state.physics)) action->end(state, ids, system);
  if (state.physics.held_temperature == 0) return 1;
  const double factor = restore_temperature(kind_of(state), state.physics.held_temperature, system);
  for (std::size_t own = 0; own < state.spins.size(); ++own)
    system.spin[ids[own]] = factor * system.spin[ids[own]];
  return factor;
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
