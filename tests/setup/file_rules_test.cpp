// The pair potentials and bonds that start files bring.

#include "formats/dynamo_text.hpp"
#include "setup/building.hpp"

namespace carom {
namespace {

using testing::DynamoText;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using FileRules = testing::Building;

TEST_F(FileRules, BondTypesTakeTheirLimitsFromTheConfig) {
  folder.write("a.data",
               "Across the box\n3 atoms\n2 bonds\n0 8 xlo xhi\n0 8 ylo yhi\n0 8 zlo zhi\n"
               "Atoms # bond\n1 1 1 6.5 1 1\n2 1 1 7.5 1 1\n3 1 1 0.25 1 1\nBonds\n1 1 1 2\n2 2 2 3\n");
  const std::string start = "file = 'a.data'\n[[species]]\ndiameter = 1\n";
  const std::string all = "[[bond]]\nlength = [0.9, 1.1]\n";
  const System system = build(start + all + "[[bond]]\ntype = 2\nlength = [0.7, 0.8]\n");
  EXPECT_THAT(system.interactions.bonds, ElementsAre(Bond{0, 1, 0.9, 1.1}, Bond{1, 2, 0.7, 0.8}));
  EXPECT_EQ(system.wraps[2][0] - system.wraps[1][0], 1);
  expect_refusals(
      {{start + all + "type = 1\n", "bonds of type 2, from 0.75 to 0.75 long, but no limits"},
       {start + all + "type = 3\n", "bond.0 is for the bonds of type 3 of a.data, which has none"},
       {start + all, "the bond of particles 1 and 2 starts outside its limits"}});
}

TEST_F(FileRules, PairsFollowTheirSpeciesAndTheConfigOverridesThem) {
  const auto species = [](const char* name, int start, int end) {
    return std::string("<Species Mass='1' Type='Point' Name='") + name + "'>" +
           DynamoText::range(start, end) + "</Species>";
  };
  folder.write("a.xml",
               DynamoText{.genus = species("sticky", 0, 2) + species("hard", 3, 3),
                          .interactions = DynamoText::interaction(
                                              "Type='SquareWell' Diameter='1' Lambda='1.25' WellDepth='2'",
                                              "Type='Single'>" + DynamoText::range(0, 2),
                                              "<CaptureMap><Pair ID1='1' ID2='2' val='1'/></CaptureMap>") +
                                          DynamoText{}.interactions}
                   .text());
  const std::string start = "file = 'a.xml'\n[[species]]\nname = 'hard'\n[[species]]\nname = 'sticky'\n";
  const System system = build(start);
  EXPECT_THAT(system.interactions.pairs, ElementsAre(PairPotential{1, 1, 1, {{1.25, -2}}}));
  // Two pairs lie exactly on the step and move outwards, so only the file's list can capture one.
  EXPECT_THAT(begin_stage(system, {}, 0, 0).interactions.captures,
              ::testing::Optional(ElementsAre(Capture{1, 2, 0})));

  const System overridden = build(start + "[[pair]]\nsteps = [[1.1, 1]]\n");
  EXPECT_THAT(overridden.interactions.pairs.back().steps, ElementsAre(Step{1.1, 1}));
  EXPECT_EQ(overridden.interactions.captures, std::nullopt);
}

TEST_F(FileRules, AnOpenSystemNeedsABoundaryAndAStageItsKeys) {
  folder.write(
      "a.xml",
      DynamoText{.interactions = DynamoText::interaction("Type='HardSphere' Diameter='1' Elasticity='0.5'"),
                 .boundary = "None"}
          .text());
  expect_refusals({{"file = 'a.xml'", "is open along x, and Carom needs a box: add system.boundary"}});
  EXPECT_EQ(build("file = 'a.xml'\nboundary = ['wall', 'wall', 'wall']").position[0], (Vec3{1, 5, 7}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("add restitution = 0.5 to each [[stage]]")));
  EXPECT_EQ(build("file = 'a.xml'\nboundary = ['wall', 'wall', 'wall']\nbox = [20, 20, 20]",
                  {"stage.0.restitution=0.5"})
                .position[0],
            (Vec3{7, 10, 11}));
  EXPECT_THAT(warnings, ElementsAre());
}

}  // namespace
}  // namespace carom
