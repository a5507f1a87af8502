// Over a time step h, friction at the rate g keeps the share c = (1 - g h / 2) / (1 + g h / 2) of a velocity,
// and a force F gives the impulse (1 + c) F h / 2. A free particle then has its exact temperature, mobility
// and diffusion at any h.
//
// Brownian dynamics is the case c = 0, where g = 2 / h. So the engine's mass of a Brownian particle is its
// friction times h / 2, and the user's mass is only its weight.

#include <algorithm>

#include "actions/action.hpp"
#include "actions/renewal_plan.hpp"
#include "actions/time_step.hpp"
#include "carom/simulation.hpp"
#include "engine/demand.hpp"
#include "engine/engine.hpp"
#include "engine/job.hpp"
#include "engine/stage_kind.hpp"
#include "engine/stage_rules.hpp"
#include "measure/subject.hpp"

namespace carom {
namespace {

double damping_of(const Renewal& renewal) {
  return renewal.is_brownian() ? 2 / renewal.every : renewal.damping_rate;
}

renewal::Rule rule_for(const Renewal& renewal, const Drive& drive) {
  const double step = renewal.every;
  const double half = renewal.is_brownian() ? 1 : drive.is_damped ? renewal.damping_rate * step / 2 : 0;
  // This is (1 + c) / 2, and 1 - c^2 is 4 half times its square.
  const double share = 1 / (1 + half);
  const double heat = 4 * half * renewal.temperature + (drive.is_heated ? renewal.heating_rate * step : 0);
  const bool swims = renewal.is_active && drive.swims;
  return {(1 - half) * share,
          share * std::sqrt(heat),
          share * step * drive.force,
          swims ? 2 * half * share * renewal.swim_speed : 0,
          std::sqrt(2 * renewal.rotational_diffusion * step),
          swims};
}

/// The least of the particles' weights over their masses in the engine.
double least_weight_ratio(const State& state) {
  double least = never;
  for (std::size_t id = 0; id < state.masses.size(); ++id)
    least = std::min(least, state.masses[id] / state.bodies[id].mass);
  return least;
}

/// Empty unless Brownian particles sink at different speeds.
std::vector<double> fall_times_of(const State& state) {
  if (state.physics.gravity == Vec3{}) return {};
  const double least = least_weight_ratio(state);
  std::vector<double> times;
  for (std::size_t id = 0; id < state.masses.size(); ++id)
    times.push_back(state.physics.renewal.every / 2 * (state.masses[id] / state.bodies[id].mass / least - 1));
  if (std::ranges::count(times, 0.0) == std::ssize(times)) times.clear();
  return times;
}

/// Flights all have one acceleration, so it is that of the particle that sinks most slowly.
void make_brownian(const System& mobile, State& state) {
  Physics& physics = state.physics;
  Renewal& renewal = physics.renewal;
  const double mean_mass = renewal.temperature * renewal.every / (2 * renewal.diffusion);
  const double mean_radius = measure::mean_diameter(mobile) / 2;
  state.masses = mobile.mass;
  for (Body& body : state.bodies) body.mass = mean_mass * (body.radius / mean_radius);
  physics.gravity = least_weight_ratio(state) * physics.gravity;
  renewal.is_split = renewal.has_force() || renewal.swim_speed > 0 || !fall_times_of(state).empty();

  // Nothing may be left of the velocities that the particles came with.
  Progress& progress = state.progress;
  progress.lap_start_speed = 0;
  progress.clock = progress.lap_length = longest_driven_lap(state.box, physics, progress.stretching);
  const Rules<> rules = rules_of(state);
  for (Flight& flight : state.flights) {
    flight.time = progress.clock;
    flight.velocity = physics.has_flow() ? rules.flow(flight.position, flight.time) : Vec3{};
  }
}

/// A swimmer that has no direction yet draws one.
void add_swimmers(const System& mobile, State& state) {
  const Renewal& renewal = state.physics.renewal;
  state.swimmers.resize(mobile.size());
  for (std::uint32_t id = 0; id < mobile.size(); ++id) {
    Swimmer& swimmer = state.swimmers[id];
    if (!mobile.direction.empty()) swimmer.direction = mobile.direction[id];
    if (!drive_of(state, id).swims) continue;
    Random random(state.seed, state.stream, id, streams::direction_draw);
    while (norm(swimmer.direction) == 0)
      swimmer.direction = renewal::normal_vector(random, state.box.dimensions);
    swimmer.direction = (1 / norm(swimmer.direction)) * swimmer.direction;
    swimmer.force = state.bodies[id].mass * damping_of(renewal) * renewal.swim_speed;
  }
}

class DeviceRenewal final : public DeviceAction {
 public:
  DeviceRenewal(Device& device, const State& state)
      : plan_(state),
        rules_(device, plan_.rules_by_species),
        fall_times_(device, plan_.fall_times),
        swimmers_(device, state.swimmers) {
    if (!state.drives.empty()) species_ = {device, state.species};
  }

