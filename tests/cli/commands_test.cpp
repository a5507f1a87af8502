#include <nlohmann/json.hpp>

#include "cli/program_fixture.hpp"
#include "formats/frame_reader.hpp"

namespace carom::testing {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Commands : public ProgramFixture {
 protected:
  [[nodiscard]] std::ptrdiff_t file_count() const {
    return std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator());
  }

  /// Runs a function of readers.py, which uses the field's own libraries.
  void expect_python_accepts(const Words& arguments) const {
    Words command{python(), source_folder() / "tests/cli/readers.py"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    succeeds(execute(command));
  }
};

TEST_F(Commands, AnalyseLooksForTheCrystalThatARunStartedFrom) {
  folder.write("laves.toml", R"(
    system = { start = "mgzn2", cells = [3, 2, 2], packing_fraction = 0.62 }
    species = [{}, { diameter = 0.8 }]
    stage = [{ time = 0.1 }])");
  succeeds(carom({"run", "laves.toml"}));
  const Json found = Json::parse(carom({"analyse", "laves.h5md", "--measure", "crystal", "--json"}).out);
  EXPECT_EQ(found.at("stages").at(0).at("solid_fraction").at("mean"), 1);
}

TEST_F(Commands, RunPrintsTheSummaryAndNothingElse) {
  const Json json =
      Json::parse(succeeds(execute(run_line("fluid.toml", {"--json", "--set", "stage.0.time=8"}))));
  EXPECT_EQ(json["particles"], 108);
  EXPECT_EQ(json["engine"], "rounds");
  EXPECT_EQ(json["device"], "cpu");
  const std::string digest = json["digest"];
  EXPECT_THAT(digest, ::testing::MatchesRegex("[0-9a-f]{16}"));
  const Json& stage = json["stages"][0];
  EXPECT_EQ(stage["time"], 8);
  for (const char* key : {"collisions", "seconds", "collisions_per_second", "packing_fraction",
                          "final_temperature", "mean_free_time", "energy_change", "worst_overlap"}) {
    EXPECT_TRUE(stage.at(key).is_number()) << key;
  }
  for (const char* key : {"temperature", "pressure", "Z"})
    EXPECT_TRUE(stage.at(key).at("error").is_number()) << key;
  EXPECT_TRUE(stage.at("self_diffusion").is_null());

  const Words argmin{"--engine", "argmin", "--set", "stage.0.time=8", "--output", "other.h5md"};
  EXPECT_THAT(succeeds(execute(run_line("fluid.toml", argmin))),
              AllOf(HasSubstr("engine argmin"), HasSubstr("Digest " + digest), HasSubstr(" +- ")));
  const Json info = Json::parse(succeeds(carom({"info", "fluid.h5md", "--json"})));
  EXPECT_EQ(info["stages"], json["stages"]);
  EXPECT_EQ(info["frames"], 9);
}

TEST_F(Commands, TheSameRunTwiceIsRefused) {
  succeeds(execute(run_line("fluid.toml")));
  const std::string before = read_file(folder / "fluid.h5md");
  expect_exit(execute(run_line("fluid.toml")), 2, "will not overwrite fluid.h5md");
  expect_exit(execute(run_line("fluid.toml", {"--force", "--set", "system.particles=7"})), 2, "7");
  EXPECT_TRUE(read_file(folder / "fluid.h5md") == before);
  succeeds(execute(run_line("fluid.toml", {"--force", "--set", "stage.0.time=1"})));
  EXPECT_EQ(ResultReader(folder / "fluid.h5md").frame_count(), 2);
  EXPECT_FALSE(fs::exists(folder / "fluid.h5md.checkpoint.previous"));
}

TEST_F(Commands, BadInputIsRefusedBeforeAnythingIsWritten) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--set", "system.partciles=5"}, "partciles"},
      {{"--set", "system.particles=500000000"}, "is free"},
      {{"--set", "stage.0.measure.psi6={}"}, "psi6"},
      {{"--engine", "fast"}, "rounds and argmin"},
      {{"--steps-per-launch", "0"}, "--steps-per-launch"},
      {{"--force", "--continue"}, "exclude each other"},
      {{"--output", "nowhere/run.h5md"}, "no folder nowhere"},
      {{"--output", "."}, "not a regular file"},
      {{"--output", "fluid.toml", "--force"}, "which this run reads"},
      {{"--unheard-of"}, "--unheard-of"}};
  for (const auto& [more, message] : cases) {
    const Finished finished = execute(run_line("fluid.toml", more));
    expect_exit(finished, 2, message);
    EXPECT_EQ(finished.out, "");
  }
  expect_exit(execute(run_line("absent.toml")), 2, "absent.toml");
  expect_exit(carom({"run", "fluid.toml", "--device", "cuda:99"}), 2, "cuda");
  expect_exit(carom({}), 2, "export");
  EXPECT_EQ(file_count(), 2);
}

