// What walls, obstacles and fixed particles do to the reported numbers.

#include "physics/study.hpp"
#include "setup/open_space.hpp"

namespace carom::testing {
namespace {

TEST(Surfaces, InASlitTheNormalPressureIsTheWallsInEveryLayer) {
  const Study study(
      "system = { particles = 200, box = [8.5, 8.5, 5], boundary = ['periodic', 'periodic', 'wall'] }" +
      settle_then(300000) + "measure.stress_profile.bin_width = 0.5");
  const double wall = study.stage().wall_pressure.at("z_low").mean;
  EXPECT_NEAR(study.stage().pressure_tensor.at("zz").mean / wall, 1, 1e-3);
  const Table profile = study.table("stress_profile");
  for (std::size_t row = 0; row < profile.rows(); ++row)
    EXPECT_NEAR(entry(profile, "pressure_zz", row) / wall, 1, 0.015) << row;
}

TEST(Surfaces, LayersOfAnyThicknessNextToAWallHaveItsPressure) {
  for (const char* width : {"0.5", "0.1"}) {
    const Study study(
        "system = { particles = 100, box = [6, 6, 6.51], boundary = ['periodic', 'periodic', 'wall'] }" +
        settle_then(200000) + "measure.stress_profile.bin_width = " + width);
    const double wall = study.stage().wall_pressure.at("z_high").mean;
    const Table profile = study.table("stress_profile");
    for (std::size_t row = profile.rows() - 5; row < profile.rows(); ++row)
      EXPECT_TRUE(agrees(estimate_in(profile, "pressure_zz", row), wall, 0.03)) << width << ", row " << row;
  }
}

TEST(Surfaces, TheStressIsIsotropicAtTheCentreOfACircle) {
  const std::string bath = "thermostat = { temperature = 1, kick_rate = 0.5 }\n";
  const Study study(
      "system = { dimensions = 2, particles = 110, box = [16, 16], container.shape = 'sphere' }\n"
      "[every_stage]\n" +
      bath + settle_then(1000000) + "measure.stress_profile = {}");
  const Table profile = study.table("stress_profile");
  for (const char* name : {"pressure_r_r", "pressure_phi_phi"})
    EXPECT_TRUE(agrees(estimate_in(profile, name, 0), entry(profile, "pressure_r_r", 5), 0.025, 0.03))
        << name;
}

TEST(Surfaces, EachSpeciesOfAnIdealMixtureHasNoStructureInTheSpaceOpenToIt) {
  for (const char* space : {"system = { box = [9, 9, 4], boundary = ['periodic', 'periodic', 'wall'] }",
                            "system = { box = [9, 9, 9], container.shape = 'sphere' }",
                            "system = { box = [6, 6, 20], container = { shape = 'cylinder', axis = 'z' } }",
                            "system = { dimensions = 2, box = [17, 17], container.shape = 'sphere' }",
                            "system.box = [10, 10, 10]\nobstacle = [{ shape = 'sphere', diameter = 6 }]"}) {
    const Study study(std::string(space) + R"(
        species = [{ name = 'A', count = 20, diameter = 0.5 }, { name = 'B', count = 20, diameter = 2 }]
        pair = [{ core = 0 }]
        every_stage.thermostat = { temperature = 1, kick_rate = 0.5 }
        stage = [{ time = 100 }, { time = 8000, measure.rdf = { range = 4, bin_width = 0.5, every = 4 } }])");
    const Table table = study.table("rdf");
    for (std::size_t row = 3; row < table.rows(); ++row) {
      for (const auto& [pair, g] : {std::pair{"A-A", 0.95}, {"A-B", 1.0}, {"B-B", 0.95}})
        EXPECT_TRUE(agrees(estimate_in(table, "g", row, pair), g, 0.02, 0.005)) << space << pair << row;
    }
  }
}

TEST(Surfaces, AnObstacleThatFillsHalfTheBoxLeavesASlit) {
  const Study study(
      R"(system = { particles = 300, box = [10, 10, 20], boundary = ["periodic", "periodic", "wall"] }
      obstacle = [{ shape = "plane", centre = [5, 5, 10], normal = [0, 0, 1] }]
      [[stage]]
      time = 200
      measure.porosity_profile = { axis = "z", bin_width = 4 }
      measure.density_profile = { axis = "z", bin_width = 20 })");
  const StageSummary& stage = study.stage();
  EXPECT_NEAR(stage.packing_fraction, 0.15 * pi / 6, 1e-12);
  EXPECT_NEAR(stage.open_packing_fraction.value(), 0.3 * pi / 6, 1e-9);
  EXPECT_NEAR(stage.pressure_tensor.at("zz").mean / stage.wall_pressure.at("z_high").mean, 1, 3e-3);
  EXPECT_FALSE(stage.wall_pressure.contains("z_low"));
  EXPECT_NEAR(entry(study.table("density_profile"), "density", 0), 0.3, 1e-9);
  const Table porosity = study.table("porosity_profile");
  EXPECT_TRUE(std::isnan(entry(porosity, "porosity", 1)));
  // The third layer is half open.
  const double solid = 2 * (1 - entry(porosity, "porosity", 2)) +
                       4 * (2 - entry(porosity, "porosity", 3) - entry(porosity, "porosity", 4));
  EXPECT_NEAR(solid / 10, 0.3 * pi / 6, 1e-4);
}

TEST(Surfaces, AnIdealGasAmongObstaclesHasNoStructure) {
  const Study study(R"(system = { particles = 200, box = [10, 10, 10] }
      pair = [{ core = 0 }]
      obstacle = [{ shape = "sphere", centre = [1, 1, 1], diameter = 6 }, { shape = "cylinder", axis = "z", centre = [6, 6, 0], diameter = 3 }]
      [[stage]]
      time = 1000
      thermostat = { temperature = 1, kick_rate = 0.5 }
      measure.rdf = { bin_width = 1, every = 2 })");
  const Table rdf = study.table("rdf");
  for (std::size_t row = 0; row < rdf.rows(); ++row)
    EXPECT_NEAR(entry(rdf, "g", row), 199.0 / 200, 0.012) << row;
  const double open = 1000 - 36 * pi - 22.5 * pi;
  EXPECT_NEAR(study.stage().open_packing_fraction.value() * open, 200 * pi / 6, 0.03);
}

TEST(Surfaces, OpenSharesAreThoseOfGeometry) {
  Box tube{3, {8, 8, 10}, {true, true, false}};
  tube.container = {Shape::cylinder, 2, 8};
  const OpenSpace space(tube, {{Shape::sphere, {4, 4, 0}, {}, 2}, {Shape::sphere, {4, 4, 0.5}, {}, 1}});
  EXPECT_NEAR(space.share(), 1 - 32.0 / 3 / 160, 2e-4);
  const std::vector<double> shells = space.shares({Bins::radial, 2, 2, 4});
  EXPECT_NEAR(shells[0], 1 - 32.0 / 3 / 40, 2e-4);
  EXPECT_EQ(shells[1], 1);

  const OpenSpace pierced({3, {5, 5, 5}, {false, false, true}}, {{Shape::cylinder, {0, 1, 0}, {0, 0, 1}, 2}});
  EXPECT_NEAR(pierced.share_of_wall(5), 1 - 4 * pi / 25, 5e-4);
}

TEST(Surfaces, AHitOnAFixedParticleEndsOneFlight) {
  const Study study(R"(system = { particles = 2020, box = [100, 100, 100] }
      species = [{ count = 2000, fixed = true, diameter = 3.9 }, { diameter = 0.1 }]
      stage = [{ time = 20000, thermostat = { temperature = 1, kick_rate = 0.05 } }])");
  // The free path is the open volume over the posts' cross-sections.
  const double path = (1e6 - 2000 * 32 * pi / 3) / (2000 * 4 * pi);
  EXPECT_NEAR(study.stage().mean_free_time.value(), path / std::sqrt(8 / pi), 0.6);
}

TEST(Surfaces, FrictionCollapsesNoBed) {
  const std::string stage = "\n[[stage]]\ngravity = [0, -1]\nfriction = 0.3\ncontact_time = 0.1\n";
  for (const std::string restitution : {"restitution = 0.6\n", ""}) {
    const Study study(
        "system = { dimensions = 2, particles = 100, box = [6, 40], boundary = ['wall', 'wall'] }" + stage +
        restitution + "time = 30" + stage + restitution + "time = 3");
    // For each grain and contact time.
    EXPECT_LT(2 * static_cast<double>(study.stage().collisions) / 100 / 30, 6) << restitution;
  }
}

}  // namespace
}  // namespace carom::testing
