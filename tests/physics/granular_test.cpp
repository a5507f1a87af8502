// Spin, shear, containers and moving walls, against published values and exact results.

#include "physics/study.hpp"

namespace carom::testing {
namespace {

/// A row of a profile, averaged over its bins with equal weights.
double column_mean(const Table& table, const std::string& name) {
  double sum = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) sum += entry(table, name, row);
  return sum / static_cast<double>(table.rows());
}

TEST(Rough, ElasticParticlesKeepEnergyAndShareItWithSpin) {
  for (const int dimensions : {2, 3}) {
    const Study study(
        fmt::format("system = {{ particles = 200, packing_fraction = 0.3, dimensions = {} }}\n"
                    "[[stage]]\ncollisions = 10000\ntangential_restitution = 1\n[[stage]]\ncollisions = "
                    "150000\ntangential_restitution = 1",
                    dimensions));
    // The centre of mass has no share.
    const double shared = dimensions * 199.0 / (dimensions * 199 + (dimensions == 3 ? 600 : 200));
    EXPECT_TRUE(agrees(study.stage().temperature, shared, 0.01));
    EXPECT_TRUE(agrees(study.stage().rotational_temperature, shared, 0.01));
    EXPECT_LT(std::abs(study.stage().energy_change.value()), 1e-12);
  }
}

TEST(Shear, InelasticSpheresHaveDynamosStressesAndALinearProfile) {
  const std::string forces = "shear_rate = 1\nrestitution = 0.9\n";
  const Study study(
      "system = { start = 'fcc', particles = 1372, number_density = 0.5 }\n[[stage]]\ntime = 20\n" + forces +
      "[[stage]]\ntime = 300\nmeasure = { velocity_profile = {}, stress_profile.bin_width = 1, "
      "temperature_profile = {} }\n" +
      forces);
  const StageSummary& stage = study.stage();
  EXPECT_NEAR(stage.mean_free_time.value(), 0.1132, 0.002);
  EXPECT_TRUE(agrees(stage.temperature, 1.325, 0.01, 0.01));
  EXPECT_TRUE(agrees(stage.pressure_tensor.at("xx"), 2.220, 0.01, 0.01));
  EXPECT_TRUE(agrees(stage.pressure_tensor.at("zz"), 2.036, 0.01, 0.01));
  // The shear's work makes up for the losses, which Maxwellian velocities would put at (1 - e^2) kT a
  // collision.
  const double losses = 0.19 * stage.temperature->mean * static_cast<double>(stage.collisions) / (2744 * 300);
  EXPECT_TRUE(agrees(stage.measured.at("viscosity"), losses, 0.01, 0.04 * losses));
  EXPECT_NEAR(stage.energy_put_in.value(), stage.measured.at("viscosity").mean * 2744 * 300,
              1e-3 * stage.energy_put_in.value());

  const Table flow = study.table("velocity_profile");
  for (std::size_t row = 0; row < flow.rows(); ++row)
    EXPECT_NEAR(entry(flow, "velocity_x", row), entry(flow, "y", row) - 7, 0.15);
  for (const std::string part : {"yy", "xy"})
    EXPECT_NEAR(column_mean(study.table("stress_profile"), "pressure_" + part),
                stage.pressure_tensor.at(part).mean, 0.01);
  EXPECT_NEAR(column_mean(study.table("temperature_profile"), "temperature"), stage.temperature->mean, 0.01);
}

TEST(Container, ANarrowTubeHasTheTransferMatrixsDensity) {
  const Study study(fmt::format("system = {{ particles = 100, box = [1.5, 1.5, {}], container = {{ shape = "
                                "'cylinder', diameter = 1.5 }} }}",
                                100 / 0.7702) +
                    settle_then(400000));
  const StageSummary& stage = study.stage();
  const Estimate along = stage.pressure_tensor.at("zz");
  const double area = pi * 1.5 * 1.5 / 4;
  // Momentum along the axis and angular momentum about it are kept, which moves kT by a part in N.
  EXPECT_TRUE(agrees(along, 3 * stage.temperature->mean / area, 0.01, 0.02));
}

TEST(Container, ItsPressureAndProfilesAgree) {
  const Study study("system = { particles = 150, packing_fraction = 0.2, container.shape = 'sphere' }" +
                    settle_then(150000) + "measure = { porosity_profile.bin_width = 0.25 }");
  const double radius = study.last_frame().box.container.diameter / 2;
  const Estimate wall = study.stage().wall_pressure.at("container");
  // The virial theorem.
  EXPECT_NEAR(wall.mean / study.stage().pressure.value().mean, 1, 1e-3);
  const Table porosity = study.table("porosity_profile");
  double solid = 0;
  for (std::size_t row = 0; row < porosity.rows(); ++row) {
    const double low = 0.25 * static_cast<double>(row);
    solid += (1 - entry(porosity, "porosity", row)) *
             (std::pow(std::min(low + 0.25, radius), 3) - std::pow(low, 3)) / std::pow(radius, 3);
  }
  EXPECT_NEAR(solid, 0.2, 1e-4);
}

TEST(Container, AnIdealGasInItHasNoStructure) {
  for (const char* shape : {"container.shape = 'sphere'", "container = { shape = 'cylinder', diameter = 5 }",
                            "container.shape = 'sphere', dimensions = 2"}) {
    // The kicks mix the orbits, which a round wall would keep apart.
    const Study study(fmt::format(
        "system = {{ particles = 100, packing_fraction = 0.2, {} }}\npair = [{{ core = 0 "
        "}}]\n[[stage]]\ntime = 2000\n"
        "thermostat = {{ temperature = 1, kick_rate = 0.5 }}\nmeasure.rdf = {{ bin_width = 0.2, every = 4 }}",
        shape));
    for (const std::size_t row : {5, 12, 19})
      EXPECT_TRUE(agrees(estimate_in(study.table("rdf"), "g", row), 1, 0.02, 0.01)) << shape;
  }
}

TEST(Surfaces, TogetherTheyBearTheWeight) {
  const Study study(
      R"(system = { particles = 60, packing_fraction = 0.1, container.shape = "sphere", dimensions = 2 }
species = [{ name = "post", count = 10, fixed = true }, { name = "grain" }]
obstacle = [{ shape = "sphere", diameter = 4 }, { shape = "plane", centre = [10, 2], normal = [0.3, 1] }]
[[stage]]
time = 1000
gravity = [0, -0.5])");
  Vec3 total;
  for (const auto& [name, force] : study.stage().force) total[name.back() - 'x'] += force.mean;
  EXPECT_EQ(study.stage().force.size(), 8);
  EXPECT_LT(norm(total - Vec3{0, -25, 0}), 0.1);
  EXPECT_LT(std::abs(study.stage().energy_change.value()), 1e-11);
}

TEST(Vibration, ABallFindsTheOrbitOfOneBounceAPeriod) {
  // It leaves at g / 2 f, from where the plate moves at (1 - e) / (1 + e) of that.
  const double restitution = 0.5;
  const double amplitude = 1.15 / (4 * pi * pi);
  TemporaryFolder folder;
  const auto start = folder.write("ball.csv", "x,y,radius,vx,vy\n1,0.52,0.5,0,0.5\n");
  const Study study(
      fmt::format("system = {{ file = '{}', box = [2, 9], boundary = ['periodic', 'wall'] "
                  "}}\n[[stage]]\ntime = 200\ngravity = [0, -1]\ncollision_log = true\n"
                  "wall.y_low = {{ restitution = {}, vibration = {{ amplitude = {}, frequency = 1 }} }}",
                  start.string(), restitution, amplitude));
  const auto last = study.result().events("stage0", study.result().event_count("stage0").value() - 2, 2);
  EXPECT_NEAR(last[1].time - last[0].time, 1, 1e-9);
  EXPECT_NEAR(last[1].first_velocity.y, 0.5, 1e-9);
  EXPECT_NEAR(2 * pi * amplitude * std::cos(2 * pi * last[1].time),
              0.5 * (1 - restitution) / (1 + restitution), 1e-9);
}

TEST(Velocities, AreMaxwellianAndForgottenAtEnskogsRate) {
  const Study study("system = { particles = 300, packing_fraction = 0.05 }" + settle_then(150000) +
                    "measure = { velocity_distribution.every = 0.5, velocity_autocorrelation.every = 0.25, "
                    "time_series.every = 10 }");
  const Table distribution = study.table("velocity_distribution");
  for (const std::size_t row : {100, 110, 120}) {
    const double c = entry(distribution, "c", row);
    EXPECT_TRUE(agrees(estimate_in(distribution, "probability", row, "y"),
                       std::exp(-c * c / 2) / std::sqrt(2 * pi), 0.05));
  }
  const Table correlation = study.table("velocity_autocorrelation");
  EXPECT_NEAR(entry(correlation, "C", 0), 3 * 299.0 / 300, 1e-9);
  EXPECT_NEAR(entry(correlation, "C", 1) / entry(correlation, "C", 0),
              std::exp(-2.0 / 3 * 0.25 / study.stage().mean_free_time.value()), 0.005);
  const Table series = study.table("time_series");
  double sum = 0;
  for (std::size_t row = 1; row < series.rows(); ++row) sum += entry(series, "pressure", row);
  EXPECT_NEAR(sum / static_cast<double>(series.rows() - 1) / study.stage().pressure->mean, 1, 1e-3);
}

}  // namespace
}  // namespace carom::testing
