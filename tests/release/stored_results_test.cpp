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

  Summary go_on(const std::vector<std::string>& overrides) {
    RunOptions options;
    options.output = path;
    options.if_exists = IfExists::resume;
    options.device = {"cpu", 1};
    options.log = [this](LogLevel /*level*/, const std::string& message) { log += message + '\n'; };
    return simulate(load_config(release_folder() / "configs" / (GetParam() + ".toml"), overrides), options);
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

TEST_P(ReleasedResult, GoesOn) {
  expect_pinned("lengthened/" + GetParam(), go_on({"stage.run.time=8"}).digest);
}

}  // namespace
}  // namespace carom::testing
