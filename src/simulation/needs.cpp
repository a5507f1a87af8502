#include "simulation/needs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "carom/errors.hpp"
#include "dynamics/scenery.hpp"
#include "engine/memory.hpp"
#include "measure/descriptor.hpp"
#include "measure/scales.hpp"
#include "setup/config/sections.hpp"
#include "setup/enskog.hpp"
#include "setup/geometry.hpp"
#include "setup/pair_table.hpp"
#include "simulation/output_queue.hpp"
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
  /// At its end, unless a pressure sets that.
  double packing_fraction = 0;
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
    forecasts.push_back({duration, duration == never ? until_jammed : duration, rate, fraction});
  }
  return forecasts;
}

/// About how many others a particle has within its steps, at this packing fraction.
double step_neighbours(const SystemOutline& outline, double fraction) {
  const int dimensions = outline.box.dimensions;
  // Particles that attract each other may condense to a liquid, however thin they start.
  const auto attracts = [](const PairPotential& pair) {
    return std::ranges::any_of(pair.steps, [](const Step& step) { return step.energy < 0; });
  };
  if (std::ranges::any_of(outline.pairs, attracts))
    fraction = std::max(fraction, dimensions == 3 ? 0.45 : 0.7);
  if (outline.slab) fraction = std::max(fraction, outline.slab->packing_fraction);
  const double volume = outline.box.volume() * outline.packing_fraction / fraction;
  const auto& species = outline.species;
  const PairTable table(outline.pairs, species.size());
  double pairs = 0;
  for (std::size_t a = 0; a < species.size(); ++a) {
    for (std::size_t b = 0; b < species.size(); ++b) {
      const double range = table.range(a, b) * (species[a].mean_diameter + species[b].mean_diameter) / 2;
      pairs += static_cast<double>(species[a].count) * static_cast<double>(species[b].count) *
               std::min(particle_volume(dimensions, range) / volume, 1.0);
    }
  }
  return pairs / static_cast<double>(outline.particles);
}

/// A fixed particle has an entry in each cell of a grid that it, or a mobile one that touches it, can be in.
double fixed_grid_bytes(const SystemOutline& outline) {
  constexpr double cell_bytes = 16 * (sizeof(int) + 1);
  double bytes = 0;
  for (std::size_t k = 0; k < std::min(outline.materials.size(), outline.species.size()); ++k) {
    const SystemOutline::Species& species = outline.species[k];
    if (!outline.materials[k].fixed || species.count == 0) continue;
    const double cells_across = 2 + std::min(1.5 * outline.largest_diameter / species.mean_diameter, 2.0);
    bytes += static_cast<double>(species.count) *
             (std::pow(cells_across, outline.box.dimensions) * sizeof(FixedEntry) + cell_bytes);
  }
  return bytes;
}

/// Binned sums are in their measurement, in a checkpoint and in the table.
constexpr double copies_of_sums = 3;

/// What measurements take whatever the number of particles: meshes on the device, and binned sums on the
/// host.
std::pair<double, double> mesh_and_bin_bytes(const StageConfig& stage, const SystemOutline& outline,
                                             double fraction) {
  // Up to 64 blocks of each sum.
  constexpr double bytes_per_sum = copies_of_sums * 64 * sizeof(double);
  const double diameter = mean_particle(outline).diameter;
  const double growth = dimension_root(outline.box.dimensions, fraction / outline.packing_fraction);
  const std::size_t count = outline.species.size();
  const double species = count > 1 && count <= measure::most_species ? static_cast<double>(count) : 0;
  const measure::Sizing sizing{stage,  outline.box, diameter, diameter * growth, outline.range / diameter,
                               species};
  double meshes = 0;
  double sums = 0;
  for (const measure::Descriptor& one : measure::descriptors_of(stage.measure)) {
    if (one.mesh_bytes) meshes += one.mesh_bytes(sizing);
    if (one.sums) sums += one.sums(sizing);
  }
  return {meshes, sums * bytes_per_sum};
}

