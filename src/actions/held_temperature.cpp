// How a temperature is held. All of it is part of the trajectory.
//
// Rescaling feeds whatever motion the contacts do not damp. So it leaves the centre of mass alone, and among
// grains it takes away a rigid rotation in a container, or all the energy would end up in those.
#include "actions/held_temperature.hpp"

#include <algorithm>

#include "carom/config.hpp"
#include "engine/demand.hpp"
#include "engine/lap_end.hpp"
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

/// A rigid rotation about the container's centre, and the kinetic energy that goes if it is taken away.
struct Whirl {
  Vec3 angular_velocity;
  double energy = 0;
};

/// It is summed on the host, since few stages need it.
Whirl whirl_of(const EndingLap& lap) {
  if (!lap.kind.dissipates || lap.kind.is_lone || !lap.rules.box.container.exists()) return {};
  const auto [box, position, velocity, bodies] = lap.particles.on_host();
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

std::int64_t fewest_lap_events(const StageKind& kind, std::size_t particles) {
  return kind.dissipates ? static_cast<std::int64_t>(particles / 16 + 4) : 0;
}

class HeldTemperatureAction final : public Action {
 public:
  void plan(const StageConfig& stage, Physics& physics) const override {
    if (stage.compress) physics.held_temperature = 1;
  }
  [[nodiscard]] bool is_in(const Physics& physics) const override { return physics.held_temperature != 0; }

  void check(const Combination& with) const override {
    demand(is_amount(with.physics.held_temperature), "`held_temperature` must be a number of 0 or more");
  }

  void declare(const Physics& /*physics*/, Declared& kind) const override {
    kind.holds_temperature = kind.has_source = kind.has_sink = true;
  }

  void add_to_bath(const Physics& physics, Bath& bath) const override {
    bath.hottest = std::max(bath.hottest, physics.held_temperature);
  }

  void settle(const StageStart& start, Physics& physics) const override {
    const double solvent = physics.renewal.temperature;
    physics.held_temperature = solvent > 0 ? solvent : temperature_to_hold(start.kind, start.system);
    if (physics.held_temperature == 0)
      throw RunError(fmt::format("stage {} cannot compress particles that are at rest", start.stage.name));
  }

  void begin(const System& mobile, State& state) const override {
    state.progress.lap_events_allowed = fewest_lap_events(kind_of(state), mobile.size());
  }

  /// Grains' laps are kept so short that they lose a few percent in one.
  void end_lap(const EndingLap& lap, NextLap& next, Progress& progress) const override {
    if (draws_kinetic_energy(lap)) return;
    const Physics& physics = lap.rules.physics;
    const double loss = rescale(lap, physics.held_temperature, next);
    if (!lap.kind.dissipates) return;
    const std::size_t count = lap.statistics.count;
    const double fitting = loss > 0 ? static_cast<double>(progress.lap_events) * loss_per_lap / loss : never;
    const auto most = static_cast<double>(
        std::min(2 * lap_event_limit(physics, progress, count), lap_event_limit(physics, {}, count)));
    next.events_allowed =
        std::max(fewest_lap_events(lap.kind, count), static_cast<std::int64_t>(std::min(fitting, most)));
  }

  std::string correct(Physics& /*physics*/) const override { return "kT is held about the centre of mass"; }
};

constexpr HeldTemperatureAction the_held_temperature;

}  // namespace

const Action& held_temperature_action = the_held_temperature;

double rescale(const EndingLap& lap, double temperature, NextLap& next) {
  const auto& [rules, kind, statistics, totals, integrals, particles] = lap;
  const double mass = statistics.total_mass;
  const Whirl whirl = whirl_of(lap);
  const Vec3 drift = spared_drift(kind, rules.box, totals.momentum, mass, totals.kinetic_energy);
  const double heat = totals.kinetic_energy - 0.5 * mass * dot(drift, drift) - whirl.energy;
  if (!(heat > 0x1p-40 * totals.kinetic_energy)) return 0;
  const double with_spins = heat + totals.rotational_energy;
  const double loss =
      kind.dissipates ? std::clamp(integrals.energy_dissipated / with_spins, 0.0, 2 * loss_per_lap) : 0;
  const double factor = std::sqrt((1 + loss / 2) * temperature * kind.freedom / (2 * heat));
  next.rescaling = {factor, drift, whirl.angular_velocity};
  next.speed = factor * std::sqrt(2 * heat / mass);
  if (drift != Vec3{}) next.speed = std::sqrt(std::fma(next.speed, next.speed, dot(drift, drift)));
  next.rim_speed *= factor;
  next.energy_put_in += (factor * factor - 1) * with_spins - whirl.energy;
  return loss;
}

bool draws_kinetic_energy(const EndingLap& lap) {
  return lap.kind.holds_temperature && lap.kind.holds_pressure && !lap.kind.dissipates &&
         lap.rules.features.has(Feature::shells);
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
