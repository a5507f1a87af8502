#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "cli/program_fixture.hpp"
#include "dynamics/random.hpp"
#include "io/checkpoint.hpp"

namespace carom::testing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using ::testing::HasSubstr;

/// Whether a commit of the result is under way, or was cut short.
bool ends_in_journal(const fs::path& path) {
  std::string mark(8, '\0');
  std::ifstream(path, std::ios::binary).seekg(-32, std::ios::end).read(mark.data(), 8);
  return mark == "CAROMJN1";
}

class Interruptions : public ProgramFixture {
 protected:
  /// A run that would go on for days.
  static Words endless(const Words& more = {}) {
    Words words = run_line("fluid.toml", {"--set", "stage.0.time=1e9", "--set", "stage.0.frames.every=50"});
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  /// Holds even the superuser to the files' modes.
  [[nodiscard]] Finished execute_unprivileged(Words command) const {
    const std::string rights = "-dac_override,-dac_read_search";
    if (geteuid() == 0)
      command.insert(command.begin(), {"setpriv", "--bounding-set=" + rights, "--inh-caps=" + rights});
    return execute(command);
  }

  void wait_for_frames(Process& process, std::size_t count) const {
    while (process.running()) {
      try {
        if (ResultReader(folder / "fluid.h5md").frame_count() >= count) return;
      } catch (const InputError& error) {
        ASSERT_THAT(error.what(), ::testing::Not(HasSubstr("damaged")));
      }
      std::this_thread::sleep_for(20ms);
    }
    FAIL() << process.wait().err;
  }
};

TEST_F(Interruptions, KillsAtRandomMomentsNeverChangeTheResult) {
  const char* given = std::getenv("CAROM_KILLS");
  const int wanted = given != nullptr ? std::atoi(given) : 15;
  succeeds(execute(run_line("busy.toml", {"--output", "unbroken.h5md"})));
  // Checkpoints this close together keep the run writing for most of its time.
  const Words command = run_line("busy.toml", {"--continue", "--set", "output.checkpoint_minutes=0.0002"});
  const auto start = Clock::now();
  succeeds(execute(command));
  const std::chrono::duration<double> whole = Clock::now() - start;

  const CheckpointFiles checkpoints(folder / "busy.h5md");
  Random random(1, 0, 0);
  int kills = 0, runs = 0, in_checkpoint = 0, in_commit = 0;
  for (; kills < wanted; ++runs) {
    fs::remove(folder / "busy.h5md");
    checkpoints.remove();
    for (int attempt = 0;; ++attempt) {
      Process process(command, folder.path());
      if (attempt < 5) {
        std::this_thread::sleep_for(whole * random.uniform() / 2);
        // Writes are brief, so two kills in three lie in wait for one.
        while (kills % 3 == 1 && process.running() && !fs::exists(checkpoints.partial))
          std::this_thread::yield();
        while (kills % 3 == 2 && process.running() && !ends_in_journal(folder / "busy.h5md"))
          std::this_thread::yield();
        process.signal(SIGKILL);
      }
      const Finished finished = process.wait();
      ASSERT_THAT(finished.err, ::testing::Not(HasSubstr("damaged")));
      if (finished.status == 0) break;
      ASSERT_EQ(finished.status, 128 + SIGKILL) << finished.err;
      ++kills;
      in_checkpoint += fs::exists(checkpoints.partial) ? 1 : 0;
      in_commit += ends_in_journal(folder / "busy.h5md") ? 1 : 0;
      if (fs::exists(checkpoints.latest)) succeeds(carom({"info", "busy.h5md"}));
    }
    expect_same_result(folder / "busy.h5md", folder / "unbroken.h5md");
    ASSERT_FALSE(HasFailure());
  }
  std::printf("%d kills in %d runs, %d left a partial checkpoint and %d a journal\n", kills, runs,
              in_checkpoint, in_commit);
}

TEST_F(Interruptions, ASignalWritesACheckpointAndExitsWithThree) {
  std::size_t frames = 0;
  double time = 0;
  for (const int number : {SIGINT, SIGTERM, SIGUSR1}) {
    Process process(endless({"--continue"}), folder.path());
    wait_for_frames(process, frames + 1);
    process.signal(number);
    expect_exit(process.wait(), 3, "--continue");
    const ResultReader result(folder / "fluid.h5md");
    frames = result.frame_count();
    const double reached = read_checkpoint(folder / "fluid.h5md.checkpoint").state.progress.time;
    EXPECT_GT(reached, time);
    EXPECT_EQ(result.summary().stages.at(0).time, reached);
    time = reached;
  }
  EXPECT_THAT(succeeds(carom({"info", "fluid.h5md"})), HasSubstr("unfinished"));
  succeeds(carom({"export", "fluid.h5md", "rdf.csv", "--measurement", "rdf"}));
}

TEST_F(Interruptions, ARunWithNoFrameYetExportsItsCheckpoint) {
  folder.write("bare.toml", "system = { particles = 30, packing_fraction = 0.2 }\n[[stage]]\ntime = 1e9\n");
  Process process(run_line("bare.toml", {"--set", "output.checkpoint_minutes=0.001"}), folder.path());
  while (process.running() && !fs::exists(folder / "bare.h5md.checkpoint")) std::this_thread::sleep_for(10ms);
  process.signal(SIGTERM);
  expect_exit(process.wait(), 3, "--continue");
  expect_exit(carom({"export", "bare.h5md", "bare.xyz"}), 0, "checkpoint");
  EXPECT_THAT(succeeds(carom({"info", "bare.xyz"})), ::testing::ContainsRegex("packing fraction +0.2\n"));
}

TEST_F(Interruptions, ARunningResultCanBeReadButNotWritten) {
  Process first(endless(), folder.path());
  wait_for_frames(first, 1);
  for (const char* flag : {"--force", "--continue"}) {
    expect_exit(execute(endless({flag})), 2, "being written by another run");
  }
  succeeds(carom({"export", "fluid.h5md", "so_far.xyz", "--frames", "all"}));
  EXPECT_TRUE(first.running());
}

TEST_F(Interruptions, AFinishedResultInAReadOnlyFolderIsReported) {
  const Words command = run_line("fluid.toml", {"--continue", "--json"});
  const std::string summary = succeeds(execute(command));
  const std::string before = read_file(folder / "fluid.h5md");
  for (const fs::path& path : {folder.path(), folder / "fluid.h5md"}) {
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::remove);
    EXPECT_EQ(succeeds(execute_unprivileged(command)), summary);
    for (const char* flag : {"--continue", "--force"}) {
      expect_exit(execute_unprivileged(run_line("fluid.toml", {flag, "--set", "stage.0.time=9"})), 2,
                  "Permission denied");
    }
  }
  fs::permissions(folder.path(), fs::perms::owner_write, fs::perm_options::add);
  EXPECT_TRUE(read_file(folder / "fluid.h5md") == before);
}

