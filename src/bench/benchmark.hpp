#pragma once

#include <string>
#include <vector>

#include "carom/simulation.hpp"
#include "engine/engine.hpp"

namespace carom::bench {

/// The timings of one stage on one engine and device.
struct Benchmark {
  std::size_t particles = 0;
  int dimensions = 3;
  EngineOptions engine;
  std::string device;
  std::string hardware;
  int threads = 1;
  std::string stage;
  double time = 0;
  std::int64_t collisions = 0;
  std::int64_t step_events = 0;
  /// With wall hits and kicks too.
  std::int64_t all_events = 0;
  std::string digest;

  /// The wall time of each repeat without timers, in rising order.
  std::vector<double> seconds;
  /// Of the median repeat without timers.
  Transfers transfers;
  std::size_t peak_bytes = 0;
  /// The median repeat with timers. Its last phase is what the others leave of its wall time.
  double timed_seconds = 0;
  Profile profile;

  [[nodiscard]] double median_seconds() const { return seconds[seconds.size() / 2]; }
  [[nodiscard]] double rate(double duration) const { return static_cast<double>(collisions) / duration; }
  [[nodiscard]] std::int64_t pair_events() const { return collisions + step_events; }
  [[nodiscard]] double event_rate(double duration) const {
    return static_cast<double>(pair_events()) / duration;
  }
  /// From the fastest repeat to the slowest, over the median.
  [[nodiscard]] double spread() const { return (seconds.back() - seconds.front()) / median_seconds(); }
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

}  // namespace carom::bench
