#include <hwy/targets.h>

#include <utility>

#include "engine/cpu/vector_instructions.hpp"
#include "engine/trial.hpp"

namespace carom::testing {
namespace {

using AgainstOracle = ScenarioTest;

Rig any_rounds(Random& random) { return {cpu(), {.tuning = any_tuning(random)}}; }

TEST_P(AgainstOracle, Rounds) { expect_oracle_trajectories(GetParam(), 0, 16, any_rounds); }

TEST_P(AgainstOracle, RoundsOnThreads) {
  expect_oracle_trajectories(GetParam(), 1000, 1, [](Random& random) {
    Rig rig = any_rounds(random);
    rig.options.tuning.blocks = one_of(random, {3, 4});
    return rig;
  });
}

TEST_P(AgainstOracle, RoundsWithEveryLesserInstructionSet) {
  std::int64_t disabled = 0;
  const auto disable = [](std::int64_t targets) {
    hwy::DisableTargets(targets);
    hwy::GetChosenTarget().DeInit();
  };
  std::string last = carom::cpu::vector_instructions();
  for (std::int64_t left = hwy::SupportedTargets(); (left & (left - 1)) != 0; left &= left - 1) {
    disable(disabled |= left & -left);
    if (std::exchange(last, carom::cpu::vector_instructions()) == carom::cpu::vector_instructions()) continue;
    SCOPED_TRACE(last);
    // The scalar target's rounds are flat if the shuffle is odd. With 1, its audit also tries all pairs.
    for (const int shuffle : {1, 2, 3}) {
      expect_oracle_trajectories(GetParam(), 1000 * shuffle, shuffle, [shuffle](Random& random) {
        Rig rig = any_rounds(random);
        rig.options.tuning.shuffle = shuffle;
        return rig;
      });
    }
  }
  disable(0);
}

TEST_P(AgainstOracle, WaypointsShowWhatStopsWould) {
  const oracle::Scenario scenario = oracle::make_scenario(GetParam(), 1);
  Random random(1, 0, 0);
  for (const Rig& rig :
       {Rig{cpu(), {}}, any_rounds(random), Rig{cpu(), {.kind = EngineKind::argmin, .tuning = {}}}})
    expect_waypoints_like_stops(scenario.start(), scenario.stop, rig);
}

TEST_P(AgainstOracle, Argmin) {
  expect_oracle_trajectories(GetParam(), 0, 6, [](Random& random) {
    return Rig{cpu(),
               {.kind = EngineKind::argmin, .steps_per_launch = one_of(random, {0, 1, 7}), .tuning = {}}};
  });
}

void expect_the_budget_to_close(const Totals& first, const Totals& last) {
  const std::array terms{last.kinetic_energy,
                         last.potential_energy,
                         last.pair_energy,
                         last.rotational_energy,
                         -first.kinetic_energy,
                         -first.potential_energy,
                         -first.pair_energy,
                         -first.rotational_energy,
                         -last.integrals.energy_put_in,
                         last.integrals.energy_dissipated};
  double sum = 0;
  double scale = 0;
  for (const double term : terms) {
    sum += term;
    scale += std::fabs(term);
  }
  EXPECT_NEAR(sum, 0, 1e-8 * scale);
}

/// The engines share the dynamics with the oracle, so equal digests cannot show that it is right.
TEST_P(AgainstOracle, DynamicsKeepsEnergyAndEveryPairInItsShell) {
  for (int seed = 0; seed < 6; ++seed) {
    oracle::Scenario scenario = oracle::make_scenario(GetParam(), seed);
    Engine engine(scenario.start(), cpu());
    const double energy = engine.totals().kinetic_energy + engine.totals().pair_energy;
    const Totals first = engine.totals();
    for (std::int64_t collisions = 1; collisions < 10'000; collisions = 3 * collisions / 2 + 1) {
      engine.run({scenario.stop.time, std::min(collisions, scenario.stop.collisions)});
      end_stage(engine.state(), scenario.system);
      ASSERT_LT(oracle::worst_overlap(scenario.system), 1e-11) << "seed " << seed << " at " << collisions;
      const Totals totals = engine.totals();
      expect_the_budget_to_close(first, totals);
      if (scenario.physics != Physics{}) continue;
      const double scale = totals.kinetic_energy + std::fabs(totals.pair_energy);
      ASSERT_NEAR(oracle::total_energy(scenario.system), energy, 1e-12 * scale);
      ASSERT_NEAR(totals.kinetic_energy + totals.pair_energy, energy, 1e-12 * scale);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, AgainstOracle, all_scenarios(), scenario_name);

TEST(Scenarios, HoldTiesFullLapsAndJams) {
  const auto run = [](const std::string& name) {
    const oracle::Scenario scenario = oracle::make_scenario(name, 0);
    return oracle::run(scenario.start(), scenario.stop);
  };
  EXPECT_GT(run("cubic_lattice").ties, 10);
  EXPECT_GT(run("growth").state.progress.laps, 5);
  EXPECT_EQ(run("closed_ring").outcome, Outcome::jammed);
  EXPECT_GT(run("taut_chains").ties, 10);
  EXPECT_EQ(run("ring_on_a_step").outcome, Outcome::jammed);
  const oracle::Scenario swapping = oracle::make_scenario("swaps", 1);
  const Progress swapped = oracle::run(swapping.start(), swapping.stop).state.progress;
  EXPECT_GT(swapped.swaps.accepted, 0);
  EXPECT_LT(swapped.swaps.accepted, swapped.swaps.attempts);
}

}  // namespace
}  // namespace carom::testing
