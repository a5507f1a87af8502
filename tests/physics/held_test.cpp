// Stages that hold a pressure or a temperature.

#include <gmock/gmock.h>

#include "physics/study.hpp"

namespace carom::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

/// Two stages with the same keys. The text that follows may add to the second.
std::string twice(double first_time, double second_time, const std::string& keys) {
  return fmt::format("\n[[stage]]\ntime = {0}\n{2}\n[[stage]]\ntime = {1}\n{2}\n", first_time, second_time,
                     keys);
}

TEST(Barostat, FindsTheDensityOfTheEquationOfState) {
  // Kolafa, Labik and Malijevsky give Z = 6.9316 at a packing fraction of 0.4.
  for (const char* axes : {"", ", axes = ['z']"}) {
    const std::string barostat =
        fmt::format("barostat = {{ pressure = {}{} }}\n", 6.9316 * 0.4 * 6 / pi, axes);
    const Study study("system = { particles = 400, packing_fraction = 0.3 }\n[[stage]]\ntime = 30\n" +
                      barostat + "[[stage]]\ntime = 200\n" + barostat);
    EXPECT_NEAR(study.stage().mean_packing_fraction.value().mean, 0.4, 0.001);
    EXPECT_NEAR(study.stage().temperature.value().mean, 1, 0.002);
  }
}

TEST(Barostat, GivesTheVolumeTheVarianceOfTheIsobaricEnsemble) {
  const Study study("system = { particles = 108, number_density = 0.5 }" +
                    twice(10, 5000, "barostat.pressure = 1.6347") + "measure.time_series.every = 0.5");
  const Table series = study.table("time_series");
  double first = 0;
  double second = 0;
  for (std::size_t row = 0; row < series.rows(); ++row) {
    const double volume = pi / 6 / entry(series, "packing_fraction", row);
    first += volume / static_cast<double>(series.rows());
    second += volume * volume / static_cast<double>(series.rows());
  }
  // Both are from the equation of state.
  EXPECT_NEAR(1 / first, 0.5, 0.003 * 0.5);
  EXPECT_NEAR(108 * (second - first * first) / (first * first), 0.1313, 0.1 * 0.1313);
  EXPECT_TRUE(agrees(study.stage().pressure, 1.6347, 0.003));
  EXPECT_TRUE(study.stage().warnings.empty());
}

TEST(Barostat, GivesEachShellOfWavesTheStructureFactorOfAllVolumes) {
  const Study study("system = { particles = 32, packing_fraction = 0.05 }" +
                    twice(50, 10000, "barostat.pressure = 0.3") +
                    "measure.structure_factor = { every = 1.13, q_max = 1.3, bin_width = 0.05 }");
  const Table table = study.table("structure_factor");
  ASSERT_GE(table.rows(), 1);
  // The longest waves have 0.485 at the mean volume, and from 0.54 to 0.42 at the others.
  for (std::size_t row = 0; row < table.rows(); ++row)
    EXPECT_TRUE(agrees(estimate_in(table, "S", row), 0.485, 0.02, 0.005)) << entry(table, "q", row);
}

TEST(Barostat, LeavesACrystalsStructureFactorInOrderOfQ) {
  const Study study("system = { start = 'fcc', cells = [3, 3, 3], packing_fraction = 0.58 }" +
                    twice(20, 150, "barostat = { pressure = 15, axes = ['z'] }") +
                    "measure.structure_factor.every = 1.1");
  const Table table = study.table("structure_factor");
  ASSERT_GT(table.rows(), 50);
  for (std::size_t row = 1; row < table.rows(); ++row)
    EXPECT_GT(entry(table, "q", row), entry(table, "q", row - 1));
}

TEST(Barostat, DoesNotHeatASingleFileAlongItsTube) {
  // A transfer matrix gives 0.7702 particles a unit length, at a force of 3 kT.
  const double area = pi / 4 * 1.5 * 1.5;
  const Study study(
      "system = { particles = 400, box = [1.5, 1.5, 520], container = { shape = 'cylinder', diameter = 1.5 } "
      "}" +
      twice(500, 4000, fmt::format("barostat = {{ pressure = {}, axes = ['z'] }}", 3 / area)));
  EXPECT_NEAR(study.stage().mean_packing_fraction.value().mean * area * 6 / pi, 0.7702, 0.003 * 0.7702);
}

TEST(Barostat, HoldsAThinGasAtItsPressureAndLeavesItIsotropic) {
  const Study study(
      "system = { particles = 100, packing_fraction = 0.005, boundary = ['periodic', 'periodic', 'wall'] }" +
      twice(300, 30000, "barostat = { pressure = 0.01, axes = ['z'] }"));
  const StageSummary& stage = study.stage();
  EXPECT_NEAR(stage.wall_pressure.at("z_high").mean, 0.01, 1e-4);
  // Along the walls the pressure lacks their share, which is a diameter over the gap, and that of the centre
  // of mass.
  const double gap =
      100 * pi / 6 / stage.mean_packing_fraction.value().mean / std::pow(study.last_frame().box.length.x, 2);
  EXPECT_NEAR(stage.pressure_tensor.at("xx").mean / 0.01, (1 - 1 / gap) * 0.99, 0.02);
}

