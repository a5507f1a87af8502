// Shrunken spheres are inserted at random, then grown to their size by Lubachevsky and Stillinger's method.
// The constants here are part of what a seed means, and never change.

#include "setup/random_start.hpp"

#include "base/interruption.hpp"
#include "dynamics/streams.hpp"
#include "setup/checks.hpp"
#include "setup/geometry.hpp"
#include "setup/inserted.hpp"
#include "setup/pair_table.hpp"
#include "setup/refuse.hpp"
#include "setup/velocities.hpp"

namespace carom {
namespace {

/// Insertion is quicker than growth on a CPU up to about ten tries a particle. A large system is likely to
/// grow on a GPU, which takes over at two tries.
double insertion_fraction(const System& system) {
  // A walk needs more room, or it is often trapped.
  if (!system.interactions.bonds.empty()) return 0.2;
  // They take an unknown share of the room.
  if (!system.obstacles.empty()) return 0.05;
  return (system.box.dimensions == 3 ? 0.25 : 0.4) * (system.radius.size() > 250'000 ? 0.5 : 1);
}

/// The volume that pairs exclude with their cores, over that which they would with their diameters.
double core_crowding(const System& system) {
  const PairTable table(system);
  if (table.is_additive()) return 1;
  const int dimensions = system.box.dimensions;
  std::vector<double> count(system.species_names.size());
  std::vector<double> radius(count.size());
  for (std::size_t id = 0; id < system.radius.size(); ++id) {
    ++count[system.species[id]];
    radius[system.species[id]] +=
        (system.radius[id] - radius[system.species[id]]) / count[system.species[id]];
  }
  double with_cores = 0;
  double with_diameters = 0;
  for (std::size_t a = 0; a < count.size(); ++a) {
    for (std::size_t b = 0; b < count.size(); ++b) {
      with_cores +=
          count[a] * count[b] * particle_volume(dimensions, table.core(a, b) * (radius[a] + radius[b]));
      with_diameters += count[a] * count[b] * particle_volume(dimensions, radius[a] + radius[b]);
    }
  }
  return with_cores / with_diameters;
}

struct Leg {
  /// Relative growth per thermal time.
  double rate;
  /// The packing fraction at which the next leg takes over, in two and three dimensions.
  std::array<double, 2> until_fraction;
  double until_compressibility;
};

/// Quick while there is room, then slow enough to jam near random close packing.
constexpr std::array<Leg, 2> legs{{{0.1, {0.72, 0.52}, 100}, {0.01, {never, never}, 1e4}}};

/// Grows a copy of the system, with unit masses and a thermal time of one, so that the user's units do not
/// matter.
class Growth {
 public:
  Growth(const System& system, std::vector<Vec3> position, double scale, std::uint64_t seed)
      : first_scale_(scale), scale_(scale), seed_(seed), work_(shrunken(system, std::move(position), scale)) {
    work_.wraps = interruptible_copies(work_.size(), Wraps{});
    work_.mass = interruptible_copies(work_.size(), 1.0);
    double mean_diameter = 0;
    double largest_radius = 0;
    for (const double radius : system.radius) {
      mean_diameter += 2 * radius / static_cast<double>(work_.size());
      largest_radius = std::max(largest_radius, radius);
    }
    largest_radius *= std::max(1.0, PairTable(system).widest_core());
    for (const Bond& bond : system.interactions.bonds)
      largest_radius = std::max(largest_radius, bond.shortest / 2);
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
      hooks.progress((scale_ * engine.scale() - first_scale_) / (1 - first_scale_));
    }
    scale_ = outcome == Outcome::time_reached ? target : scale_ * engine.scale();
    end_stage(engine.state(), work_);
  }

  [[nodiscard]] double scale() const { return scale_; }
  std::vector<Vec3> take_positions() { return std::move(work_.position); }

 private:
  double first_scale_;
  double scale_;
  std::uint64_t seed_;
  System work_;
  Physics physics_;
  double fastest_rate_ = 0;
  std::uint32_t legs_run_ = 0;
};

}  // namespace

std::vector<Vec3> random_positions(const System& system, const Config& config, std::uint64_t seed,
                                   const std::shared_ptr<Device>& device, const EngineOptions& options,
                                   const SetupHooks& hooks) {
  const int dimensions = system.box.dimensions;
  const double fraction = packing_fraction(system);
  const double crowding = fraction * core_crowding(system);
  // A little more than the full size, so that rounding leaves no overlap.
  constexpr double full = 1 + 1e-12;
  const auto scale_at = [&](double other) {
    return std::min(full, dimension_root(dimensions, other / crowding));
  };

  double scale = scale_at(insertion_fraction(system));
  std::optional<std::vector<Vec3>> position = insert(system, seed, scale);
  if (!position && system.interactions.bonds.empty())
    refuse(config.where("obstacle"), "a random start found no room for the particles between the obstacles");
  if (!position) {
    refuse(
        config.where(config.bonds.empty() ? "chain" : "bond"),
        "a random start found no positions that keep every bond within its limits without overlaps; if there "
        "are any, give them in system.file");
  }
  if (scale >= 1) return std::move(*position);

  Growth growth(system, std::move(*position), scale, seed);
  const EngineOptions quiet{
      .kind = options.kind, .steps_per_launch = options.steps_per_launch, .tuning = options.tuning};
  for (const Leg& leg : legs)
    growth.run(leg, scale_at(leg.until_fraction[dimensions - 2]), device, quiet, hooks);
  if (growth.scale() < full) {
    refuse(config.where(config.system.slab ? "system.slab" : density_key(config.system)),
           "a random start jammed at packing fraction {:.4f}, short of {:.6g}; start from a lattice, or "
           "start lower and compress slowly in a stage",
           fraction * std::pow(growth.scale(), dimensions), fraction);
  }
  return growth.take_positions();
}

}  // namespace carom
