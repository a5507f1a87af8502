#pragma once

// What a time step does to one particle, at the start of a lap. Relative to the flow, its velocity becomes
//
//   kept x velocity + (impulse + noise) / mass + swim x direction

#include "dynamics/sine.hpp"
#include "dynamics/streams.hpp"
#include "engine/store/store.hpp"

namespace carom::renewal {

/// For one species.
struct Rule {
  double kept = 1;
  /// The deviation of each component of the noise, over the root of the mass.
  double noise = 0;
  Vec3 impulse{};
  double swim = 0;
  /// The deviation of a turn about each axis.
  double turn = 0;
  bool swims = false;
};

/// By Box and Muller's method, which takes one block of random bits and has no branch.
CAROM_HD Vec3 normal_vector(Random& random, int dimensions) {
  const double radius = std::sqrt(2 * random.exponential());
  const auto [sine, cosine] = portable_sine(random.uniform());
  Vec3 vector{radius * cosine, radius * sine, 0};
  if (dimensions == 2) return vector;
  const double height = std::sqrt(2 * random.exponential());
  vector.z = height * portable_sine(random.uniform()).sine;
  return vector;
}

/// Moves a unit vector along a great circle, by the part of `way` that is across it.
CAROM_HD Vec3 turned(Vec3 direction, Vec3 way) {
  const Vec3 across = scaled_add(-dot(way, direction), direction, way);
  const double angle = norm(across);
  if (angle == 0) return direction;
  const auto [sine, cosine] = portable_sine(angle / full_turn);
  const Vec3 moved = scaled_add(sine / angle, across, cosine * direction);
  return (1 / norm(moved)) * moved;
}

/// One renewal. Arrays go by id, and all but the first are null if they play no part.
struct Step {
  const Rule* rules_by_species = nullptr;
  const std::int32_t* species = nullptr;
  /// A Brownian particle sinks faster than its flight's acceleration would make it, by gravity times this.
  const double* fall_times = nullptr;
  Swimmer* swimmers = nullptr;
  std::uint64_t number = 0;
  /// See `Renewal::is_split`.
  bool is_midway = false;
  double drift_share = 1;
  /// The quanta in a unit of the sums.
  double per_momentum = 1;
  double per_energy = 1;
  /// What every particle gives up, so that white noise keeps the total momentum.
  Vec3 recoil{};

  [[nodiscard]] CAROM_HD Rule rule_of(std::uint32_t id) const {
    return rules_by_species[species != nullptr ? species[id] : 0];
  }
  template <Model M>
  [[nodiscard]] CAROM_HD Random random_of(const Rules<M>& rules, std::uint32_t id) const {
    return {rules.seed, rules.stream, id, streams::first_step_draw + number};
  }

  /// Adds the momentum that `renew` will give a particle by noise.
  template <Model M>
  CAROM_HD void add_noise(const Rules<M>& rules, std::uint32_t id, double mass, Sums<3>& momentum) const {
    Random random = random_of(rules, id);
    const Vec3 noise =
        per_momentum * rule_of(id).noise * std::sqrt(mass) * normal_vector(random, rules.box.dimensions);
    CAROM_UNROLL
    for (int axis = 0; axis < 3; ++axis) momentum[axis] += whole(noise[axis]);
  }

  /// Returns the energy that the particle gains.
  template <Model M>
  CAROM_HD std::uint64_t renew(const Rules<M>& rules, std::uint32_t id, double mass, const Wraps& wraps,
                               Flight& flight) const {
    const Rule rule = rule_of(id);
    const int dimensions = rules.box.dimensions;
    Random random = random_of(rules, id);
    const Vec3 flow = rules.uses(Feature::deformation) ? rules.flow(flight.position, flight.time) : Vec3{};
    const Vec3 before = flight.velocity - flow;
    Vec3 after = is_midway ? before : rule.kept * before - recoil;
    if (!is_midway && rule.noise != 0)
      after = scaled_add(rule.noise / std::sqrt(mass), normal_vector(random, dimensions), after);
    Vec3 drift = (1 / mass) * rule.impulse;
    if (fall_times != nullptr) drift = scaled_add(fall_times[id], rules.physics.gravity, drift);
    if (rule.swims && !is_midway) {
      Swimmer& swimmer = swimmers[id];
      const Vec3 old = swimmer.direction;
      // A sheared solvent turns a sphere at half its rate.
      const double roll = 0.5 * rules.physics.shear_rate * rules.physics.renewal.every;
      swimmer.direction = turned(
          old, scaled_add(rule.turn, normal_vector(random, dimensions), roll * Vec3{old.y, -old.x, 0}));
      swimmer.offset += dot(old - swimmer.direction, unwrap(rules.box, flight.position, wraps));
    }
    if (rule.swims) drift = scaled_add(rule.swim, swimmers[id].direction, drift);
    after = scaled_add(drift_share, drift, after);
    flight.velocity = after + flow;
    return whole(per_energy * (0.5 * mass * dot(after - before, after + before)));
  }
};

/// Makes a pass of a phase that adds to the first few counters of the observation.
template <class Phase>
struct SumOverSlots {
  CAROM_TEAM_CODE
  template <class Team, class World>
  CAROM_HD void run(Team& team, const World& world) const {
    team.sum(world, world.particles.count, static_cast<const Phase&>(*this),
             world.counters->observation.data());
  }
};

struct SumNoise : SumOverSlots<SumNoise> {
  static constexpr int width = 3;
  Step step;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int slot, Sums<width>& momentum) const {
    step.add_noise(store.rules, number_of(store.particles.ids[slot]), store.particles.body(slot).mass,
                   momentum);
  }
};

struct Renew : SumOverSlots<Renew> {
  static constexpr int width = 1;
  Step step;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int slot, Sums<width>& energy) const {
    const Particles<M>& particles = store.particles;
    const Id id = particles.ids[slot];
    Flight flight = fetch(particles.flights + slot);
    energy[0] +=
        step.renew(store.rules, number_of(id), particles.body(slot).mass, particles.wraps_by_id[id], flight);
    deposit(particles.flights + slot, flight, Write::paired);
  }
};

}  // namespace carom::renewal
