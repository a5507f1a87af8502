#include <fmt/format.h>

#include <fstream>

#include "formats/frame_writer.hpp"
#include "setup/building.hpp"

namespace carom {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

using FileStart = testing::Building;

std::string pair_at(double distance) {
  return fmt::format("3\n8 8 8\nb 5 5 5 0.25\na 1 1 1 0.5\na {} 1 1 0.5\n", 1 + distance);
}

TEST_F(FileStart, OverlapsFromRoundingAreShrunkAwayAndRealOnesRefused) {
  folder.write("a.sph", pair_at(1 - 4e-16));
  EXPECT_THAT(build("file = 'a.sph'").radius, ElementsAre(0.25, 0.5, 0.5));
  EXPECT_THAT(warnings, ElementsAre());

  folder.write("a.sph", pair_at(1 - 5e-7));
  const System shrunk = build("file = 'a.sph'");
  EXPECT_NEAR(shrunk.radius[1], 0.5 * (1 - 5e-7), 1e-11);
  EXPECT_EQ(worst_overlap(shrunk).relative, 0);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("overlap by up to 5e-07")));

  folder.write("a.sph", pair_at(0.91));
  folder.write("same.sph", pair_at(0));
  expect_refusals({{"file = 'a.sph'", "a.sph:5: particles 1 (line 4) and 2 (line 5) overlap by 9%"},
                   {"file = 'same.sph'", "particles 1 (line 4) and 2 (line 5) overlap by 100%"}});
  EXPECT_EQ(worst_overlap(build("file = 'a.sph'\noverlap_tolerance = 0.1")).relative, 0);
}

TEST_F(FileStart, TheConfigGivesWhatTheFileLacks) {
  folder.write("a.xyz", "2\nplain\nKr 1 1 -3\nAr 3 3 3\n");
  const std::string species =
      "\n[[species]]\nname = 'kr'\ndiameter = 2\nmass = 3\n[[species]]\nname = 'Ar'\ndiameter = 1";
  const System system =
      build("file = 'a.xyz'\nbox = [8, 8, 8]\nboundary = ['periodic', 'periodic', 'wall']" + species);
  EXPECT_THAT(system.radius, ElementsAre(1, 0.5));
  EXPECT_THAT(system.mass, ElementsAre(3, 1));
  EXPECT_THAT(system.species_names, ElementsAre("kr", "Ar"));
  EXPECT_EQ(system.position[0].z, 1);
  expect_refusals(
      {{"file = 'a.xyz'" + species, "add system.box"},
       {"file = 'a.xyz'\nbox = [8, 8, 8]", "add [[species]] with a diameter"},
       {"file = 'a.xyz'\nbox = [8, 8, 8]\n[[species]]\n[[species]]", "has 2 species, named 'Ar', 'Kr'"}});
}

TEST_F(FileStart, AConfigThatContradictsTheFileIsRefused) {
  folder.write("a.sph", pair_at(2));
  folder.write("edge.sph", "1\n8 8 8\na 1 1 0.25 0.5\n");
  EXPECT_THAT(
      build("file = 'a.sph'\n[[species]]\nname = 'big'\ncount = 2\n[[species]]\nname = 'small'\nmass = 2")
          .mass,
      ElementsAre(2, 1, 1));
  expect_refusals(
      {{"file = 'b.sph'", "b.sph does not exist"},
       {"file = 'a.sph'\nparticles = 4", "c.toml:3: system.particles contradicts"},
       {"file = 'a.sph'\nbox = [9, 8, 8]", "whose box is 8 x 8 x 8"},
       {"file = 'a.sph'\ndimensions = 2", "c.toml:3: the config has 2 dimensions"},
       {"file = 'a.sph'\nvelocities = 'keep'", "has no velocities to keep"},
       {"file = 'a.sph'\n[[species]]\ndiameter = 0.5\n[[species]]",
        "c.toml:4: species.0.diameter contradicts"},
       {"file = 'a.sph'\n[[species]]\ncount = 1\n[[species]]", "where 2 of 3 particles are 'A'"},
       {"file = 'edge.sph'\nboundary = ['wall', 'wall', 'wall']", "and the wall z_low overlap by 50%"}});
}

TEST_F(FileStart, VelocitiesAreKeptExactlyUnlessDrawn) {
  const std::string head = "x,y,radius,lx,ly,vx,vy\n";
  folder.write("a.csv", head + "1,1,0.5,8,8,0.1,7\n3,3,0.5,8,8,0,0\n");
  EXPECT_TRUE((build("file = 'a.csv'\ntemperature = 2").velocity[0] == Vec3{0.1, 7, 0}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("system.temperature has no effect")));
  EXPECT_NEAR(norm(build("file = 'a.csv'\ntemperature = 4\nvelocities = 'draw'").velocity[0]), 2, 1e-15);
  folder.write("a.csv", head + "1,1,0.5,8,8,0,0\n3,3,0.5,8,8,0,0\n");
  EXPECT_NEAR(norm(build("file = 'a.csv'").velocity[0]), 1, 1e-15);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("every velocity is zero")));
}

TEST_F(FileStart, TheConfigCompletesMomentaDensitiesAndAnEmptyLattice) {
  folder.write("a.xyz",
               "2\nLattice=\"0 0 0 0 0 0 0 0 0\" pbc=\"F F F\" Properties=pos:R:3:radius:R:1:momenta:R:3\n"
               "2 2 2 0.5 1 0 0\n6 3 4 0.5 -1 0 0\n");
  const std::string keys = "file = 'a.xyz'\nbox = [12, 12, 12]";
  const System system = build(keys + "\n[[species]]\nmass = 4");
  EXPECT_TRUE((system.box == Box{3, {12, 12, 12}, {}}));
  EXPECT_TRUE((system.velocity == std::vector<Vec3>{{0.25, 0, 0}, {-0.25, 0, 0}}));
  expect_refusals({{keys, "momenta but no masses"}, {keys + "\n[[species]]", "momenta but no masses"}});

  folder.write("a.csv", "x,y,z,density\n2,2,2,2500\n");
  EXPECT_NEAR(build("file = 'a.csv'\nbox = [9, 9, 9]\n[[species]]\ndiameter = 1").mass[0], 1309.0, 0.05);
}

