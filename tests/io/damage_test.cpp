#include <gmock/gmock.h>

#include <random>

#include "carom/errors.hpp"
#include "io/result_reader.hpp"
#include "support/folder.hpp"

namespace carom::testing {
namespace {

void read_everything(const std::filesystem::path& path) {
  const ResultReader result(path);
  std::ignore = std::tuple(result.version(), result.config(), result.input_files(), result.checkpointed(),
                           result.observables(), result.frame(0), result.frame(result.frame_count() - 1));
  for (const StageSummary& stage : result.summary().stages) {
    for (const std::string& name : result.measurement_names(stage.name))
      std::ignore = result.measurement(stage.name, name);
  }
}

class DamagedResult : public ::testing::TestWithParam<int> {
 protected:
  /// Whether it is refused. A crash or a hang ends the test, and so does an error of another kind.
  bool is_refused(const std::string& bytes) {
    const std::string name = std::to_string(++copies_) + ".h5md";
    const std::filesystem::path path = folder_.write(name, bytes);
    bool refused = false;
    try {
      read_everything(path);
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), ::testing::HasSubstr(name));
      refused = true;
    }
    remove(path);
    return refused;
  }

  const std::string whole =
      read_file(source_folder() / "tests/cli/formats" / (std::to_string(GetParam()) + ".h5md"));

 private:
  TemporaryFolder folder_;
  int copies_ = 0;
};

INSTANTIATE_TEST_SUITE_P(OfFormat, DamagedResult, ::testing::Values(1, 2),
                         ::testing::PrintToStringParamName());

TEST_P(DamagedResult, IsReadOrRefusedByName) {
  const char* asked = std::getenv("CAROM_FLIPS");
  const int trials = asked != nullptr ? std::atoi(asked) : 200;
  ASSERT_FALSE(is_refused(whole));
  std::mt19937_64 random(trials);
  int refused = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string bytes = whole;
    // Most of a small result is empty room.
    std::size_t at = 0;
    do {
      at = 3 + random() % (whole.size() - 3);
    } while (whole[at] == 0 && whole[at - 1] == 0 && whole[at - 3] == 0);
    if (trial % 10 == 0) {
      const std::size_t length = std::min<std::size_t>(1 + random() % 4096, whole.size() - at);
      bytes.replace(at, length, length, '\0');
    } else {
      bytes[at] = static_cast<char>(bytes[at] ^ (trial % 2 == 0 ? 1 + random() % 255 : 1 << random() % 8));
    }
    refused += is_refused(bytes) ? 1 : 0;
  }
  EXPECT_GT(refused, trials / 4);
}

// HDF5's own reader of this heap loops for ever on a text that has neither a number nor a size.
TEST_P(DamagedResult, WithAHoleInItsHeapOfTextsIsRefused) {
  EXPECT_TRUE(is_refused(std::string(whole).replace(whole.find("GCOL") + 16, 16, 16, '\0')));
}

}  // namespace
}  // namespace carom::testing
