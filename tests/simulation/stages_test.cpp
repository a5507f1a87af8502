#include "measure/scales.hpp"
#include "setup/geometry.hpp"
#include "simulation/results.hpp"

namespace carom::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Stages : public RunFixture {
 protected:
  Stages() { options.if_exists = IfExists::overwrite; }

  /// One stage of 108 spheres on a lattice, at packing fraction 0.3.
  StageSummary run_stage(const std::string& stage, const std::vector<std::string>& overrides = {}) {
    const std::string system = "system = { particles = 108, packing_fraction = 0.3, start = 'fcc' }\n";
    return run(system + "[[stage]]\n" + stage, overrides).stages.back();
  }

  [[nodiscard]] System last_frame() const {
    const ResultReader result(output);
    return result.frame(result.frame_count() - 1).system;
  }

  [[nodiscard]] std::vector<double> frame_times() const {
    return ResultReader(output).observables().columns[0].values;
  }
};

TEST_F(Stages, TheFirstLimitReachedEndsOne) {
  EXPECT_EQ(run_stage("time = 0.7\ncollisions = 100000").time, 0.7);
  EXPECT_EQ(run_stage("time = 100\ncollisions = 123").collisions, 123);
  EXPECT_EQ(run_stage("collisions_per_particle = 2.5\ncollisions = 1000").collisions, 135);
}

TEST_F(Stages, FramesFallAtExactTimes) {
  run_stage("time = 0.2\nframes = { first = 0.01, factor = 2 }");
  EXPECT_THAT(frame_times(), ElementsAre(0, 0.01, 0.02, 0.04, 0.08, 0.16, 0.2));
  run_stage("time = 0.3\nframes = { every = 0.1 }");
  EXPECT_THAT(frame_times(), ElementsAre(0, 0.1, 0.2, 0.3));
  run_stage("time = 1\n[[stage]]\ntime = 1\nframes = { at = [0.5, 3] }");
  EXPECT_THAT(frame_times(), ElementsAre(1, 1, 1.5, 2));
  EXPECT_THAT(ResultReader(output).observables().columns[1].values, ElementsAre(0, 1, 1, 1));
}

TEST_F(Stages, EachScheduleKeepsItsCadenceAndLeavesTheResultAlone) {
  run_stage("time = 20");
  const Summary plain = ResultReader(output).summary();
  run_stage("time = 20\nframes = { every = 10 }\nmeasure.rdf = { every = 0.1 }");
  const ResultReader result(output);
  EXPECT_EQ(result.frame_count(), 3);
  EXPECT_EQ(result.measurement("stage0", "rdf").samples, 201);
  EXPECT_THAT(result.measurement_names("stage0"), ElementsAre("rdf", "thermodynamics"));
  EXPECT_EQ(result.summary().digest, plain.digest);
  EXPECT_EQ(result.summary().stages[0].compressibility, plain.stages[0].compressibility);
}

