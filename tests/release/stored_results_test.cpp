// The release ran these configs, and wrote results/. Each must open whole, and go on.

#include <gtest/gtest.h>

#include "carom/simulation.hpp"
#include "io/result_reader.hpp"
#include "release/pins.hpp"

namespace carom::testing {
namespace {

class ReleasedResult : public ::testing::TestWithParam<std::string> {
 protected:
  ReleasedResult() {
    for (const char* suffix : {".h5md", ".h5md.checkpoint"})
      std::filesystem::copy(release_folder() / "results" / (GetParam() + suffix), folder.path());
  }

  Summary go_on(const Config& config) {
    RunOptions options;
    options.output = path;
    options.if_exists = IfExists::resume;
    options.device = {"cpu", 1};
    options.log = [this](LogLevel /*level*/, const std::string& message) { log += message + '\n'; };
    return simulate(config, options);
  }

  TemporaryFolder folder;
  std::filesystem::path path = folder / (GetParam() + ".h5md");
  std::string log;
};

INSTANTIATE_TEST_SUITE_P(Release, ReleasedResult,
                         ::testing::Values("pairs", "chains", "shear", "friction", "swaps", "vibration",
                                           "barostat"),
                         [](const auto& named) { return named.param; });

TEST_P(ReleasedResult, OpensWhole) {
  const ResultReader result(path);
  EXPECT_EQ(result.summary().stages.at(0).time, 4);
  ASSERT_EQ(result.frame_count(), 3);
  for (std::size_t frame = 0; frame < 3; ++frame) EXPECT_EQ(result.frame(frame).system.size(), 48);
  EXPECT_GE(result.measurement_names("run").size(), 2);
  for (const std::string& name : result.measurement_names("run"))
    EXPECT_GT(result.measurement("run", name).rows(), 0) << name;
}

TEST_P(ReleasedResult, GoesOnAndSaysIfARuleHasChanged) {
  const Summary summary =
      go_on(load_config(release_folder() / "configs" / (GetParam() + ".toml"), {"stage.run.time=8"}));
  expect_pinned("lengthened/" + GetParam(), summary.digest);
  EXPECT_TRUE(summary.stages.at(0).pressure);
  const bool is_unchanged = GetParam() == "pairs" || GetParam() == "chains" || GetParam() == "swaps";
  EXPECT_EQ(log.find("from time 4 under corrected rules") == std::string::npos, is_unchanged) << log;
}

TEST_P(ReleasedResult, KeepsAFinishedStageAsItWasStored) {
  const StageSummary before = ResultReader(path).summary().stages.at(0);
  const Table blocks = ResultReader(path).measurement("run", "thermodynamics");
  Config config = load_config(release_folder() / "configs" / (GetParam() + ".toml"));
  config.source.text += "\n[[stage]]\ntime = 1\n";
  const Summary summary = go_on(parse_config(config.source));
  ASSERT_EQ(summary.stages.size(), 2);
  EXPECT_EQ(summary.stages[0].pressure, before.pressure);
  EXPECT_EQ(summary.stages[0].temperature, before.temperature);
  const ResultReader result(path);
  EXPECT_EQ(result.frame_count(), 4);
  EXPECT_EQ(result.measurement("run", "thermodynamics").columns.at(3).values, blocks.columns.at(3).values);
}

}  // namespace
}  // namespace carom::testing
