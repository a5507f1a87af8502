#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "carom/dynamics/random.hpp"
#include "carom/errors.hpp"
#include "io/journaled_file.hpp"
#include "support/folder.hpp"

namespace carom::testing {
namespace {

using Access = JournaledFile::Access;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Version v of the test file is 20,000 + 100 v words, all equal to v.
std::vector<std::uint64_t> version(std::uint64_t v) {
  std::vector<std::uint64_t> words(20'000 + 100 * v, v);
  return words;
}

void write_version(JournaledFile& file, std::uint64_t v) {
  const std::vector<std::uint64_t> words = version(v);
  file.write(0, std::as_bytes(std::span(words)));
}

/// The version that the file holds, which must be whole.
std::uint64_t whole_version(const JournaledFile& file) {
  std::uint64_t v = 0;
  file.read(0, std::as_writable_bytes(std::span(&v, 1)));
  std::vector<std::uint64_t> words(version(v).size());
  file.read(0, std::as_writable_bytes(std::span(words)));
  EXPECT_TRUE(words == version(v)) << "version " << v << " is torn";
  return v;
}

class Journal : public ::testing::Test {
 protected:
  Journal() {
    JournaledFile file(path, Access::create);
    file.clear();
    write_version(file, 1);
    file.commit(false);
  }

  TemporaryFolder folder;
  const std::filesystem::path path = folder / "file";
};

TEST_F(Journal, OnlyTheWriterSeesWhatIsNotCommitted) {
  JournaledFile writer(path, Access::write);
  write_version(writer, 50);
  EXPECT_EQ(whole_version(writer), 50);
  {
    const JournaledFile reader(path, Access::read);
    EXPECT_EQ(whole_version(reader), 1);
    EXPECT_TRUE(writer.has_readers());
  }
  EXPECT_FALSE(writer.has_readers());
  writer.commit(true);
  EXPECT_EQ(whole_version(JournaledFile(path, Access::read)), 50);
  EXPECT_EQ(std::filesystem::file_size(path), 8 * version(50).size());
}

TEST_F(Journal, RefusesASecondWriter) {
  const JournaledFile first(path, Access::write);
  EXPECT_THAT([&] { JournaledFile second(path, Access::write); },
              ThrowsMessage<InputError>(HasSubstr("being written by another run")));
}

TEST_F(Journal, IsBlankUntilItsFirstCommit) {
  JournaledFile file(path, Access::write);
  file.clear();
  write_version(file, 2);
  EXPECT_TRUE(JournaledFile(path, Access::read).blank());
  file.commit(false);
  EXPECT_FALSE(JournaledFile(path, Access::read).blank());
}

TEST_F(Journal, AKillLeavesSomeCommitWhole) {
  Random random(1, 0, 0);
  int torn_on_disk = 0;
  for (int kills = 0; kills < 100 || (torn_on_disk < 3 && kills < 3000); ++kills) {
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      JournaledFile file(path, Access::write);
      for (std::uint64_t v = 0;; v = (v + 7) % 100) {
        write_version(file, v);
        file.commit(false);
      }
    }
    usleep(static_cast<useconds_t>(5000 * random.uniform()));
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    const std::uint64_t v = whole_version(JournaledFile(path, Access::read));
    const std::vector<std::uint64_t> words = version(v);
    const std::string_view expected(reinterpret_cast<const char*>(words.data()), 8 * words.size());
    if (!read_file(path).starts_with(expected)) ++torn_on_disk;
    // Opening it for writing mends it for other programs too.
    EXPECT_EQ(whole_version(JournaledFile(path, Access::write)), v);
    ASSERT_TRUE(read_file(path).starts_with(expected));
  }
  EXPECT_GE(torn_on_disk, 3) << "no kill fell in the middle of a commit, so the journal went untested";
}

TEST_F(Journal, AFullDiskLeavesTheLastCommit) {
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  // The first limit stops the new data, and the second the journal.
  for (const rlim_t bytes : {200'000, 300'000}) {
    const rlimit limit{bytes, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
    {
      JournaledFile file(path, Access::write);
      write_version(file, 99);
      EXPECT_EQ(whole_version(file), 99);
      EXPECT_THAT([&] { file.commit(false); }, ThrowsMessage<RunError>(HasSubstr("File too large")));
    }
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_EQ(whole_version(JournaledFile(path, Access::read)), 1);
    EXPECT_EQ(std::filesystem::file_size(path), 8 * version(1).size());
  }
  std::signal(SIGXFSZ, handler);
}

}  // namespace
}  // namespace carom::testing
