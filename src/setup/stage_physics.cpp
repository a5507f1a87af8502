#include "setup/stage_physics.hpp"

#include <algorithm>

#include "actions/action.hpp"
#include "actions/species_drives.hpp"

namespace carom {
namespace {

/// Friction alone would limit no impulse, so it then stops the sliding where it can.
Roughness roughness_of(std::optional<double> tangential_restitution, std::optional<double> friction) {
  const Roughness roughness{tangential_restitution.value_or(friction ? 0 : -1), friction.value_or(never)};
  return roughness.is_rough() ? roughness : Roughness{};
}

void add_walls(const StageConfig& stage, Physics& physics) {
  for (std::size_t index = 0; index < stage.walls.size(); ++index) {
    const WallConfig& wall = stage.walls[index];
    const auto inherited =
        stage.tangential_restitution > -1 || !wall.friction ? stage.tangential_restitution : std::nullopt;
    const auto friction = stage.friction > 0 || !wall.tangential_restitution ? stage.friction : std::nullopt;
    physics.walls[index] = {
        wall.restitution,
        roughness_of(wall.tangential_restitution ? wall.tangential_restitution : inherited,
                     wall.friction ? wall.friction : friction),
        wall.velocity, wall.amplitude, wall.frequency};
    physics.wall_restitution_speeds[index] = wall.restitution_speed.value_or(0);
  }
}

}  // namespace

Physics stage_physics(const StageConfig& stage) {
  Physics physics;
  physics.gravity = stage.gravity;
  physics.restitution = stage.restitution;
  physics.restitution_speed = stage.restitution_speed.value_or(0);
  physics.delta = stage.delta.value_or(0);
  physics.wall_temperature = stage.wall_temperature;
  physics.roughness = roughness_of(stage.tangential_restitution, stage.friction);
  physics.shear_rate = stage.shear_rate;
  add_walls(stage, physics);
  if (stage.compress && !compresses_along_axes(stage)) physics.growth_rate = stage.compress->rate;
  for (int axis = 0; stage.compress && axis < 3; ++axis)
    physics.stretching[axis] = stage.compress->axes[axis] ? -stage.compress->rate : 0;
  for (const Action* action : every_action()) action->plan(stage, physics);
  if (stage.gravity != Vec3{} || kind_of(stage, physics, {}, {}).may_collapse)
    physics.contact_time = stage.contact_time.value_or(default_contact_time);
  return physics;
}

StageKind kind_of(const StageConfig& stage, const Physics& physics, const System& system,
                  const StartFlow& flow) {
  const auto is_lossy = [](const PairRestitutionConfig& pair) { return pair.restitution < 1; };
  return kind_of(StageFacts{.box = system.box,
                            .physics = physics,
                            .mobile_particles = mobile_count(system),
                            .obstacles = system.obstacles,
                            .has_fixed_particles = system.has_fixed_species() || stage.tether,
                            .has_lossy_pair = std::ranges::any_of(stage.pair_restitutions, is_lossy),
                            .awaits_change = stage.stop.has_value(),
                            .start_flow = flow,
                            .is_wet = system.interactions.is_wet(),
                            .drives_by_species = drives_by_species(stage),
                            .bathed_share = bathed_share(stage, system),
                            .pulls_one_particle = pulls_one_particle(stage, system),
                            .has_several_species = system.species_names.size() > 1});
}

StageKind kind_of(const StageConfig& stage) { return kind_of(stage, stage_physics(stage), {}, {}); }

}  // namespace carom
