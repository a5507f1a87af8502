// The oracle shares the rules of the dynamics with the engines, so only stored digests show that those rules
// still give the released trajectories.

#include <nlohmann/json.hpp>

#include "carom/simulation.hpp"
#include "oracle/scenarios.hpp"
#include "release/pins.hpp"
#include "support/gpu.hpp"
#include "support/program.hpp"

namespace carom::testing {
namespace {

namespace fs = std::filesystem;

void expect_pinned_scenarios(const std::string& device_name) {
  const std::shared_ptr<Device> device = open_device({device_name, 1}, 0);
  for (const std::string& name : oracle::scenario_names()) {
    for (int seed = 0; seed < 4; ++seed) {
      const oracle::Scenario scenario = oracle::make_scenario(name, seed);
      Engine engine(scenario.start(), device);
      engine.run(scenario.stop);
      expect_pinned(fmt::format("scenario/{}/{}", name, seed), hex(digest(engine.state())));
    }
  }
}

void expect_pinned_configs(const std::string& device_name) {
  int count = 0;
  for (const fs::path& path : fs::directory_iterator(release_folder() / "configs")) {
    if (path.extension() != ".toml") continue;
    ++count;
    const TemporaryFolder folder;
    RunOptions options;
    options.output = folder / "run.h5md";
    options.device = {device_name, 1};
    expect_pinned("config/" + path.stem().string(), simulate(load_config(path), options).digest);
  }
  EXPECT_GE(count, 23);
}

TEST(Release, ScenariosKeepTheirDigests) { expect_pinned_scenarios("cpu"); }
TEST(Release, ConfigsKeepTheirDigests) { expect_pinned_configs("cpu"); }

TEST(GpuRelease, ScenariosAndConfigsKeepTheirDigests) {
  CAROM_NEEDS_GPU();
  expect_pinned_scenarios("cuda");
  expect_pinned_configs("cuda");
}

// The release ran the first half of this sweep, and wrote the folder.
TEST(Release, ItsSweepFolderCanBeFinishedAndLengthened) {
  const TemporaryFolder folder;
  fs::copy(release_folder() / "sweep", folder.path(), fs::copy_options::recursive);
  for (const std::string time : {"3", "5"}) {
    const Finished finished = run_carom({"sweep", "study.toml", "--continue", "--json", "--device", "cpu",
                                         "--output", "study", "--set", "stage.0.time=" + time},
                                        folder.path());
    ASSERT_EQ(finished.status, 0) << finished.err;
    const nlohmann::json members = nlohmann::json::parse(finished.out).at("members");
    ASSERT_EQ(members.size(), 4);
    for (std::size_t index = 0; index < members.size(); ++index)
      expect_pinned(fmt::format("sweep/{}/{}", time, index), members[index].at("digest"));
  }
}

}  // namespace
}  // namespace carom::testing