  void act(PassRunner& passes, Progress& progress) override {
    const auto sum_noise = [&](const renewal::Step& step) {
      const auto sums = passes.run(renewal::SumNoise{{}, step}).observation;
      return std::array{sums[0].value(), sums[1].value(), sums[2].value()};
    };
    plan_.take({rules_.data(), species_.data(), fall_times_.data(), swimmers_.data()}, progress, sum_noise,
               [&](const renewal::Step& step) {
                 return passes.run(renewal::Renew{{}, step}).observation[0].value();
               });
  }

  void add_to(State& state) const override { state.swimmers = swimmers_.download(); }
  void add_to(Snapshot& snapshot) const override { snapshot.swimmers = swimmers_.data(); }

 private:
  RenewalPlan plan_;
  Buffer<renewal::Rule> rules_;
  Buffer<double> fall_times_;
  Buffer<Swimmer> swimmers_;
  Buffer<std::int32_t> species_;
};

class RenewalAction final : public Action {
 public:
  void plan(const StageConfig& stage, Physics& physics) const override {
    Renewal& renewal = physics.renewal;
    if (stage.brownian) {
      renewal.diffusion = stage.brownian->diffusion;
      renewal.temperature = stage.brownian->temperature;
    }
    if (stage.langevin) {
      renewal.damping_rate = stage.langevin->damping_rate;
      renewal.temperature = stage.langevin->temperature;
    }
    if (stage.white_noise) renewal.heating_rate = stage.white_noise->heating_rate;
    // Only a compression holds kT beside a bath, which could not carry off the heat of a jam.
    if (renewal != Renewal{} && !stage.compress) physics.held_temperature = 0;
    if (stage.active) {
      renewal.is_active = true;
      renewal.swim_speed = stage.active->speed;
      renewal.rotational_diffusion = stage.active->rotational_diffusion;
    }
    for (const SpeciesForce& one : stage.forces) {
      for (int axis = 0; axis < 3; ++axis) renewal.forced[axis] |= one.force[axis] != 0;
    }
    if (renewal != Renewal{}) renewal.every = 1;
  }
  [[nodiscard]] bool is_in(const Physics& physics) const override { return physics.renewal.every != 0; }

  void check(const Combination& with) const override {
    const Physics& physics = with.physics;
    const Renewal& renewal = physics.renewal;
    demand(std::ranges::all_of(
               std::array{renewal.every, renewal.temperature, renewal.damping_rate, renewal.diffusion,
                          renewal.heating_rate, renewal.swim_speed, renewal.rotational_diffusion},
               is_amount),
           "a bath needs a finite time step, temperature and rates, of 0 or more");
    demand(with.box.dimensions == 3 || !renewal.forced[2],
           "force has a z component, but the system has 2 dimensions");
    demand(!renewal.is_active || renewal.has_solvent(), "active needs a solvent: add brownian or langevin");
    if (const char* name = renewal.propulsion())
      demand(physics.swaps.every == 0, "{} cannot go with swaps, which need equilibrium", name);
    if (!renewal.is_brownian()) return;
    demand(
        renewal.damping_rate == 0 && renewal.heating_rate == 0 && physics.kicks.rate == 0 &&
            std::ranges::max(physics.wall_temperature) == 0,
        "brownian cannot go with langevin, white_noise, thermostat or wall_temperature: it is the only bath");
    demand(!needs_contact_times(physics) && !physics.is_rough() && physics.delta == 0 && !with.is_wet,
           "brownian cannot go with restitution, friction, delta or wet bridges, which need inertia; "
           "langevin can");
  }

  void declare(const Physics& physics, Declared& kind) const override {
    const Renewal& renewal = physics.renewal;
    kind.is_driven = true;
    kind.is_brownian = renewal.is_brownian();
    kind.is_forced |= renewal.heating_rate > 0 || renewal.swim_speed > 0 || renewal.has_force();
    kind.forced = renewal.forced;
    if (renewal.has_solvent()) {
      kind.declare_bath();
      kind.has_solvent = true;
      kind.brakes = {true, true, true};
    }
    if (renewal.damping_rate > 0)
      kind.declare_relaxation(1 / (renewal.damping_rate * kind.bathed_share), "Langevin bath");
    if (renewal.swim_speed * renewal.rotational_diffusion > 0)
      kind.declare_relaxation(1 / renewal.rotational_diffusion, "rotational diffusion");
    if (renewal.heating_rate == 0) return;
    kind.has_source = true;
    // The contacts and the other actions have declared their sinks by now.
    if (!kind.has_sink) kind.has_steady_state = false;
  }

