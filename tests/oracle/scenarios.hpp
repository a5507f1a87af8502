#pragma once

#include <string>
#include <vector>

#include "carom/engine.hpp"

namespace carom::oracle {

/// A small system chosen to be awkward, and how far to run it.
struct Scenario {
  System system;
  Physics physics;
  Stop stop;
  std::uint64_t seed = 0;

  [[nodiscard]] State start() const { return begin_stage(system, physics, seed, 0); }
};

const std::vector<std::string>& scenario_names();
Scenario make_scenario(const std::string& name, std::uint64_t seed);

/// Equal spheres on 4 `cells`^3 fcc sites, with kT near 1.
System fcc_fluid(int cells, double packing_fraction, std::uint64_t seed = 1);

}  // namespace carom::oracle
