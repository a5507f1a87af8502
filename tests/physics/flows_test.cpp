// A mean flow is no heat, and no diffusion.

#include <numeric>

#include "physics/study.hpp"
#include "simulation/analysis.hpp"

namespace carom::testing {
namespace {

constexpr const char* couette_walls = R"(
wall_temperature = { z_low = 1, z_high = 1 }
wall = { z_low.velocity = [-3, 0, 0], z_high.velocity = [3, 0, 0] }
)";

/// Twice the energy of the motion along y, which no flow here has, for each particle.
double temperature_along_y(const ResultReader& result, std::size_t first_frame) {
  double sum = 0;
  double count = 0;
  for (std::size_t frame = first_frame; frame < result.frame_count(); ++frame) {
    for (const Vec3 velocity : result.frame(frame).system.velocity) {
      sum += velocity.y * velocity.y;
      ++count;
    }
  }
  return sum / count;
}

TEST(Flows, BetweenSlidingWallsTheRunItsFramesAndTheirAnalysisAgree) {
  const Study study(fmt::format(
      "system = {{ particles = 150, packing_fraction = 0.2, boundary = ['periodic', 'periodic', 'wall'] }}\n"
      "[[stage]]\ntime = 20{0}[[stage]]\nname = 'flow'\ntime = 150{0}frames.every = "
      "0.5\nmeasure.temperature_profile.every = 0.5",
      couette_walls));
  const ResultReader& result = study.result();
  // Shear makes the motion along the flow a few percent hotter than that across it.
  const double temperature = study.stage().temperature.value().mean;
  EXPECT_NEAR(temperature / temperature_along_y(result, 1), 1.02, 0.03);
  const Table frames = result.observables();
  double mean = 0;
  for (std::size_t row = 1; row < frames.rows(); ++row)
    mean += entry(frames, "temperature", row) / static_cast<double>(frames.rows() - 1);
  EXPECT_NEAR(mean, temperature, 0.01 * temperature);
  // The shear stress is the force on a wall over its area.
  const double area = std::pow(study.last_frame().box.length.x, 2);
  EXPECT_NEAR(study.stage().pressure_tensor.at("xz").mean * area / study.stage().force.at("z_high_x").mean, 1,
              0.02);

  const Table profile = study.table("temperature_profile");
  EXPECT_NEAR(entry(profile, "temperature", 1), 1.5, 0.06);
  const std::vector<double>& times = frames.columns[0].values;
  const std::vector stages{parse_config({result.config(), "config", {}}).stages[1]};
  for (const std::span<const StageConfig> known : {std::span(stages), {}}) {
    Analysis analysis({"temperature_profile"}, {}, result.frame(1).system, {times.begin() + 1, times.end()},
                      {}, known, open_device({"cpu", 1}, 150));
    for (std::size_t frame = 1; frame < result.frame_count(); ++frame)
      analysis.add(result.frame(frame).system, nullptr);
    EXPECT_NEAR(entry(analysis.tables().at(0), "temperature", 1), entry(profile, "temperature", 1),
                known.empty() ? 0.02 : 1e-9);
  }
}

TEST(Flows, OneThatTheStartBringsIsTakenOffWhileItDiesAway) {
  const Study study(fmt::format(
      "system = {{ particles = 300, packing_fraction = 0.2, boundary = ['periodic', 'periodic', 'wall'] }}\n"
      "[[stage]]\ntime = 30{}[[stage]]\ntime = 1\nframes.every = 0.1",
      couette_walls));
  EXPECT_NEAR(study.stage().temperature.value().mean / temperature_along_y(study.result(), 1), 1.02, 0.08);
}

TEST(Flows, AUniformOneStaysInTheVelocityProfileAndOutOfTheTemperature) {
  // A particle has fallen for an exponential time since its last kick: the mean speed is g / rate, and so is
  // its deviation.
  const Study study(R"(system = { particles = 200, packing_fraction = 1e-4 }
      [[stage]]
      time = 200
      gravity = [6, 0, 0]
      thermostat = { temperature = 1, kick_rate = 2 }
      measure.velocity_profile.bin_width = 1e3)");
  EXPECT_NEAR(entry(study.table("velocity_profile"), "velocity_x", 0), 3, 0.07);
  EXPECT_TRUE(agrees(study.stage().temperature, 1 + 9.0 / 3, 0.02, 0.03));
}

TEST(Flows, RoundAnObstacleThereIsNoTemperatureAndDiffusionLeavesTheDriftOut) {
  const Study study(R"(system = { particles = 300, packing_fraction = 0.3 }
      obstacle = [{ shape = "sphere", diameter = 3 }]
      [[stage]]
      time = 100
      gravity = [5, 0, 0]
      thermostat = { temperature = 1, kick_rate = 10 }
      measure = { msd = {}, temperature_profile = { axis = "y", bin_width = 2 } })");
  const StageSummary& stage = study.stage();
  EXPECT_FALSE(stage.temperature || stage.pressure || stage.compressibility);
  EXPECT_TRUE(stage.pressure_tensor.empty() && std::isnan(stage.final_temperature));
  EXPECT_TRUE(std::isnan(entry(study.result().observables(), "temperature", 0)));
  EXPECT_TRUE(std::isnan(entry(study.table("temperature_profile"), "temperature", 0)));
  // Far from the obstacle it is 3/2 + (g / rate)^2.
  EXPECT_NEAR(stage.kinetic_energy.value().mean, 1.74, 0.02);
  EXPECT_NEAR(stage.measured.at("self_diffusion").mean, 0.044, 0.003);
}

TEST(Flows, DefaultSamplesVisitEveryPhaseOfAShaker) {
  const std::string bed =
      R"(system = { particles = 100, box = [7, 7, 25], boundary = ["periodic", "periodic", "wall"] }
      [[stage]]
      time = 400
      gravity = [0, 0, -10]
      restitution = 0.9
      wall.z_low = { restitution = 0.9, vibration = { amplitude = 0.5, frequency = 2 } }
      measure.density_profile.bin_width = 0.5
  )";
  const Table usual = Study(bed).table("density_profile");
  const Table dense = Study(bed + "measure.density_profile.every = 0.0371").table("density_profile");
  for (const std::size_t row : {0, 1})
    EXPECT_NEAR(entry(usual, "density", row) / entry(dense, "density", row), 1, 0.08) << row;
}

TEST(Flows, DisplacementsUnderShearAreTheIntegralOfTheVelocityAboutTheFlow) {
  const Study study(R"(system = { particles = 30, packing_fraction = 0.05 }
      [[stage]]
      time = 6
      shear_rate = 1
      restitution = 0.8
      frames.every = 0.002
      measure.msd.at = [6])");
  const ResultReader& result = study.result();
  std::vector<double> way(30);
  for (std::size_t frame = 0; frame < result.frame_count(); ++frame) {
    const double weight = frame == 0 || frame + 1 == result.frame_count() ? 0.001 : 0.002;
    const System system = result.frame(frame).system;
    for (std::size_t id = 0; id < 30; ++id) way[id] += weight * system.velocity[id].x;
  }
  const double expected = std::inner_product(way.begin(), way.end(), way.begin(), 0.0) / 30;
  EXPECT_NEAR(entry(study.table("msd"), "msd_x", 1) / expected, 1, 5e-4);
}

}  // namespace
}  // namespace carom::testing
