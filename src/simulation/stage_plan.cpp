#include "simulation/stage_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "actions/held_temperature.hpp"
#include "actions/rest.hpp"
#include "actions/tether.hpp"
#include "carom/errors.hpp"
#include "engine/swings.hpp"
#include "io/result_reader.hpp"
#include "measure/measurements.hpp"
#include "measure/scales.hpp"
#include "measure/subject.hpp"
#include "setup/config_interactions.hpp"
#include "setup/geometry.hpp"

namespace carom {
namespace {

void settle_compression(const StageConfig& stage, const System& system, const Scales& scales,
                        Physics& physics) {
  const Compression& compress = *stage.compress;
  const bool expands = compress.packing_fraction.value_or(never) < packing_fraction(system) * (1 - 1e-12);
  const double speed = stage.brownian ? scales.speed : std::sqrt(scales.temperature / scales.mass);
  const double rate = (expands ? -1 : 1) * compress.rate * speed / scales.diameter;
  if (!compresses_along_axes(stage)) physics.growth_rate = rate;
  for (int axis = 0; axis < 3; ++axis)
    physics.stretching[axis] = compress.axes[axis] ? -rate * system.box.length[axis] : 0;
}

Physics settled_physics(const StageConfig& stage, const System& system, const Handovers& before) {
  Physics physics = stage_physics(stage);
  const Actions actions = actions_of(physics);
  if (physics.contact_time == 0 && actions.empty()) return physics;
  const Scales scales(system, physics);
  const StageKind kind = kind_of(stage, physics, system, {});
  physics.contact_time = contact_time_of(stage, kind, scales);
  if (stage.compress) settle_compression(stage, system, scales, physics);
  for (const Action* action : actions) action->settle({stage, kind, system, scales, before}, physics);
  return physics;
}

/// When a compression or expansion reaches `target`. Negative if it leads away from it.
double time_to_reach(double target, const System& system, const Physics& physics) {
  const double ratio = target / packing_fraction(system);
  if (physics.growth_rate != 0)
    return (dimension_root(system.box.dimensions, ratio) - 1) / physics.growth_rate;
  int axes = 0;
  double rate = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (physics.stretching[axis] == 0) continue;
    ++axes;
    rate = physics.stretching[axis] / system.box.length[axis];
  }
  return ((axes == 1 ? 1 / ratio : dimension_root(axes, 1 / ratio)) - 1) / rate;
}

System load_result_frame(const std::filesystem::path& path, std::int64_t frame) {
  const ResultReader result(path);
  const auto count = static_cast<std::int64_t>(result.frame_count());
  if (frame >= count || frame < -count) {
    throw InputError(fmt::format("{} has no frame {}: it has {} in all", path.string(), frame, count));
  }
  System system = result.frame(frame < 0 ? count + frame : frame).system;
  settle_faces(system, {});
  return system;
}

}  // namespace

Stop stop_of(const StageConfig& stage, const System& system, const Physics& physics) {
  Stop stop;
  stop.time = stage.time.value_or(never);
  stop.collisions = stage.collisions.value_or(stop.collisions);
  if (stage.collisions_per_particle) {
    // The factor keeps a product such as 1.1 x 100 / 2 from rounding up past 55.
    const double count = std::ceil(*stage.collisions_per_particle *
                                   static_cast<double>(mobile_count(system)) / 2 * (1 - 0x1p-50));
    if (count < static_cast<double>(stop.collisions)) stop.collisions = static_cast<std::int64_t>(count);
  }
  if (!stage.compress) return stop;

  stop.compressibility = stage.compress->until_z.value_or(never);
  if (const auto target = stage.compress->packing_fraction) {
    const double fraction = packing_fraction(system);
    const double time = time_to_reach(*target, system, physics);
    if (time < 0 && std::abs(*target - fraction) > 1e-12 * fraction) {
      throw RunError(fmt::format(
          "stage {} cannot reach packing fraction {}: it started at {:.12g}, and goes the other way",
          stage.name, *target, fraction));
    }
    stop.time = std::min(stop.time, time > 0 ? time : 0);
  }
  return stop;
}

double contact_time_of(const StageConfig& stage, const StageKind& kind, const Scales& scales) {
  if (!kind.may_collapse && !kind.is_pressed) return 0;
  if (!stage.contact_time && stage.stop && stage.stop->at_rest)
    return resting_contact_time(stage.gravity, scales);
  return stage.contact_time.value_or(default_contact_time * scales.diameter / scales.speed);
}

std::shared_ptr<const System> taken_over(const StageConfig& stage, std::shared_ptr<const System> system) {
  const Physics physics = stage_physics(stage);
  if (!physics.has_flow() && !has_unsettled_face(*system, physics)) return system;
  System taken = *system;
  settle_faces(taken, physics);
  const StageKind kind = kind_of(taken, physics);
  // A box that deforms would work on a common drift, and turn it into heat.
  const Vec3 drift = kind.deforms ? kind.drift_of(measure::mean_velocity(taken)) : Vec3{};
  const double mass = std::accumulate(taken.mass.begin(), taken.mass.end(), 0.0);
  if (!kind.has_surfaces || mass * dot(drift, drift) > rounding_share * kinetic_energy(taken)) {
    for (Vec3& velocity : taken.velocity) velocity = velocity - drift;
  }
  return std::make_shared<const System>(std::move(taken));
}

State begin_planned_stage(const Config& config, std::size_t index, const System& system, std::uint64_t seed,
                          const Handovers& before) {
  const StageConfig& stage = config.stages.at(index);
  State state =
      begin_stage(system, settled_physics(stage, system, before), seed, static_cast<std::uint32_t>(index),
                  pair_restitutions(config, index, system.species_names),
                  species_drives(config, index, system.species_names, system.materials), before);
  state.tethers = tethers_of_stage(config, index, system);
  if (follows_sheared_paths(stage)) state.height_integrals.resize(state.flights.size());
  return state;
}

void check_measurements(const Config& config, const SystemOutline& outline) {
  // One particle of the mean size stands in for them all, so a refusal need not wait for a random start.
  const auto [diameter, mass] = mean_particle(outline);
  System stand_in{outline.box,    {Vec3{}}, {Wraps{}}, {Vec3{}},
                  {diameter / 2}, {mass},   {0},       outline.species_names()};
  stand_in.interactions.pairs = outline.pairs;
  stand_in.materials = outline.materials;
  stand_in.obstacles = outline.obstacles;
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
