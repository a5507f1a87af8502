#include <random>

#include "cli/program_fixture.hpp"

namespace carom::testing {
namespace {

using Damage = ProgramFixture;

// A damaged header that only the writer meets can keep HDF5 from closing the file.
TEST_F(Damage, ARunGoesOnOrNamesTheFileAndLeavesIt) {
  const std::filesystem::path formats = source_folder() / "tests/cli/formats";
  const Words command =
      run_line(formats / "run.toml", {"-o", "old.h5md", "--continue", "--set", "stage.bath.time=3.1"});
  std::mt19937 random(1);
  std::map<int, int> statuses;
  for (const std::string name : {"1.h5md", "2.h5md"}) {
    const std::string whole = read_file(formats / name);
    const std::string mark = name == "1.h5md" ? "TREE" : "OHDR";
    for (std::size_t at = whole.find(mark); at != std::string::npos; at = whole.find(mark, at + 1)) {
      if (random() % 4 != 0) continue;
      std::string bytes = whole;
      bytes[at + random() % 32] ^= 0x10;
      folder.write("old.h5md", bytes);
      folder.write("old.h5md.checkpoint", read_file(formats / (name + ".checkpoint")));
      const Finished finished = execute(command);
      ++statuses[finished.status];
      ASSERT_LE(finished.status, 2) << finished.err;
      if (finished.status == 0) continue;
      EXPECT_THAT(finished.err, ::testing::ContainsRegex("error: [^\n]*old.h5md"));
      EXPECT_TRUE(read_file(folder / "old.h5md") == bytes) << finished.err;
    }
  }
  EXPECT_GT(statuses[1], 0);
  EXPECT_GT(statuses[2], 0);
}

}  // namespace
}  // namespace carom::testing
