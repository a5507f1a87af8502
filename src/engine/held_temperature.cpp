#include "engine/held_temperature.hpp"

#include <algorithm>

#include "engine/mobile_momentum.hpp"

namespace carom {
namespace {

/// The share of their heat that grains should lose in a lap.
constexpr double loss_per_lap = 0.06;

/// The part of the centre of mass's velocity that rescaling leaves alone.
Vec3 spared_drift(const StageKind& kind, const Box& box, Vec3 momentum, double mass, double kinetic_energy) {
  Vec3 drift;
  for (int axis = 0; axis < 3 && !kind.is_lone; ++axis) {
    // Grains can also outrun the drag of a surface.
    if (kind.keeps_momentum[axis] || (kind.dissipates && box.periodic(axis)))
      drift[axis] = momentum[axis] / mass;
  }
  return mass * dot(drift, drift) > rounding_share * kinetic_energy ? drift : Vec3{};
}

double twice_energy_about(Vec3 drift, const System& system) {
  double sum = 0;
  for (std::size_t id = 0; id < system.size(); ++id) {
    const Vec3 own = system.velocity[id] - drift;
    sum += system.is_fixed(id) ? 0 : system.mass[id] * dot(own, own);
  }
  return sum;
}

Vec3 spared_drift(const StageKind& kind, const System& system) {
  const auto [momentum, mass] = mobile_momentum(system);
  return spared_drift(kind, system.box, momentum, mass, twice_energy_about({}, system) / 2);
}

}  // namespace

Whirl whirl_of(const Box& box, std::span<const Vec3> position, std::span<const Vec3> velocity,
               std::span<const Body> bodies) {
  const bool is_ball = box.container.shape == Shape::sphere && box.dimensions == 3;
  Vec3 momentum;
  double inertia = 0;
  for (std::size_t id = 0; id < bodies.size(); ++id) {
    const Vec3 arm = box.from_centre(position[id]);
    momentum = scaled_add(bodies[id].mass, cross(arm, box.across(velocity[id])), momentum);
    inertia += bodies[id].mass * dot(arm, arm);
  }
  if (inertia == 0) return {};
  // A ball's inertia is taken to be the same about every axis. What that leaves goes in later laps.
  Whirl whirl{(is_ball ? 1.5 : 1) / inertia * momentum};
  for (std::size_t id = 0; id < bodies.size(); ++id) {
    const Vec3 taken = cross(whirl.angular_velocity, box.from_centre(position[id]));
    whirl.energy += bodies[id].mass * dot(taken, scaled_add(-0.5, taken, velocity[id]));
  }
  return whirl;
}

std::int64_t first_lap_events(const StageKind& kind, std::size_t particles) {
  return kind.holds_temperature && kind.dissipates ? static_cast<std::int64_t>(particles / 16 + 4) : 0;
}

Holding hold(const StageKind& kind, const Rules<>& rules, const BodyStatistics& statistics,
             const Totals& totals, const Integrals& lap, const Progress& progress, const Whirl& whirl) {
  const double total_mass = statistics.total_mass;
  double loss = 0;
  Rescaling rescaling;
  double heat = totals.kinetic_energy;
  double taken = 0;
  if (kind.holds_temperature) {
    const Vec3 drift = spared_drift(kind, rules.box, totals.momentum, total_mass, heat);
    const double rest = heat - 0.5 * total_mass * dot(drift, drift) - whirl.energy;
    // Less than this is lost in the rounding of the difference.
    if (rest > 0x1p-40 * heat) {
      if (kind.dissipates)
        loss = std::clamp(lap.energy_dissipated / (rest + totals.rotational_energy), 0.0, 2 * loss_per_lap);
      rescaling = {std::sqrt((1 + loss / 2) * rules.physics.held_temperature * kind.freedom / (2 * rest)),
                   drift, whirl.angular_velocity};
      heat = rest;
      taken = whirl.energy;
    }
  }
  const double factor = rescaling.factor;
  double speed = factor * std::sqrt(2 * heat / total_mass);
  if (rescaling.drift != Vec3{})
    speed = std::sqrt(std::fma(speed, speed, dot(rescaling.drift, rescaling.drift)));
  std::int64_t allowed = first_lap_events(kind, statistics.count);
  if (allowed > 0) {
    const double fitting = loss > 0 ? static_cast<double>(progress.lap_events) * loss_per_lap / loss : never;
    const auto most =
        static_cast<double>(std::min(2 * lap_event_limit(rules.physics, progress, statistics.count),
                                     lap_event_limit(rules.physics, {}, statistics.count)));
    allowed = std::max(allowed, static_cast<std::int64_t>(std::min(fitting, most)));
  }
  return {rescaling, speed, factor * std::sqrt(2 * totals.rotational_energy / total_mass),
          (factor * factor - 1) * (heat + totals.rotational_energy) - taken, allowed};
}

double temperature_to_hold(const StageKind& kind, const System& system) {
  return twice_energy_about(spared_drift(kind, system), system) / kind.freedom;
}

double restore_temperature(const StageKind& kind, double temperature, System& system) {
  const Vec3 drift = spared_drift(kind, system);
  const double twice_heat = twice_energy_about(drift, system);
  if (twice_heat == 0) return 1;
  const Rescaling rescaling{std::sqrt(temperature * kind.freedom / twice_heat), drift};
  for (std::size_t id = 0; id < system.size(); ++id) {
    if (!system.is_fixed(id)) system.velocity[id] = rescaling.of(system.velocity[id]);
  }
  return rescaling.factor;
}

}  // namespace carom
