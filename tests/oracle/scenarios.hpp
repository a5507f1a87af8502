#pragma once

#include <string>
#include <vector>

#include "engine/engine.hpp"

namespace carom::oracle {

/// A small system chosen to be awkward, and how far to run it.
struct Scenario {
  System system;
  Physics physics;
  Stop stop;
  std::uint64_t seed = 0;
  std::vector<PairRestitution> restitutions{};
  /// If positive, every other particle is tethered to where it starts.
  double tether_length = 0;
  std::vector<Drive> drives{};

  [[nodiscard]] State start() const {
    State state = begin_stage(system, physics, seed, 0, restitutions, drives);
    for (std::int32_t id = 0; tether_length > 0 && id < std::ssize(state.flights); id += 2)
      state.tethers.push_back({state.flights[id].position, 0, tether_length, id});
    return state;
  }
};

inline void add(System& system, Vec3 position, Vec3 velocity, Body body = {0.5, 1}) {
  system.position.push_back(position);
  system.wraps.emplace_back();
  system.velocity.push_back(velocity);
  system.radius.push_back(body.radius);
  system.mass.push_back(body.mass);
}

const std::vector<std::string>& scenario_names();
Scenario make_scenario(const std::string& name, std::uint64_t seed);

/// Some thousands of particles in three size classes: too many for the oracle, so the engines check each
/// other. Between them they have walls, gravity, kicks, growth, steps, bonds, and a box that is small for its
/// largest spheres.
std::vector<Scenario> large_mixtures();

/// Equal spheres on 4 `cells`^3 fcc sites, with kT near 1.
System fcc_fluid(int cells, double packing_fraction, std::uint64_t seed = 1);

}  // namespace carom::oracle
