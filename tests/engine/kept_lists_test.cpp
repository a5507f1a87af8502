// Neighbour lists that serve for many laps.

#include "engine/trial.hpp"
#include "support/gpu.hpp"

namespace carom::testing {
namespace {

/// Its laps have about a tenth of a collision a particle.
State bathed_fluid(bool has_wells) {
  Physics physics;
  physics.renewal.every = 0.005;
  physics.renewal.temperature = 1;
  physics.renewal.damping_rate = 20;
  System system = oracle::fcc_fluid(6, 0.45);
  if (has_wells) system.interactions.pairs = {{.steps = {{1.1, -1}}}};
  return begin_stage(system, physics, 1, 0);
}

/// `argmin` has no lists.
void expect_kept_lists_to_change_nothing(const std::shared_ptr<Device>& device, int blocks) {
  const Stop stop{.time = 0.6};
  for (const bool has_wells : {false, true}) {
    const State start = bathed_fluid(has_wells);
    const Ending expected = run_to(start, stop, {cpu(), {.kind = EngineKind::argmin, .tuning = {}}});
    // The second has a skin so thin that the audit must often end an epoch.
    for (const Tuning& tuning :
         {Tuning{.blocks = blocks}, Tuning{.leash = 0.2, .blocks = blocks, .cover = 0.3}}) {
      Engine engine(start, device, {.tuning = tuning});
      engine.run({.collisions = 1234});
      engine.run(stop);
      EXPECT_EQ(digest(engine.state()), expected.digest);
      EXPECT_GT(engine.profile().kept_lists, engine.progress().laps / 2);
      EXPECT_LT(engine.profile().kept_lists, engine.profile().epochs - 1);
    }
  }
}

TEST(KeptLists, ChangeNothing) { expect_kept_lists_to_change_nothing(cpu(), 0); }

TEST(GpuKeptLists, ChangeNothing) {
  CAROM_NEEDS_GPU();
  for (const int blocks : {0, -1}) expect_kept_lists_to_change_nothing(gpu(), blocks);
}

}  // namespace
}  // namespace carom::testing
