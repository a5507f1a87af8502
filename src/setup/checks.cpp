#include "setup/checks.hpp"

#include <numbers>

#include "setup/config/sections.hpp"

namespace carom {
namespace {

void check_forces(const Config& config, const std::string& key, const StageConfig& stage, const Box& box,
                  const SetupHooks& hooks) {
  const std::string where = config.where(key + ".gravity");
  for (int axis = 0; axis < 3; ++axis) {
    if (stage.gravity[axis] == 0) continue;
    if (axis >= box.dimensions)
      refuse(where, "{}.gravity has a z component, but the system has 2 dimensions", key);
    if (box.walled[axis] && stage.contact_time == 0.0) {
      refuse(config.where(key + ".contact_time"),
             "{}.contact_time must be positive where gravity presses on a wall", key);
    }
    if (!box.walled[axis] && hooks.warn) {
      hooks.warn(
          fmt::format("{}: gravity acts along {}, which is periodic, so everything falls for ever; "
                      "system.boundary sets walls",
                      where, axis_words[axis]));
    }
  }
  for (int wall = 0; wall < wall_count; ++wall) {
    if (stage.wall_temperature[wall] == 0 || box.walled[wall / 2]) continue;
    const std::string name = fmt::format("{}.wall_temperature.{}", key, wall_words[wall]);
    refuse(config.where(name), "{} needs a wall, and system.boundary has none along {}", name,
           axis_words[wall / 2]);
  }
}

void check_profile_axes(const Config& config, const std::string& key, const MeasureConfig& measure,
                        const Box& box) {
  for_each_measurement(measure, [&](const char* name, const auto& options) {
    if constexpr (requires { options->axis; }) {
      if (!options || options->axis.value_or(0) < box.dimensions) return;
      const std::string axis = fmt::format("{}.measure.{}.axis", key, name);
      refuse(config.where(axis), "{} is z, but the system has 2 dimensions", axis);
    }
  });
}

}  // namespace

const char* density_key(const SystemConfig& system) {
  if (system.packing_fraction) return "system.packing_fraction";
  if (system.number_density) return "system.number_density";
  return system.box.empty() ? "system.file" : "system.box";
}

void check_fit(const Config& config, const SystemOutline& outline) {
  const Box& box = outline.box;
  const std::string key = density_key(config.system);
  const bool equal = outline.smallest_diameter == outline.largest_diameter;
  const double densest = !equal ? 1 : std::numbers::pi / std::sqrt(box.dimensions == 3 ? 18.0 : 12.0);
  // A file may pass the limit by its rounding; its overlaps tell.
  if (!(outline.packing_fraction < densest) && config.system.start != Start::file) {
    refuse(config.where(key),
           "{} gives a packing fraction of {:.6g}, which is impossible: {} cannot pass {:.4f}", key,
           outline.packing_fraction,
           !equal                ? "particles"
           : box.dimensions == 3 ? "equal spheres"
                                 : "equal disks",
           densest);
  }
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (box.length[axis] <= outline.largest_diameter) {
      refuse(config.where(key),
             "the box is {:.6g} long along {}, and must be longer than the largest diameter, {:.6g}{}",
             box.length[axis], axis_words[axis], outline.largest_diameter,
             axis == 2 ? "; for disks set system.dimensions = 2" : "");
    }
    if (box.length[axis] > 1e12 * outline.smallest_diameter) {
      refuse(config.where(key), "the box is {:.3g} smallest diameters long along {}, and the limit is 1e12",
             box.length[axis] / outline.smallest_diameter, axis_words[axis]);
    }
  }
}

void check_stage(const Config& config, std::size_t index, const SystemOutline& outline,
                 const SetupHooks& hooks) {
  const StageConfig& stage = config.stages.at(index);
  const std::string key = fmt::format("stage.{}", index);
  check_forces(config, key, stage, outline.box, hooks);
  check_profile_axes(config, key, stage.measure, outline.box);
  if (!stage.compress || !stage.compress->packing_fraction) return;
  const double target = *stage.compress->packing_fraction;
  if (target < outline.packing_fraction * (1 - 1e-12)) {
    refuse(config.where(key + ".compress.packing_fraction"),
           "{}.compress cannot lower the packing fraction from {:.12g} to {}", key, outline.packing_fraction,
           target);
  }
}

void check_stages(const Config& config, const SystemOutline& outline, const SetupHooks& hooks) {
  // Its packing fraction is the least that there can be by each stage.
  SystemOutline later = outline;
  for (std::size_t index = 0; index < config.stages.size(); ++index) {
    check_stage(config, index, later, hooks);
    const StageConfig& stage = config.stages[index];
    if (stage.compress && !stage.compress->until_z && !stage.time && !stage.collisions &&
        !stage.collisions_per_particle) {
      later.packing_fraction = stage.compress->packing_fraction.value_or(later.packing_fraction);
    }
  }
}

}  // namespace carom
