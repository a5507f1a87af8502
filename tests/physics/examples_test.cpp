#include "physics/study.hpp"

namespace carom::testing {
namespace {

/// Few particles, few collisions and a fast compression, with the physics and the measurements as they are.
Config shrunk(const Config& config) {
  std::vector<std::string> overrides;
  if (!config.chains.empty()) {
    overrides.emplace_back("chain.0.count=5");
  } else if (config.system.container) {
    overrides = {"system.particles=100", fmt::format("system.container.diameter={}",
                                                     0.4 * config.system.container->diameter.value())};
  } else if (config.system.nucleus) {
    overrides = {"system.particles=300", "system.nucleus.particles=13"};
  } else if (config.system.start == Start::mgzn2) {
    overrides.emplace_back("system.cells=[3, 2, 2]");
  } else if (config.system.slab) {
    if (!config.system.slab->cells.empty()) overrides.emplace_back("system.slab.cells=[3, 3, 3]");
    overrides.emplace_back("system.particles=200");
  } else if (config.system.cells.empty()) {
    overrides.emplace_back(config.system.start == Start::fcc ? "system.particles=256"
                                                             : "system.particles=100");
  } else {
    overrides.emplace_back(config.system.cells.size() == 2 ? "system.cells=[14, 8]"
                                                           : "system.cells=[4, 4, 4]");
  }
  for (std::size_t k = 0; k < config.stages.size(); ++k) {
    if (config.stages[k].collisions_per_particle.value_or(100) < 100)
      overrides.push_back(fmt::format("stage.{}.collisions_per_particle=", k));
    overrides.push_back(
        fmt::format("stage.{}.{}", k, config.stages[k].compress ? "compress.rate=0.02" : "collisions=20000"));
  }
  // So few of them would jam before they were as dense as the glass.
  if (config.stages[0].swap)
    overrides.insert(overrides.end(), {"stage.history.compress.packing_fraction=0.55",
                                       "stage.arrive.compress.packing_fraction=0.56"});
  return with_overrides(config, overrides);
}

TEST(Examples, AllRunAtASmallSize) {
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(source_folder() / "configs")) {
    if (file.path().extension() != ".toml") continue;
    SCOPED_TRACE(file.path());
    ++count;
    const Config config = load_config(file.path());
    EXPECT_EQ(config.warnings, std::vector<std::string>{});
    const Study study(shrunk(config));
    ASSERT_EQ(study.summary().stages.size(), config.stages.size());
    EXPECT_GT(study.stage().collisions, 100);
    EXPECT_LT(study.stage().worst_overlap.value(), 1e-10);
    const bool measures = config.stages.back().measure != MeasureConfig{};
    EXPECT_EQ(study.result().measurement_names(study.stage().name).size() > 1, measures);
  }
  EXPECT_GE(count, 9);
}

}  // namespace
}  // namespace carom::testing