TEST(Barostat, DoesNotHeatTheBondsOfAThinGas) {
  // An ideal gas of dimers has half the pressure of its atoms, and their volume adds 2% here.
  const Study study(
      "system.packing_fraction = 0.003\nchain = [{ count = 10, length = 2, bond = [0.7, 1.3] }]" +
      twice(3000, 30000, "barostat.pressure = 0.003"));
  EXPECT_NEAR(study.stage().compressibility.value().mean, 0.51, 0.03);
}

TEST(Barostat, BindsAsManyPairsAsTheCanonicalEnsemble) {
  const auto energy = [](const std::string& keys) {
    const Study study(
        "system = { particles = 12, packing_fraction = 0.005 }\npair = [{ steps = [[1.1, -2]] }]" +
        twice(2000, 100000, "barostat.pressure = 0.01\n" + keys));
    return study.stage().pair_energy.value().mean;
  };
  const double in_bath = energy("thermostat = { temperature = 1, kick_rate = 0.1 }");
  EXPECT_NEAR(energy("") / in_bath, 1, 0.3);
}

TEST(Barostat, IsNotSlowedByOneHeavyParticle) {
  const Study study(
      "system = { particles = 200, packing_fraction = 0.3 }\nspecies = [{}, { count = 1, mass = 1e6 }]" +
      twice(60, 150, "barostat.pressure = 5"));
  EXPECT_NEAR(study.stage().pressure.value().mean, 5, 0.1);
}

TEST(Barostat, PressesOnTheLidUnderGravity) {
  for (const auto& [gravity, lid, floor] : {std::tuple{"0, 0, -1", "z_high", "z_low"},
                                            {"0, 0, 1", "z_low", "z_high"},
                                            {"0.3, 0, -1", "z_high", "z_low"}}) {
    const Study study(
        "system = { particles = 50, box = [6.4, 6.4, 6.4], boundary = ['wall', 'periodic', 'wall'] }" +
        twice(100, 1500,
              fmt::format("gravity = [{}]\nbarostat = {{ pressure = 0.1, axes = ['z'] }}", gravity)));
    const auto& walls = study.stage().wall_pressure;
    EXPECT_NEAR(walls.at(lid).mean, 0.1, 0.01) << gravity;
    // Holding kT bears the share of the weight that one degree of freedom has.
    EXPECT_NEAR(walls.at(floor).mean - walls.at(lid).mean, 50 / (6.4 * 6.4) * (1 - 1.0 / 150), 0.004)
        << gravity;
    EXPECT_THAT(study.stage().warnings, Not(Contains(HasSubstr("missed"))));
  }
}

TEST(Barostat, SaysSoIfItMissesItsPressure) {
  const Study study(
      "system = { particles = 200, packing_fraction = 0.1 }\nstage = [{ time = 3, barostat.pressure = 8 }]");
  EXPECT_THAT(study.stage().warnings, Contains(HasSubstr("missed its pressure of 8")));
}

/// The share of the kinetic energy that a drift and a rigid rotation about z have.
double coherent_share(const System& system) {
  Vec3 momentum;
  double turning = 0;
  double inertia = 0;
  double twice_energy = 0;
  for (std::size_t id = 0; id < system.size(); ++id) {
    const Vec3 arm = system.box.from_centre(system.position[id]);
    momentum = momentum + system.velocity[id];
    turning += cross(arm, system.velocity[id]).z;
    inertia += arm.x * arm.x + arm.y * arm.y;
    twice_energy += dot(system.velocity[id], system.velocity[id]);
  }
  return (dot(momentum, momentum) / static_cast<double>(system.size()) +
          (inertia > 0 ? turning * turning / inertia : 0)) /
         twice_energy;
}

TEST(HeldTemperature, MakesNoBlockOfGrainsAndCountsEveryRescaling) {
  const std::string compress = "compress = { packing_fraction = 0.42, rate = 0.001 }\n";
  for (const auto& [shape, keys] :
       {std::pair<std::string, std::string>{"", compress + "restitution = 0.9"},
        {"", compress + "friction = 0.3"},
        {"", "time = 100\nbarostat.pressure = 1\nrestitution = 0.5"},
        {", boundary = ['periodic', 'periodic', 'wall']", compress + "restitution = 0.9"},
        {", container.shape = 'cylinder'", compress + "restitution = 0.9"},
        {", container.shape = 'sphere'", compress + "restitution = 0.9"}}) {
    SCOPED_TRACE(shape + keys);
    const Study study("system = { particles = 100, packing_fraction = 0.3" + shape +
                      " }\n[[stage]]\nframes.every = 10\n" + keys);
    const StageSummary& stage = study.stage();
    EXPECT_NEAR(stage.temperature.value().mean, 1, 0.015);
    EXPECT_LT(coherent_share(study.last_frame()), 0.05);
    const Table frames = study.result().observables();
    for (std::size_t row = 0; row < frames.rows(); ++row)
      EXPECT_NEAR(entry(frames, "temperature", row), 1, 0.15);
    const double first_energy = entry(frames, "kinetic_energy", 0);
    EXPECT_NEAR(stage.energy_put_in.value() - stage.energy_dissipated.value(),
                stage.energy_change.value() * first_energy, 1e-9 * stage.energy_dissipated.value());
  }
}

}  // namespace
}  // namespace carom::testing
