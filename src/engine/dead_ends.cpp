#include "engine/dead_ends.hpp"

#include <algorithm>

namespace carom {
namespace {

/// The scale at which the particles would have no room at a time.
double largest_scale(const Rules<>& rules, const BodyStatistics& statistics, double time) {
  const Box box = standing_box(rules, time).box;
  const double period = narrowest_period(rules, time);
  double narrowest = period;
  for (int axis = 0; axis < box.dimensions; ++axis)
    narrowest = std::min(narrowest, box.container.encloses(axis) ? box.container.diameter : box.length[axis]);
  const double in_one_image = period / (ShellTable::least_grown_period * statistics.widest_contact);
  return std::min(narrowest / (2 * statistics.largest_radius),
                  rules.features.has(Feature::shells) ? in_one_image : never);
}

/// Whether a moving wall has squeezed the particles until its pressure is a thousand times an ideal gas's.
/// Further on, it would heat them faster than time can advance.
bool is_crushed(const Rules<>& rules, const BodyStatistics& statistics, const Integrals& lap,
                double duration) {
  const Box box = standing_box(rules, rules.lap_length).box;
  const Walls& walls = rules.physics.walls;
  for (int wall = 0; wall < wall_count; ++wall) {
    const auto motion = [&](int of) {
      return std::array{walls[of].velocity[wall / 2], walls[of].amplitude, walls[of].frequency};
    };
    if (motion(wall) == std::array<double, 3>{} || (motion(wall) == motion(wall ^ 1) && !rules.is_obstructed))
      continue;
    const double length = box.length[wall / 2];
    const double speed = walls[wall].top_speed();
    const double acceleration = norm(rules.physics.gravity) + full_turn * walls[wall].frequency * speed;
    // A wall may also carry the particles' weight, or sweep them up from rest.
    const double uncrushed = trace(lap.kinetic) / box.dimensions +
                             statistics.total_mass * (speed * speed + acceleration * length) * duration;
    if (lap.wall_impulse[wall] * length > 1000 * uncrushed) return true;
  }
  return false;
}

/// Whether shear has strained the particles until they have no room, and made nearly all their heat doing so.
/// From there on it heats them faster than time can advance.
bool is_jammed_by_shear(const Rules<>& rules, const BodyStatistics& statistics, const Totals& totals,
                        double compressibility, double speed) {
  const double rate = std::fabs(rules.physics.shear_rate);
  const double gained = totals.integrals.energy_put_in - totals.integrals.energy_dissipated;
  return rate > 0 && compressibility > 1e4 && speed > 200 * rate * statistics.mean_radius &&
         gained > 0.99 * totals.kinetic_energy;
}

/// Whether a compression's progress in a lap has been lost in rounding.
bool is_growth_lost(const Rules<>& rules, const BodyStatistics& statistics, double end, double speed) {
  const Physics& physics = rules.physics;
  const bool compresses = physics.growth_rate > 0 ||
                          std::min({physics.stretching.x, physics.stretching.y, physics.stretching.z}) < 0;
  return compresses && rules.scale(end) == rules.lap_start_scale &&
         rules.edges_at(end).length == rules.box.length &&
         (end - rules.lap_length) * speed < 0x1p-20 * statistics.mean_radius * rules.scale(end);
}

/// Particles at rest on a floor, or growing, count as moving: they too may never meet.
double travel_speed(const Rules<>& rules, const BodyStatistics& statistics, double speed) {
  return std::max(speed, pushed_speed(rules.box, rules.physics, statistics, never));
}

}  // namespace

double crowded_clock(const Rules<>& rules, const BodyStatistics& statistics) {
  const Physics& physics = rules.physics;
  const auto reaching = [&](double scale) {
    return rules.lap_length + (scale - rules.lap_start_scale) / physics.growth_rate;
  };
  // Particles that shrink must not vanish.
  const double vanishing = physics.growth_rate < 0 ? reaching(0x1p-20) : never;
  if (!physics.has_flow() && !physics.has_piston())
    return physics.growth_rate > 0 ? reaching(largest_scale(rules, statistics, rules.lap_length)) : vanishing;

  const auto has_room = [&](double time) {
    return rules.scale(time) < largest_scale(rules, statistics, time);
  };
  double low = rules.lap_length;
  double high = 2 * rules.lap_length;
  if (!has_room(low)) return low;
  if (has_room(high)) return vanishing;
  while (just_after(low) < high) (has_room((low + high) / 2) ? low : high) = (low + high) / 2;
  return std::min(low, vanishing);
}

void judge_lap(const Rules<>& rules, const StageKind& kind, const BodyStatistics& statistics,
               const Observation& seen, const LapChange& change, double speed, Progress& progress) {
  const Integrals& lap = seen.lap;
  const double duration = change.end - rules.lap_length;
  const double freedom = kind.freedom / (rules.box.dimensions * static_cast<double>(statistics.count));
  const Vec3 drift =
      scaled_add(-0.5 * duration, kind.fall, kind.drift_of(1 / statistics.total_mass * seen.totals.momentum));
  const double heat =
      trace(lap.kinetic) - statistics.total_mass * duration *
                               (dot(drift, drift) + dot(kind.fall, kind.fall) * duration * duration / 12);
  progress.last_lap_compressibility =
      heat > 0 ? 1 + freedom * (trace(lap.virial) - lap.surface_virial) / heat : 0;
  progress.last_lap_surface_share = heat > 0 ? freedom * lap.surface_virial / heat : 0;

  // The quiet time stands for a distance, so it changes with the speed, as when a hot wall is first hit.
  const double before = travel_speed(rules, statistics, progress.lap_start_speed);
  const double after = travel_speed(rules, statistics, speed);
  progress.quiet_time =
      progress.lap_collisions > 0 ? 0 : (progress.quiet_time + duration) * (after > 0 ? before / after : 1);

  const double fastest =
      std::max(speed, driven_speed(rules.box, rules.physics, statistics, change.next_length));
  const bool is_stuck =
      stalled(rules.box, change.next_length, fastest) || is_crushed(rules, statistics, lap, duration) ||
      is_jammed_by_shear(rules, statistics, seen.totals, progress.last_lap_compressibility, speed);
  progress.jammed =
      progress.lap_events >= lap_event_limit(rules.physics, progress, statistics.count) && is_stuck ? 1 : 0;
  progress.laps_without_growth =
      is_growth_lost(rules, statistics, change.end, speed) ? progress.laps_without_growth + 1 : 0;
}

bool is_idle(const Rules<>& rules, const BodyStatistics& statistics, const Progress& progress) {
  const Box& box = rules.box;
  const double diameter = 2 * statistics.mean_radius * rules.scale(progress.clock);
  const double section = box.dimensions == 3 ? diameter * diameter : diameter;
  const double free_path = box.volume() / (static_cast<double>(statistics.count) * section);
  const double speed = travel_speed(rules, statistics, progress.lap_start_speed);
  if (const Bath bath = bath_of(rules.physics); speed == 0) return bath.rate * bath.hottest == 0;
  return progress.quiet_time * speed > 1000 * (free_path + longest_side(box));
}

}  // namespace carom