  void add_to_bath(const Physics& physics, Bath& bath) const override {
    const Renewal& renewal = physics.renewal;
    bath.rate += renewal.is_brownian() ? never : renewal.damping_rate;
    bath.temperature = std::max(bath.temperature, renewal.temperature);
    bath.hottest = std::max(bath.hottest, renewal.temperature);
  }

  void settle(const StageStart& start, Physics& physics) const override {
    if (start.stage.compress && physics.growth_rate == 0 && physics.stretching == Vec3{})
      throw RunError(fmt::format("stage {} cannot compress particles that are at rest", start.stage.name));
    physics.renewal.every = time_step_of(start.stage, start.kind, start.system);
    // The least speed with which a floor returns a particle must be far below the step's own.
    if (physics.renewal.is_brownian() && physics.contact_time > 0)
      physics.contact_time = 1e-4 * physics.renewal.every;
  }

  void begin(const System& mobile, State& state) const override {
    if (state.physics.renewal.is_brownian()) make_brownian(mobile, state);
    if (state.physics.renewal.is_active) add_swimmers(mobile, state);
  }

  [[nodiscard]] std::size_t device_bytes_per_particle() const override {
    return sizeof(Swimmer) + sizeof(double) + sizeof(std::int32_t);
  }
  [[nodiscard]] std::unique_ptr<DeviceAction> on_device(Device& device, const State& state) const override {
    return std::make_unique<DeviceRenewal>(device, state);
  }
  /// The first window ends at time 0, so that the first step, too, begins with new velocities.
  [[nodiscard]] Windows windows(const Physics& physics, const Progress& progress) const override {
    return {physics.renewal.every / (physics.renewal.is_split ? 2 : 1), progress.renewal.count - 1};
  }

  /// Brownian particles leave with thermal velocities, for a stage that has inertia.
  void end(const State& state, std::span<const std::int32_t> ids, System& system) const override {
    for (std::uint32_t own = 0; own < state.masses.size(); ++own) {
      const double mass = state.masses[state.origins.empty() ? own : state.origins[own]];
      Random random(state.seed, state.stream, own, streams::leaving_draw);
      system.mass[ids[own]] = mass;
      system.velocity[ids[own]] = std::sqrt(state.physics.renewal.temperature / mass) *
                                  renewal::normal_vector(random, state.box.dimensions);
    }
    if (!state.swimmers.empty()) system.direction.resize(system.size());
    for (std::size_t own = 0; own < state.swimmers.size(); ++own)
      system.direction[ids[own]] = state.swimmers[own].direction;
  }

  void report(const StageRecord& record, StageResult& result) const override {
    StageSummary& summary = result.summary;
    summary.time_step = record.physics.renewal.every;
    if (!record.physics.renewal.is_brownian()) return;
    // These would tell of the time step, and not of the particles.
    summary.temperature.reset();
    for (auto* value : {&summary.mean_free_time, &summary.energy_change, &summary.energy_put_in,
                        &summary.energy_dissipated, &summary.contact_time, &summary.final_compressibility})
      value->reset();
  }
};

constexpr RenewalAction the_renewal;

}  // namespace

const Action& renewal_action = the_renewal;

RenewalPlan::RenewalPlan(const State& state) : is_split_(state.physics.renewal.is_split) {
  const Renewal& renewal = state.physics.renewal;
  for (const Drive& drive : state.drives.empty() ? std::vector<Drive>(1) : state.drives)
    rules_by_species.push_back(rule_for(renewal, drive));
  fall_times = fall_times_of(state);
  for (std::size_t id = 0; id < state.bodies.size(); ++id) {
    const renewal::Rule& rule = rules_by_species[state.drives.empty() ? 0 : state.species[id]];
    const double mass = state.bodies[id].mass;
    const double speed = norm(rule.impulse) / mass + rule.swim +
                         (fall_times.empty() ? 0 : fall_times[id] * norm(state.physics.gravity));
    total_mass_ += mass;
    twice_gain_ += state.box.dimensions * rule.noise * rule.noise + mass * speed * speed;
  }
  // No contact damps the centre of mass, so it would heat without end.
  if (const StageKind kind = kind_of(state); renewal.heating_rate > 0 && !kind.is_lone)
    recoils_ = kind.keeps_momentum;
}

}  // namespace carom