TEST_F(Stages, TheFirstFrameAndTheLogRebuildTheLast) {
  const StageSummary stage = run_stage("collisions = 100000\ncollision_log = true");
  const ResultReader result(output);
  ASSERT_EQ(result.frame_count(), 2);
  ASSERT_EQ(result.event_count("stage0"), 100'000);
  System system = result.frame(0).system;
  std::vector<double> clock(system.size());
  const auto fly = [&](std::size_t i, double time) {
    system.position[i] =
        scaled_add(time - std::exchange(clock[i], time), system.velocity[i], system.position[i]);
  };
  for (const EventRecord& event : result.events("stage0", 0, 100'000)) {
    fly(event.first, event.time);
    fly(event.second, event.time);
    system.velocity[event.first] = event.first_velocity;
    system.velocity[event.second] = event.second_velocity;
  }
  const System last = last_frame();
  for (std::size_t i = 0; i < system.size(); ++i) {
    fly(i, stage.time);
    const Vec3 rebuilt = unwrap(system.box, system.position[i], system.wraps[i]);
    EXPECT_LT(norm(rebuilt - unwrap(last.box, last.position[i], last.wraps[i])), 1e-9);
    EXPECT_EQ(system.velocity[i], last.velocity[i]);
  }
}

TEST_F(Stages, CompressionShrinksTheBoxToTheExactFraction) {
  const StageSummary stage =
      run_stage("compress = { packing_fraction = 0.5, rate = 0.01 }\nframes = { every = 5 }",
                {"system.temperature=2.5"});
  EXPECT_NEAR(stage.packing_fraction, 0.5, 1e-12);
  EXPECT_NEAR(stage.final_temperature, 2.5, 1e-12);
  EXPECT_NEAR(stage.time, (std::cbrt(0.5 / 0.3) - 1) / 0.01 / std::sqrt(2.5), 1e-9);
  EXPECT_FALSE(stage.jamming);
  const System last = last_frame();
  EXPECT_NEAR(packing_fraction(last), 0.5, 1e-12);
  EXPECT_NEAR(2 * kinetic_energy(last) / (3 * 107), 2.5, 1e-12);
  const ResultReader result(output);
  for (std::size_t index = 0; index < result.frame_count(); ++index) {
    const StoredFrame frame = result.frame(index);
    EXPECT_THAT(frame.system.radius, ::testing::Each(0.5));
    EXPECT_NEAR(packing_fraction(frame.system), 0.3 * std::pow(1 + 0.01 * std::sqrt(2.5) * frame.time, 3),
                1e-12);
    EXPECT_LT(worst_overlap(frame.system).relative, 1e-12);
  }
}

TEST_F(Stages, CompressionByDiametersKeepsTheBoxAndNeverOverlaps) {
  run(R"(system = { particles = 5000, packing_fraction = 0.001 }
         species = [{ name = "A", sizes = { distribution = "lognormal", spread = 0.2 } }]
         [[stage]]
         compress = { packing_fraction = 0.4, rate = 0.5, by = "diameters" }
         frames = { every = 1 })");
  const ResultReader result(output);
  ASSERT_GT(result.frame_count(), 10);
  for (std::size_t index = 0; index < result.frame_count(); ++index) {
    EXPECT_LT(worst_overlap(result.frame(index).system).relative, 1e-12) << index;
  }
  EXPECT_EQ(last_frame().box, result.frame(0).system.box);
  EXPECT_NEAR(packing_fraction(last_frame()), 0.4, 1e-12);
}

TEST_F(Stages, ATargetBeyondJammingFailsAndKeepsTheFrame) {
  EXPECT_THAT(
      [&] { run_stage("compress = { packing_fraction = 0.8, rate = 0.05 }", {"system.particles=32"}); },
      ThrowsMessage<RunError>(AllOf(HasSubstr("jammed at packing fraction 0."), HasSubstr("target 0.8"))));
  const Summary summary = ResultReader(output).summary();
  EXPECT_FALSE(summary.finished);
  EXPECT_EQ(packing_fraction(last_frame()), summary.stages[0].packing_fraction);
  EXPECT_THAT(summary.stages[0].packing_fraction, AllOf(::testing::Gt(0.55), ::testing::Lt(0.7405)));
  EXPECT_EQ(worst_overlap(last_frame()).relative, 0);
}

TEST_F(Stages, AFailureKeepsTheStagesBeforeIt) {
  const std::string stages =
      "compress = { until_Z = 20, rate = 0.02 }\n[[stage]]\ncompress = { packing_fraction = 0.74, rate = 0.1 "
      "}";
  EXPECT_THAT([&] { run_stage(stages); }, ThrowsMessage<RunError>(HasSubstr("short of the target")));
  EXPECT_GT(packing_fraction(last_frame()), 0.5);
  EXPECT_TRUE(ResultReader(output).summary().stages.at(0).finished);
}

TEST_F(Stages, CollapseIsKeptAwayByADefaultContactTime) {
  const StageSummary stage =
      run_stage("time = 20\nrestitution = 0.3", {"system.start='sc'", "system.particles=1000"});
  EXPECT_EQ(stage.time, 20);
  EXPECT_NEAR(stage.contact_time.value(), 1e-4, 1e-12);
  EXPECT_FALSE(run_stage("time = 0.1").contact_time);
  EXPECT_EQ(run_stage("time = 0.1\nrestitution = 0.9\ncontact_time = 0.002").contact_time, 0.002);
}

TEST_F(Stages, ACooledGasReportsTheTemperatureOfItsFrame) {
  const StageSummary stage = run_stage("time = 1e15\nrestitution = 0.9", {"system.particles=32"});
  const System last = last_frame();
  EXPECT_LT(stage.final_temperature, 1e-25);
  EXPECT_NEAR(thermal_temperature(last) / stage.final_temperature, 1, 1e-12);
}

TEST_F(Stages, ParticlesThatNeverMeetAreDiagnosed) {
  folder.write("apart.xyz",
               "2\nLattice=\"9 0 0 0 9 0 0 0 9\" Properties=pos:R:3:radius:R:1:velo:R:3\n"
               "1 1 1 0.5 1 0 0\n1 5 1 0.5 -1 0 0\n");
  for (const char* boundary : {"periodic", "wall"}) {
    const std::string config = "system = { file = 'apart.xyz', boundary = ['" + std::string(boundary) +
                               "', 'periodic', 'periodic'] }\n[[stage]]\ncollisions = 5\n";
    EXPECT_THAT([&] { run(config); }, ThrowsMessage<RunError>(HasSubstr("no longer collide")));
  }
}

TEST_F(Stages, AResultServesAsAStart) {
  run_stage("time = 2\nframes = { every = 1 }");
  const System middle = ResultReader(output).frame(1).system;
  const std::string config =
      "system = { file = 'run.h5md', frame = -2 }\n[[stage]]\ntime = 1\nframes.every = 1\n";
  const System start = ResultReader(run_aside(config)).frame(0).system;
  EXPECT_EQ(start.position, middle.position);
  EXPECT_EQ(start.velocity, middle.velocity);
  EXPECT_THAT([&] { run(config); }, ThrowsMessage<InputError>(HasSubstr("which this run reads")));
}

using Averages = Stages;

TEST_F(Averages, AgreeWithEachOtherAndWithTheEquationOfState) {
  const StageSummary stage =
      run_stage("time = 5\n[[stage]]\ntime = 60", {"system.particles=500", "system.temperature=2"});
  const Estimate z = stage.compressibility.value();
  // Carnahan and Starling's 3.974 is 0.3% low here, and 500 spheres are a little above the bulk.
  EXPECT_NEAR(z.mean, 3.985, 0.02);
  EXPECT_LT(z.error.value(), 0.01);
  EXPECT_NEAR(stage.temperature.value().mean, 2, 1e-9);
  const double density = 500 / last_frame().box.volume();
  const double pressure = stage.pressure.value().mean;
  EXPECT_NEAR(pressure, z.mean * density * 2, 1e-8);
  const auto& tensor = stage.pressure_tensor;
  EXPECT_NEAR(tensor.at("xx").mean + tensor.at("yy").mean + tensor.at("zz").mean, 3 * pressure, 1e-10);
  EXPECT_NEAR(tensor.at("xy").mean, 0, 4 * tensor.at("xy").error.value());
  // The collision rate of hard spheres follows from Z.
  EXPECT_NEAR(stage.mean_free_time.value() * 6 * (z.mean - 1) * std::sqrt(2 / M_PI), 1, 0.01);
  EXPECT_LT(std::abs(stage.energy_change.value()), 1e-12);
  EXPECT_LT(stage.worst_overlap.value(), 1e-12);
  EXPECT_TRUE(stage.warnings.empty() && stage.wall_pressure.empty());
}

TEST_F(Averages, WallsCarryTheWeight) {
  const StageSummary stage = run(R"(
      system = { dimensions = 2, particles = 50, box = [10, 30], boundary = ["periodic", "wall"] }
      stage = [{ time = 400, gravity = [0, -0.2], thermostat = { temperature = 1, kick_rate = 0.5 } }])")
                                 .stages[0];
  EXPECT_NEAR(stage.wall_pressure.at("y_low").mean - stage.wall_pressure.at("y_high").mean, 50 * 0.2 / 10,
              0.15);
  EXPECT_EQ(stage.wall_pressure.size(), 2);
  EXPECT_EQ(stage.pressure_tensor.size(), 3);
  EXPECT_GT(stage.contact_time.value(), 0);
}

TEST_F(Averages, ErrorBarsMatchTheScatterOverSeeds) {
  const char* given = std::getenv("CAROM_ERROR_SEEDS");
  const int seeds = given != nullptr ? std::atoi(given) : 200;
  options.device.shared = true;
  // The first ends before blocks are merged and the second after; a thermostat makes blocks correlated.
  for (const char* stage : {"time = 25\n", "time = 55\nthermostat = { temperature = 1, kick_rate = 3 }"}) {
    double count = 0, sum = 0, squares = 0, variances = 0;
    int drifting = 0;
    for (int seed = 1; seed <= seeds; ++seed) {
      const StageSummary summary = run_stage("time = 3\n[[stage]]\n" + std::string(stage),
                                             {"seed=" + std::to_string(seed), "system.particles=32"});
      const Estimate pressure = summary.pressure.value();
      if (!pressure.error) continue;
      drifting += summary.warnings.empty() ? 0 : 1;
      count += 1;
      sum += pressure.mean;
      squares += pressure.mean * pressure.mean;
      variances += *pressure.error * *pressure.error;
    }
    const double ratio = std::sqrt(variances / count / ((squares - sum * sum / count) / (count - 1)));
    std::printf("error / scatter %.3f, errors in %.0f of %d, %d said to drift\n", ratio, count, seeds,
                drifting);
    // Three standard errors of a scatter measured from this many seeds.
    EXPECT_NEAR(ratio, 1, 3 / std::sqrt(2 * count));
    EXPECT_GE(count, 0.9 * seeds);
    EXPECT_LE(drifting, 0.05 * seeds);
  }
}

TEST_F(Averages, AShortRunHasNoErrorBarAndSaysSo) {
  const StageSummary stage = run_stage("time = 1");
  EXPECT_FALSE(stage.compressibility.value().error);
  EXPECT_THAT(warnings, HasSubstr("too short for an error bar"));
}

TEST_F(Averages, ALatticeThatIsStillMeltingIsSaidToDrift) {
  run_stage("time = 6", {"system.particles=2048", "system.packing_fraction=0.47"});
  EXPECT_THAT(warnings, HasSubstr("still drifting"));
}

}  // namespace
}  // namespace carom::testing
