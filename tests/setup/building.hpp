#pragma once

#include <gmock/gmock.h>

#include "formats/refusal.hpp"
#include "setup/build_system.hpp"
#include "setup/geometry.hpp"
#include "support/folder.hpp"

namespace carom::testing {

/// Builds systems from the keys of [system] and whatever follows them, in a folder for start files.
class Building : public ::testing::Test {
 protected:
  [[nodiscard]] Config config(const std::string& keys, const std::vector<std::string>& overrides = {}) const {
    return parse_config({"[system]\n" + keys + "\n[[stage]]\ntime = 1\n", folder / "c.toml", overrides});
  }

  System build(const std::string& keys, const std::vector<std::string>& overrides = {}) {
    warnings.clear();
    hooks.warn = [&](const std::string& message) { warnings.push_back(message); };
    SystemPlan plan(config(keys, overrides), hooks);
    System system = plan.build(open_device({"cpu", 1}, 0));
    EXPECT_EQ(plan.outline().particles, system.size());
    EXPECT_TRUE(plan.outline().box == system.box);
    EXPECT_NEAR(plan.outline().packing_fraction, packing_fraction(system), 1e-14);
    return system;
  }

  /// Pairs of keys and part of the message that refuses them.
  void expect_refusals(const std::vector<std::pair<std::string, const char*>>& cases) {
    for (const auto& one : cases)
      EXPECT_THAT(refusal([&] { build(one.first); }), ::testing::HasSubstr(one.second));
  }

  TemporaryFolder folder;
  SetupHooks hooks;
  std::vector<std::string> warnings;
};

}  // namespace carom::testing
