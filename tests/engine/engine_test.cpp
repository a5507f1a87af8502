#include <gtest/gtest.h>

#include "carom/errors.hpp"
#include "dynamics/pairs/hard_spheres.hpp"
#include "engine/memory.hpp"
#include "engine/rounds/layout.hpp"
#include "engine/trial.hpp"

namespace carom::testing {
namespace {

/// Two spheres that never meet.
System strangers(double speed) {
  return {{3, {10, 10, 10}, {}},
          {{1, 1, 1}, {5, 5, 5}},
          {},
          {{speed, 0, 0}, {-speed, 0, 0}},
          {0.5, 0.5},
          {1, 1},
          {},
          {}};
}

TEST(Engine, ThreadsShareALargeSystemWithoutChangingABit) {
  const State start = fluid(14);
  const Stop stop{.collisions = 100'000};
  const Ending alone = run_to(start, stop, {cpu(), {}});
  for (const int threads : {3, 5}) {
    expect_same_bits(
        run_to(start, stop,
               {cpu(threads),
                {.tuning = {.log_size = threads == 3 ? 1.0 : 0, .shuffle = 7, .blocks = threads}}}),
        alone);
  }
}

TEST(Engine, BothEnginesAgreeOnLargeMixtures) {
  for (const oracle::Scenario& scenario : oracle::large_mixtures()) {
    const State start = scenario.start();
    ASSERT_GT(start.flights.size(), 2000);
    ASSERT_EQ(size_ranges(start.bodies, BodyStatistics(start.bodies)).size(), 3);
    const Ending expected = run_to(start, scenario.stop, {cpu(), {.kind = EngineKind::argmin, .tuning = {}}});
    EXPECT_EQ(expected.progress.counts.wall_hits > 25, start.box.has_walls());
    expect_same_bits(run_to(start, scenario.stop, {cpu(), {}}), expected);
    expect_same_bits(
        run_to(start, scenario.stop, {cpu(3), {.tuning = {.step = 1, .shuffle = 1, .blocks = 3}}}), expected);
  }
}

TEST(Engine, ListsGrowWhereParticlesCrowd) {
  // All the spheres sit in one corner of the box, where neighbour lists are many times the mean length.
  System system = oracle::fcc_fluid(4, 0.6);
  system.box.length = 3 * system.box.length;
  const State start = begin_stage(system, {}, 1, 0);
  const Stop stop{.collisions = 1500};
  EXPECT_EQ(run_to(start, stop, {cpu(), {}}).digest, digest(oracle::run(start, stop).state));
}

TEST(Engine, CapturesOutgrowTheirMemory) {
  // No pair starts in the well, and soon most neighbours are.
  System system = oracle::fcc_fluid(3, 0.2);
  system.interactions.pairs = {{.steps = {{1.5, -6}}}};
  const State start = begin_stage(system, {.gravity = {}, .kicks = {5, 1}}, 1, 0);
  ASSERT_TRUE(start.interactions.captures.value().empty());
  const Stop stop{.time = 2};
  const State expected = oracle::run(start, stop).state;
  EXPECT_GT(expected.interactions.captures.value().size(), 3 * system.size());
  for (const EngineKind kind : {EngineKind::rounds, EngineKind::argmin})
    EXPECT_EQ(run_to(start, stop, {cpu(), {.kind = kind, .tuning = {}}}).digest, digest(expected));
}

TEST(Engine, TheAuditCatchesWhatShortListsMiss) {
  const State start = begin_stage(oracle::fcc_fluid(8, 0.2), {}, 1, 0);
  const auto with_cover = [&](double cover) {
    Engine engine(start, cpu(), {.tuning = {.step = 0.05, .leash = 1, .cover = cover}});
    engine.run({.collisions = 20'000});
    return std::pair{digest(engine.state()), engine.profile().undone};
  };
  const auto [whole, few] = with_cover(1);
  const auto [narrow, many] = with_cover(0.2);
  EXPECT_EQ(narrow, whole);
  EXPECT_GT(many, 10 * few);
}

TEST(Engine, ARestartKeepsTheMemoryAndGivesTheBitsOfANewEngine) {
  const std::shared_ptr<Device> device = cpu();
  const State plain = fluid(5);
  const Stop stop{.time = 0.5};
  Engine engine(plain, device);
  engine.run({.time = 3});
  const std::int64_t allocations = device->allocations();
  engine.restart(plain);
  engine.run(stop);
  EXPECT_EQ(device->allocations(), allocations);
  EXPECT_NEAR(static_cast<double>(engine_bytes(500, {}, {})) / static_cast<double>(device->peak_bytes()), 1,
              0.1);

  const State kicked = fluid(5, {.gravity = {}, .kicks = {1, 2}});
  for (const State& state : {kicked, plain, fluid(3), kicked}) {
    for (const EngineKind kind : {EngineKind::argmin, EngineKind::argmin, EngineKind::rounds}) {
      engine.restart(state, {.kind = kind, .tuning = {}});
      engine.run({.collisions = 500});
      expect_same_bits({digest(engine.state()), engine.progress(), engine.totals()},
                       run_to(state, {.collisions = 500}, {cpu(), {}}));
    }
  }
}

TEST(Engine, StopsByCountSpoilNeitherTheTuningNorManyEvents) {
  const auto profile_with = [](std::int64_t stride) {
    Engine engine(fluid(6), cpu());
    for (std::int64_t count = stride; count <= 120'000; count += stride) engine.run({.collisions = count});
    return engine.profile();
  };
  const Profile often = profile_with(1500);
  EXPECT_LT(often.rounds, 2 * profile_with(120'000).rounds);
  EXPECT_LT(often.undone, 120'000 / 4);
}

TEST(Engine, StopsAreExact) {
  Engine engine(fluid(3), cpu());
  EXPECT_EQ(engine.run({.time = 0.1}), Outcome::time_reached);
  EXPECT_EQ(engine.progress().time, 0.1);
  EXPECT_EQ(engine.run({.collisions = 54'321}), Outcome::collisions_reached);
  EXPECT_EQ(engine.progress().counts.collisions, 54'321);
}

TEST(Engine, EnergyIsConservedUnderGravity) {
  oracle::Scenario scenario = oracle::make_scenario("walled_mixture", 3);
  scenario.physics.gravity = {0.1, 0.2, -1};
  scenario.physics.contact_time = 1e-9;
  Engine engine(scenario.start(), cpu());
  const Totals before = engine.totals();
  engine.run({.time = 20});
  const Totals after = engine.totals();
  EXPECT_GT(std::fabs(after.potential_energy - before.potential_energy), 0.1);
  EXPECT_NEAR(after.kinetic_energy + after.potential_energy, before.kinetic_energy + before.potential_energy,
              1e-11 * after.kinetic_energy);
}

TEST(Engine, TheKineticIntegralIsTwiceTheEnergyTimesTheTime) {
  Engine engine(fluid(3), cpu());
  engine.run({.time = 12.3});
  const Totals totals = engine.totals();
  EXPECT_NEAR(trace(totals.integrals.kinetic) / (2 * totals.kinetic_energy * 12.3), 1, 1e-11);
}

TEST(Engine, SaysWhenNothingWillCollide) {
  for (const double speed : {0.0, 1.0}) {
    Engine engine(begin_stage(strangers(speed), {}, 1, 0), cpu());
    EXPECT_EQ(engine.run({.collisions = 1}), Outcome::idle);
    EXPECT_EQ(engine.run({.time = engine.progress().time + 500, .collisions = 1}), Outcome::time_reached);
  }
}

TEST(Engine, GrowthStopsAtTheWidthOfTheBox) {
  System system = strangers(1);
  system.box.length = {2, 50, 50};
  system.position[1] = {1, 25, 25};
  for (const EngineKind kind : {EngineKind::rounds, EngineKind::argmin}) {
    Engine engine(begin_stage(system, {.gravity = {}, .growth_rate = 0.1}, 1, 0), cpu(),
                  {.kind = kind, .tuning = {}});
    EXPECT_EQ(engine.run({.time = 100}), Outcome::jammed);
    EXPECT_NEAR(engine.scale(), 2, 1e-12);
  }
}

TEST(Engine, RefusesDevicesThatDoNotExist) {
  for (const char* name : {"gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99"}) {
    EXPECT_THROW(open_device({name}, 1000), InputError) << name;
  }
}

TEST(Dynamics, SwappingAPairChangesNoBit) {
  Random random(1, 0, 0);
  const auto any_vector = [&] { return Vec3{random.normal(), random.normal(), random.normal()}; };
  const Rules<> rules({3, {4, 5, 6}, {}}, {.gravity = {0, 0.3, -1}, .restitution = 0.7, .growth_rate = 0.01},
                      0, 0);
  int contacts = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Mover a{{any_vector(), 1 + 0.1 * random.uniform(), any_vector(), {}, -1}, {}, {0.4, 1}};
    Mover b{{any_vector() + Vec3{4, 0, 0}, 1 + 0.1 * random.uniform(), any_vector(), {}, -1}, {}, {0.5, 3}};
    const HardSpheres pair(a.body, b.body);
    const HardSpheres swapped(b.body, a.body);
    const double time = pair.next_event(rules, approach_of(rules, a.flight, 0, b.flight, 1), {1, 0, 0});
    ASSERT_EQ(time, swapped.next_event(rules, approach_of(rules, b.flight, 1, a.flight, 0), {-1, 0, 0}));
    if (time == never) continue;
    ++contacts;
    Mover swapped_a = a;
    Mover swapped_b = b;
    pair.apply(rules, a, b, time, 1);
    swapped.apply(rules, swapped_b, swapped_a, time, 1);
    ASSERT_EQ(a.flight.velocity, swapped_a.flight.velocity);
    ASSERT_EQ(b.flight.velocity, swapped_b.flight.velocity);
  }
  EXPECT_GT(contacts, 100);
}

TEST(Dynamics, ContactIsAccurateFromAMillionDiametersAway) {
  const Rules<> rules({3, {1e9, 1e9, 1e9}, {}}, {}, 0, 0);
  const Approach approach{{1e6, 0.6, 0}, {-1, 0, 0}, 1};
  EXPECT_NEAR(HardSpheres({0.5, 1}, {0.5, 1}).next_event(rules, approach, {}), 1 + 1e6 - 0.8, 1e-9);
}

// The known-answer vectors of Random123.
TEST(Dynamics, PhiloxGivesThePublishedBits) {
  EXPECT_EQ(philox({}, {}),
            (PhiloxBlock{0x16554d9eca36314c, 0xdb20fe9d672d0fdc, 0xd7e772cee186176b, 0x7e68b68aec7ba23b}));
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  EXPECT_EQ(philox({ones, ones, ones, ones}, {ones, ones}),
            (PhiloxBlock{0x87b092c3013fe90b, 0x438c3c67be8d0224, 0x9cc7d7c69cd777b6, 0xa09caebf594f0ba0}));
}

TEST(Dynamics, TheLogarithmIsWithinAFewUlps) {
  Random random(2, 0, 0);
  for (int trial = 0; trial < 10'000; ++trial) {
    const double x = trial % 2 == 0 ? random.uniform() : std::ldexp(random.uniform(), trial / 10 - 500);
    ASSERT_NEAR(portable_log(x), std::log(x), 5e-16 * std::fabs(std::log(x))) << x;
  }
}

}  // namespace
}  // namespace carom::testing