TEST_F(Interruptions, ACheckpointThatMayNotBeReadIsNotDamaged) {
  succeeds(execute(run_line("fluid.toml")));
  succeeds(execute(run_line("fluid.toml", {"--continue", "--set", "stage.0.time=6"})));
  const fs::path latest = folder / "fluid.h5md.checkpoint";
  fs::permissions(latest, fs::perms::none);
  expect_exit(execute_unprivileged(run_line("fluid.toml", {"--continue", "--set", "stage.0.time=7"})), 2,
              "cannot open fluid.h5md.checkpoint: Permission denied");
  EXPECT_TRUE(fs::exists(latest));
}

TEST_F(Interruptions, AFullDiskLeavesARunThatCanBeContinued) {
  succeeds(execute(run_line("busy.toml", {"--output", "unbroken.h5md"})));
  const Words command = run_line("busy.toml", {"--continue", "--set", "output.checkpoint_minutes=0.0002"});
  const std::uintmax_t needed = fs::file_size(folder / "unbroken.h5md");
  // LLVM's OpenMP runtime cannot start with less than 1,024 bytes.
  for (const std::uintmax_t room : {std::uintmax_t{1024}, needed / 2, needed * 3 / 4}) {
    Words limited{"prlimit", "--fsize=" + std::to_string(room)};
    limited.insert(limited.end(), command.begin(), command.end());
    expect_exit(execute(limited), 1, "cannot write busy.h5md: File too large");
  }
  succeeds(carom({"export", "busy.h5md", "so_far.xyz", "--frames", "all"}));
  succeeds(execute(command));
  expect_same_result(folder / "busy.h5md", folder / "unbroken.h5md");
}

}  // namespace
}  // namespace carom::testing
