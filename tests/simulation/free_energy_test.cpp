#include <gmock/gmock.h>

#include "carom/simulation.hpp"
#include "support/folder.hpp"

namespace carom::testing {
namespace {

Config caged_disks() {
  return parse_config(
      {"system = { basis = { cell = [1.6, 1.6], sites = [['A', 0, 0], ['A', 0.5, 0.5]] }, cells = [1, 1] }\n"
       "[[stage]]\nfree_energy = { error = 0.008, lengths = 8 }",
       "disks.toml",
       {}});
}

TEST(FreeEnergyStage, HasTheSameBitsOnThreadsAndAfterAStop) {
  RunOptions options;
  options.device = {"cpu", 2};
  const std::optional<Estimate> whole = Simulation(caged_disks(), options).run().summary.free_energy;
  ASSERT_TRUE(whole);

  // While the free crystal is sampled, and then among the tethered runs.
  for (const double share : {0.0, 0.01}) {
    const TemporaryFolder folder;
    std::atomic<bool> stop = false;
    options = {.output = folder / "disks.h5md",
               .engine = {},
               .device = {"cpu", 1},
               .stop = &stop,
               .log = {},
               .progress = [&](const RunProgress& progress) {
                 stop = progress.time > 20 && progress.fraction > share;
               }};
    {
      Simulation stopped(caged_disks(), options);
      EXPECT_FALSE(stopped.run().summary.free_energy);
      options.stop = nullptr;
      Simulation cut = stopped.copy();
      cut.set_options(options);
      cut.run("time = 1");
      EXPECT_THAT(cut.summary().stages[0].warnings, ::testing::Contains(::testing::HasSubstr("another end")));
    }
    options.if_exists = IfExists::resume;
    EXPECT_EQ(simulate(caged_disks(), options).stages.at(0).free_energy, whole);
  }
}

}  // namespace
}  // namespace carom::testing
