// Files that are easy to misread, from the folder files/, and what the program must make of each.

#include <nlohmann/json.hpp>

#include "cli/program_fixture.hpp"
#include "formats/frame_reader.hpp"

namespace carom::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Facts = nlohmann::json;

class Files : public ProgramFixture {
 protected:
  Files() { std::filesystem::copy(source_folder() / "tests/cli/files", folder.path()); }

  [[nodiscard]] Facts info(const std::string& file, Words flags = {}) const {
    flags.insert(flags.begin(), {"info", file, "--json"});
    return Facts::parse(succeeds(carom(flags)));
  }

  [[nodiscard]] double mean_diameter(const std::string& file, const Words& flags = {}) const {
    return info(file, flags)["mean_diameter"];
  }

  /// What `info` says to add to a stage.
  [[nodiscard]] Words stage_keys(const std::string& file) const {
    Words keys;
    for (const Facts& entry : info(file).value("stage_keys", Facts::array())) keys.push_back(entry["add"]);
    return keys;
  }

  /// The last frame of a run.
  [[nodiscard]] System outcome(const std::string& config, Words flags = {}) const {
    flags.insert(flags.end(), {"-o", "out.h5md", "--force"});
    succeeds(execute(run_line(config, flags)));
    const ResultReader result(folder / "out.h5md");
    return result.frame(result.frame_count() - 1).system;
  }

  [[nodiscard]] std::vector<double> msd(const std::string& file, Words flags = {}) const {
    flags.insert(flags.begin(),
                 {"analyse", file, "--device", "cpu", "-o", "msd.h5md", "--force", "--measure", "msd"});
    succeeds(carom(flags));
    const Column column = ResultReader(folder / "msd.h5md").measurement("analysis", "msd").columns.at(1);
    std::vector<double> values;
    for (std::size_t k = 0; k < column.values.size(); k += column.width()) values.push_back(column.values[k]);
    return values;
  }
};

TEST_F(Files, ImageFlagsGiveDisplacements) {
  EXPECT_THAT(msd("image_flags.dump"), ElementsAre(0, 16, 64, 144));
  succeeds(carom({"export", "image_flags.dump", "a.xyz", "--unwrapped"}));
  EXPECT_EQ(read_frame(folder / "a.xyz").position[0].x, 17);
}

TEST_F(Files, ExportsGiveTheResultsDisplacementsOrAreRefused) {
  succeeds(execute(run_line("wrapped_export.toml")));
  const double expected = msd("wrapped_export.h5md").back();
  EXPECT_NEAR(expected, 563.6, 0.05);
  for (const std::string name : {"a.xyz", "a.dump", "a.csv"}) {
    for (const char* style : {"--time", "--unwrapped"}) {
      succeeds(carom({"export", "wrapped_export.h5md", name, "--frames", "all", "--force", style}));
      EXPECT_NEAR(msd(name).back(), expected, 1e-9) << name << style;
    }
  }
  succeeds(carom({"export", "wrapped_export.h5md", "a.sph", "--frames", "all"}));
  // Converting it does not make it known how far the particles went.
  expect_exit(carom({"export", "a.sph", "b.dump", "--frames", "all", "--unwrapped"}), 0, "may be wrapped");
  for (const char* name : {"a.sph", "b.dump"})
    expect_exit(carom({"analyse", name, "--measure", "msd"}), 2, "cannot tell the displacements");
  succeeds(carom({"export", "wrapped_export.h5md", "b.sph", "--frames", "all", "--unwrapped"}));
  EXPECT_NEAR(msd("b.sph", {"--unwrapped"}).back(), expected, 1e-9);
}

TEST_F(Files, RowsAreDataUnlessTheyCannotBe) {
  EXPECT_EQ(info("species_average.csv")["particles"], 4);
  EXPECT_EQ(info("sizes_with_statistics.csv")["particles"], 4);
  EXPECT_EQ(mean_diameter("sizes_with_statistics.csv"), 11.5);
  expect_exit(carom({"info", "sizes_with_statistics.csv"}), 0, "statistics: line 6 ('Mean,11.5') and 3 more");
  expect_exit(carom({"check", "bonds_bad_first_row.toml"}), 2, "csv:2: expected the two ids of a bond");
}

TEST_F(Files, SizeTablesGiveTheirMeans) {
  EXPECT_NEAR(mean_diameter("sieve_hash_labels.csv"), 2.214, 5e-4);
  EXPECT_NEAR(mean_diameter("sizes_less_than.csv"), 1.328, 5e-4);
  EXPECT_NEAR(mean_diameter("sizes_two_shares.csv"), 1.328, 5e-4);
  EXPECT_NEAR(mean_diameter("sieve_pan_blank.csv"), 1.142, 5e-4);
  EXPECT_NEAR(mean_diameter("sizes_laser.csv"), 17.0, 0.05);
  expect_exit(carom({"info", "sieve_mesh_numbers.csv"}), 2, "--column us_mesh=1");
  EXPECT_NEAR(mean_diameter("sieve_mesh_numbers.csv", {"--column", "us_mesh=1"}), 0.852, 5e-4);
  expect_exit(carom({"info", "sizes_across.csv"}), 2, "--reading");
  EXPECT_NEAR(mean_diameter("sizes_across.csv", {"--reading", "number"}), 2.75, 1e-12);
}

