#include <fmt/format.h>

#include <algorithm>

#include "bench/benchmark.hpp"

namespace carom::bench {
namespace {

/// The cells along an edge of the fcc start: 256, 4,000, 32,000 and 1,000,188 spheres.
constexpr std::array rungs{4, 10, 20, 63};

Config config_of(int cells, const std::vector<std::string>& overrides) {
  return parse_config({fmt::format(R"([system]
start = "fcc"
cells = [{0}, {0}, {0}]
packing_fraction = 0.45

[[stage]]
name = "warm_up"
time = 10

[[stage]]
name = "timed"
time = 1e9
)",
                                   cells),
                       "the ladder", overrides});
}

std::vector<EngineOptions> settings_of(const EngineOptions& given, bool any_engine, bool on_gpu) {
  std::vector<EngineOptions> settings;
  if (given.kind == EngineKind::rounds) settings.push_back(given);
  if (given.kind == EngineKind::rounds && !any_engine) return settings;
  EngineOptions argmin = given;
  argmin.kind = EngineKind::argmin;
  settings.push_back(argmin);
  // A CPU launches nothing, so batches make no difference to it.
  if (given.steps_per_launch == 0 && on_gpu) {
    argmin.steps_per_launch = 1;
    settings.push_back(argmin);
  }
  return settings;
}

/// Some tenths of a second's worth; 0 if the setting would take minutes to start at this size.
std::int64_t collisions_for(const EngineOptions& setting, std::int64_t particles, bool on_gpu) {
  if (setting.kind == EngineKind::rounds) {
    return on_gpu ? std::min(1500 * particles, 30'000'000 + 120 * particles)
                  : std::max<std::int64_t>(500'000, 10 * particles);
  }
  if (on_gpu && particles > 32'000) return 0;
  // A batch's graph takes milliseconds to build, once a lap.
  if (on_gpu) return setting.steps_per_launch == 1 ? 10'000 : 60'000;
  return particles <= 4000 ? 4'000'000 / particles : 0;
}

}  // namespace

std::vector<Benchmark> ladder(const std::vector<std::string>& overrides, const RunOptions& options,
                              bool any_engine, int repeats) {
  std::vector<Benchmark> results;
  for (const int cells : rungs) {
    const std::int64_t particles = std::int64_t{4} * cells * cells * cells;
    const bool on_gpu = open_device(options.device, particles)->is_gpu();
    std::vector<EngineOptions> settings = settings_of(options.engine, any_engine, on_gpu);
    std::erase_if(settings, [&](const EngineOptions& setting) {
      return collisions_for(setting, particles, on_gpu) == 0;
    });
    // A CPU would take minutes to melt the largest lattice.
    if (settings.empty() || (cells == rungs.back() && !on_gpu)) break;

    if (options.log) options.log(LogLevel::info, fmt::format("timing {} spheres", particles));
    Course course(config_of(cells, overrides), options);
    for (const EngineOptions& setting : settings) {
      RunOptions chosen = options;
      chosen.engine = setting;
      course.stop.collisions = collisions_for(setting, particles, on_gpu);
      results.push_back(measure(course, chosen, repeats));
    }
  }
  return results;
}

}  // namespace carom::bench
