#pragma once

// Runs an engine on an oracle's scenario, in a way chosen by lot, and compares the two.

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "dynamics/random.hpp"
#include "oracle/oracle.hpp"
#include "oracle/scenarios.hpp"

namespace carom::testing {

/// An engine and the device to run it on.
struct Rig {
  std::shared_ptr<Device> device;
  EngineOptions options;
};
using RigMaker = std::function<Rig(Random&)>;

std::shared_ptr<Device> cpu(int threads = 1);
std::shared_ptr<Device> gpu(bool shared = false);

inline State fluid(int cells, const Physics& physics = {}) {
  return begin_stage(oracle::fcc_fluid(cells, 0.45), physics, 1, 0);
}

template <class T>
T one_of(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[static_cast<std::size_t>(random.uniform() * static_cast<double>(choices.size()))];
}

/// Steps, leashes and logs from sensible to absurd.
Tuning any_tuning(Random& random);

/// Checks a scenario's seeds from `first_seed` on. Each run stops at random times and counts on the way, and
/// at some of them starts afresh from the state alone, with a new rig. CAROM_SEED_FACTOR multiplies `seeds`.
void expect_oracle_trajectories(const std::string& scenario, int first_seed, int seeds,
                                const RigMaker& make_rig);

/// All that a run ends with.
struct Ending {
  std::uint64_t digest = 0;
  Progress progress;
  Totals totals;
  std::optional<std::vector<Capture>> captures{};
};
Ending run_to(const State& start, const Stop& stop, const Rig& rig);
void expect_same_bits(const Ending& a, const Ending& b);

/// Checks that twenty waypoints on the way to a stop each show what a stop there would.
void expect_waypoints_like_stops(const State& start, const Stop& stop, const Rig& rig);

/// A suite with one instance for each scenario.
using ScenarioTest = ::testing::TestWithParam<std::string>;
inline auto all_scenarios() { return ::testing::ValuesIn(oracle::scenario_names()); }
inline std::string scenario_name(const ::testing::TestParamInfo<std::string>& info) { return info.param; }

}  // namespace carom::testing
