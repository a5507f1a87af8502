#pragma once

#include "simulation/results.hpp"
#include "support/program.hpp"

namespace carom::testing {

/// Runs the real program in a folder that holds busy.toml and fluid.toml.
class ProgramFixture : public ::testing::Test {
 protected:
  using Words = std::vector<std::string>;

  ProgramFixture() {
    folder.write("busy.toml", busy_config);
    folder.write("fluid.toml",
                 "[system]\nparticles = 108\npacking_fraction = 0.4\nstart = 'fcc'\n"
                 "[[stage]]\ntime = 5\nframes = { every = 1 }\nmeasure.rdf = {}\n");
  }

  /// `carom run` on one thread of the CPU.
  static Words run_line(const std::string& config, const Words& more = {}) {
    Words words{program(), "run", config, "--device", "cpu", "--threads", "1"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  [[nodiscard]] Finished execute(const Words& command) const {
    return Process(command, folder.path()).wait();
  }
  [[nodiscard]] Finished carom(const Words& arguments) const { return run_carom(arguments, folder.path()); }

  /// Returns what it printed.
  static std::string succeeds(const Finished& finished) {
    EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
    return finished.out;
  }

  static void expect_exit(const Finished& finished, int status, const std::string& message) {
    EXPECT_EQ(finished.status, status) << finished.err;
    EXPECT_THAT(finished.err, ::testing::HasSubstr(message));
  }

  TemporaryFolder folder;
};

}  // namespace carom::testing
