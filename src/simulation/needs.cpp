#include "simulation/needs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "carom/errors.hpp"
#include "carom/measure/measurements.hpp"
#include "setup/config/sections.hpp"
#include "setup/enskog.hpp"
#include "setup/geometry.hpp"
#include "simulation/scales.hpp"
#include "simulation/stage_plan.hpp"

namespace carom {
namespace {

constexpr std::size_t state_bytes = sizeof(Flight) + sizeof(Timers) + sizeof(Wraps) + sizeof(Body);
constexpr std::size_t frame_bytes = 2 * sizeof(Vec3) + sizeof(Body) + sizeof(std::int32_t);
constexpr std::size_t system_bytes = frame_bytes + sizeof(Wraps);

/// How many of a schedule's times come before `end`.
double count_before(const Schedule& schedule, double end) {
  std::int64_t low = 0;
  std::int64_t high = 1;
  while (high < (std::int64_t{1} << 60) && schedule_time(schedule, high) < end) high *= 2;
  while (low < high) {
    const std::int64_t middle = low + (high - low) / 2;
    if (schedule_time(schedule, middle) < end) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return static_cast<double>(low);
}

/// How long a stage will last, if it behaves as a fluid at the starting temperature.
struct Forecast {
  /// `never` for a stage that only a pressure ends.
  double duration = never;
  /// As `duration`, but such a stage lasts until it is nearly jammed.
  double least_duration = 0;
  /// Of one particle, in unit time.
  double collision_rate = 0;
};

std::vector<Forecast> forecast_stages(const Config& config, const SystemOutline& outline) {
  const int dimensions = outline.box.dimensions;
  const auto [diameter, mass] = mean_particle(outline);
  const double temperature = config.system.temperature.value_or(1);
  // Particles that start at rest are soon set moving.
  const double thermal_time = diameter * std::sqrt(mass / (temperature > 0 ? temperature : 1));
  double fraction = outline.packing_fraction;
  std::vector<Forecast> forecasts;
  for (const StageConfig& stage : config.stages) {
    double duration = stage.time.value_or(never);
    double until_jammed = never;
    if (const auto& compress = stage.compress) {
      const auto time_to = [&](double target) {
        return std::abs(dimension_root(dimensions, target / fraction) - 1) / compress->rate * thermal_time;
      };
      until_jammed = time_to(std::max(fraction, dimensions == 3 ? 0.6 : 0.8));
      if (compress->packing_fraction) duration = std::min(duration, time_to(*compress->packing_fraction));
      fraction = compress->packing_fraction.value_or(fraction);
    }
    const double rate = enskog_collision_rate(dimensions, fraction) / thermal_time;
    if (stage.collisions) {
      const double each = 2 * static_cast<double>(*stage.collisions) / static_cast<double>(outline.particles);
      duration = std::min(duration, each / rate);
    }
    duration = std::min(duration, stage.collisions_per_particle.value_or(never) / rate);
    forecasts.push_back({duration, duration == never ? until_jammed : duration, rate});
  }
  return forecasts;
}

}  // namespace

std::string size_text(double bytes) {
  const std::array units{"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

MemoryNeeds memory_needs(const Config& config, std::size_t particles, const EngineOptions& options) {
  // At a stage's end: its state, its first and last systems, the last frame, and the overlap search.
  MemoryNeeds needs{0, particles * (state_bytes + 2 * system_bytes + 2 * frame_bytes)};
  for (const StageConfig& stage : config.stages) {
    EngineOptions of_stage = options;
    of_stage.record_events = stage.collision_log;
    needs.device = std::max(needs.device, engine_bytes(particles, stage_physics(stage), of_stage) +
                                              measurement_bytes(stage.measure, particles));
  }
  return needs;
}

void require_memory(const Config& config, std::size_t particles, const Device& device,
                    const EngineOptions& options) {
  const auto require = [&](std::size_t need, const Device& holder) {
    const std::size_t available = holder.free_bytes();
    if (need <= available) return;
    throw InputError(fmt::format("{}: {} particles need about {} of memory on {}, and {} is free",
                                 config.where("system.particles"), particles,
                                 size_text(static_cast<double>(need)), holder.name(),
                                 size_text(static_cast<double>(available))));
  };
  const MemoryNeeds needs = memory_needs(config, particles, options);
  if (device.is_gpu()) {
    require(needs.device, device);
    require(needs.host, *open_device({.name = "cpu", .threads = 1}, particles));
  } else {
    require(needs.device + needs.host, device);
  }
}

DiskNeeds disk_needs(const Config& config, const SystemOutline& outline) {
  const auto particles = static_cast<double>(outline.particles);
  DiskNeeds needs;
  needs.frame_bytes = particles * frame_bytes;
  needs.checkpoint_bytes = particles * (state_bytes + sizeof(std::int32_t));

  const std::vector<Forecast> forecasts = forecast_stages(config, outline);
  for (std::size_t index = 0; index < forecasts.size(); ++index) {
    const StageConfig& stage = config.stages[index];
    const double duration = forecasts[index].duration;
    const double rate = particles / 2 * forecasts[index].collision_rate;
    needs.frames += stage.collision_log && !stage.frames ? 2 : 1;
    if (duration == never) {
      needs.complete = needs.complete && !stage.frames && !stage.collision_log;
      continue;
    }
    if (stage.frames) needs.frames += count_before(*stage.frames, duration);
    if (stage.collision_log) needs.log_bytes += duration * rate * sizeof(EventRecord);
  }
  return needs;
}

std::string disk_shortage(const DiskNeeds& needs, const std::filesystem::path& output) {
  std::error_code unknown;
  const auto available = static_cast<double>(
      std::filesystem::space(output.has_parent_path() ? output.parent_path() : ".", unknown).available);
  if (unknown || needs.total() <= available) return {};
  return fmt::format("the run will store about {} in {:.0f} frames, and the disk of {} has {} free",
                     size_text(needs.total()), needs.frames, output.string(), size_text(available));
}

std::vector<std::string> schedule_warnings(const Config& config, const SystemOutline& outline) {
  // A sample stops the engine and visits every particle, and the stop costs about as much as a thousand. This
  // many visits take hours; samples this close together are all alike.
  constexpr double most_visits = 1e10;
  constexpr double most_per_collision = 100;
  const double visits_per_sample = static_cast<double>(outline.particles) + 1000;

  std::vector<std::string> warnings;
  const std::vector<Forecast> forecasts = forecast_stages(config, outline);
  for (std::size_t index = 0; index < forecasts.size(); ++index) {
    const Forecast& forecast = forecasts[index];
    for_each_measurement(config.stages[index].measure, [&](const char* name, const auto& options) {
      if (!options || !options->schedule) return;
      const double samples = count_before(*options->schedule, forecast.least_duration);
      if (samples * visits_per_sample <= most_visits ||
          samples <= most_per_collision * forecast.collision_rate * forecast.least_duration) {
        return;
      }
      warnings.push_back(fmt::format(
          "{}: measure.{} will take about {:.3g} samples, so stage {} may never finish; a particle collides "
          "about once in a time of {:.2g}",
          config.where(fmt::format("stage.{}.measure.{}", index, name)), name, samples,
          config.stages[index].name, 1 / forecast.collision_rate));
    });
  }
  return warnings;
}

}  // namespace carom
