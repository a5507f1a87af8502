#include <gmock/gmock.h>

#include <random>

#include "formats/dynamo_text.hpp"
#include "formats/refusal.hpp"
#include "formats/text_files.hpp"

namespace carom::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Optional;

constexpr std::int32_t any = PairPotential::any_species;

Frame read(const DynamoText& parts) { return first_frame({"a.xml", parts.text()}); }
std::string rule(const std::string& attributes, const std::string& pairs = "Type='All'>",
                 const std::string& children = "") {
  return DynamoText::interaction(attributes, pairs, children);
}
std::string hard_rule() { return rule("Type='HardSphere' Diameter='1'"); }
std::string ids(int start, int end) { return DynamoText::range(start, end); }

std::string wall(const std::string& attributes, const std::string& normal, const std::string& origin,
                 const std::string& range = "<IDRange Type='All'/>") {
  return "<Local Type='Wall' Name='W' " + attributes + ">" + range + "<Norm " + normal + "/><Origin " +
         origin + "/></Local>";
}

TEST(Dynamo, TheBoxIsCentredAndPropertiesGoByParticle) {
  const DynamoText parts{
      .genus = "<Species Mass='M' Name='Grain' Type='Point'><IDRange Type='All'/></Species>",
      .interactions = rule("Type='HardSphere' Diameter='D'")};
  const std::string text = parts.text();
  for (const File& file : std::vector<File>{{"a.xml", text},
                                            {"config", "\uFEFF" + replaced(text, "\n", "\r\n")},
                                            {"a.XML", replaced(text, "\n", "")}}) {
    EXPECT_EQ(reader_of(file).count(), 1);
    const Frame frame = reader_of(file).frame(-1);
    EXPECT_EQ(frame.box.length, (Vec3{8, 10, 12}));
    EXPECT_EQ(frame.position[3], (Vec3{6, 6, 5}));
    EXPECT_EQ(frame.velocity[3], (Vec3{3, 0, 0}));
    EXPECT_THAT(frame.radius, ElementsAre(0.5, 0.4375, 0.375, 0.3125));
    EXPECT_THAT(frame.mass, ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(frame.species_names, ElementsAre("Grain"));
    EXPECT_EQ(frame.interactions, Interactions{});
  }
}

TEST(Dynamo, TheFirstInteractionThatMatchesApplies) {
  const auto mixture = [](const std::string& cross, const std::string& rest) {
    return read({.interactions = rule("Type='HardSphere' Diameter='1'", "Type='Single'>" + ids(0, 0)) +
                                 rule(cross, "Type='Pair'>" + ids(1, 3) + ids(0, 0)) + rule(rest)});
  };
  const Frame additive = mixture("Type='HardSphere' Diameter='0.75'", "Type='HardSphere' Diameter='0.5'");
  EXPECT_THAT(additive.species_names, ElementsAre("Bulk_1", "Bulk_2"));
  EXPECT_THAT(additive.radius, ElementsAre(0.5, 0.25, 0.25, 0.25));
  EXPECT_THAT(additive.interactions.pairs, IsEmpty());

  EXPECT_THAT(mixture("Type='SquareWell' Diameter='1.5' Lambda='1.25' WellDepth='-2'",
                      "Type='HardSphere' Diameter='0.5'")
                  .interactions.pairs,
              ElementsAre(PairPotential{0, 1, 2, {{2.5, 2}}}));

  const Frame depleted = mixture("Type='HardSphere' Diameter='0.625'", "Type='Null'");
  EXPECT_THAT(depleted.radius, ElementsAre(0.5, 0.125, 0.125, 0.125));
  EXPECT_THAT(depleted.interactions.pairs, ElementsAre(PairPotential{1, 1, 0}));
}

TEST(Dynamo, AThinThreadIsAWetBridge) {
  const auto wet = [](const std::string& children) {
    const std::string keys = "Type='ThinThread' Diameter='1' Lambda='1.5' WellDepth='2' Elasticity='0.9'";
    return read({.interactions = rule(keys, "Type='All'>", children)}).interactions;
  };
  const Interactions listed = wet("<CaptureMap><Pair ID1='2' ID2='1' val='1'/></CaptureMap>");
  EXPECT_THAT(listed.pairs, ElementsAre(PairPotential{any, any, 1, {{1.5, -2}}, true}));
  EXPECT_THAT(listed.captures, Optional(ElementsAre(Capture{1, 2, 0})));
  EXPECT_THAT(wet("").captures, Optional(IsEmpty()));
}

TEST(Dynamo, StepsAndCapturesCountFromTheCore) {
  const std::string potential =
      "<Potential Type='Stepped' Direction='Left'><Step R='2' E='-1'/><Step R='1' E='3'/><Step R='1.5' "
      "E='-2'/>"
      "<Step R='0.75' E='1e+300'/></Potential>";
  const std::string map =
      "<CaptureMap><Pair ID1='2' ID2='1' val='2'/><Pair ID1='0' ID2='1' val='1'/></CaptureMap>";
  const auto stepped = [](const std::string& children) {
    return read(
        {.interactions = rule("Type='Stepped' LengthScale='0.5' EnergyScale='2'", "Type='All'>", children)});
  };
  const Frame frame = stepped(potential + map);
  EXPECT_EQ(frame.radius[0], 0.25);
  EXPECT_THAT(frame.interactions.pairs,
              ElementsAre(PairPotential{any, any, 0.75, {{1, 6}, {1.5, -4}, {2, -2}}}));
  EXPECT_THAT(frame.interactions.captures, Optional(ElementsAre(Capture{0, 1, 2}, Capture{1, 2, 1})));
  EXPECT_EQ(stepped(potential).interactions.captures, std::nullopt);
  EXPECT_EQ(stepped(replaced(potential, "1e+300", "9")).interactions.pairs.at(0).core, 0);
}

TEST(Dynamo, TheLettersOfASequenceBecomeSpecies) {
  const Frame frame = read(
      {.interactions = rule(
           "Type='SquareWellSeq' Diameter='1' Lambda='1.5'", "Type='All'>",
           "<Sequence><Element seqID='0' Letter='1'/><Element seqID='1' Letter='0'/></Sequence><Alphabet>"
           "<Word Letter1='1' Letter2='0' Depth='0.5'/><Word Letter1='1' Letter2='1' "
           "Depth='2'/></Alphabet>")});
  EXPECT_THAT(frame.species, ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(frame.interactions.pairs,
              ElementsAre(PairPotential{0, 0, 1, {{1.5, -2}}}, PairPotential{0, 1, 1, {{1.5, -0.5}}}));
}

/// A random range of twelve particles' pairs, and its definition.
std::pair<std::string, std::function<bool(int, int)>> random_pairs(std::mt19937& random) {
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  const int start = below(4);
  const int length = 2 + below(3);
  const int end = start + 2 * length - 1;
  const int other = below(12);
  const std::string chains = "' Start='" + std::to_string(start) + "' End='" + std::to_string(end) +
                             "' Interval='" + std::to_string(length) + "'>";
  const auto in = [=](int id) { return id >= start && id <= end; };
  const auto same = [=](int a, int b) {
    return in(a) && in(b) && (a - start) / length == (b - start) / length;
  };
  switch (below(8)) {
    case 0:
      return {"Type='Chains" + chains, [=](int a, int b) { return same(a, b) && b - a == 1; }};
    case 1:
      return {"Type='ChainEnds" + chains, [=](int a, int b) { return same(a, b) && b - a == length - 1; }};
    case 2:
      return {"Type='Rings" + chains,
              [=](int a, int b) { return same(a, b) && (b - a == 1 || b - a == length - 1); }};
    case 3:
      return {"Type='IntraChains" + chains, same};
    case 4:
      return {"Type='Single'>" + ids(start, end), [=](int a, int b) { return in(a) && in(b); }};
    case 5:
      return {"Type='Pair'>" + ids(start, end) + "<IDRange Type='Union'><IDRange Type='List'><ID val='" +
                  std::to_string(other) + "'/></IDRange>" + ids(0, 0) + "</IDRange>",
              [=](int a, int b) { return (in(a) && b == other) || (in(b) && (a == other || a == 0)); }};
    case 6:
      return {"Type='List'><IDPair ID1='11' ID2='" + std::to_string(start) + "'/>",
              [=](int a, int b) { return a == start && b == 11; }};
    default: {
      const auto one = random_pairs(random);
      const auto two = random_pairs(random);
      return {"Type='Union'><IDPairRange " + one.first + "</IDPairRange><IDPairRange " + two.first +
                  "</IDPairRange>",
              [=](int a, int b) { return one.second(a, b) || two.second(a, b); }};
    }
  }
}

/// The distance of contact, or minus the least length of a bond.
double inner_distance(const Frame& frame, std::uint32_t a, std::uint32_t b) {
  for (const Bond& bond : frame.interactions.bonds) {
    if (bond.first == a && bond.second == b) return -bond.shortest;
  }
  double core = 1;
  for (const PairPotential& pair : frame.interactions.pairs) {
    if (pair.first == any ||
        std::minmax(pair.first, pair.second) == std::minmax(frame.species[a], frame.species[b]))
      core = pair.core;
  }
  return core * (frame.radius[a] + frame.radius[b]);
}

TEST(Dynamo, EveryPairGetsItsFirstRuleWhateverTheRanges) {
  std::mt19937 random(15);
  for (int trial = 0; trial < 300; ++trial) {
    DynamoText parts{.interactions = "", .positions = std::vector<Vec3>(12)};
    std::vector<std::pair<double, std::function<bool(int, int)>>> expected;
    for (int diameter = 2; diameter < 6; ++diameter) {
      const bool is_bond = random() % 2 == 0;
      const auto [pairs, matches] = random_pairs(random);
      parts.interactions += rule((is_bond ? "Type='SquareBond' Lambda='2" : "Type='HardSphere") +
                                     ("' Diameter='" + std::to_string(diameter) + "'"),
                                 pairs);
      expected.emplace_back(is_bond ? -diameter : diameter, matches);
    }
    parts.interactions += hard_rule();
    expected.emplace_back(1, [](int, int) { return true; });
    const Frame frame = read(parts);
    for (int b = 0; b < 12; ++b) {
      for (int a = 0; a < b; ++a) {
        const auto first =
            std::find_if(expected.begin(), expected.end(), [&](auto& one) { return one.second(a, b); });
        ASSERT_NEAR(inner_distance(frame, a, b), first->first, 1e-14)
            << a << ", " << b << " in " << parts.interactions;
      }
    }
  }
}

TEST(Dynamo, WallsSetTheBox) {
  const std::string low = wall("Diameter='1'", "x='2' y='0' z='0'", "x='-4.5' y='7' z='0'");
  const std::string high = wall("Diameter='2' Temperature='1.5'", "x='-1' y='0' z='0'", "x='5' y='0' z='0'");
  const Frame slit = read({.boundary = "NoXPBC", .more = "<Locals>" + high + low + "</Locals>"});
  EXPECT_EQ(slit.box.length, (Vec3{9, 10, 12}));
  EXPECT_THAT(slit.box.walled, ElementsAre(true, false, false));
  EXPECT_EQ(slit.position[0].x, 1.5);
  EXPECT_EQ(slit.stage_settings.at(0).keys, "wall_temperature.x_high = 1.5");

  const Frame plate = read(
      {.boundary = "None", .more = "<Locals>" + low + "</Locals>", .positions = {{20, 0, 0}, {0, 0, 1}}});
  EXPECT_THAT(plate.open, ElementsAre(false, true, true, true, true, true));
  EXPECT_EQ(plate.box.length, (Vec3{25.5, 10, 12}));
}

TEST(Dynamo, AWallOnAPeriodicAxisBoundsBothSidesAndTheNearestCounts) {
  const std::string warm = wall("Diameter='1' Temperature='2'", "x='1' y='0' z='0'", "x='3' y='0' z='0'");
  const std::string cold = wall("Diameter='1' Temperature='1'", "x='-1' y='0' z='0'", "x='2' y='0' z='0'");
  const Frame frame =
      read({.more = "<Locals>" + warm + cold + "</Locals>", .positions = {{0, 0, 0}, {3.75, 0, 1}}});
  EXPECT_EQ(frame.box.length, (Vec3{7, 10, 12}));
  EXPECT_TRUE(frame.position[0].x == 5 && frame.position[1].x == 0.75);
  EXPECT_EQ(frame.stage_settings.at(0).keys, "wall_temperature.x_low = 2");
  EXPECT_EQ(frame.stage_settings.at(1).keys, "wall_temperature.x_high = 1");
  EXPECT_THAT(refusal([&] {
                read({.boundary = "NoXPBC",
                      .more = "<Locals>" + cold + "</Locals>",
                      .positions = {{0, 0, 0}, {3, 0, 1}}});
              }),
              HasSubstr("particles on both of its sides"));
}

TEST(Dynamo, DisksHaveASpheresInertiaAndStayDisksOnlyIfNothingKicksThemAlongZ) {
  const auto thin = [](const std::string& axes, const std::string& constant) {
    const DynamoText parts{.genus = "<Species Mass='1' Name='A' Type='SphericalTop' InertiaConstant='" +
                                    constant + "'><IDRange Type='All'/></Species>",
                           .more = "<SystemEvents><System Type='Andersen' MFT='4' Temperature='1' " + axes +
                                   "><IDRange Type='All'/></System></SystemEvents>",
                           .positions = {{0, 0, 0}, {2, 0, 0}}};
    return first_frame({"a.xml", replaced(parts.text(), "z='12'", "z='4.0000001'")});
  };
  const Frame disks = thin("Dimensions='2'", "0.1");
  EXPECT_EQ(disks.box.dimensions, 2);
  EXPECT_EQ(disks.materials.at(0).inertia_in(2), 0.4);
  EXPECT_THAT(disks.account.warnings, IsEmpty());
  const Frame spheres = thin("", "0.25");
  EXPECT_EQ(spheres.box.dimensions, 3);
  EXPECT_EQ(spheres.materials.at(0).inertia, 0.4);
  EXPECT_THAT(spheres.account.warnings, ElementsAre(HasSubstr("InertiaConstant")));
}

TEST(Dynamo, WhatAStageSetsIsNamedWithItsKey) {
  const Frame frame =
      read({.interactions = rule("Type='HardSphere' Diameter='1' Elasticity='0.9'"),
            .more = "<SystemEvents><System Type='Andersen' MFT='4' Temperature='1.5'><IDRange "
                    "Type='All'/></System></SystemEvents>",
            .dynamics = "<Dynamics Type='NewtonianGravity' tc='0.01'><g x='0' y='-1' z='0'/></Dynamics>"});
  std::vector<std::string> keys;
  for (const StageSetting& setting : frame.stage_settings) keys.push_back(setting.keys);
  EXPECT_THAT(keys, ElementsAre("restitution = 0.9", "contact_time = 0.01", "gravity = [0, -1, 0]",
                                "thermostat = { temperature = 1.5, kick_rate = 0.25 }"));
}

TEST(Dynamo, ShearRoughnessAndInelasticWallsAreNamedWithTheirKeys) {
  const auto keys_of = [](const DynamoText& text) {
    std::string keys;
    for (const StageSetting& setting : read(text).stage_settings) keys += setting.keys + ";";
    return keys;
  };
  const std::string along_x = "x='1' y='0' z='0'";
  EXPECT_THAT(keys_of({.boundary = "LE"}), HasSubstr("shear_rate = 1"));
  EXPECT_THAT(keys_of({.interactions = rule("Type='HardSphere' Diameter='1' TangentialElasticity='-1'")}),
              HasSubstr("tangential_restitution = 1"));
  EXPECT_THAT(keys_of({.interactions = rule("Type='HardSphere' Diameter='1' Elasticity='0.5'",
                                            "Type='Single'>" + ids(0, 1)) +
                                       hard_rule()}),
              HasSubstr("pair_restitution"));
  EXPECT_THAT(
      keys_of({.more = "<Locals>" + wall("Diameter='1' Elasticity='0.5'", along_x, along_x) + "</Locals>"}),
      HasSubstr("restitution = 0.5"));
}

TEST(Dynamo, WhatCannotBeRepresentedIsRefusedByName) {
  const auto locals = [](const std::string& text) {
    return DynamoText{.more = "<Locals>" + text + "</Locals>"}.text();
  };
  const auto rules = [](const std::string& text) { return DynamoText{.interactions = text}.text(); };
  const std::string plain = DynamoText{}.text();
  const std::string along_x = "x='1' y='0' z='0'";
  const std::vector<std::pair<std::string, const char*>> cases{
      {replaced(plain, "'Point'", "'SphericalTop'"),
       "a.xml:4: the Species 'Bulk' lacks the attribute InertiaConstant"},
      {replaced(plain, "'Point'", "'FixedCollider'"), "infinite mass that move"},
      {replaced(plain, "Newtonian", "Viscous"), "the type 'Viscous'"},
      {rules(rule("Type='Dumbbells'")), "a.xml:6: the Interaction 'Rule' has the type 'Dumbbells'"},
      {rules(rule("Type='SquareWell' Diameter='1' Lambda='1.5' WellDepth='M'")),
       "a WellDepth for each particle"},
      {rules(rule("Type='Stepped'", "Type='All'>", "<Potential Type='LennardJones'/>")), "'LennardJones'"},
      {rules(rule("Type='HardSphere' Diameter='D'", "Type='Single'>" + ids(0, 1)) + hard_rule()),
       "no fixed multiple"},
      {rules(rule("Type='HardSphere' Diameter='1'", "Type='Single'>" + ids(0, 1))),
       "no Interaction covers the pairs of 'Bulk_1' and 'Bulk_2'"},
      {rules(rule("Type='HardSphere' Diameter='1'", "Type='Single'>" + ids(0, 4))),
       "End is 4, and must be from 0 to 3"},
      {locals(wall("Diameter='1'", "x='1' y='1' z='0'", along_x)), "not square to an axis"},
      {locals(wall("Diameter='D'", along_x, along_x)), "at different planes"},
      {locals(wall("Diameter='1'", along_x, along_x, ids(0, 2))), "lets some particles through"},
      {locals("<Local Type='Cylinder' Name='Pipe'/>"), "the Local 'Pipe' has the type 'Cylinder'"},
      {replaced(plain, "x='-0.500000'", "x='nan'"), "a.xml:12: x is 'nan'"},
      {replaced(plain, "Mass='1' ", ""), "the Species 'Bulk' lacks the attribute Mass"},
      {replaced(std::string(65, '<'), "<", "<a>"), "nested deeper than the limit of 64"},
      {plain.substr(0, plain.size() - 40), "a.xml:13: the XML is damaged or cut short"}};
  for (const auto& one : cases)
    EXPECT_THAT(refusal([&] { first_frame({"a.xml", one.first}); }), HasSubstr(one.second));
}

}  // namespace
}  // namespace carom::testing