TEST_F(Commands, CheckForeseesTheSystemAndTheDisk) {
  EXPECT_THAT(succeeds(carom({"check", "busy.toml", "--device", "cpu"})),
              AllOf(HasSubstr("seed = 1"), HasSubstr("name B, count 30"), HasSubstr("device memory")));
  expect_exit(carom({"check", "fluid.toml", "--set", "system.packing_fraction=0.9"}), 2, "packing");
  const Words sized{"--set", "system.particles=2048", "--set", "stage.0.frames.every=0.1",
                    "--set", "stage.0.time=2"};
  Words check{"check", "fluid.toml", "--json", "--device", "cpu"};
  check.insert(check.end(), sized.begin(), sized.end());
  const Json json = Json::parse(succeeds(carom(check)));
  EXPECT_EQ(file_count(), 2);
  succeeds(execute(run_line("fluid.toml", sized)));
  EXPECT_EQ(json["frames"], ResultReader(folder / "fluid.h5md").frame_count());
  const double foreseen = json["frames"].get<double>() * json["frame_bytes"].get<double>();
  EXPECT_NEAR(static_cast<double>(fs::file_size(folder / "fluid.h5md")) / foreseen, 1, 0.05);
}

TEST_F(Commands, ExportWritesFramesThatInfoReads) {
  succeeds(execute(run_line("busy.toml", {"--set", "stage.fly.time=3"})));
  for (const std::string name : {"a.xyz", "a.dump", "a.sph", "a.csv"}) {
    succeeds(carom({"export", "busy.h5md", name, "--frames", "-5::2"}));
    const Json info = Json::parse(succeeds(carom({"info", name, "--json"})));
    EXPECT_EQ(info["frames"], 3) << name;
    EXPECT_EQ(info["particles"], 60);
    EXPECT_NEAR(info["packing_fraction"].get<double>(), 0.35, 1e-12);
  }
  succeeds(carom({"export", "busy.h5md", "b.xyz", "--frames", "all", "--stage", "shake"}));
  succeeds(carom({"export", "b.xyz", "b.sph", "--frames", "::-1"}));
  EXPECT_EQ(Json::parse(succeeds(carom({"info", "b.sph", "--json"})))["frames"], 2);

  expect_exit(carom({"export", "busy.h5md", "a.xyz"}), 2, "will not overwrite a.xyz");
  succeeds(carom({"export", "busy.h5md", "a.xyz", "--force"}));
  const std::ptrdiff_t files = file_count();
  expect_exit(carom({"export", "busy.h5md", "c.pdb"}), 2, ".xyz");
  expect_exit(carom({"export", "busy.h5md", "c.xyz", "--frames", "99"}), 2, "picks none");
  expect_exit(carom({"export", "busy.h5md", "c.xyz", "--stage", "nap"}), 2, "squeeze, shake, fly");
  expect_exit(carom({"export", "busy.h5md", "c.csv", "--measurement", "Q6"}), 2, "rdf");
  expect_exit(carom({"export", "absent.h5md", "c.csv"}), 2, "absent.h5md");
  EXPECT_EQ(file_count(), files);
}

TEST_F(Commands, ExportWritesAFileAFrameWhereOneIsAllThatFits) {
  succeeds(execute(run_line("fluid.toml")));
  expect_exit(carom({"export", "fluid.h5md", "a.vtk", "--frames", "all"}), 2, "a_*.vtk");
  succeeds(carom({"export", "fluid.h5md", "a_*.vtk", "--frames", "3::2"}));
  EXPECT_THAT(read_file(folder / "a_5.vtk"),
              AllOf(HasSubstr("TimeValue 1 1 double\n5\n"), HasSubstr("POINTS 108 double")));
  const std::ptrdiff_t files = file_count();
  expect_exit(carom({"export", "fluid.h5md", "a_*.vtk", "--frames", "all"}), 2, "will not overwrite a_3.vtk");
  EXPECT_EQ(file_count(), files);
}

TEST_F(Commands, ExportUnwrapsAsTheResultStores) {
  succeeds(execute(run_line("fluid.toml")));
  succeeds(carom({"export", "fluid.h5md", "a.dump", "--unwrapped"}));
  const System stored = ResultReader(folder / "fluid.h5md").frame(5).system;
  const Frame read = read_frame(folder / "a.dump");
  EXPECT_LT(std::ranges::count(stored.wraps, Wraps{}), stored.size());
  for (std::size_t i = 0; i < stored.size(); ++i) {
    EXPECT_EQ(read.position[i], unwrap(stored.box, stored.position[i], stored.wraps[i]));
  }
}

