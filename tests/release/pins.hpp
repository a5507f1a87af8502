#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>

#include "support/folder.hpp"

namespace carom::testing {

inline std::filesystem::path release_folder() { return source_folder() / "tests/release"; }

inline std::string hex(std::uint64_t digest) { return fmt::format("{:016x}", digest); }

/// Compares a digest with the one that the release gave. A difference breaks users' runs: mend the code.
/// A line of digests.txt changes only with a corrected result, and CHANGELOG.md then lists it.
inline void expect_pinned(const std::string& name, const std::string& digest) {
  std::ifstream pins(release_folder() / "digests.txt");
  for (std::string pinned_name, pinned; pins >> pinned_name >> pinned;) {
    if (pinned_name != name) continue;
    EXPECT_EQ(digest, pinned) << name;
    return;
  }
  ADD_FAILURE() << "digests.txt has no line\n" << name << ' ' << digest;
}

}  // namespace carom::testing