TEST_F(Files, ColumnsSayWhatNamesDoNot) {
  EXPECT_EQ(info("tomography_labels.csv")["largest_diameter"], 2);
  EXPECT_TRUE(info("colours.csv").at("largest_diameter").is_null());
  expect_exit(carom({"info", "dem_insertion.csv"}), 2, "among 'p_x', 'p_y'");
  folder.write("a.toml",
               "[system]\nfile = 'dem_insertion.csv'\nbox = [9, 9, 9]\ncolumns = { x = 'p_x', y = 'p_y', z = "
               "3, omega_z = 'w_z' }\n"
               "[[stage]]\ntime = 0.5\n");
  const System system = outcome("a.toml");
  EXPECT_TRUE((system.position[1] == Vec3{5.5, 3, 4} && system.radius[1] == 0.6 && system.spin[1].z == -3));
}

TEST_F(Files, XyzFilesAreReadAsTheirFormatSays) {
  expect_exit(carom({"info", "disks_numbered_species.xyz"}), 2, "may hold species or x");
  const Facts disks =
      info("disks_numbered_species.xyz", {"--column", "species=1", "--column", "x=2", "--column", "y=3"});
  EXPECT_TRUE(disks["dimensions"] == 2 && disks["species"].size() == 2) << disks;
  EXPECT_EQ(info("escaped_quote.xyz")["boundary"], Facts({"periodic", "periodic", "periodic"}));
  EXPECT_FALSE(read_frame(folder / "temperature_key.xyz").time);
  expect_exit(carom({"info", "turned_cell.xyz"}), 2, "the box is turned");
}

TEST_F(Files, LammpsFilesAreReadAsItWritesThem) {
  expect_exit(carom({"info", "ellipsoids.data"}), 2, "the file has ellipsoids");
  EXPECT_EQ(info("title_line.data")["particles"], 1);
  expect_exit(carom({"info", "hybrid_as_lammps_writes.data"}), 2, "atom_style = ");
  const Facts hybrid = info("hybrid_as_lammps_writes.data", {"--atom-style", "hybrid sphere bond"});
  EXPECT_TRUE(hybrid["particles"] == 2 && hybrid["bonds"] == 1 && hybrid["largest_diameter"] == 1) << hybrid;
  const Frame flat = read_frame(folder / "flat_without_vz.dump");
  EXPECT_EQ(flat.box.dimensions, 2);
  EXPECT_THAT(flat.velocity, ElementsAre(Vec3{1, 0, 0}, Vec3{-1, 0, 0}));
  const System named = outcome("names_in_comments.toml");
  EXPECT_TRUE(named.species_names[named.species[0]] == "head" && named.mass[0] == 10 && named.radius[0] == 1);
}

TEST_F(Files, AFlowInTheVelocitiesIsNotAddedAgain) {
  expect_exit(execute(run_line("streaming.toml")), 2, "has a gradient of 1 along y");
  // Stored velocities are relative to the flow, which is 2.5 at the second particle.
  EXPECT_THAT(outcome("streaming.toml", {"--set", "system.velocities=streaming"}).velocity[1].x,
              DoubleNear(0, 1e-12));
  EXPECT_THAT(outcome("streaming.toml", {"--set", "system.velocities=keep"}).velocity[1].x,
              DoubleNear(2.5, 1e-12));
}

TEST_F(Files, TheAdviceOnDynamoConfigsGivesItsDynamics) {
  // A sphere of the inertia 2/5 keeps 3/7 of its sliding velocity.
  EXPECT_NEAR(outcome("inertia_half.toml").velocity[0].y, 3.0 / 7, 1e-8);
  std::string config = "system.file = 'rough_smooth_walls.xml'\n[[stage]]\ntime = 1\n";
  for (const std::string& key : stage_keys("rough_smooth_walls.xml")) config += key + '\n';
  folder.write("a.toml", config);
  EXPECT_EQ(outcome("a.toml").velocity[0], (Vec3{-1, 1, 0}));

  EXPECT_THAT(stage_keys("one_wall_periodic.xml"),
              ElementsAre("wall_temperature.x_low = 2", "wall_temperature.x_high = 2"));
  for (const char* name : {"one_wall_periodic.xml", "walls_outward.xml"})
    EXPECT_TRUE(info(name)["box"][0] == 10 && info(name)["boundary"][0] == "wall") << name;
  EXPECT_THAT(stage_keys("tc_no_gravity.xml"), ElementsAre("restitution = 0.5", "contact_time = 0.05"));
  expect_exit(carom({"info", "tc_no_gravity.xml"}), 0, "ElasticV is not used");
  expect_exit(carom({"info", "andersen_two_axes.xml"}), 0, "the Dimensions of the System 'heat' are lost");
  EXPECT_EQ(info("disks_dynamod_depth.xml")["dimensions"], 2);
  expect_exit(carom({"info", "dynamo_range_attribute.xml"}), 2, "older syntax");
}

TEST_F(Files, ABadChecksumIsRefused) { expect_exit(carom({"info", "bad_checksum.sph.gz"}), 2, "damaged"); }

TEST_F(Files, ANameIsNoFormulaWhereCellsEndAtSemicolons) {
  succeeds(execute(run_line("semicolon_name.toml",
                            {"--set", "stage.0.measure.msd={}", "--set", "stage.0.measure.rdf={}"})));
  succeeds(carom({"export", "semicolon_name.h5md", "a.csv"}));
  EXPECT_THAT(read_file(folder / "a.csv"), HasSubstr("a;'=1+1;b"));
  EXPECT_EQ(info("a.csv")["species"][0]["name"], "a;=1+1;b");
  succeeds(carom({"export", "semicolon_name.h5md", "b.csv", "--measurement", "msd"}));
  EXPECT_THAT(read_file(folder / "b.csv"), ::testing::Not(HasSubstr(";=")));
}

}  // namespace
}  // namespace carom::testing