TEST_F(Commands, ExportWarnsOfDiametersThatSphFilesCannotHave) {
  folder.write("one.sph", "1\n9 9 9\na 1 1 1 0.5\n");
  folder.write("more.sph", "1\n9 9 9\na 1 1 1 0.5\n1\n9 9 9\na 1 1 1 0.75\n");
  expect_exit(carom({"export", "more.sph", "a.sph", "--frames", "all"}), 0, "diameters up to 1.5");
  EXPECT_EQ(carom({"export", "one.sph", "b.sph"}).err, "");
  EXPECT_EQ(carom({"export", "more.sph", "c.xyz"}).err, "");
}

TEST_F(Commands, ExportSaysWhatAConversionLoses) {
  folder.write(
      "a.xyz",
      "1\nLattice=\"9 0 0 0 9 0 0 0 9\" Properties=pos:R:3:radius:R:1:momenta:R:3\n1 1 1 0.5 1 0 0\n");
  expect_exit(carom({"export", "a.xyz", "a.csv"}), 0, "its velocities are left out");
}

TEST_F(Commands, AnExportThatDoesNotFitLeavesTheOldFileAndNoOther) {
  succeeds(execute(run_line("fluid.toml")));
  folder.write("old.xyz", "old");
  const std::ptrdiff_t files = file_count();
  for (const std::string name : {"old.xyz", "new.data"}) {
    expect_exit(execute({"prlimit", "--fsize=2000", program(), "export", "fluid.h5md", name, "--force"}), 1,
                "cannot write " + name + ": File too large");
  }
  EXPECT_EQ(read_file(folder / "old.xyz"), "old");
  EXPECT_EQ(file_count(), files);
}

TEST_F(Commands, ExportWritesMeasurements) {
  succeeds(execute(run_line("busy.toml", {"--set", "stage.fly.time=3"})));
  const auto csv = [&](const Words& choice) {
    Words words{"export", "busy.h5md", "out.csv", "--force", "--measurement"};
    words.insert(words.end(), choice.begin(), choice.end());
    succeeds(carom(words));
    return read_file(folder / "out.csv");
  };
  EXPECT_THAT(csv({"rdf"}), StartsWith("r,g_all,"));
  EXPECT_THAT(csv({"observables"}), StartsWith("time,stage,collisions,temperature,"));
  EXPECT_THAT(csv({"thermodynamics"}), HasSubstr("wall_pressure_z_low"));
  const StageSummary shake = ResultReader(folder / "busy.h5md").summary().stages[1];
  EXPECT_EQ(std::ranges::count(csv({"collision_log", "--stage", "shake"}), '\n'),
            1 + shake.collisions + shake.wall_hits + shake.kicks);
}

TEST_F(Commands, InfoSaysWhatAStartFileLacks) {
  folder.write("plain.xyz", "2\n\nAr 0 0 0\nAr 1 1 1\n");
  const Json info = Json::parse(succeeds(carom({"info", "plain.xyz", "--json"})));
  EXPECT_EQ(info["particles"], 2);
  EXPECT_TRUE(info.at("box").is_null() && info.at("largest_diameter").is_null());
}

TEST_F(Commands, MdanalysisAndAseReadTheOutput) {
  succeeds(execute(run_line("busy.toml", {"--set", "stage.fly.time=3"})));
  folder.write("disks.toml",
               "system = { dimensions = 2, particles = 30, packing_fraction = 0.4 }\n[[stage]]\ntime = 2\n");
  succeeds(execute(run_line("disks.toml")));
  for (const std::string name : {"busy", "disks"}) {
    succeeds(carom({"export", name + ".h5md", name + ".xyz", "--frames", "all"}));
  }
  expect_python_accepts({"open", "busy", "disks"});
}

TEST_F(Commands, AJammedPackingHasNoOverlapForAnotherProgram) {
  folder.write("jam.toml", R"(system = { particles = 100, packing_fraction = 0.3 }
      stage = [{ compress = { until_Z = 1e3, rate = 0.02 } }, { compress = { until_Z = 1e12, rate = 0.003 } }])");
  const Json stage = Json::parse(succeeds(execute(run_line("jam.toml", {"--json"}))))["stages"][1];
  EXPECT_GE(stage["final_Z"], 1e12);
  EXPECT_NEAR(stage["packing_fraction"].get<double>(), 0.64, 0.02);
  EXPECT_NEAR(stage["mean_contact_number"].get<double>(), 6, 0.3);
  EXPECT_LT(stage["rattlers"], 15);
  EXPECT_EQ(stage["worst_overlap"], 0);
  succeeds(carom({"export", "jam.h5md", "jam.xyz"}));
  expect_python_accepts({"packing", "jam.xyz", stage["packing_fraction"].dump()});

  folder.write("again.toml", "system.file = 'jam.xyz'\n[[stage]]\ncollisions = 1000\n");
  const Finished again = execute(run_line("again.toml"));
  succeeds(again);
  EXPECT_THAT(again.err, ::testing::Not(HasSubstr("overlap")));
}

}  // namespace
}  // namespace carom::testing
