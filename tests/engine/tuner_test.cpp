#include "engine/rounds/tuner.hpp"

#include <gtest/gtest.h>

namespace carom {
namespace {

/// The share of the displacement limit that lists cover after some jobs of 10,000 particles and 20,000 events
/// each.
double skin_share_after(int jobs, int strays, int forfeited) {
  Tuner tuner({}, {}, 3, 10'000, 1.05, 0.03);
  JobCounters counters;
  counters.strays = strays;
  counters.counts = {.epochs = 1, .rounds = 30, .strayed_epochs = 1, .fired = 20'000, .forfeited = forfeited};
  for (int job = 0; job < jobs; ++job) tuner.learn(counters, 19'000, 0.4, 0.1, 0.01);
  return tuner.skin_share();
}

TEST(Tuner, TheSkinThickensWhenAuditsAreDear) {
  const double first = skin_share_after(0, 0, 0);
  EXPECT_LT(skin_share_after(20, 100, 0), first);
  EXPECT_GT(skin_share_after(20, 100, 900), 1.2 * first);
  // As in a clustering gas, where nothing is missed but nearly all stray.
  EXPECT_GT(skin_share_after(20, 4000, 0), 1.2 * first);
}

TEST(Tuner, AShortEpochAfterEachLongOneWidensTheSkin) {
  const auto limit_after = [](int epochs, int events) {
    Tuner tuner({}, {}, 3, 10'000, 1.05, 0.03);
    JobCounters counters;
    counters.counts = {.epochs = epochs, .rounds = 30, .strayed_epochs = 1, .fired = events};
    counters.list_entries.add(std::uint64_t{160'000} * epochs);
    tuner.learn(counters, events, 0.4, 0.1, 0.01);
    return tuner.displacement_limit();
  };
  EXPECT_GT(limit_after(2, 21'000), 1.05 * limit_after(1, 20'000));
}

TEST(Tuner, TwoEpochsThatHalveALapMayBecomeOne) {
  const auto longest_after = [](int strayed) {
    Tuner tuner({}, {}, 3, 10'000, 1.05, 0.03);
    JobCounters counters;
    counters.counts = {.epochs = 2, .rounds = 30, .strayed_epochs = strayed, .fired = 14'000};
    tuner.learn(counters, 14'000, 0.4, 0.1, 0.01);
    return tuner.longest_epoch();
  };
  EXPECT_GT(longest_after(0), 0.1);
  EXPECT_LT(longest_after(1), 0.1);
}

TEST(Tuner, ASkinThatStopsLeaveUnusedGetsThinner) {
  const auto limit_after = [](int jobs, int strays) {
    Tuner tuner({}, {.cover = 0.6}, 3, 10'000, 1.05, 0.03);
    JobCounters counters;
    counters.strays = strays;
    counters.counts = {.epochs = 1, .rounds = 10, .fired = 4000};
    for (int job = 0; job < jobs; ++job)
      tuner.learn(counters, 4000, 0.6 * tuner.displacement_limit(), 0.01, 0.01);
    return tuner.displacement_limit();
  };
  EXPECT_LT(limit_after(20, 0), 0.8 * limit_after(0, 0));
  EXPECT_EQ(limit_after(20, 300), limit_after(0, 0));
  // Any run has a few short epochs.
  EXPECT_EQ(limit_after(5, 0), limit_after(0, 0));
}

TEST(Tuner, ListsAreKeptOverShortLapsWhileThatPays) {
  Tuner tuner({}, {}, 3, 10'000, 1.05, 0.03);
  const auto run = [&](int jobs, int strayed) {
    JobCounters counters;
    counters.counts = {.epochs = 1, .rounds = 10, .strayed_epochs = strayed, .fired = 4000};
    for (int job = 0; job < jobs; ++job)
      tuner.learn(counters, 4000, tuner.skin_share() * tuner.displacement_limit(), 0.01, 0.01);
  };
  tuner.allow_keeping(true);
  EXPECT_FALSE(tuner.keeps_lists());
  run(20, 0);
  ASSERT_TRUE(tuner.keeps_lists());
  const double first = tuner.displacement_limit();
  run(100, 0);
  EXPECT_EQ(tuner.displacement_limit(), first);
  run(1, 1);
  EXPECT_LT(tuner.displacement_limit(), first);
  run(10, 1);
  EXPECT_FALSE(tuner.keeps_lists());
}

TEST(Tuner, AGasTakesLongerStepsWhereRoundsAreDear) {
  const auto step_after = [](double gas_factor, int events, int rounds = 300) {
    Tuner tuner({.undone_share = 0.03, .most_gas_factor = gas_factor}, {}, 3, 100'000, 1.05, 0.03);
    JobCounters counters;
    counters.counts = {.epochs = 10, .rounds = rounds, .fired = events + events / 20};
    tuner.learn(counters, events, 0.4, 0.1, 0.01);
    return tuner.step();
  };
  EXPECT_GT(step_after(3, 100'000), 1.2 * step_after(1, 100'000));
  EXPECT_EQ(step_after(3, 2'000'000), step_after(1, 2'000'000));
  EXPECT_EQ(step_after(3, 100'000, 900), step_after(1, 100'000, 900));
}

}  // namespace
}  // namespace carom
