#include "measure/sampling_unit.hpp"

#include <numeric>

#include "actions/time_step.hpp"
#include "measure/interacting.hpp"
#include "measure/subject.hpp"
#include "setup/enskog.hpp"
#include "setup/geometry.hpp"
#include "setup/stage_physics.hpp"

namespace carom::measure {
namespace {

/// kT / m as it is, or as the stage's baths and gravity will soon make it.
double squared_thermal_speed(const System& mobile, const StageConfig& stage) {
  const double bath = hottest_bath(stage);
  // A common motion causes no collisions, unless it meets a wall or kicks break it up.
  Vec3 common = mobile.size() > 1 ? mean_velocity(mobile) : Vec3{};
  for (int axis = 0; axis < 3; ++axis)
    if (stage.thermostat || !mobile.box.periodic(axis)) common[axis] = 0;
  double present = 0;
  double heated = 0;
  for (std::size_t id = 0; id < mobile.size(); ++id) {
    const Vec3 own = mobile.velocity[id] - common;
    present += dot(own, own) / mobile.box.dimensions;
    heated += bath / mobile.mass[id];
  }
  const double stirring = stirring_speed(stage_physics(stage), mean_diameter(mobile));
  return std::max({std::max(present, heated) / static_cast<double>(mobile.size()),
                   norm(stage.gravity) * mean_diameter(mobile), stirring * stirring});
}

/// The collisions of a particle with other mobile ones, in a thermal time.
double collisions_among(const System& mobile) {
  const int dimensions = mobile.box.dimensions;
  if (!mobile.interactions.plain()) return enskog_collision_rate(dimensions, equivalent_fraction(mobile));
  const auto size = static_cast<double>(mobile.size());
  const double diameter = mean_diameter(mobile);
  // Unequal particles meet as often as equal ones of the same mean cross-section would.
  double widening = 1;
  if (dimensions == 3) {
    const double squares =
        std::inner_product(mobile.radius.begin(), mobile.radius.end(), mobile.radius.begin(), 0.0);
    widening = (1 + 4 * squares / (size * diameter * diameter)) / 2;
  }
  const double if_equal = size * particle_volume(dimensions, diameter / 2) / mobile.box.volume();
  const double filled = std::min(packing_fraction(mobile), dimensions == 3 ? 0.75 : 0.9);
  return enskog_collision_rate(dimensions, filled) * widening * if_equal / filled;
}

/// How often a particle of this diameter meets a surface, for each length that it flies.
double hits_along_path(const System& system, double diameter) {
  const Box& box = system.box;
  double hits = 0;
  for (std::size_t id = 0; id < system.size() && system.has_fixed_species(); ++id) {
    const double contact = 2 * system.radius[id] + diameter;
    if (system.is_fixed(id)) hits += contact * (box.dimensions == 3 ? contact : 1) / box.volume();
  }
  for (int axis = 0; axis < box.dimensions; ++axis)
    hits += box.walled[axis] || !system.obstacles.empty() ? 1 / box.length[axis] : 0;
  return hits;
}

}  // namespace

double out_of_step(double wanted, const StageKind& kind) {
  std::vector<double> periods = kind.periods;
  // A held temperature is restored between laps, whose lengths are powers of two.
  if (kind.holds_temperature) periods.push_back(std::ldexp(1.0, std::ilogb(wanted) - 4));
  double best = wanted;
  double widest = -1;
  for (int trial = 1; trial <= 64 && !periods.empty(); ++trial) {
    const double share = trial * 0.6180339887498949;
    const double interval = wanted * (0.75 + (share - std::floor(share)) / 2);
    // The phase comes back after `samples` if this is small. Default schedules take up to 16 intervals.
    double margin = never;
    for (const double period : periods) {
      for (int multiple = 1; multiple <= 16; multiple *= 2) {
        for (int samples = 1; samples <= 24; ++samples) {
          const double turns = samples * multiple * interval / period;
          if (turns > 0.5) margin = std::min(margin, samples * std::fabs(turns - std::rint(turns)));
        }
      }
    }
    if (margin > widest) std::tie(best, widest) = std::pair(interval, margin);
  }
  return best;
}

double sampling_unit(const System& system, const StageConfig& stage, const StageKind& kind) {
  // Brownian displacements are exact after whole steps.
  if (kind.is_brownian)
    return (mobile_count(system) < large_system ? 64 : 512) * time_step_of(stage, kind, system);
  const std::optional<System> part =
      system.has_fixed_species() ? std::optional(mobile_part(system)) : std::nullopt;
  const System& mobile = part ? *part : system;
  const double diameter = mean_diameter(mobile);
  const double speed = std::sqrt(squared_thermal_speed(mobile, stage));
  // In a thin gas it is kicks and surfaces that change the velocities. Samples need not be closer for them
  // than the time to fly a diameter.
  const double others = bath_of(stage_physics(stage)).rate + speed * hits_along_path(system, diameter);
  const double rate =
      std::max(collisions_among(mobile) * speed / diameter, 4 * std::min(others, speed / diameter));
  if (!(rate > 0)) return 1;
  const double free_times = mobile.size() < large_system ? 4 : 32;
  return out_of_step(std::ldexp(2.0, std::ilogb(free_times / rate)), kind);
}

}  // namespace carom::measure
