#include <fcntl.h>
#include <gmock/gmock.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "carom/errors.hpp"
#include "dynamics/random.hpp"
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

TEST_F(Journal, ReadsWhatWasWrittenAnywhereOnEitherSideOfTheCommittedEnd) {
  Random random(2, 0, 0);
  const auto below = [&](std::size_t limit) {
    return static_cast<std::size_t>(random.uniform() * static_cast<double>(limit));
  };
  std::string expected = read_file(path);
  JournaledFile file(path, Access::write);
  for (int turn = 1; turn <= 60; ++turn) {
    const std::size_t offset = below(expected.size() + 300'000);
    const std::string bytes(1 + below(turn % 2 == 0 ? 100 : 400'000), static_cast<char>(turn));
    file.write(offset, std::as_bytes(std::span(bytes)));
    expected.resize(std::max(expected.size(), offset));
    expected.replace(offset, bytes.size(), bytes);

    const std::size_t first = below(expected.size());
    std::string seen(expected.size() - first, 'x');
    file.read(first, std::as_writable_bytes(std::span(seen)));
    ASSERT_TRUE(expected.ends_with(seen)) << turn;
    if (turn % 4 != 0) continue;
    file.commit(false);
    ASSERT_TRUE(read_file(path) == expected) << turn;
  }
}

TEST_F(Journal, RefusesASecondWriter) {
  const JournaledFile first(path, Access::write);
  EXPECT_THAT([&] { JournaledFile second(path, Access::write); },
              ThrowsMessage<InputError>(HasSubstr("being written by another run")));
}

TEST_F(Journal, DoesNotCallAReaderAnotherRun) {
  // This is the lock that NFS makes of the flock(2) with which h5py opens a file.
  const int descriptor = open(path.c_str(), O_RDWR);
  for (const auto& [type, message] :
       {std::pair{F_RDLCK, "a program that is reading it"}, {F_WRLCK, "locked by another program"}}) {
    struct flock whole {};
    whole.l_type = static_cast<short>(type);
    EXPECT_EQ(fcntl(descriptor, F_OFD_SETLK, &whole), 0);
    EXPECT_THAT([&] { JournaledFile writer(path, Access::write); },
                ThrowsMessage<InputError>(HasSubstr(message)));
  }
  close(descriptor);
}

TEST_F(Journal, ANewFileThatIsNeverCommittedIsRemoved) {
  JournaledFile(folder / "new", Access::create).clear();
  EXPECT_FALSE(std::filesystem::exists(folder / "new"));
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

/// Lets this process mount file systems that only it sees.
bool enter_own_mounts() {
  const std::string user = "0 " + std::to_string(geteuid()) + " 1";
  const std::string group = "0 " + std::to_string(getegid()) + " 1";
  if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return false;
  std::ofstream("/proc/self/setgroups") << "deny";
  return std::ofstream("/proc/self/uid_map") << user << std::flush && std::ofstream("/proc/self/gid_map")
                                                                          << group << std::flush;
}

/// Fills a hole in a file, and says whether that fitted. Other programs must find the old bytes or the new.
bool fill_a_hole(const std::filesystem::path& path) {
  const std::string filled(16 << 12, 'n');
  std::string expected = "old";
  expected.resize(filled.size());
  {
    JournaledFile file(path, Access::create);
    file.write(0, std::as_bytes(std::span(expected).first(3)));
    file.resize(expected.size());
    file.commit(false);
    file.write(0, std::as_bytes(std::span(filled)));
    try {
      file.commit(false);
      expected = filled;
    } catch (const RunError& error) {
      EXPECT_THAT(error.what(), HasSubstr("No space left"));
    }
  }
  EXPECT_TRUE(read_file(path) == expected);
  if (expected != filled) {
    EXPECT_THAT([&] { replace_file(path, std::string(1 << 20, 'x')); },
                ThrowsMessage<RunError>(HasSubstr("No space left")));
    EXPECT_TRUE(read_file(path) == expected);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}), 1);
  }
  return expected == filled;
}

TEST_F(Journal, AReallyFullDiskNeverTearsTheFile) {
  constexpr int cannot_mount = 77;
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    if (!enter_own_mounts()) _exit(cannot_mount);
    int fitted = 0;
    for (int pages = 4; pages <= 40; ++pages) {
      const std::string size = "size=" + std::to_string(pages << 12);
      if (mount("none", folder.path().c_str(), "tmpfs", 0, size.c_str()) != 0) _exit(cannot_mount);
      SCOPED_TRACE(size);
      fitted += fill_a_hole(path) ? 1 : 0;
    }
    EXPECT_THAT(fitted, ::testing::AllOf(::testing::Gt(0), ::testing::Lt(20)));
    std::fflush(stdout);
    _exit(HasFailure() ? 1 : 0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) == cannot_mount)
    GTEST_SKIP() << "this user may not mount a tmpfs";
  EXPECT_EQ(status, 0);
}

TEST(ReplaceFile, KeepsLinksAndModesAndOnFailureTheOldContent) {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  const fs::path page = folder.write("page", "old");
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(page, mode);
  fs::create_symlink("page", folder / "link");
  replace_file(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(fs::status(page).permissions(), mode);
  const auto give_up = [](std::ostream& stream) {
    stream << "half" << std::flush;
    throw InputError("no more");
  };
  EXPECT_THROW(replace_file(page, give_up), InputError);
  EXPECT_EQ(read_file(page), "new");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
  EXPECT_THAT([&] { replace_file(folder / "absent/page", ""); },
              ThrowsMessage<InputError>(HasSubstr("absent/page: No such file")));
}

}  // namespace
}  // namespace carom::testing