TEST_F(FileStart, AThinPeriodicBoxIsTwoDimensionalUnlessTheConfigSaysOtherwise) {
  std::string note;
  hooks.note = [&](const std::string& message) { note = message; };
  const auto start = [&](const char* flag, double half_depth, const std::string& keys = "") {
    folder.write("a.dump",
                 fmt::format("ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp {0}\n0 12\n0 12\n-{1} {1}\n"
                             "ITEM: ATOMS x y z radius\n2 2 0 0.5\n6 3 0 0.5\n",
                             flag, half_depth));
    return build("file = 'a.dump'\n" + keys);
  };
  EXPECT_TRUE((start("pp", 0.69).box == Box{2, {12, 12, 0}, {}}));
  EXPECT_THAT(note, HasSubstr("read as two-dimensional"));
  const System deep = start("pp", 0.69, "dimensions = 3");
  EXPECT_TRUE((deep.box == Box{3, {12, 12, 1.38}, {}} && deep.position[0] == Vec3{2, 2, 0.69}));
  EXPECT_EQ(start("ff", 0.69).box.dimensions, 3);
  EXPECT_EQ(start("pp", 6).box.dimensions, 3);
}

TEST_F(FileStart, EachColumnIsReportedAsTheRunUsesIt) {
  std::vector<std::string> uses;
  hooks.column = [&](const auto&, const auto& name, const auto& use) { uses.push_back(name + ": " + use); };
  folder.write("a.csv", "Pos X,Pos Y,D,name,m,q\n1,1,1,a_b,3,-1\n4,4,1,c_d,3,1\n");
  build(
      "file = 'a.csv'\nbox = [8, 8]\n[[species]]\nname = 'c d'\nmass = 3\n[[species]]\nname = "
      "\"a\\u00A0b\"\nmass = 3");
  EXPECT_THAT(uses, ElementsAre("Pos X: x", "Pos Y: y", "D: diameter", "name: species",
                                "m: mass, which the config overrides", HasSubstr("q: not used")));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("a.csv: not used, since the meaning is unclear")));
}

TEST_F(FileStart, TheKeysOfAFileSurviveInTheResolvedText) {
  const Config given = config(
      "file = 'a.data'\natom_style = 'full'\nvelocities = 'streaming'\ncolumns = { x = 'a b', y = 2, mass = "
      "false }\n"
      "[[species]]\nsizes = { file = 'd.csv', columns = { share = '3', sample = 'sand' } }");
  EXPECT_THAT(given.system.columns,
              ElementsAre(ColumnChoice{"x", "a b"}, ColumnChoice{"y", "", 2}, ColumnChoice{"mass", ""}));
  const Config again = parse_config({resolved_text(given), "c.toml", {}});
  EXPECT_TRUE(again.system == given.system && again.species == given.species);
  expect_refusals(
      {{"file = 'a.csv'\ncolumns = { diamter = 1 }", "did you mean 'diameter'"},
       {"file = 'a.csv'\ncolumns = { x = 0 }", "system.columns.x must be from 1"},
       {"particles = 9\nbox = [9, 9]\ncolumns = { x = 1 }", "applies only to a start from system.file"}});
}

TEST_F(FileStart, AResultComesThroughTheHook) {
  const System stored = build("particles = 20\npacking_fraction = 0.1");
  folder.write("a.h5md", "");
  hooks.load_result = [&](const std::filesystem::path& path, std::int64_t frame) {
    EXPECT_EQ(path, folder / "a.h5md");
    EXPECT_EQ(frame, 3);
    return System(stored);
  };
  const System loaded = build("file = 'a.h5md'\nframe = 3");
  EXPECT_TRUE(loaded.position == stored.position && loaded.velocity == stored.velocity);
}

TEST_F(FileStart, AJammedPackingHasItsContactsAndLoadsAgainUnchanged) {
  System system = build("particles = 100\npacking_fraction = 0.55");
  Physics physics;
  physics.growth_rate = 0.002;
  physics.held_temperature = 1;
  Engine engine(begin_stage(system, physics, 1, 0), open_device({"cpu", 1}, 0));
  ASSERT_EQ(engine.run({.compressibility = 1e12}), Outcome::compressibility_reached);
  end_stage(engine.state(), system);

  const Contacts contacts = find_contacts(system, contact_gap(1e12));
  const std::int64_t held = 100 - std::ssize(contacts.rattlers);
  EXPECT_GT(held, 90);
  // Only infinitely slow growth closes the last few of the isostatic number of contacts.
  EXPECT_LE(contacts.pairs, 3 * (held - 1) + 1);
  EXPECT_GT(contacts.mean_contact_number, 5.8);

  for (const std::string name : {"a.xyz", "a.dump", "a.sph", "a.csv"}) {
    std::ofstream file(folder / name);
    write_frame(file, export_format(name).value(), system);
    file.close();
    const System loaded = build("file = '" + name + "'");
    EXPECT_TRUE(loaded.position == system.position && loaded.radius == system.radius) << name;
    EXPECT_THAT(warnings, ElementsAre());
  }
}

}  // namespace
}  // namespace carom
