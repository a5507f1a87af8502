// Stages that cannot reach their end, and numbers that can have no error bar.

#include <gmock/gmock.h>

#include <fmt/format.h>
#include "simulation/results.hpp"
#include "simulation/stage_end.hpp"

namespace carom::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

struct Hopeless {
  const char* name;
  const char* config;
  const char* cause;
};

class HopelessStage : public RunFixture, public ::testing::WithParamInterface<Hopeless> {};

INSTANTIATE_TEST_SUITE_P(
    Prospects, HopelessStage,
    ::testing::Values(
        Hopeless{"JamUnderShear",
                 "system = { particles = 32, packing_fraction = 0.68, start = 'fcc' }\n"
                 "stage = [{ time = 5, shear_rate = 1, restitution = 0.8 }]",
                 "jammed under shear"},
        Hopeless{"LoneGrain",
                 "system = { particles = 1, packing_fraction = 0.01, boundary = ['periodic', 'periodic', "
                 "'wall'] }\n"
                 "stage = [{ collisions = 10, gravity = [0, 0, -1], wall.z_low.restitution = 0.5 }]",
                 "lone particle"},
        Hopeless{"RecedingPiston",
                 "system = { particles = 60, box = [6, 6, 8], boundary = ['periodic', 'periodic', 'wall'] }\n"
                 "stage = [{ collisions = 1000000, wall.z_high.velocity = [0, 0, 1] }]",
                 "has drawn back"},
        Hopeless{"RestingGrains",
                 "system = { particles = 3, packing_fraction = 0.01, boundary = ['periodic', 'periodic', "
                 "'wall'] }\n"
                 "stage = [{ collisions = 1000000, gravity = [0, 0, -1], restitution = 0.5, "
                 "wall.z_low.restitution = 0.5 }]",
                 "come to rest"},
        Hopeless{"SwapsWhileCooling",
                 "system = { particles = 32, packing_fraction = 0.2 }\nspecies = [{ count = 16 }, { diameter "
                 "= 0.8 }]\n"
                 "stage = [{ collisions_per_particle = 200, restitution = 0.5, swap = {} }]",
                 "has cooled"},
        Hopeless{"SamplesWhileCooling",
                 "system = { particles = 32, packing_fraction = 0.2 }\n"
                 "stage = [{ collisions_per_particle = 200, restitution = 0.5, measure.relaxation = {} }]",
                 "has cooled"},
        Hopeless{
            "CrystalInAGas",
            "system = { particles = 64, packing_fraction = 0.2 }\nstage = [{ stop.solid_fraction = 0.5 }]",
            "too thin to freeze"}),
    [](const auto& named) { return named.param.name; });

TEST_P(HopelessStage, StopsWithItsCause) {
  EXPECT_THAT([&] { run(GetParam().config); },
              ::testing::ThrowsMessage<RunError>(HasSubstr(GetParam().cause)));
  EXPECT_FALSE(ResultReader(output).summary().finished);
}

TEST(StageEnd, FailsOnAnOverlapOrABrokenBond) {
  System system{{3, {10, 10, 10}},
                {{1, 1, 1}, {2.1, 1, 1}},
                {},
                {{1, 0, 0}, {0, 1, 0}},
                {0.5, 0.5},
                {1, 1},
                {0, 0},
                {"A"}};
  const auto failure_after_moving = [&](double distance) {
    State state = begin_stage(system, {}, 1, 0);
    state.flights[1].position.x += distance;
    System end = system;
    return finish_stage({}, state, Outcome::time_reached, "", end, 1, nullptr).value().failure;
  };
  EXPECT_EQ(failure_after_moving(-0.1 - 1e-12), "");
  EXPECT_THAT(failure_after_moving(-0.2), HasSubstr("particles overlap by 10%"));
  system.interactions.bonds = {{0, 1, 0.9, 1.2}};
  EXPECT_THAT(failure_after_moving(0.7), HasSubstr("a bond is outside its limits by 50%"));
}

