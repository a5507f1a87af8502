#include <algorithm>
#include <numeric>

#include "actions/action.hpp"
#include "carom/simulation.hpp"
#include "engine/demand.hpp"
#include "engine/job.hpp"
#include "measure/scales.hpp"
#include "setup/config/tables.hpp"

namespace carom {
namespace {

/// The default time between two windows' swaps, in thermal times.
constexpr double swap_window = 0.1;

/// Owns the device memory behind `swaps::Arrays`.
class DeviceSwaps final : public DeviceAction {
 public:
  /// With these a dense system needs no hashing.
  static constexpr std::size_t buckets_per_particle = 2;
  static constexpr std::size_t bytes_per_particle =
      sizeof(Site) + sizeof(swaps::Rivals) + sizeof(double) + (5 + 2 * buckets_per_particle) * sizeof(int);

  DeviceSwaps(Device& device, std::span<const Body> bodies)
      : bucket_sizes_(device, buckets_per_particle * bodies.size() + CellGrid::segment + 1),
        bucket_starts_(device, bucket_sizes_.size()),
        sites_(device, bodies.size()),
        rivals_(device, bodies.size()),
        scratch_(device, 4 * bodies.size()) {
    const std::vector<int> ranked = ranked_bodies(bodies);
    std::vector<double> radii(bodies.size());
    std::vector<int> ranks(bodies.size());
    for (std::size_t rank = 0; rank < bodies.size(); ++rank) {
      radii[rank] = bodies[ranked[rank]].radius;
      ranks[ranked[rank]] = static_cast<int>(rank);
    }
    is_discrete_ = has_discrete_sizes(bodies, ranked);
    largest_radius_ = radii.back();
    radii_ = {device, radii};
    ranks_by_origin_ = {device, ranks};
  }

  void act(PassRunner& passes, Progress& progress) override {
    const Rules<>& rules = passes.rules();
    const std::size_t count = sites_.size();
    const double range = 2 * largest_radius_ * rules.lap_start_scale;
    const CellGrid grid(rules.box, {range / 2, range, range}, buckets_per_particle * count);
    int* scratch = scratch_.data();
    passes.start(swaps::Window{
        {grid, bucket_sizes_.data(), bucket_starts_.data(), sites_.data(), rivals_.data(), scratch,
         scratch + count, scratch + 2 * count, scratch + 3 * count, radii_.data(), ranks_by_origin_.data(),
         is_discrete_, static_cast<std::uint64_t>(progress.swaps.windows++ * rules.physics.swaps.passes)},
        static_cast<int>(grid.buckets())});
  }

 private:
  bool is_discrete_ = false;
  double largest_radius_ = 0;
  Buffer<int> bucket_sizes_;
  Buffer<int> bucket_starts_;
  Buffer<Site> sites_;
  Buffer<swaps::Rivals> rivals_;
  Buffer<int> scratch_;
  Buffer<double> radii_;
  Buffer<int> ranks_by_origin_;
};

class SwapsAction final : public Action {
 public:
  void plan(const StageConfig& stage, Physics& physics) const override {
    if (stage.swap)
      physics.swaps = {stage.swap->every.value_or(1), std::llround(2 * stage.swap->attempts_per_particle)};
  }
  [[nodiscard]] bool is_in(const Physics& physics) const override { return physics.swaps.every != 0; }

  void check(const Combination& with) const override {
    const Physics& physics = with.physics;
    demand(is_amount(physics.swaps.every) && within(static_cast<double>(physics.swaps.passes), 0, 1e6),
           "swaps need a finite interval, and up to a million passes");
    demand(!with.has_shells, "swaps cannot go with steps, bonds or cores other than 1");
    demand(physics.gravity == Vec3{} && physics.shear_rate == 0,
           "swaps cannot go with gravity or shear, under which they would change the energy");
    demand(!with.is_obstructed &&
               !physics.any_wall([](const WallPhysics& wall) { return wall.top_speed() > 0; }),
           "swaps cannot go with obstacles, fixed particles or moving walls");
  }

  /// Swaps keep an equilibrium, the energy and the momentum.
  void declare(const Physics& /*physics*/, Declared& /*kind*/) const override {}

  void settle(const StageStart& start, Physics& physics) const override {
    physics.swaps.every =
        start.stage.swap->every.value_or(swap_window * (start.scales.diameter / start.scales.speed));
  }

  /// Stages that are too short for a round add up to one.
  void take_over(const Handover& before, const System& /*mobile*/, State& state) const override {
    const SwapProgress& earlier = before.progress.swaps;
    if (earlier.windows == 0)
      state.progress.swaps.head_start =
          head_start_after(earlier.head_start + before.progress.time, state.physics.swaps.every);
  }

  void begin(const System& mobile, State& state) const override {
    state.species = mobile.species;
    state.origins.resize(mobile.size());
    std::iota(state.origins.begin(), state.origins.end(), 0);
  }

  [[nodiscard]] std::size_t device_bytes_per_particle() const override {
    return DeviceSwaps::bytes_per_particle;
  }
  [[nodiscard]] std::unique_ptr<DeviceAction> on_device(Device& device, const State& state) const override {
    return std::make_unique<DeviceSwaps>(device, state.bodies);
  }
  [[nodiscard]] Windows windows(const Physics& physics, const Progress& progress) const override {
    return {physics.swaps.every, progress.swaps.windows, progress.swaps.head_start};
  }

  void report(const StageRecord& record, StageResult& result) const override {
    const SwapProgress& swaps = record.progress.swaps;
    if (swaps.attempts > 0)
      result.summary.swap_acceptance =
          static_cast<double>(swaps.accepted) / static_cast<double>(swaps.attempts);
  }
};

constexpr SwapsAction the_swaps;

}  // namespace

const Action& swaps_action = the_swaps;

const KeyTable<SwapConfig> swap_keys{
    key("every", &SwapConfig::every, &Value::positive),
    key("attempts_per_particle", &SwapConfig::attempts_per_particle, between(0.5, 1000))};

std::vector<int> ranked_bodies(std::span<const Body> bodies) {
  std::vector<int> order(bodies.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return bodies[a].radius < bodies[b].radius; });
  return order;
}

bool has_discrete_sizes(std::span<const Body> bodies, std::span<const int> ranked) {
  int sizes = 1;
  for (std::size_t rank = 1; rank < ranked.size(); ++rank)
    sizes += bodies[ranked[rank]].radius != bodies[ranked[rank - 1]].radius ? 1 : 0;
  return sizes <= SwapPairs::most_discrete_sizes;
}

}  // namespace carom
