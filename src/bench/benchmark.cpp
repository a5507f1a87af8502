#include "bench/benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "carom/errors.hpp"
#include "engine/stopwatch.hpp"
#include "simulation/stage_plan.hpp"

namespace carom::bench {
namespace {

/// Long enough to load the kernels and raise the clocks.
constexpr double warm_up_seconds = 0.25;

Transfers::Direction operator-(Transfers::Direction a, Transfers::Direction b) {
  return {a.count - b.count, a.bytes - b.bytes};
}

/// Setting the engine up and reading its final state are left out.
Repeat run_once(const Course& course, const RunOptions& options, bool with_timers) {
  const std::shared_ptr<Device> device = open_device(options.device, course.start.flights.size());
  EngineOptions engine_options = options.engine;
  engine_options.profile = with_timers;
  Engine engine(course.start, device, engine_options);
  const Transfers before = device->transfers();
  const double waited = engine.profile().waiting_seconds;

  const Stopwatch stopwatch;
  const Outcome outcome = engine.run(course.stop);
  const double seconds = stopwatch.seconds();
  if (outcome == Outcome::jammed || outcome == Outcome::idle) {
    throw RunError(fmt::format("stage \"{}\" cannot be timed: the particles {} before its end", course.stage,
                               outcome == Outcome::jammed ? "jam" : "stop colliding"));
  }

  const Transfers& after = device->transfers();
  Repeat repeat{.seconds = seconds,
                .progress = engine.progress(),
                .profile = engine.profile(),
                .transfers = {after.to_device - before.to_device, after.to_host - before.to_host},
                .peak_bytes = device->peak_bytes()};
  repeat.profile.waiting_seconds -= waited;
  repeat.digest = fmt::format("{:016x}", digest(engine.state()));
  return repeat;
}

std::vector<Repeat> sorted_repeats(const Course& course, const RunOptions& options, bool with_timers,
                                   int count) {
  std::vector<Repeat> repeats(count);
  std::ranges::generate(repeats, [&] { return run_once(course, options, with_timers); });
  std::ranges::sort(repeats, {}, &Repeat::seconds);
  return repeats;
}

void warm_up(const Course& course, const std::shared_ptr<Device>& device, const EngineOptions& options) {
  Engine engine(course.start, device, options);
  const Stopwatch stopwatch;
  while (engine.advance(course.stop) == Outcome::paused && stopwatch.seconds() < warm_up_seconds) {
  }
}

}  // namespace

Course::Course(const Config& config, const RunOptions& options) : stage(config.stages.back().name) {
  // The earlier stages only lead up to the last, so they measure and store nothing.
  Config bare = config;
  bare.output = {};
  for (StageConfig& one : bare.stages) {
    one.measure = {};
    one.frames.reset();
    one.collision_log = false;
  }
  RunOptions untimed = options;
  untimed.output.clear();
  untimed.engine = {};
  untimed.stop = nullptr;
  Simulation simulation(bare, untimed);
  untimed.log = {};
  simulation.set_options(untimed);
  const std::size_t last = config.stages.size() - 1;
  for (std::size_t index = 0; index < last; ++index) simulation.run();
  const auto system = taken_over(config.stages[last], std::make_shared<const System>(simulation.system()));
  start = begin_planned_stage(config, last, *system, config.seed);
  stop = stop_of(config.stages[last], *system, start.physics);
}

Benchmark measure(const Course& course, const RunOptions& options, int repeats) {
  const std::size_t particles = course.start.flights.size();
  const std::shared_ptr<Device> device = open_device(options.device, particles);
  warm_up(course, device, options.engine);
  const std::vector<Repeat> plain = sorted_repeats(course, options, false, repeats);
  const std::vector<Repeat> timed = sorted_repeats(course, options, true, repeats);
  const Repeat& median = plain[repeats / 2];
  const auto differs = [&](const Repeat& repeat) { return repeat.digest != median.digest; };
  if (std::ranges::any_of(plain, differs) || std::ranges::any_of(timed, differs)) {
    throw RunError("the repeats gave different digests, which means a fault in Carom or in the hardware");
  }

  Benchmark result{particles,          course.start.box.dimensions, options.engine, device->name(),
                   device->hardware(), device->threads(),           course.stage,   median,
                   timed[repeats / 2]};
  for (const Repeat& repeat : plain) result.seconds.push_back(repeat.seconds);
  double rest = result.timed.seconds;
  for (const Profile::Phase& phase : result.timed.profile.phases) rest -= phase.seconds;
  result.timed.profile.phases.push_back({"launch and idle", 0, rest});
  return result;
}

}  // namespace carom::bench
