#include "io/lead_rules.hpp"

#include <algorithm>

#include "setup/config/sections.hpp"

namespace carom::summary_fields {
namespace {

Lead implied_if(bool is_asked) { return is_asked ? Lead::implied : Lead::no; }

/// The place in `StageConfig::walls` of the surface with which a part begins.
std::optional<int> surface_of(std::string_view part) {
  if (part.starts_with("obstacle")) return obstacle_wall;
  const auto found =
      std::ranges::find_if(surface_words, [&](std::string_view word) { return part.starts_with(word); });
  if (found == surface_words.end()) return std::nullopt;
  return static_cast<int>(found - surface_words.begin());
}

/// Of a part that ends in one.
int axis_of(std::string_view part) { return part.back() - 'x'; }

}  // namespace

std::optional<int> driven_axis(const StageConfig& stage, int across) {
  std::vector<Vec3> drives{{stage.shear_rate, 0, 0}};
  for (int wall = 0; wall < std::ssize(stage.walls); ++wall) {
    drives.push_back(stage.walls[wall].velocity);
    if (wall < wall_count) drives.back()[wall / 2] = 0;
  }
  for (const SpeciesForce& one : stage.forces) drives.push_back(one.force);
  drives.push_back(stage.gravity);
  for (Vec3 drive : drives) {
    if (across >= 0) drive[across] = 0;
    if (drive != Vec3{})
      return std::max({0, 1, 2}, [&](int a, int b) { return std::abs(drive[a]) < std::abs(drive[b]); });
  }
  return std::nullopt;
}

Lead at_driven_surface(const Candidate& value) {
  const std::optional<int> surface = surface_of(value.part);
  if (!surface) return Lead::no;
  const WallConfig& wall = value.stage.walls[*surface];
  return implied_if(wall.amplitude > 0 || wall.velocity != Vec3{} ||
                    (*surface < wall_count && value.stage.wall_temperature[*surface] > 0));
}

Lead in_compression(const Candidate& value) { return implied_if(value.stage.compress.has_value()); }

Lead at_held_pressure(const Candidate& value) { return implied_if(value.holds_pressure); }

Lead in_driven_grains(const Candidate& value) {
  return implied_if(!value.stage.compress && value.dissipates && value.is_driven);
}

Lead in_cooling_grains(const Candidate& value) {
  return implied_if(!value.stage.compress && value.dissipates && !value.is_driven);
}

Lead pressure_rule(const Candidate& value) {
  return value.stage.shear_rate != 0 ? Lead::implied : Lead::usual;
}

Lead stress_rule(const Candidate& value) {
  return implied_if(value.stage.shear_rate != 0 && value.part == "xy");
}

Lead wall_pressure_rule(const Candidate& value) {
  const int wall = surface_of(value.part).value_or(container_wall);
  if (wall >= wall_count) return Lead::usual;
  const bool is_piston = value.stage.walls[wall].velocity[wall / 2] != 0;
  if (is_piston) return Lead::implied;
  // Opposite walls bear the same pressure, but for the weight on the floor.
  const bool is_low = wall % 2 == 0;
  const bool is_floor = value.stage.gravity[wall / 2] * (is_low ? -1 : 1) > 0;
  return (value.stage.gravity == Vec3{} ? is_low : is_floor) ? Lead::usual : Lead::no;
}

Lead force_rule(const Candidate& value) {
  const int axis = axis_of(value.part);
  const int surface = surface_of(value.part).value_or(obstacle_wall);
  // The drag on what stands in a flow, or on a wall that slides.
  if (surface == obstacle_wall) return implied_if(driven_axis(value.stage) == axis);
  return implied_if(value.stage.walls[surface].velocity[axis] != 0 &&
                    (surface >= wall_count || surface / 2 != axis));
}

Lead drift_rule(const Candidate& value) {
  const int axis = axis_of(value.part);
  const auto pulls = [&](const SpeciesForce& one) {
    return one.species == value.part.substr(0, value.part.size() - 2) && one.force[axis] != 0;
  };
  if (!value.stage.forces.empty()) return implied_if(std::ranges::any_of(value.stage.forces, pulls));
  // A sediment on a floor has no drift to speak of.
  const bool has_floor = value.summary.wall_pressure.contains(std::string{value.part.back()} + "_low");
  return implied_if(value.stage.gravity[axis] != 0 && !has_floor);
}

}  // namespace carom::summary_fields
