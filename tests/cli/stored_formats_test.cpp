#include "cli/program_fixture.hpp"
#include "io/checkpoint.hpp"
#include "io/layout.hpp"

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

TEST_F(StoredFormats, Format1HoldsWhatItDid) {
  const ResultReader result(folder / "1.h5md");
  const Summary summary = result.summary();
  ASSERT_EQ(summary.stages.size(), 2);
  EXPECT_NEAR(summary.stages[0].packing_fraction, 0.25, 1e-12);
  ASSERT_EQ(result.frame_count(), 5);
  const StoredFrame last = result.frame(4);
  EXPECT_EQ(last.time, summary.stages[0].time + 3);
  EXPECT_EQ(last.system.size(), 8);
  EXPECT_TRUE(last.system.box.walled[2]);
  EXPECT_EQ(result.measurement("bath", "rdf").samples, 13);

  const Checkpoint checkpoint = read_checkpoint(folder / "1.h5md.checkpoint");
  EXPECT_EQ(digest(checkpoint.state), std::stoull(summary.digest, nullptr, 16));
  EXPECT_EQ(checkpoint.state.progress.time, 3);
  EXPECT_EQ(checkpoint.state.progress.counts.kicks, summary.stages[1].kicks);
  EXPECT_EQ(checkpoint.state.physics.kick_rate, 0.5);
  EXPECT_EQ(checkpoint.state.bodies[7].radius, last.system.radius[7]);
}

// This also fails if the trajectory of a config and a seed changes, which would break users' runs as surely.
TEST_F(StoredFormats, Format1ContinuesToTheUnbrokenResult) {
  succeeds(execute(run_line("run.toml", {"--set", "stage.bath.time=10"})));
  expect_exit(execute(run_line("run.toml", {"--set", "stage.bath.time=10", "-o", "1.h5md", "--continue"})), 0,
              "from time 3 of stage bath");
  expect_same_result(folder / "1.h5md", folder / "run.h5md");
}

}  // namespace
}  // namespace carom::testing
