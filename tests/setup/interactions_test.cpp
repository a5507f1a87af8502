#include <fmt/format.h>

#include <set>

#include "setup/building.hpp"

namespace carom {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string a_and_b = "\n[[species]]\nnumber_fraction = 0.5\n[[species]]\n";
const std::string widom_rowlinson =
    a_and_b + "[[pair]]\ncore = 0\n[[pair]]\nspecies = ['B', 'A']\ncore = 1\n";
const std::string tangent = "bond = [0.95, 1.05]\n";

std::string chains_of(int count, int length, const std::string& keys = tangent) {
  return fmt::format("\n[[chain]]\ncount = {}\nlength = {}\n{}", count, length, keys);
}

double core_between(const System& system, std::size_t i, std::size_t j) {
  double core = 1;
  for (const PairPotential& pair : system.interactions.pairs) {
    if (pair.first < 0 || std::set{pair.first, pair.second} == std::set{system.species[i], system.species[j]})
      core = pair.core;
  }
  return core;
}

Vec3 unwrapped_at(const System& system, std::size_t id) {
  return unwrap(system.box, system.position[id], system.wraps[id]);
}

/// Looks at every pair, with none of set-up's code. Bonds are measured between unwrapped positions.
int faults_of(const System& system) {
  int faults = 0;
  std::set<std::pair<std::size_t, std::size_t>> bonded;
  for (const Bond& bond : system.interactions.bonds) {
    bonded.insert(std::minmax<std::size_t>(bond.first, bond.second));
    const double length = norm(unwrapped_at(system, bond.first) - unwrapped_at(system, bond.second));
    faults += int{!(length >= bond.shortest && length <= bond.longest * (1 + 1e-10))};
  }
  for (std::size_t i = 0; i < system.size(); ++i) {
    for (int axis = 0; axis < system.box.dimensions; ++axis) {
      const double margin = system.box.walled[axis] ? system.radius[i] : 0;
      faults += int{!(system.position[i][axis] >= margin &&
                      system.position[i][axis] <= system.box.length[axis] - margin)};
    }
    for (std::size_t j = 0; j < i; ++j) {
      Vec3 apart = system.position[i] - system.position[j];
      for (int axis = 0; axis < 3; ++axis) {
        const double side = system.box.length[axis];
        if (system.box.periodic(axis)) apart[axis] -= side * std::round(apart[axis] / side);
      }
      const double sum = system.radius[i] + system.radius[j];
      if (norm(apart) < 2 * sum && !bonded.contains({j, i}))
        faults += int{norm(apart) < core_between(system, i, j) * sum};
    }
  }
  return faults;
}

class InteractingStart : public testing::Building {
 protected:
  System build_sound(const std::string& keys) {
    System system = build(keys);
    EXPECT_EQ(faults_of(system), 0) << keys;
    EXPECT_LT(worst_overlap(system).relative, 1e-10) << keys;
    return system;
  }
};

TEST_F(InteractingStart, KeysSurviveTheResolvedTextOverridesAndSweeps) {
  const Config first = load_config(testing::source_folder() / "tests/fuzz/seeds/interactions.toml");
  EXPECT_TRUE((first.pairs[0] == PairConfig{{}, 1, {{1.25, -1}, {1.5, 1}}}));
  EXPECT_TRUE((first.chains[0] == ChainConfig{10, 6, {"A", "A", "B"}, {0.95, 1.05}, true}));
  EXPECT_TRUE((first.system.slab == Slab{0, {{}, 0.6}, {0.01, {}}}));
  const Config again = parse_config({resolved_text(first), "c.toml", {}});
  EXPECT_TRUE(again.system == first.system && again.pairs == first.pairs && again.chains == first.chains &&
              again.bonds == first.bonds);

  const Config changed = with_overrides(first, {"pair.0.steps.0.1=-2", "sweep.chain.0.count=[1, 2]"});
  EXPECT_EQ(changed.pairs[0].steps[0].energy, -2);
  EXPECT_THAT(changed.sweep->axes[0].values, ElementsAre("1", "2"));
  EXPECT_EQ(config("particles = 9\nbox = [9, 9]", {"pair.0.core=1.2"}).pairs[0].core, 1.2);
  const Config obstructed =
      config("particles = 9\nbox = [9, 9]\n[[obstacle]]\nshape = 'sphere'\ndiameter = 2");
  EXPECT_EQ(with_overrides(obstructed, {"obstacle.0.diameter=3"}).obstacles.at(0).diameter, 3);
  EXPECT_EQ(with_overrides(obstructed, {"sweep.obstacle.0.diameter=[1, 3]"}).sweep->axes.at(0).values.size(),
            2);
}

TEST_F(InteractingStart, WhatCannotWorkIsRefusedByName) {
  const std::string fluid = "particles = 100\npacking_fraction = 0.2\n";
  const std::string melt = "packing_fraction = 0.2";
  std::string many_steps;
  for (int step = 0; step < 65; ++step) many_steps += fmt::format("[{}, 1],", 1.01 + 0.01 * step);
  expect_refusals({
      {fluid + "[[pair]]\nsteps = [[1.5, 1], [1.25, 2]]", "c.toml:5: pair.0.steps.1 is out of order"},
      {fluid + "[[pair]]\ncore = 1.5\nsteps = [[1.5, 1]]", "must be beyond the core"},
      {fluid + "[[pair]]\nsteps = [1.5, -1]", "as in steps = [[1.5, -1]]"},
      {fluid + "[[pair]]\nsteps = [" + many_steps + "]", "has 65 steps, and the limit is 64"},
      {fluid + "[[pair]]\nspecies = ['A', 'X']", "pair.0.species names the unknown species 'X'"},
      {fluid + "[[pair]]\nsteps = [[3.2, 1]]", "the box is too small for the range"},
      {fluid + "[[pair]]\nsteps = [[2.5, 1]]\n[[stage]]\ncompress.packing_fraction = 0.3\n[[stage]]\n"
               "compress.packing_fraction = 0.45",
       "stage.1.compress would make the box too small"},
      {fluid + "[[pair]]\ncore = 0\n[[stage]]\ncollisions = 5", "stage.0 would never end"},
      {fluid + "[[bond]]\npairs = [[0, 100]]\nlength = [1, 2]", "ids run from 0 to 99"},
      {fluid + "[[bond]]\ntype = 1\nlength = [1, 2]", "bond.0 needs pairs or file"},
      {fluid + chains_of(11, 10), "the chains have 110 beads"},
      {fluid + a_and_b + chains_of(6, 10, tangent + "sequence = ['B']"), "the chains need 60"},
      {fluid + a_and_b + chains_of(2, 10), "chain.0 needs a sequence"},
      {fluid + "slab.packing_fraction = 0.1", "system.slab must be denser"},
      {"start = 'sc'\n" + melt + chains_of(8, 8), "cannot start on the sc lattice"},
      {melt + chains_of(20, 2, tangent + "ring = true"), "needs 3 beads or more"},
      {melt + chains_of(20, 4, tangent + "sequence = ['A', 'A', 'A']"), "contradicts sequence"},
      {melt + chains_of(20, 4, "bond = [1, 1]"), "no room to move"},
      {melt + chains_of(20, 4, "bond = [0.4, 0.5]"), "chain.0.bond is too short"},
      {"box = [9, 9, 9]" + chains_of(1, 3) + "[[bond]]\npairs = [[0, 2]]\nlength = [3, 4]",
       "found no positions"},
      {"start = 'sc'\nparticles = 64\nbox = [8, 8, 8]\n[[bond]]\npairs = [[1, 0]]\nlength = [1, 1.5]",
       "the bond of particles 0 and 1 starts outside its limits: it is 2 long"},
  });
}

TEST_F(InteractingStart, RandomStartsHonourCores) {
  const std::string polydisperse =
      "\n[[species]]\nnumber_fraction = 0.5\nsizes = { distribution = 'uniform', spread = 0.3 "
      "}\n[[species]]\n"
      "diameter = 0.5\n[[pair]]\nspecies = ['A', 'B']\ncore = 1.4\nsteps = [[1.5, 1]]";
  for (const char* dimensions : {"dimensions = 2\nparticles = 300\n", "particles = 300\n"}) {
    for (const char* density : {"number_density = 0.8", "number_density = 2"}) {
      System system = build_sound(dimensions + (density + widom_rowlinson));
      system.interactions = {};
      EXPECT_GT(worst_overlap(system).relative, 0.5);
    }
    build_sound(dimensions + ("packing_fraction = 0.3" + polydisperse));
  }
}

TEST_F(InteractingStart, LatticesHonourCores) {
  const std::string lattice = "start = 'sc'\nparticles = 216\nnumber_density = ";
  build_sound(lattice + "1.9\n[[pair]]\ncore = 0.8");
  expect_refusals(
      {{lattice + "2\n[[pair]]\ncore = 0.8", "whose cores touch at 0.8 would overlap"},
       {lattice + "0.7" + a_and_b + "[[pair]]\nspecies = ['A', 'B']\ncore = 1.2", "would overlap"}});
}

TEST_F(InteractingStart, TheWorstOverlapIsOfCoresAndBonds) {
  System system = build("start = 'sc'\nparticles = 64\nbox = [8, 8, 8]");
  system.position[1].x = system.position[0].x + 0.6;
  EXPECT_NEAR(worst_overlap(system).relative, 0.4, 1e-12);
  system.interactions.pairs = {{.core = 1.5}};
  EXPECT_NEAR(worst_overlap(system).relative, 0.6, 1e-12);
  system.interactions.bonds = {{1, 0, 0.5, 0.7}};
  EXPECT_EQ(worst_overlap(system).relative, 0);
  system.interactions.bonds.push_back({0, 3, 1, 1.6});
  EXPECT_NEAR(worst_overlap(system).relative, 0.25, 1e-12);
  EXPECT_EQ(worst_overlap(system).second, 3);
}

TEST_F(InteractingStart, ChainsComeFirstAndFreeParticlesFillUp) {
  const System system = build_sound("particles = 9\nbox = [9, 9]\n[[species]]\n[[species]]\n[[species]]\n" +
                                    chains_of(1, 4, tangent + "sequence = ['C', 'A']\nring = true\n") +
                                    "[[chain]]\nsequence = ['A', 'A']\nbond = [1, 2]\n"
                                    "[[bond]]\npairs = [[1, 0], [8, 5]]\nlength = [2, 2.5]");
  EXPECT_THAT(system.species, ElementsAre(2, 0, 2, 0, 0, 0, 1, 1, 1));
  EXPECT_THAT(system.interactions.bonds,
              ElementsAre(Bond{0, 1, 2, 2.5}, Bond{0, 3, 0.95, 1.05}, Bond{1, 2, 0.95, 1.05},
                          Bond{2, 3, 0.95, 1.05}, Bond{4, 5, 1, 2}, Bond{5, 8, 2, 2.5}));
}

TEST_F(InteractingStart, MeltsAreDenseInAnyBox) {
  for (const char* system :
       {"packing_fraction = 0.52", "packing_fraction = 0.65\ndimensions = 2",
        "packing_fraction = 0.4\naspect = [3, 3, 1]\nboundary = ['periodic', 'wall', 'wall']"}) {
    for (const char* ring : {"", "ring = true"}) build_sound(system + chains_of(10, 20, tangent + ring));
  }
  build_sound("packing_fraction = 0.4" + chains_of(20, 10, "bond = [0.65, 0.7]\nring = true"));
  build_sound(
      "packing_fraction = 0.4\nparticles = 300\n[[species]]\ndiameter = 2\n[[species]]\n[[species]]\n"
      "diameter = 0.4" +
      chains_of(10, 9, "sequence = ['A', 'B', 'B']\nbond = [1.4, 1.6]"));
}

// A melt of tangent chains has about 1.5 bonds' worth for each bond; a rod would have 99.
TEST_F(InteractingStart, LongChainsAreCoils) {
  const System system = build("packing_fraction = 0.3" + chains_of(40, 100));
  double squared = 0;
  for (std::size_t first = 0; first < system.size(); first += 25) {
    const Vec3 span = unwrapped_at(system, first + 24) - unwrapped_at(system, first);
    squared += dot(span, span) / 24 / 160;
  }
  EXPECT_NEAR(squared, 1.55, 0.3);
}

TEST_F(InteractingStart, BondsOfAnyTopologyComeFromAList) {
  // A star of six arms, and a net of five by five.
  std::string list = "from;to\r\n";
  for (int id = 1; id < 25; ++id) list += fmt::format("{};{}\r\n", std::max(0, id - 6), id);
  for (int id = 25; id < 50; ++id) {
    if (id % 5 < 4) list += fmt::format("{0} {1}\n{1},{0}\n", id, id + 1);
    if (id < 45) list += fmt::format("{:e}\t{:e}\n", 1.0 * id, id + 5.0);
  }
  const std::string keys =
      "particles = 200\npacking_fraction = 0.4\n[[bond]]\nfile = 'b.csv'\nlength = [1, 1.2]";
  folder.write("b.csv", list);
  EXPECT_EQ(build_sound(keys).interactions.bonds.size(), 24U + 40U);
  for (const auto& [text, message] : {std::pair{"0 1\n1 200\n", "b.csv:2: there is no particle 200"},
                                      {"0 1\n1 1 2\n", "expected the two ids"},
                                      {"0 1.5\n", "must be a whole number"},
                                      {"i j\n", "lists no bonds"}}) {
    folder.write("b.csv", text);
    expect_refusals({{keys, message}});
  }
}

TEST_F(InteractingStart, ChainsBondTheParticlesOfAFile) {
  const std::string keys = "file = 's.csv'\nbox = [9, 9]" + chains_of(1, 3, "bond = [0.8, 0.9]");
  folder.write("s.csv", "x,y,radius\n8.5,1,0.5\n0.3,1,0.5\n1.2000001,1,0.5\n");
  EXPECT_EQ(build_sound(keys).interactions.bonds.size(), 2U);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("every limit was widened")));
  folder.write("s.csv", "x,y,radius\n8.5,1,0.5\n0.3,1,0.5\n1.3,1,0.5\n");
  expect_refusals({{keys, "the bond of particles 1 and 2 starts outside its limits"}});
}

TEST_F(InteractingStart, ASlabFollowsTheLeverRule) {
  const std::string slab =
      "box = [6, 50, 6]\nslab = { number_density = 0.7, outside = { number_density = 0.075 } }\n";
  for (const std::string& keys :
       {"particles = 360\n" + slab, slab + "boundary = ['periodic', 'wall', 'periodic']" + chains_of(120, 3),
        "particles = 360\n" + slab + a_and_b + "[[pair]]\nspecies = ['A', 'B']\ncore = 1.1"}) {
    const System system = build_sound(keys);
    // 0.7 x 10 + 0.075 x 40 = 0.2 x 50
    const auto inside =
        std::ranges::count_if(system.position, [](Vec3 at) { return std::abs(at.y - 25) < 5; });
    EXPECT_EQ(inside, 252) << keys;
  }
}

}  // namespace
}  // namespace carom