using ErrorBars = RunFixture;

TEST_F(ErrorBars, AQuantityWithNoSteadyStateHasNone) {
  options.if_exists = IfExists::overwrite;
  for (const std::string keys : {"restitution = 0.9999", "shear_rate = 0.01",
                                 "compress.packing_fraction = 0.301, compress.rate = 1e-6",
                                 "thermostat = { temperature = [1, 1.01], kick_rate = 2 }"}) {
    const StageSummary stage =
        run("system = { particles = 64, packing_fraction = 0.3 }\nstage = [{ name = 'one', time = 100, "
            "measure = { Q6 = {}, velocity_distribution.every = 1 }, " +
            keys + " }]")
            .stages.at(0);
    EXPECT_FALSE(stage.pressure.value().error || stage.compressibility.value().error ||
                 stage.measured.at("Q6").error)
        << keys;
    const Table table = ResultReader(output).measurement("one", "velocity_distribution");
    EXPECT_TRUE(std::ranges::all_of(table.columns.back().values, [](double error) {
      return std::isnan(error);
    })) << keys;
  }
}

TEST_F(ErrorBars, AreWithheldWhileAThermostatHasKickedTooFewTimes) {
  const StageSummary stage =
      run(R"(system = { particles = 150, number_density = 0.25, aspect = [1, 1, 4.5], slab.number_density = 0.7 }
      pair = [{ steps = [[1.5, -1.0]] }]
      stage = [{ time = 20, thermostat = { temperature = 0.8, kick_rate = 2 } },
               { time = 100, thermostat = { temperature = 0.8, kick_rate = 0.2 }, measure.slab = {} }])")
          .stages.at(1);
  EXPECT_FALSE(stage.temperature.value().error || stage.pair_energy.value().error ||
               stage.measured.at("liquid_density").error);
  EXPECT_THAT(stage.warnings, Contains(HasSubstr("a time of 160 at least")));
}

/// The root-mean-square error over the scatter of the means, among the seeds that give an error.
double error_over_scatter(const std::vector<Estimate>& estimates) {
  double sum = 0, squares = 0, errors = 0, given = 0;
  for (const Estimate& estimate : estimates) {
    sum += estimate.mean;
    squares += estimate.mean * estimate.mean;
    errors += estimate.error.value_or(0) * estimate.error.value_or(0);
    given += estimate.error ? 1 : 0;
  }
  const auto count = static_cast<double>(estimates.size());
  EXPECT_GT(given, count / 2);
  return std::sqrt(errors / given / ((squares - sum * sum / count) / (count - 1)));
}

TEST_F(ErrorBars, MatchTheScatterUnderTheBarostatAndInAFlow) {
  options.output.clear();
  for (const auto& [boundary, keys] :
       {std::pair{"periodic", "barostat.pressure = 1"},
        {"wall", "wall_temperature = { z_low = 1, z_high = 1 }\nwall.z_low.velocity = [4, 0, 0]"}}) {
    std::vector<Estimate> pressures, others;
    for (int seed = 1; seed <= 30; ++seed) {
      Simulation simulation(
          parse_config({fmt::format("seed = {}\nsystem = {{ particles = 32, packing_fraction = 0.2, boundary "
                                    "= ['periodic', 'periodic', '{}'] }}",
                                    seed, boundary),
                        "config",
                        {},
                        false}),
          options);
      simulation.run(fmt::format("time = 30\n{}", keys));
      const StageSummary stage = simulation.run(fmt::format("time = 300\n{}", keys)).summary;
      pressures.push_back(stage.pressure.value());
      others.push_back(stage.mean_packing_fraction.value_or(stage.temperature.value()));
    }
    for (const auto* estimates : {&pressures, &others})
      EXPECT_LT(std::fabs(std::log(error_over_scatter(*estimates))), std::log(1.5)) << keys;
  }
}

}  // namespace
}  // namespace carom::testing
