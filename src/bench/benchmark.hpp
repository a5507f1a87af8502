#pragma once

#include <string>
#include <vector>

#include "carom/simulation.hpp"
#include "engine/engine.hpp"

namespace carom::bench {

/// One run of a stage.
struct Repeat {
  double seconds = 0;
  Progress progress;
  std::string digest{};
  Profile profile;
  Transfers transfers;
  std::size_t peak_bytes = 0;
};

/// The timings of one stage on one engine and device.
struct Benchmark {
  std::size_t particles = 0;
  int dimensions = 3;
  EngineOptions engine;
  std::string device;
  std::string hardware;
  int threads = 1;
  std::string stage;

  /// The median repeat without timers.
  Repeat median;
  /// The median repeat with timers. Its last phase is what the others leave of its wall time.
  Repeat timed;
  /// The wall time of each repeat without timers, in rising order.
  std::vector<double> seconds{};

  [[nodiscard]] std::int64_t collisions() const { return median.progress.counts.collisions; }
  [[nodiscard]] std::int64_t step_events() const { return median.progress.counts.step_events; }
  [[nodiscard]] std::int64_t pair_events() const { return collisions() + step_events(); }
  [[nodiscard]] double rate(const Repeat& run) const {
    return static_cast<double>(collisions()) / run.seconds;
  }
  [[nodiscard]] double event_rate(const Repeat& run) const {
    return static_cast<double>(pair_events()) / run.seconds;
  }
  /// From the fastest repeat to the slowest, over the median.
  [[nodiscard]] double spread() const { return (seconds.back() - seconds.front()) / median.seconds; }
};

/// The start of a config's last stage: the earlier ones are run here, by `rounds`, and not timed.
struct Course {
  Course(const Config& config, const RunOptions& options);

  std::string stage;
  State start;
  Stop stop;
};

/// Warms up, then runs the course `repeats` times without timers and as often with them.
Benchmark measure(const Course& course, const RunOptions& options, int repeats);

/// Equal spheres of several sizes, on each engine and batch size that `options` leaves open.
std::vector<Benchmark> ladder(const std::vector<std::string>& overrides, const RunOptions& options,
                              bool any_engine, int repeats);

std::string to_text(const Benchmark& benchmark);
/// Each benchmark's table, then one that compares them.
std::string to_text(const std::vector<Benchmark>& benchmarks);

std::string to_json(const Benchmark& benchmark);
std::string to_json(const std::vector<Benchmark>& benchmarks);

}  // namespace carom::bench
