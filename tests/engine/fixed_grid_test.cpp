// The grid of the fixed particles against a search that tries them all.

#include <gtest/gtest.h>

#include "engine/rounds/epoch.hpp"
#include "engine/rounds/layout.hpp"
#include "engine/stage_rules.hpp"
#include "engine/stage_tables.hpp"

namespace carom::rounds {
namespace {

/// Fixed particles of many sizes in part of a box, for a lap that runs from 1 to 2.
State any_scenery(Random& random, int dimensions, bool is_driven) {
  State state;
  state.box.dimensions = dimensions;
  for (int axis = 0; axis < dimensions; ++axis) {
    state.box.length[axis] = 5 + 25 * random.uniform();
    state.box.walled[axis] = random.uniform() < 0.3;
  }
  const double filled = 0.1 + 0.9 * random.uniform();
  const double largest = 0.05 * std::pow(40, random.uniform());
  for (int count = 1 + static_cast<int>(300 * random.uniform()); count > 0; --count) {
    FixedParticle& fixed = state.fixed.emplace_back();
    for (int axis = 0; axis < dimensions; ++axis)
      fixed.position[axis] = filled * state.box.length[axis] * random.uniform();
    fixed.radius = largest * (0.2 + 0.8 * random.uniform());
  }
  state.bodies = {{0.5, 1}, {0.02 + 0.48 * random.uniform(), 1}};
  if (is_driven) {
    state.physics.gravity = thermal_velocity(random, dimensions, 3 * random.uniform());
    state.physics.growth_rate = 0.1 * (random.uniform() - 0.3);
  }
  state.progress.lap_length = state.progress.lap_start_scale = 1;
  return state;
}

Rules<> rules_with(const State& state, const StageTables& tables) {
  Rules<> rules = rules_of(state);
  tables.attach(rules.species, rules.scenery,
                [](const auto& values) { return values.empty() ? nullptr : values.data(); });
  return rules;
}

TEST(FixedGrid, HidesNoHitAndItsBoundsComeJustBefore) {
  int hits = 0;
  int tight = 0;
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed, 0, 0);
    const State state = any_scenery(random, 2 + seed % 2, seed % 3 == 0);
    const StageTables fine(state);
    const StageTables blind(state, StageTables::Grid::blind);
    const Rules<> all = rules_with(state, blind);
    World<> world;
    world.rules = rules_with(state, fine);
    world.lap_end = 2;
    const BodyStatistics statistics(state.bodies);
    lay_out(world, size_ranges(state.bodies, statistics), statistics, state.box.length, 1.1, 0.3, 0.6);
    const Epoch epoch = open_epoch(world, 1, 2, 0);

    for (int trial = 0; trial < 300; ++trial) {
      Flight flight{{}, 1 + 0.3 * random.uniform(), {}, {}, -1};
      flight.velocity = thermal_velocity(random, state.box.dimensions, 2);
      for (int axis = 0; axis < state.box.dimensions; ++axis)
        flight.position[axis] = state.box.length[axis] * (1.2 * random.uniform() - 0.1);
      const double radius = state.bodies[trial % 2].radius;
      const Hit expected = first_hit(all, flight, radius, {}, true, flight.time, 2);
      const Float3 velocity = rough_velocity(world, {0, {}, flight.velocity});
      const double wait = wait_for_fixed(world, flight.position, velocity, radius, flight.time);
      const double bound = flight.time + (1 - 0x1p-16) * wait;
      ASSERT_LE(bound, expected.time) << "seed " << seed << ", trial " << trial;
      if (expected.time > 2) continue;

      const Hit hit = first_hit(world.rules, flight, radius, {}, true, bound, epoch.start + 1);
      ASSERT_TRUE(hit.time == expected.time && hit.index == expected.index)
          << "seed " << seed << ", trial " << trial;
      const double speed = norm(flight.velocity);
      if (expected.time - flight.time < 1e-9 || (expected.time - flight.time) * speed > 0.2) continue;
      ++hits;
      tight += (expected.time - bound) * speed < 0.05 ? 1 : 0;
    }
  }
  EXPECT_GT(hits, 100);
  EXPECT_GT(tight, 0.7 * hits);
}

}  // namespace
}  // namespace carom::rounds