MemoryNeeds stage_needs(const StageConfig& stage, const SystemOutline& outline, double fraction,
                        EngineOptions options) {
  const std::size_t mobile = outline.mobile_particles();
  const auto particles = static_cast<double>(outline.particles);
  options.record_events = stage.collision_log;
  MeasureConfig stop_test;
  if (stage.stop && !stage.stop->at_rest) stop_test.crystal = stage.stop->criterion;
  Physics physics = stage_physics(stage);
  // Restitutions by species are kept with the spins.
  if (!stage.pair_restitutions.empty()) physics.roughness = {.tangential_restitution = 0, .friction = 1};

  const auto measuring = static_cast<double>(measurement_bytes(stage.measure, mobile));
  const auto [meshes, bins] = mesh_and_bin_bytes(stage, outline, fraction);
  const double grid = fixed_grid_bytes(outline);
  double device =
      static_cast<double>(engine_bytes(mobile, physics, options) + measurement_bytes(stop_test, mobile)) +
      measuring + grid + meshes;
  // At a stage's end: its state, its first and last systems, the last frame, the overlap search, and a
  // checkpoint's copy of the measurements.
  double host = particles * (state_bytes + 2 * system_bytes + 2 * frame_bytes) + measuring + grid + bins;
  // Some measurements keep a system of their own.
  if (stage.measure != MeasureConfig{}) host += particles * system_bytes;
  if (physics.is_rough()) host += particles * 5 * sizeof(Vec3);
  if (follows_sheared_paths(stage)) device += particles * sizeof(std::int64_t);
  // Velocities about a flow, and the copies of the system that they are worked out from.
  if (kind_of(stage).is_stirred || stage.gravity != Vec3{}) {
    device += particles * sizeof(Vec3);
    host += particles * system_bytes;
  }
  if (stage.active) host += particles * 4 * sizeof(Swimmer);
  if (physics.has_flow()) host += particles * 2 * sizeof(Vec3);
  if (outline.range > 0) {
    const auto bonds = static_cast<double>(outline.bonds);
    const double in_steps = step_neighbours(outline, fraction);
    device += static_cast<double>(interaction_bytes(mobile, in_steps + 2 * bonds / particles, options));
    // In a thin solution the lists of neighbours are long, and a coil fills them.
    if (bonds > 0) device += particles * 1000 * std::max(1 - fraction / 0.45, 0.0);
    // The same copies hold the bonds and the captured pairs, as do the tables that are made from them.
    host += 8 * (bonds * sizeof(Bond) + particles * (in_steps / 2 * sizeof(Capture) + sizeof(double)));
  }
  const auto whole = [](double bytes) { return static_cast<std::size_t>(std::min(bytes, 0x1p62)); };
  return {whole(device), whole(host)};
}

}  // namespace

std::string size_text(double bytes) {
  const std::array units{"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

MemoryNeeds memory_needs(const Config& config, const SystemOutline& outline, const EngineOptions& options) {
  // A simulation with no stage yet will be given one.
  MemoryNeeds most = stage_needs({}, outline, outline.packing_fraction, options);
  const std::vector<Forecast> forecasts = forecast_stages(config, outline);
  for (std::size_t index = 0; index < forecasts.size(); ++index) {
    const MemoryNeeds needs =
        stage_needs(config.stages[index], outline, forecasts[index].packing_fraction, options);
    most = {std::max(most.device, needs.device), std::max(most.host, needs.host)};
  }
  return most;
}

std::size_t process_bytes(const DiskNeeds& disk) {
  constexpr double program_bytes = 30e6;
  // The last frame is among a run's own needs.
  const double stored = (disk.frames - 1) * disk.frame_bytes + disk.log_bytes;
  const auto queue = static_cast<double>(OutputQueue::most_queued_bytes);
  return static_cast<std::size_t>(program_bytes + (disk.complete ? std::min(stored, queue) : queue));
}

void require_memory(const Config& config, const SystemOutline& outline, const Device& device,
                    const EngineOptions& options) {
  const std::size_t particles = outline.particles;
  const auto require = [&](std::size_t need, const Device& holder) {
    const std::size_t available = holder.free_bytes();
    if (need <= available) return;
    throw InputError(fmt::format("{}: {} particles need about {} of memory on {}, and {} is free",
                                 config.where("system.particles"), particles,
                                 size_text(static_cast<double>(need)), holder.name(),
                                 size_text(static_cast<double>(available))));
  };
  const MemoryNeeds needs = memory_needs(config, outline, options);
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
  const double of_particles = particles * (state_bytes + sizeof(std::int32_t));
  needs.checkpoint_bytes = of_particles;

  const std::vector<Forecast> forecasts = forecast_stages(config, outline);
  for (std::size_t index = 0; index < forecasts.size(); ++index) {
    const StageConfig& stage = config.stages[index];
    const double bins = mesh_and_bin_bytes(stage, outline, forecasts[index].packing_fraction).second;
    needs.checkpoint_bytes = std::max(needs.checkpoint_bytes, of_particles + bins / copies_of_sums);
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
          "about once in a time of {:.2g}, so sample less often",
          config.where(fmt::format("stage.{}.measure.{}", index, name)), name, samples,
          config.stages[index].name, 1 / forecast.collision_rate));
    });
  }
  return warnings;
}

}  // namespace carom
