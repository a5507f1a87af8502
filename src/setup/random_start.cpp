// Shrunken spheres are inserted at random, then grown to their size by Lubachevsky and Stillinger's method.
// The constants here are part of what a seed means, and never change.

#include "setup/random_start.hpp"

#include "base/interruption.hpp"
#include "carom/dynamics/random.hpp"
#include "setup/checks.hpp"
#include "setup/geometry.hpp"
#include "setup/insertion_grid.hpp"
#include "setup/refuse.hpp"
#include "setup/streams.hpp"
#include "setup/velocities.hpp"

namespace carom {
namespace {

/// Insertion is quicker than growth on a CPU up to about ten tries a particle. A large system is likely to
/// grow on a GPU, which takes over at two tries.
constexpr double insertion_fraction(int dimensions, std::size_t particles) {
  return (dimensions == 3 ? 0.25 : 0.4) * (particles > 250'000 ? 0.5 : 1);
}

struct Leg {
  /// Relative growth per thermal time.
  double rate;
  /// The packing fraction at which the next leg takes over, in two and three dimensions.
  std::array<double, 2> until_fraction;
  double until_compressibility;
};

/// Quick while there is room, then slow enough to jam near random close packing.
constexpr std::array<Leg, 2> legs{{{0.1, {0.72, 0.52}, 100}, {0.01, {1, 1}, 1e4}}};

Vec3 draw_position(const Box& box, double radius, Random random) {
  Vec3 position;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    const double margin = box.walled[axis] ? radius : 0;
    position[axis] = margin + random.uniform() * (box.length[axis] - 2 * margin);
  }
  return position;
}

/// Places the spheres, large before small, with their radii times `scale`, which it lowers if they do not
/// fit.
std::vector<Vec3> insert(const System& system, std::uint64_t seed, double& scale) {
  std::vector<Vec3> position = interruptible_copies(system.radius.size(), Vec3{});
  InsertionGrid grid(system.box, system.radius, scale);
  const auto try_to_add = [&](std::int32_t id) {
    const auto overlaps = [&](const InsertionGrid::Sphere& other, Vec3 r) {
      const double contact = scale * (system.radius[id] + other.radius);
      return r.x * r.x + r.y * r.y + r.z * r.z <= contact * contact;
    };
    const bool is_free = !grid.any_near(position[id], system.radius[id], overlaps);
    if (is_free) grid.add(position[id], system.radius[id]);
    return is_free;
  };
  for (std::vector<std::int32_t>& waiting : grid.ids_by_class(system.radius)) {
    // Every waiting sphere tries once a round, in the order of space, so that the search stays in the cache.
    for (std::uint64_t round = 0; !waiting.empty(); ++round) {
      if (round >= 1000 && round % 100 == 0) scale *= 0.9;
      for (std::size_t k = 0; k < waiting.size(); ++k) {
        allow_interruption(k);
        const std::int32_t id = waiting[k];
        position[id] = draw_position(system.box, system.radius[id],
                                     {seed, streams::insertion, static_cast<std::uint32_t>(id), round});
      }
      grid.sort_by_cell(waiting, position, system.radius[waiting[0]]);
      std::size_t left = 0;
      for (std::size_t k = 0; k < waiting.size(); ++k) {
        allow_interruption(k);
        if (!try_to_add(waiting[k])) waiting[left++] = waiting[k];
      }
      waiting.resize(left);
    }
  }
  return position;
}

/// Grows a copy of the system, with unit masses and a thermal time of one, so that the user's units do not
/// matter.
class Growth {
 public:
  Growth(const System& system, std::vector<Vec3> position, double scale, std::uint64_t seed)
      : full_radius_(system.radius), first_scale_(scale), scale_(scale), seed_(seed) {
    work_.box = system.box;
    work_.position = std::move(position);
    work_.wraps = interruptible_copies(work_.size(), Wraps{});
    work_.mass = interruptible_copies(work_.size(), 1.0);
    work_.radius.reserve(work_.size());
    double mean_diameter = 0;
    double largest_radius = 0;
    for (const double radius : full_radius_) {
      allow_interruption(work_.radius.size());
      work_.radius.push_back(scale * radius);
      mean_diameter += 2 * radius / static_cast<double>(work_.size());
      largest_radius = std::max(largest_radius, radius);
    }
    physics_.held_temperature = mean_diameter * mean_diameter;
    // A giant's surface must not outrun the small spheres around it.
    fastest_rate_ = 0.5 * mean_diameter / largest_radius;
    draw_velocities(work_, physics_.held_temperature, physics_, seed, streams::growth_velocities);
  }

  /// Grows to `target` times the full radii, unless the leg's pressure comes first.
  void run(const Leg& leg, double target, const std::shared_ptr<Device>& device, const EngineOptions& options,
           const SetupHooks& hooks) {
    const std::uint32_t stream = streams::growth + legs_run_++;
    if (target <= scale_) return;
    physics_.growth_rate = std::min(leg.rate, fastest_rate_) / scale_;
    const Stop stop{.time = (target / scale_ - 1) / physics_.growth_rate,
                    .compressibility = leg.until_compressibility};
    Engine engine(begin_stage(work_, physics_, seed_, stream), device, options);
    Outcome outcome = Outcome::paused;
    while ((outcome = engine.advance(stop)) == Outcome::paused) {
      allow_interruption();
      if (hooks.progress) hooks.progress((scale_ * engine.scale() - first_scale_) / (1 - first_scale_));
    }
    scale_ = outcome == Outcome::time_reached ? target : scale_ * engine.scale();
    end_stage(engine.state(), work_);
  }

  [[nodiscard]] double scale() const { return scale_; }
  std::vector<Vec3> take_positions() { return std::move(work_.position); }

 private:
  const std::vector<double>& full_radius_;
  double first_scale_;
  double scale_;
  std::uint64_t seed_;
  System work_;
  Physics physics_;
  double fastest_rate_ = 0;
  std::uint32_t legs_run_ = 0;
};

}  // namespace

std::vector<Vec3> random_positions(const System& system, const Config& config,
                                   const std::shared_ptr<Device>& device, const EngineOptions& options,
                                   const SetupHooks& hooks) {
  const int dimensions = system.box.dimensions;
  const double fraction = packing_fraction(system);
  // A little more than the full size, so that rounding leaves no overlap.
  constexpr double full = 1 + 1e-12;
  const auto scale_at = [&](double other) {
    return std::min(full, dimension_root(dimensions, other / fraction));
  };

  double scale = scale_at(insertion_fraction(dimensions, system.radius.size()));
  std::vector<Vec3> position = insert(system, config.seed, scale);
  if (scale >= 1) return position;

  Growth growth(system, std::move(position), scale, config.seed);
  const EngineOptions quiet{
      .kind = options.kind, .steps_per_launch = options.steps_per_launch, .tuning = options.tuning};
  for (const Leg& leg : legs)
    growth.run(leg, scale_at(leg.until_fraction[dimensions - 2]), device, quiet, hooks);
  if (growth.scale() < full) {
    refuse(config.where(density_key(config.system)),
           "a random start jammed at packing fraction {:.4f}, short of {:.6g}; start from a lattice, or "
           "start lower and compress slowly in a stage",
           fraction * std::pow(growth.scale(), dimensions), fraction);
  }
  return growth.take_positions();
}

}  // namespace carom
