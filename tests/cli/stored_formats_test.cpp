#include <numeric>
#include "cli/program_fixture.hpp"
#include "io/checkpoint.hpp"
#include "io/layout.hpp"
#include "io/result_writer.hpp"

namespace carom::testing {
namespace {

namespace fs = std::filesystem;

class StoredFormats : public ProgramFixture {
 protected:
  StoredFormats() { fs::copy(source_folder() / "tests/cli/formats", folder.path()); }
};

TEST_F(StoredFormats, TheCurrentOnesAreAmongThem) {
  EXPECT_TRUE(fs::exists(folder / (std::to_string(layout::format) + ".h5md")));
  EXPECT_TRUE(fs::exists(folder / (std::to_string(checkpoint_format) + ".h5md.checkpoint")));
}

class EachStoredFormat : public StoredFormats, public ::testing::WithParamInterface<int> {
 protected:
  const std::string name = std::to_string(GetParam()) + ".h5md";
};

INSTANTIATE_TEST_SUITE_P(StoredFormats, EachStoredFormat, ::testing::Values(1, 2),
                         ::testing::PrintToStringParamName());

TEST_P(EachStoredFormat, HoldsWhatItDid) {
  const ResultReader result(folder / name);
  const Summary summary = result.summary();
  ASSERT_EQ(summary.stages.size(), 2);
  EXPECT_NEAR(summary.stages[0].packing_fraction, 0.25, 1e-12);
  ASSERT_EQ(result.frame_count(), 5);
  const StoredFrame last = result.frame(4);
  EXPECT_EQ(last.time, summary.stages[0].time + 3);
  EXPECT_EQ(last.system.size(), 8);
  EXPECT_TRUE(last.system.box.walled[2]);
  EXPECT_EQ(result.measurement("bath", "rdf").samples, 13);

  const Checkpoint checkpoint = read_checkpoint(folder / (name + ".checkpoint"));
  EXPECT_EQ(digest(checkpoint.state), std::stoull(summary.digest, nullptr, 16));
  EXPECT_EQ(checkpoint.state.progress.time, 3);
  EXPECT_EQ(checkpoint.state.progress.counts.kicks, summary.stages[1].kicks);
  EXPECT_EQ(checkpoint.state.physics.kicks.rate, 0.5);
  EXPECT_EQ(checkpoint.state.bodies[7].radius, last.system.radius[7]);
}

// This also fails if the trajectory of a config and a seed changes, which would break users' runs as surely.
TEST_P(EachStoredFormat, ContinuesToTheUnbrokenResult) {
  succeeds(execute(run_line("run.toml", {"--set", "stage.bath.time=10"})));
  const Summary before = ResultReader(folder / name).summary();
  const Finished continued =
      execute(run_line("run.toml", {"--set", "stage.bath.time=10", "-o", name, "--continue"}));
  expect_exit(continued, 0, "from time 3 under corrected rules: pressures include the surfaces' impulses");
  expect_same_trajectory(folder / name, folder / "run.h5md");

  const ResultReader result(folder / name);
  const ResultReader unbroken(folder / "run.h5md");
  for (const char* table : {"density_profile", "rdf", "msd"})
    EXPECT_TRUE(same_bits(result.measurement("bath", table), unbroken.measurement("bath", table))) << table;
  EXPECT_EQ(result.summary().stages[0], before.stages[0]);
  // The stored sums lack the walls' share of the pressure, so the averages are those of the rest.
  const std::vector<double> durations = result.measurement("bath", "thermodynamics").columns[1].values;
  EXPECT_NEAR(std::accumulate(durations.begin(), durations.end(), 0.0), 7, 1e-12);
  EXPECT_FALSE(result.summary().stages.back().energy_put_in) << "the file has no such sum to go on from";
}

TEST_F(StoredFormats, ARunBegunInFormat1StartsAgainOnlyIfItShowsNoCheckpoint) {
  const fs::path path = folder / "1.h5md";
  const CheckpointFiles checkpoints(path);
  checkpoints.remove();
  const Words command = run_line("run.toml", {"-o", "1.h5md", "--continue"});
  // Leaves the result as a run that ended in its second stage would have.
  const auto interrupt = [&](double first_stage_seconds, bool with_running_stage) {
    JournaledFile file(path, JournaledFile::Access::write);
    Summary summary = ResultReader(file).summary();
    const ResultHeader header{8, {}, {}, ResultReader(file).config(), {}};
    summary.finished = false;
    summary.stages.resize(with_running_stage ? 2 : 1);
    summary.stages[0].seconds = first_stage_seconds;
    summary.stages.back().finished = !with_running_stage;
    ResultWriter writer(file, header);
    writer.write_summary(summary);
    writer.commit(false);
  };
  for (const auto& [seconds, with_running_stage] : {std::pair{1.0, true}, {601.0, false}}) {
    interrupt(seconds, with_running_stage);
    const std::string before = read_file(path);
    expect_exit(execute(command), 2, "erase its 5 frames");
    EXPECT_TRUE(read_file(path) == before);
  }
  interrupt(1, false);
  expect_exit(execute(command), 0, "starting from the beginning");
}

}  // namespace
}  // namespace carom::testing
