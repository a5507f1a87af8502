#include "simulation/checkpoint_particles.hpp"

#include "carom/config.hpp"
#include "engine/mobile_ids.hpp"
#include "simulation/stage_end.hpp"

namespace carom {

System starting_system_of(const Checkpoint& checkpoint) {
  const State& state = checkpoint.state;
  System system;
  system.box = state.box;
  system.species = checkpoint.species;
  system.species_names = checkpoint.species_names;
  system.materials = state.materials;
  system.obstacles = state.obstacles;
  system.spin = checkpoint.idle_spins;
  system.direction = checkpoint.idle_directions;
  system.swings = checkpoint.swings;
  const std::vector<std::int32_t> ids = system_ids(state);
  system.interactions = system_interactions(state);
  const auto resize = [&](auto&... arrays) { (arrays.resize(ids.size()), ...); };
  resize(system.position, system.wraps, system.velocity, system.radius, system.mass);
  for (std::size_t own = 0; own < state.flights.size(); ++own) {
    const std::int32_t id = ids[own];
    system.position[id] = state.flights[own].position;
    if (!state.wraps.empty()) system.wraps[id] = state.wraps[own];
    system.velocity[id] = state.flights[own].velocity;
    system.radius[id] = state.bodies[own].radius;
    system.mass[id] = state.masses.empty() ? state.bodies[own].mass : state.masses[own];
  }
  for (const FixedParticle& fixed : state.fixed) {
    system.position[fixed.id] = fixed.position;
    system.radius[fixed.id] = fixed.radius;
    system.mass[fixed.id] = fixed.mass;
  }
  return system;
}

StoredFrame frame_of(const Checkpoint& checkpoint) {
  StoredFrame frame{0, 0, checkpoint.summary.stages.size(), starting_system_of(checkpoint)};
  for (const StageSummary& earlier : checkpoint.summary.stages) {
    frame.time += earlier.time;
    frame.collisions += earlier.collisions;
  }
  frame.time += checkpoint.state.progress.time;
  frame.collisions += checkpoint.state.progress.counts.collisions;
  const Config config = parse_config({checkpoint.config, "the checkpoint", {}});
  move_to_state(config.stages.at(frame.stage), checkpoint.state, frame.system);
  if (checkpoint.state.physics.renewal.is_brownian()) frame.system.velocity.clear();
  return frame;
}

}  // namespace carom
