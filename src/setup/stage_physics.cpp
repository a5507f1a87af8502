#include "setup/stage_physics.hpp"

#include <algorithm>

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
  }
}

}  // namespace

Physics stage_physics(const StageConfig& stage) {
  Physics physics;
  physics.gravity = stage.gravity;
  physics.restitution = stage.restitution;
  physics.wall_temperature = stage.wall_temperature;
  physics.roughness = roughness_of(stage.tangential_restitution, stage.friction);
  physics.shear_rate = stage.shear_rate;
  add_walls(stage, physics);
  if (stage.thermostat) {
    physics.kick_rate = stage.thermostat->kick_rate;
    physics.kick_temperature = stage.thermostat->temperature;
    if (const auto last = stage.thermostat->final_temperature) {
      physics.kick_temperature_slope = (*last - physics.kick_temperature) /
                                       stage.thermostat->ramp_time.value_or(stage.time.value_or(never));
    }
  }
  if (may_collapse(stage) || stage.gravity != Vec3{}) {
    physics.contact_time = stage.contact_time.value_or(default_contact_time);
  }
  if (stage.compress && !compresses_along_axes(stage)) physics.growth_rate = stage.compress->rate;
  for (int axis = 0; stage.compress && axis < 3; ++axis)
    physics.stretching[axis] = stage.compress->axes[axis] ? -stage.compress->rate : 0;
  if (stage.barostat) physics.barostat = {stage.barostat->pressure, 1, 6, stage.barostat->axes};
  if (stage.swap)
    physics.swaps = {stage.swap->every.value_or(1), std::llround(2 * stage.swap->attempts_per_particle)};
  return physics;
}

bool may_collapse(const StageConfig& stage) {
  return stage.restitution < 1 ||
         std::ranges::any_of(stage.pair_restitutions,
                             [](const PairRestitutionConfig& pair) { return pair.restitution < 1; }) ||
         std::ranges::any_of(
             stage.walls, [](const WallConfig& wall) { return wall.restitution < 1 || wall.amplitude > 0; });
}

bool dissipates(const StageConfig& stage) {
  const Physics physics = stage_physics(stage);
  const auto rubs = [](Roughness roughness) {
    return roughness.is_rough() && roughness != Roughness{1, never};
  };
  return stage.restitution < 1 || rubs(physics.roughness) ||
         std::ranges::any_of(stage.pair_restitutions,
                             [](const PairRestitutionConfig& pair) { return pair.restitution < 1; }) ||
         physics.any_wall(
             [&](const WallPhysics& wall) { return wall.restitution < 1 || rubs(wall.roughness); });
}

bool is_driven(const Physics& physics) {
  return physics.kick_rate > 0 || std::ranges::max(physics.wall_temperature) > 0 || physics.shear_rate != 0 ||
         physics.barostat.every > 0 ||
         physics.any_wall([](const WallPhysics& wall) { return wall.top_speed() > 0; });
}

}  // namespace carom
