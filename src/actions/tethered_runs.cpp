#include "actions/tethered_runs.hpp"

#include <future>
#include <utility>

#include "base/portable_exp.hpp"
#include "dynamics/random.hpp"
#include "dynamics/sine.hpp"
#include "dynamics/streams.hpp"
#include "dynamics/surfaces/walls.hpp"
#include "engine/engine.hpp"
#include "engine/stopwatch.hpp"
#include "setup/geometry.hpp"

namespace carom {
namespace {

/// The root of Legendre's polynomial with this number, in rising order, and its weight on [-1, 1].
std::pair<double, double> gauss_point(std::size_t number, std::size_t count) {
  const auto n = static_cast<double>(count);
  double x = -portable_sine((static_cast<double>(number) + 0.75) / (2 * n + 1)).cosine;
  double derivative = 0;
  for (int step = 0; step < 8; ++step) {
    double value = x;
    double before = 1;
    for (std::size_t degree = 2; degree <= count; ++degree) {
      const auto l = static_cast<double>(degree);
      before = std::exchange(value, ((2 * l - 1) * x * value - (l - 1) * before) / l);
    }
    derivative = n * (x * value - before) / (x * x - 1);
    x -= value / derivative;
  }
  return {x, 2 / ((1 - x * x) * derivative * derivative)};
}

/// How many runs may go at once, each on a device of its own.
std::size_t runs_at_once(std::size_t particles, const Device& device, const RunOptions& options) {
  // A larger system keeps a device busy by itself.
  constexpr std::size_t small = 20'000;
  const DeviceRequest& request = options.device;
  if (particles > small) return 1;
  if (!device.is_gpu()) return open_device({"cpu", request.threads}, 0)->threads();
  if (request.shared || request.multiprocessors > 0 || options.engine.kind != EngineKind::rounds) return 1;
  return gpu_shared_slots(std::stoi(device.name().substr(std::size("cuda"))));
}

}  // namespace

TetheredRuns::TetheredRuns(System sites, double shortest, double longest, std::size_t lengths,
                           std::uint64_t seed, std::uint32_t stream)
    : sites_(std::move(sites)), longest_(longest), seed_(seed), stream_(stream) {
  // Masses do not change the configurations, and equal ones sample them fastest.
  sites_.mass.assign(sites_.size(), 1);
  const double half = portable_log(longest / shortest) / 2;
  for (std::size_t number = 0; number < lengths; ++number) {
    const auto [x, weight] = gauss_point(number, lengths);
    nodes_.push_back({shortest * portable_exp(half * (1 + x)), half * weight});
  }
}

double TetheredRuns::slope(std::size_t run, const std::shared_ptr<Device>& device,
                           const RunOptions& options) const {
  const double length = nodes_[run % nodes_.size()].length;
  const int dimensions = sites_.box.dimensions;
  const auto count = static_cast<double>(sites_.size());
  Random random(seed_, stream_, streams::tethered_runs_id, run);
  System system = sites_;
  for (Vec3& velocity : system.velocity) velocity = thermal_velocity(random, dimensions, 1);
  // Alone in its sphere a particle would keep its angular momentum. At the longest length in a large crystal,
  // collisions do the mixing, and kicks would only slow its drift.
  Physics physics;
  physics.kicks.rate = 0.3 * (1 / length - 1 / longest_) + 1 / (longest_ * std::sqrt(count));
  physics.kicks.temperature = 1;
  State state = begin_stage(system, physics, bits_as<std::uint64_t>(random.uniform()), 0);
  for (std::int32_t id = 0; id < std::ssize(system.position); ++id)
    state.tethers.push_back({system.position[id], 0, length, id});

  // About 200 events a particle; more in a large crystal, whose long waves and drift are slow.
  const double settling = 12 * std::min(longest_, 8 * length) * std::max(1.0, dimension_root(3, count / 500));
  Engine engine(state, device, {.kind = options.engine.kind, .tuning = options.engine.tuning});
  std::array<Integrals, 2> marks;
  for (const std::size_t mark : {0, 1}) {
    for (Outcome outcome = Outcome::paused; outcome != Outcome::time_reached;) {
      if (options.stop != nullptr && *options.stop) return std::nan("");
      outcome = engine.advance({.time = (mark == 0 ? 1 : 6) * settling});
      if (outcome == Outcome::jammed) throw RunError("a tethered copy of the crystal has jammed");
    }
    marks[mark] = engine.totals().integrals;
  }
  // By the virial theorem the two sums are equal until particles collide, so their noise mostly cancels.
  return dimensions * (marks[0].surface_virial - marks[1].surface_virial) /
         (trace(marks[1].kinetic) - trace(marks[0].kinetic));
}

void TetheredRuns::fill(std::span<double> slopes, const std::shared_ptr<Device>& device,
                        const RunOptions& options) const {
  std::vector<std::size_t> open;
  for (std::size_t run = 0; run < slopes.size(); ++run) {
    if (std::isnan(slopes[run])) open.push_back(run);
  }
  const std::size_t width = std::min(open.size(), runs_at_once(sites_.size(), *device, options));
  const Stopwatch stopwatch;
  std::atomic<std::size_t> taken = 0;
  // Each return reports progress and may write a checkpoint, but lets the device run empty first.
  const double seconds = width > 1 ? 5 : 0.2;
  const auto work = [&](const std::shared_ptr<Device>& on) {
    for (std::size_t next = taken++; next < open.size(); next = taken++) {
      slopes[open[next]] = slope(open[next], on, options);
      if (std::isnan(slopes[open[next]]) || stopwatch.seconds() > seconds) return;
    }
  };
  if (width <= 1) return work(device);
  std::vector<std::future<void>> workers(width);
  for (std::future<void>& worker : workers)
    worker = std::async(std::launch::async, [&] {
      work(open_device({device->name(), 1, true}, sites_.size()));
    });
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace carom
