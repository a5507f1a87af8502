#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include "setup/building.hpp"
#include "support/gpu.hpp"

namespace carom {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using Lattices = testing::Building;
using Species = testing::Building;
using RandomStart = testing::Building;
using GpuRandomStart = testing::Building;

TEST_F(Lattices, FillEverySiteRightUpToTheirClosestPacking) {
  constexpr double pi = std::numbers::pi;
  const std::vector<std::tuple<const char*, int, double>> lattices{
      {"fcc", 108, pi / std::sqrt(18)}, {"bcc", 54, pi * std::sqrt(3) / 8}, {"sc", 27, pi / 6},
      {"hex", 64, pi / std::sqrt(12)},  {"hex", 56, pi / std::sqrt(12)},    {"square", 25, pi / 4}};
  for (const auto& [name, count, closest] : lattices) {
    const std::string keys = fmt::format("start = '{}'\nparticles = {}\npacking_fraction = ", name, count);
    const System system = build(keys + fmt::format("{}", closest - 1e-9));
    EXPECT_EQ(std::ssize(system), count);
    EXPECT_EQ(worst_overlap(system).relative, 0) << name;
    EXPECT_NEAR(packing_fraction(system), closest - 1e-9, 1e-15);
    expect_refusals({{keys + fmt::format("{}", closest + 1e-9), "c.toml:4: "}});
  }
}

TEST_F(Lattices, TakeTheirShapeFromCellsAspectOrBox) {
  for (const char* keys :
       {"cells = [3, 3, 6]\nnumber_density = 0.5",
        "particles = 216\naspect = [1, 1, 2]\nnumber_density = 0.5", "particles = 216\nbox = [6, 6, 12]"}) {
    const System system = build(keys, {"system.start=fcc"});
    EXPECT_EQ(system.size(), 216U);
    EXPECT_LT(norm(system.box.length - Vec3{6, 6, 12}), 1e-14);
  }
  const System disks = build("start = 'hex'\nparticles = 4096\npacking_fraction = 0.7\naspect = [1, 1]");
  EXPECT_EQ(disks.box.length.x, disks.box.length.y);
  EXPECT_EQ(worst_overlap(disks).relative, 0);
}

TEST_F(Lattices, KeepClearOfWalls) {
  EXPECT_EQ(worst_overlap(build("start = 'fcc'\nparticles = 256\npacking_fraction = 0.55\nboundary = "
                                "['wall', 'periodic', 'wall']"))
                .relative,
            0);
}

TEST_F(Lattices, ACountThatDoesNotFitIsRefusedWithTheNearestThatDo) {
  expect_refusals(
      {{"start = 'fcc'\nparticles = 1000\npacking_fraction = 0.4",
        "c.toml:3: 1000 particles do not fill the fcc lattice; the nearest counts that do are 864 and 1372"},
       {"start = 'fcc'\ncells = [1000, 1000, 1000]\npacking_fraction = 0.4", "the limit is 500000000"}});
}

TEST_F(Lattices, AHundredMillionSpheresAreOutlinedWithoutBeingBuilt) {
  const SystemPlan plan(config("start = 'fcc'\ncells = [300, 300, 300]\npacking_fraction = 0.45"));
  EXPECT_EQ(plan.outline().particles, 108'000'000U);
  EXPECT_NEAR(plan.outline().packing_fraction, 0.45, 1e-15);
}

TEST_F(Species, MixturesHaveExactCountsAndAreSpreadOverTheLattice) {
  const System system = build(
      "start = 'sc'\nparticles = 1000\nnumber_density = 0.5\n[[species]]\nnumber_fraction = 0.3\nmass = 5\n"
      "[[species]]\ncount = 1\ndiameter = 1.3\n[[species]]\ndiameter = 0.5\nmass_density = 48");
  const SystemOutline outline = outline_of(system);
  EXPECT_THAT((std::array{outline.species[0].count, outline.species[1].count, outline.species[2].count}),
              ElementsAre(300, 1, 699));
  EXPECT_DOUBLE_EQ(system.mass.back(), std::numbers::pi);
  double height = 0;
  for (int i = 0; i < 300; ++i) height += system.position[i].z / 300;
  EXPECT_NEAR(height / system.box.length.z, 0.5, 0.06);
}

TEST_F(Species, DistributionsHaveTheirMeanExactlyAndTheirSpreadAndSkew) {
  for (const auto& [name, skew] : {std::pair{"lognormal", 0.608}, {"normal", 0.0}, {"uniform", 0.0}}) {
    const System system =
        build(fmt::format("start = 'sc'\nparticles = 27000\npacking_fraction = 0.01\n[[species]]\ndiameter = "
                          "4\nsizes = {{ distribution = '{}', spread = 0.2 }}",
                          name));
    std::array<double, 4> moments{};
    for (const double radius : system.radius) {
      for (int order = 1; order < 4; ++order) moments[order] += std::pow(radius / 2 - 1, order) / 27000;
    }
    EXPECT_NEAR(moments[1], 0, 1e-14) << name;
    EXPECT_NEAR(std::sqrt(moments[2]), 0.2, 0.004) << name;
    EXPECT_NEAR(moments[3] / std::pow(moments[2], 1.5), skew, 0.08) << name;
  }
}

TEST_F(Species, ADiameterListIsUsedAsItIsOrRepeatedOrScaled) {
  folder.write("d.txt", "4\n1\n2\n3\n");
  const std::string keys = "packing_fraction = 0.01\n[[species]]\nsizes.file = 'd.txt'";
  EXPECT_THAT(build(keys).radius, ElementsAre(2, 0.5, 1, 1.5));
  EXPECT_THAT(build(keys, {"system.particles=6"}).radius, ElementsAre(2, 0.5, 1, 1.5, 1, 2));
  EXPECT_THAT(build(keys, {"species.0.diameter=5"}).radius, ElementsAre(4, 1, 2, 3));
}

TEST_F(Species, VelocitiesHaveTheExactTemperatureAndNoMomentum) {
  const std::string keys =
      "dimensions = 2\nparticles = 2000\npacking_fraction = 0.1\ntemperature = 3\n[[species]]\ncount = "
      "1000\nmass = 100\n[[species]]";
  for (const auto& [change, freedom] : {std::pair{"seed=1", 3998},
                                        {"system.boundary=['wall', 'periodic']", 4000},
                                        {"stage.0.thermostat={temperature=1, kick_rate=1}", 4000}}) {
    const System system = build(keys, {change});
    Vec3 momentum;
    std::array<double, 2> twice_energy{};
    for (std::size_t i = 0; i < system.size(); ++i) {
      momentum = momentum + system.mass[i] * system.velocity[i];
      twice_energy[system.species[i]] += system.mass[i] * dot(system.velocity[i], system.velocity[i]);
      ASSERT_TRUE(system.position[i].z == 0 && system.velocity[i].z == 0);
    }
    EXPECT_LT(norm(momentum), 1e-10);
    EXPECT_NEAR((twice_energy[0] + twice_energy[1]) / freedom, 3, 1e-13);
    EXPECT_NEAR(twice_energy[0] / twice_energy[1], 1, 0.2);
  }
}

TEST_F(Species, WhatCannotBeBuiltIsRefused) {
  const std::string dilute = "particles = 10\npacking_fraction = 0.1\n";
  expect_refusals({
      {"particles = 100\nnumber_density = 1.6",
       "c.toml:3: system.number_density gives a packing fraction of 0.837758, which is impossible"},
      {"particles = 2\nbox = [9, 9, 1]", "the box is 1 long along z"},
      {"packing_fraction = 0.1", "system needs the key particles"},
      {dilute + "[[species]]\nnumber_fraction = 0.3\n[[species]]\nnumber_fraction = 0.6",
       "add up to 0.9, not 1"},
      {dilute + "[[species]]\ncount = 3\n[[species]]\ncount = 6", "add up to 9, but there are 10"},
      {dilute + "[[species]]\n[[species]]", "c.toml:5: species 'B' needs number_fraction or count"},
      {dilute + "[[species]]\nnumber_fraction = 0.01\n[[species]]", "species 'A' gets none of the 10"},
      {dilute + "temperature = 0", "c.toml:4: system.temperature is 0"},
      {dilute + "[[stage]]\ncompress = { packing_fraction = 0.05, until_Z = 10 }",
       "c.toml:5: stage.0.compress cannot lower the packing fraction"},
      {dilute + "[[stage]]\ntime = 1\nwall_temperature.z_low = 1",
       "c.toml:6: stage.0.wall_temperature.z_low needs a wall"},
      {dilute + "dimensions = 2\n[[stage]]\ntime = 1\ngravity = [0, 0, -1]",
       "c.toml:7: stage.0.gravity has a z component"},
  });
}

TEST_F(RandomStart, HasExactlyTheUsersDiametersAndNoOverlap) {
  const std::vector<std::pair<const char*, double>> starts{
      {"particles = 1\npacking_fraction = 0.4", 0.5},
      {"particles = 2\npacking_fraction = 0.4", 0.5},
      {"particles = 7\npacking_fraction = 0.24", 0.5},
      {"particles = 301\npacking_fraction = 0.6", 0.5},
      {"particles = 301\npacking_fraction = 0.78\ndimensions = 2", 0.5},
      {"particles = 200\npacking_fraction = 0.45\nboundary = ['wall', 'wall', 'wall']", 0.5},
      {"particles = 80\nbox = [10, 10, 1.05]\nboundary = ['periodic', 'periodic', 'wall']", 0.5},
      {"particles = 200\npacking_fraction = 0.5\ntemperature = 4e-21\n[[species]]\ndiameter = 3.4e-10\nmass "
       "= 6.6e-26",
       1.7e-10}};
  for (const auto& [keys, radius] : starts) {
    const System system = build(keys);
    EXPECT_THAT(system.radius, Each(radius)) << keys;
    EXPECT_EQ(worst_overlap(system).relative, 0) << keys;
  }
}

TEST_F(RandomStart, TakesWideRangesOfSize) {
  const System giant =
      build("packing_fraction = 0.26\n[[species]]\ncount = 1\ndiameter = 20\n[[species]]\ncount = 20000");
  EXPECT_EQ(worst_overlap(giant).relative, 0);
  const System wide = build(
      "particles = 2000\npacking_fraction = 0.4\n[[species]]\nsizes = { distribution = 'lognormal', spread = "
      "0.7 }");
  EXPECT_GT(outline_of(wide).largest_diameter, 50 * outline_of(wide).smallest_diameter);
  EXPECT_EQ(worst_overlap(wide).relative, 0);
}

TEST_F(RandomStart, ADensityBeyondReachNamesTheFractionReached) {
  EXPECT_THAT(testing::refusal([&] { build("particles = 200\npacking_fraction = 0.72"); }),
              ::testing::ContainsRegex("c.toml:3: a random start jammed at packing fraction 0.6[2-5]"));
}

const char* const grown =
    "particles = 300\npacking_fraction = 0.55\n[[species]]\nsizes = { distribution = 'normal', spread = 0.1 "
    "}";

TEST_F(RandomStart, DependsOnTheSeedAlone) {
  const System system = build(grown);
  EngineOptions options;
  options.tuning.shuffle = 5;
  EXPECT_TRUE(build_system(config(grown), open_device({"cpu", 2}, 0), options).position == system.position);
  options.kind = EngineKind::argmin;
  EXPECT_TRUE(build_system(config(grown), open_device({"cpu", 1}, 0), options).position == system.position);
  EXPECT_FALSE(build(grown, {"seed=2"}).position == system.position);
}

TEST_F(RandomStart, CanBeStoppedAtAnySizeAsALatticeCan) {
  struct Stopped {};
  int checks = 0;
  hooks.check_stop = [&] {
    if (++checks == 5) throw Stopped{};
  };
  // Unstopped, the second would take many minutes.
  for (const char* keys : {"particles = 10_976_000\nstart = 'fcc'", "particles = 10_000_000"}) {
    checks = 0;
    EXPECT_THROW(build(std::string("packing_fraction = 0.45\n") + keys), Stopped);
  }
  // Outside set-up the same loops are left alone.
  checks = 4;
  System one;
  one.radius = {1};
  packing_fraction(one);
  EXPECT_EQ(checks, 4);
}

TEST_F(GpuRandomStart, EqualsTheCpus) {
  CAROM_NEEDS_GPU();
  for (const char* keys :
       {grown, "particles = 20000\npacking_fraction = 0.45\nboundary = ['periodic', 'periodic', 'wall']"}) {
    EXPECT_TRUE(build_system(config(keys), open_device({"cuda"}, 0)).position == build(keys).position);
  }
}

}  // namespace
}  // namespace carom
