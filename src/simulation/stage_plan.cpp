#include "simulation/stage_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "carom/errors.hpp"
#include "carom/measure/measurements.hpp"
#include "io/result_reader.hpp"
#include "setup/geometry.hpp"
#include "simulation/scales.hpp"

namespace carom {
namespace {

/// In units of the time to fly one diameter: a thousandth of the mean free time of a dense gas.
constexpr double default_contact_time = 1e-4;

bool gravity_meets_wall(const Box& box, Vec3 gravity) {
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (box.walled[axis] && gravity[axis] != 0) return true;
  }
  return false;
}

Physics settled_physics(const StageConfig& stage, const System& system) {
  Physics physics = stage_physics(stage);
  if (physics.contact_time == 0 && !stage.compress) return physics;
  const Scales scales(system, physics);
  physics.contact_time =
      stage.restitution < 1 || gravity_meets_wall(system.box, stage.gravity)
          ? stage.contact_time.value_or(default_contact_time * scales.diameter / scales.speed)
          : 0;
  if (stage.compress) {
    if (scales.temperature == 0) {
      throw RunError(fmt::format("stage {} cannot compress particles that are at rest", stage.name));
    }
    physics.held_temperature = scales.temperature;
    physics.growth_rate =
        stage.compress->rate * std::sqrt(scales.temperature / scales.mass) / scales.diameter;
  }
  return physics;
}

System load_result_frame(const std::filesystem::path& path, std::int64_t frame) {
  const ResultReader result(path);
  const auto count = static_cast<std::int64_t>(result.frame_count());
  if (frame >= count || frame < -count) {
    throw InputError(fmt::format("{} has no frame {}: it has {} in all", path.string(), frame, count));
  }
  return result.frame(frame < 0 ? count + frame : frame).system;
}

}  // namespace

Physics stage_physics(const StageConfig& stage) {
  Physics physics;
  physics.gravity = stage.gravity;
  physics.restitution = stage.restitution;
  physics.wall_temperature = stage.wall_temperature;
  if (stage.thermostat) {
    physics.kick_rate = stage.thermostat->kick_rate;
    physics.kick_temperature = stage.thermostat->temperature;
    if (const auto last = stage.thermostat->final_temperature) {
      physics.kick_temperature_slope = (*last - physics.kick_temperature) /
                                       stage.thermostat->ramp_time.value_or(stage.time.value_or(never));
    }
  }
  if (stage.restitution < 1 || stage.gravity != Vec3{}) {
    physics.contact_time = stage.contact_time.value_or(default_contact_time);
  }
  if (stage.compress) physics.growth_rate = stage.compress->rate;
  return physics;
}

Stop stop_of(const StageConfig& stage, const System& system, const Physics& physics) {
  Stop stop;
  stop.time = stage.time.value_or(never);
  stop.collisions = stage.collisions.value_or(stop.collisions);
  if (stage.collisions_per_particle) {
    // The factor keeps a product such as 1.1 x 100 / 2 from rounding up past 55.
    const double count =
        std::ceil(*stage.collisions_per_particle * static_cast<double>(system.size()) / 2 * (1 - 0x1p-50));
    if (count < static_cast<double>(stop.collisions)) stop.collisions = static_cast<std::int64_t>(count);
  }
  if (!stage.compress) return stop;

  stop.compressibility = stage.compress->until_z.value_or(never);
  if (const auto target = stage.compress->packing_fraction) {
    const double fraction = packing_fraction(system);
    if (*target < fraction * (1 - 1e-12)) {
      throw RunError(fmt::format("stage {} cannot compress to packing fraction {}: it starts at {:.12g}",
                                 stage.name, *target, fraction));
    }
    const double growth = std::max(dimension_root(system.box.dimensions, *target / fraction) - 1, 0.0);
    stop.time = std::min(stop.time, growth / physics.growth_rate);
  }
  return stop;
}

State begin_planned_stage(const Config& config, std::size_t index, const System& system) {
  return begin_stage(system, settled_physics(config.stages.at(index), system), config.seed,
                     static_cast<std::uint32_t>(index));
}

void check_measurements(const Config& config, const SystemOutline& outline) {
  // One particle of the mean size stands in for them all, so a refusal need not wait for a random start.
  const auto [diameter, mass] = mean_particle(outline);
  System stand_in{outline.box, {Vec3{}}, {Wraps{}}, {Vec3{}}, {diameter / 2}, {mass}, {0}, {"A"}};
  stand_in.interactions.pairs = outline.pairs;
  if (outline.bonds > 0) stand_in.interactions.bonds.emplace_back();
  for (std::size_t stage = 0; stage < config.stages.size(); ++stage)
    check_measurements(config, stage, stand_in);
}

SetupHooks setup_hooks(const RunOptions& options) {
  const auto logger = [&](LogLevel level) {
    return [level, log = options.log](const std::string& message) {
      if (log) log(level, message);
    };
  };
  return {.load_result = load_result_frame,
          .warn = logger(LogLevel::warning),
          .progress =
              [progress = options.progress](double done) {
                if (progress) progress({.stage = "random start", .fraction = done});
              },
          .check_stop =
              [stop = options.stop] {
                if (is_set(stop)) throw SetupStopped();
              },
          .note = logger(LogLevel::info)};
}

}  // namespace carom
