// The centre of mass is no heat. A drift must change no reported value, since the dynamics is Galilean.

#include <numeric>

#include "setup/geometry.hpp"
#include "simulation/results.hpp"

namespace carom::testing {
namespace {

class Drifting : public RunFixture {
 protected:
  Drifting() { options.if_exists = IfExists::overwrite; }

  /// A mixture at kT = 1, moving at about this speed.
  Simulation moving(double speed) {
    RunOptions silent;
    silent.device = options.device;
    System system = Simulation(parse_config({R"(
        system = { particles = 40, packing_fraction = 0.3 }
        species = [{ number_fraction = 0.5 }, { number_fraction = 0.5, mass = 3 }]
        stage = [{ time = 1 }])",
                                             "config",
                                             {}}),
                               silent)
                        .system();
    for (Vec3& velocity : system.velocity) velocity = velocity + speed * Vec3{0.6, 0.8, 0};
    return Simulation(system, {}, options);
  }

  [[nodiscard]] std::vector<double> frame_temperatures() const {
    for (const Column& column : ResultReader(output).observables().columns) {
      if (column.name == "temperature") return column.values;
    }
    throw std::logic_error("the frames have no temperature");
  }
};

TEST_F(Drifting, AFallLeavesTheNextStagesTemperatureAlone) {
  const Summary summary = run(R"(system = { particles = 32, packing_fraction = 0.2, start = "fcc" }
                                 stage = [{ time = 20, gravity = [0, 0, -1] }, { time = 200 }])");
  // Under gravity every coordinate counts, and set-up drew 2 K = 3 N. The fall is no heat.
  EXPECT_NEAR(summary.stages[0].final_temperature, 1, 1e-9);
  EXPECT_NEAR(summary.stages[0].temperature.value().mean, 1, 1e-9);
  const StageSummary& stage = summary.stages[1];
  EXPECT_NEAR(stage.temperature.value().mean, 32.0 / 31, 1e-9);
  EXPECT_NEAR(stage.final_temperature, 32.0 / 31, 1e-9);
  EXPECT_NEAR(frame_temperatures().back(), 32.0 / 31, 1e-9);
  EXPECT_NEAR(stage.compressibility.value().mean, 2.41, 0.08);
  EXPECT_NEAR(stage.pressure_tensor.at("zz").mean / stage.pressure.value().mean, 1, 0.05);
}

TEST_F(Drifting, AThermostatsLastKickLeavesNoTrace) {
  const Summary summary = run(R"(system = { particles = 10, packing_fraction = 0.2 }
      stage = [{ time = 5, thermostat = { temperature = 1, kick_rate = 2 } }, { time = 5 }])");
  const double expected = thermal_temperature(ResultReader(output).frame(1).system);
  EXPECT_NEAR(summary.stages[1].temperature.value().mean, expected, 1e-10);
  EXPECT_NEAR(summary.stages[1].final_temperature, expected, 1e-12);
}

TEST_F(Drifting, ChangesNoAverage) {
  // So few collisions that rounding has no time to part the trajectories.
  const std::string keys = "collisions = 30\nrestitution = 0.9\ncontact_time = 0";
  const StageSummary still = moving(0).run(keys).summary;
  for (const double speed : {1.0, 300.0}) {
    const StageSummary stage = moving(speed).run(keys).summary;
    EXPECT_NEAR(stage.temperature.value().mean, still.temperature.value().mean, 1e-6);
    EXPECT_NEAR(stage.compressibility.value().mean, still.compressibility.value().mean, 1e-6);
    EXPECT_NEAR(stage.final_temperature, still.final_temperature, 1e-6);
    for (const auto& [name, value] : still.pressure_tensor) {
      EXPECT_NEAR(stage.pressure_tensor.at(name).mean, value.mean, 1e-6) << name;
    }
  }
}

TEST_F(Drifting, FarFasterThanTheHeatLosesNoDigits) {
  Simulation simulation = moving(1e9);
  const double expected = thermal_temperature(simulation.system());
  const StageSummary stage = simulation.run("time = 1e-7").summary;
  EXPECT_NEAR(stage.temperature.value().mean, expected, 1e-9);
  EXPECT_NEAR(stage.final_temperature, expected, 1e-9);
  simulation.flush();
  EXPECT_NEAR(frame_temperatures().back(), expected, 1e-9);
}

TEST_F(Drifting, IsLeftAloneWhileACompressionHoldsTheTemperature) {
  Simulation simulation = moving(3);
  const double energy = kinetic_energy(simulation.system());
  const StageResult stage =
      simulation.run("compress = { packing_fraction = 0.42, rate = 0.003 }\nframes.every = 0.01");
  simulation.flush();
  const System& last = simulation.system();
  EXPECT_NEAR(kinetic_energy(last), energy, 1e-9);
  EXPECT_NEAR(stage.summary.final_temperature, thermal_temperature(last), 1e-10);
  EXPECT_NEAR(stage.summary.final_temperature, 1, 1e-10);

  const std::vector<double> frames = frame_temperatures();
  const double mean = std::accumulate(frames.begin(), frames.end(), 0.0) / static_cast<double>(frames.size());
  EXPECT_NEAR(stage.summary.temperature.value().mean / mean, 1, 1e-3);
  // Carnahan and Starling give 7.8, and one lap holds only 384 collisions.
  EXPECT_NEAR(stage.summary.final_compressibility.value(), 7.8, 1.5);
}

TEST_F(Drifting, SurvivesACheckpoint) {
  const std::string config = R"(system = { particles = 32, packing_fraction = 0.2, start = "fcc" }
      stage = [{ time = 3, gravity = [0, 0, -1] }, { compress = { packing_fraction = 0.3, rate = 0.005 } }])";
  run(config, {"stage.1.compress.packing_fraction=0.25"});
  options.if_exists = IfExists::resume;
  run(config);
  expect_same_result(output, run_aside(config));
}

}  // namespace
}  // namespace carom::testing
