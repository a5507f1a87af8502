#include "measure/table_lookup.hpp"
#include "simulation/results.hpp"

namespace carom::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr const char* ramped_chains = R"(
system = { packing_fraction = 0.1 }
pair = [{ steps = [[1.2, -1], [1.4, 0.5]] }]
chain = [{ count = 8, length = 5, bond = [0.9, 1.1] }]
[[stage]]
compress = { packing_fraction = 0.15, rate = 0.05 }
[[stage]]
time = 6
thermostat = { temperature = [2, 0.5], kick_rate = 1 }
[[stage]]
collisions = 200
[[stage]]
time = 10
frames = { every = 3 }
measure = { heat_capacity = {}, chain_size = {}, bonded_clusters = {}, slab = {} }
)";

class Interacting : public RunFixture {
 protected:
  Simulation in_memory(const std::string& text, const std::vector<std::string>& overrides = {}) {
    RunOptions without_file = options;
    without_file.output.clear();
    return Simulation(parse_config({text, "config", overrides, false}), without_file);
  }
};

TEST_F(Interacting, StopsAndCopiesChangeNothing) {
  const auto expected = run_aside(ramped_chains);
  std::atomic<bool> stop = false;
  int returns = 0;
  options.stop = &stop;
  options.progress = [&](const RunProgress&) { stop = ++returns % 7 == 0; };
  options.if_exists = IfExists::resume;
  while (!run(ramped_chains).finished) stop = false;
  EXPECT_GT(returns, 35);
  expect_same_result(output, expected);

  Simulation simulation = in_memory(ramped_chains);
  for (stop = false; simulation.has_next_stage(); stop = false) {
    simulation.run();
    simulation = simulation.copy();
  }
  EXPECT_EQ(reproducible_part(simulation.summary()), reproducible_part(ResultReader(expected).summary()));
}

TEST_F(Interacting, BondsGrowWithTheDiameters) {
  Simulation by_box = in_memory(ramped_chains);
  const std::vector<Bond> bonds = by_box.system().interactions.bonds;
  by_box.run();
  EXPECT_EQ(by_box.system().interactions.bonds, bonds);

  Simulation by_diameters = in_memory(ramped_chains, {"stage.0.compress.by=diameters"});
  by_diameters.run();
  const System& grown = by_diameters.system();
  EXPECT_NEAR(grown.interactions.bonds.back().longest, 1.1 * std::cbrt(1.5), 1e-12);
  EXPECT_EQ(grown.interactions.captures, by_box.system().interactions.captures);
}

TEST_F(Interacting, EnergyIsKeptAcrossStagesThatEndOnAStep) {
  // The lattice's nearest neighbours start on the step.
  Simulation simulation = in_memory(
      "system = { start = 'sc', cells = [3, 3, 3], box = [4.5, 4.5, 4.5] }\npair = [{ steps = [[1.6, -0.5]] "
      "}]");
  const auto energy = [&](const char* keys) {
    const StageSummary stage = simulation.run(keys).summary;
    EXPECT_LT(std::abs(stage.energy_change.value()), 1e-13);
    return 1.5 * stage.temperature.value().mean * 26 / 27 + stage.pair_energy.value().mean;
  };
  // The kinetic and pair energies nearly cancel.
  const double first = energy("time = 1");
  EXPECT_NEAR(first, 1.5 * 26 / 27 - 1.5, 1e-10);
  for (int stage = 0; stage < 20; ++stage)
    EXPECT_NEAR(energy(stage % 2 == 0 ? "collisions = 7" : "time = 0.3"), first, 1e-10);
}

TEST_F(Interacting, ARampThatIsCutShortKeepsItsSlopeInTheConfig) {
  std::atomic<bool> stop = false;
  options.stop = &stop;
  bool has_stopped = false;
  options.progress = [&](const RunProgress& progress) {
    stop = progress.time > 2 && !std::exchange(has_stopped, true);
  };
  Simulation simulation = in_memory("system = { particles = 30, packing_fraction = 0.3 }");
  // The samples make the run report its progress early.
  const std::string ramp =
      "time = 7\nthermostat = { temperature = [1, 3], kick_rate = 2 }\nmeasure.time_series.every = 0.5";
  EXPECT_FALSE(simulation.run(ramp).summary.finished);
  stop = false;
  simulation.run("time = 1");
  options.stop = nullptr;
  EXPECT_EQ(run(resolved_text(simulation.config())).digest, simulation.digest());
}

TEST_F(Interacting, ACountThatOnlyStepEventsCouldReachEndsWithItsCause) {
  options.if_exists = IfExists::overwrite;
  const auto lone_dimer = [&] {
    run("system = { box = [1e4, 1e4, 1e4] }\nchain = [{ count = 1, length = 2, bond = [0.9, 1.1] }]\nstage = "
        "[{ collisions = 1 }]");
  };
  EXPECT_THAT(lone_dimer, ThrowsMessage<RunError>(HasSubstr("step events")));
}

TEST_F(Interacting, WhatCannotWorkIsRefusedByName) {
  Simulation simulation = in_memory("system = { particles = 30, packing_fraction = 0.1 }");
  for (const auto& [keys, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"collisions = 9\nthermostat = { temperature = [1, 2], kick_rate = 1 }", "needs a time"},
           {"time = 1\nthermostat = { temperature = [1, 2, 3], kick_rate = 1 }", "first and last of a ramp"},
           {"time = 2\nthermostat = { temperature = [1, 2], kick_rate = 1, ramp_time = 1 }", "shorter than"},
           {"time = 1\nthermostat = { temperature = [1, 2], kick_rate = 1 }\nmeasure.heat_capacity = {}",
            "steady temperature"},
           {"time = 1\nrestitution = 0.9\nmeasure.heat_capacity = {}", "elastic"},
           {"time = 1\nmeasure.chain_size = {}", "needs bonds"},
           {"time = 1\nmeasure.bonded_clusters = {}", "needs a range"},
           {"time = 1\nmeasure.bonded_clusters = { range = 1e6 }", "half the box"}}) {
    const auto attempt = [&, text = keys] { simulation.run(text); };
    EXPECT_THAT(attempt, ThrowsMessage<InputError>(HasSubstr(cause))) << keys;
  }
}

}  // namespace
}  // namespace carom::testing
