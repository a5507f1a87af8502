#include <fmt/format.h>

#include <numbers>

#include "setup/building.hpp"

namespace carom::testing {
namespace {

class CrystalStart : public Building {
 protected:
  static std::string two_species(double ratio, const std::string& more = {}) {
    return fmt::format("\n[[species]]\n{}\n[[species]]\ndiameter = {}", more, ratio);
  }

  /// How many particles of a species lie within a distance of one particle.
  static int near(const System& system, std::size_t id, int species, double distance) {
    int count = 0;
    for (std::size_t other = 0; other < system.size(); ++other)
      count +=
          other != id && system.species[other] == species && norm(shortest_way(system, id, other)) < distance;
    return count;
  }
};

TEST_F(CrystalStart, BinaryCrystalsPackAsDenselyAsTheirGeometryAllows) {
  struct Case {
    const char* name;
    double ratio, densest;
    int large, small, small_around_large;
  };
  const double pi = std::numbers::pi;
  const double root2 = std::sqrt(2.0);
  const double root3 = std::sqrt(3.0);
  const double laves = std::sqrt(2.0 / 3);
  for (const auto& [name, ratio, densest, large, small, around] :
       {Case{"nacl", root2 - 1, pi / std::sqrt(18.0) * (1 + std::pow(root2 - 1, 3)), 4, 4, 6},
        {"cscl", root3 - 1, pi / 6 * (1 + std::pow(root3 - 1, 3)), 1, 1, 8},
        {"alb2", 0.5, pi / (3 * root3) * 1.25, 2, 4, 12},
        {"mgzn2", laves, pi * root3 / 16 * (1 + 2 * std::pow(laves, 3)), 8, 16, 12},
        {"nazn13", 0.58, 0.743, 8, 104, 24}}) {
    SCOPED_TRACE(name);
    const auto keys = [&, name = name, ratio = ratio](double fraction) {
      return fmt::format("start = '{}'\ncells = [3, 3, 3]\npacking_fraction = {}{}", name, fraction,
                         two_species(ratio));
    };
    const System system = build(keys(densest - 1e-3));
    EXPECT_EQ(std::ranges::count(system.species, 0), 27 * large);
    EXPECT_EQ(std::ranges::count(system.species, 1), 27 * small);
    for (int id = 0; id < 27 * large; ++id) EXPECT_EQ(near(system, id, 1, 1.1 * (1 + ratio) / 2), around);
    expect_refusals({{keys(densest + 1e-3), "would overlap on the"}});
  }
}

TEST_F(CrystalStart, ABasisGivesAnyLattice) {
  const std::string bcc = "basis = { cell = [2, 2, 2], sites = [['A', 0, 0, 0], ['B', 0.5, 0.5, -0.5]] }\n";
  const std::string rest = "particles = 54\npacking_fraction = 0.5" + two_species(0.7);
  const System named = build("start = 'cscl'\n" + rest);
  const System given = build(bcc + rest);
  for (std::size_t id = 0; id < named.size(); ++id)
    EXPECT_LT(norm(named.position[id] - given.position[id]), 1e-12);
  EXPECT_EQ(build(bcc + "cells = [2, 3, 4]" + two_species(0.7)).box.length, (Vec3{4, 6, 8}));

  // The primitive cell of fcc, whose edges lie along no axis.
  const std::string slanted =
      "basis = { cell = [[0, 1, 1], [1, 0, 1], [1, 1, 0]], sites = [['A', 0, 0, 0]] }\n"
      "cells = [5, 6, 7]\npacking_fraction = 0.74";
  const System fcc = build(slanted);
  for (std::size_t id = 0; id < fcc.size(); ++id) EXPECT_EQ(near(fcc, id, 0, 1.001), 12);
  const std::string honeycomb =
      "basis = { cell = [[1, 0], [0.5, 0.8660254]], sites = [['A', 0, 0], ['A', 0.33333, 0.33333]] }\n"
      "cells = [4, 4]\npacking_fraction = 0.6";
  EXPECT_EQ(near(build(honeycomb), 5, 0, 1.01), 3);

  for (const std::string& keys : {bcc + rest, slanted, honeycomb})
    EXPECT_EQ(parse_config({resolved_text(config(keys)), "again", {}}).system, config(keys).system);
  const System walled =
      build(bcc + "boundary = ['wall', 'periodic', 'wall']\ncells = [5, 5, 5]\npacking_fraction = 0.5" +
            two_species(0.7));
  EXPECT_EQ(worst_overlap(walled).relative, 0);
}

TEST_F(CrystalStart, ANucleusIsACrystalAtItsOwnDensityThatNothingHolds) {
  const std::string keys =
      "particles = 600\npacking_fraction = 0.4\nnucleus = { start = 'fcc', particles = 80, packing_fraction "
      "= 0.7 }";
  const System system = build(keys);
  EXPECT_FALSE(system.is_obstructed());
  EXPECT_EQ(worst_overlap(system).relative, 0);
  const double spacing = std::cbrt(std::numbers::pi / std::sqrt(18.0) / 0.7);
  EXPECT_EQ(near(system, 0, 0, 0.999 * spacing), 0);
  EXPECT_EQ(near(system, 0, 0, 1.001 * spacing), 12);
  // The fluid has reached the ball, though it was grown a diameter beyond it.
  int of_fluid = 0;
  for (std::size_t id = 80; id < system.size(); ++id)
    of_fluid += norm(system.position[id] - 0.5 * system.box.length) < 3.3 ? 1 : 0;
  EXPECT_GT(of_fluid, 10);
  EXPECT_LT(norm(system.position[79] - 0.5 * system.box.length), 2.6);
  EXPECT_EQ(parse_config({resolved_text(config(keys)), "again", {}}).system, config(keys).system);
}

TEST_F(CrystalStart, BinaryCrystalsStandInTheirFluid) {
  for (const char* keys :
       {"packing_fraction = 0.3\nnucleus = { start = 'cscl', particles = 54, packing_fraction = 0.7 }",
        "slab = { start = 'cscl', cells = [3, 3, 3], packing_fraction = 0.7, outside = { packing_fraction = "
        "0.3 } }"}) {
    const System system = build(fmt::format("particles = 400\n{}{}", keys, two_species(0.73, "count = 150")));
    EXPECT_EQ(worst_overlap(system).relative, 0);
    int enclosed = 0;
    for (std::size_t id = 0; id < 27; ++id) enclosed += near(system, id, 1, 0.88) == 8 ? 1 : 0;
    EXPECT_GT(enclosed, 0);
  }
}

TEST_F(CrystalStart, WhatCannotBeBuiltIsRefused) {
  const std::string laves = "start = 'mgzn2'\npacking_fraction = 0.6\n";
  const std::string fluid = "particles = 500\npacking_fraction = 0.3\n";
  expect_refusals(
      {{laves + "cells = [2, 2, 2]", "needs two [[species]]"},
       {laves + "particles = 100" + two_species(0.8), "100 particles do not fill the mgzn2 lattice"},
       {laves + "cells = [2, 2, 2]" + two_species(0.8) + "\n[[species]]", "has no site"},
       {laves + "cells = [2, 2, 2]" + two_species(0.8, "count = 96") + "\ncount = 96",
        "has 96 particles, but the crystal has 128"},
       {fluid + "basis = { cell = [1, 1, 1], sites = [['C', 0, 0, 0]] }", "unknown species"},
       {fluid + "basis = { cell = [1, 1, 1], sites = [['A', 0, 0]] }", "a share of each"},
       {fluid + "basis = { cell = [[1, 0], [2, 0]], sites = [['A', 0, 0]] }", "enclose no volume"},
       {fluid + "start = 'basis'", "system.start"},
       {fluid + "nucleus = { start = 'fcc', particles = 500, packing_fraction = 0.6 }", "leaves none"},
       {fluid + "nucleus = { start = 'fcc', particles = 450, packing_fraction = 0.6 }", "no room beside it"},
       {fluid + "nucleus = { start = 'bcc', particles = 50, packing_fraction = 0.7 }", "would overlap"},
       {fluid + "start = 'fcc'\nnucleus = { start = 'fcc', particles = 50, packing_fraction = 0.6 }",
        "needs start"}});
}

}  // namespace
}  // namespace carom::testing
