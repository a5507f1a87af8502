#include "carom/measure/statistics.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "dynamics/random.hpp"
#include "measure/block_average.hpp"
#include "measure/work/circle.hpp"
#include "measure/work/sums.hpp"

namespace carom::measure {
namespace {

/// Unit variance, and a correlation of memory^k between values k apart.
std::vector<double> correlated(std::uint64_t seed, std::size_t size, double memory) {
  Random random(seed, 0, 0);
  std::vector<double> series{random.normal()};
  while (series.size() < size)
    series.push_back(memory * series.back() + std::sqrt(1 - memory * memory) * random.normal());
  return series;
}

TEST(Blocking, MatchesTheExactErrorOfCorrelatedSeries) {
  constexpr int seeds = 200;
  for (const auto& [size, memory] : {std::pair{64, 0.0}, {128, 0.5}, {1024, 0.9}, {256, -0.4}}) {
    double squares = 0;
    int found = 0;
    for (int seed = 0; seed < seeds; ++seed) {
      if (const auto error = blocking_error(correlated(seed, size, memory))) {
        squares += *error * *error;
        ++found;
      }
    }
    EXPECT_GE(found, 0.97 * seeds) << memory;
    const double exact = std::sqrt((1 + memory) / (1 - memory) / size);
    EXPECT_NEAR(std::sqrt(squares / found) / exact, 1.05, 0.12) << memory;
  }
}

TEST(Blocking, GivesNoErrorWithoutAPlateau) {
  EXPECT_FALSE(blocking_error(correlated(1, fewest_blocks - 1, 0)));
  std::vector<double> rising = correlated(1, 256, 0);
  for (std::size_t k = 0; k < rising.size(); ++k) rising[k] += 0.02 * static_cast<double>(k);
  EXPECT_FALSE(blocking_error(rising));
  rising[3] = never;
  EXPECT_FALSE(blocking_error(rising));
}

TEST(Blocking, TakesRoundingForAConstant) {
  std::vector<double> series(32, 1);
  for (std::size_t k = 1; k < series.size(); ++k) series[k] = just_after(series[k - 1]);
  EXPECT_EQ(blocking_error(series), 0.0);
  EXPECT_FALSE(is_drifting(series));
}

TEST(Drift, IsFoundInTrendsAndLateStartsButSeldomInNoise) {
  int false_alarms = 0;
  for (int seed = 0; seed < 300; ++seed) {
    const std::vector<double> noise = correlated(seed, 128, 0.3);
    false_alarms += static_cast<int>(is_drifting(noise));
    std::vector<double> trend = noise;
    std::vector<double> melting = noise;
    for (std::size_t k = 0; k < noise.size(); ++k) {
      trend[k] += 0.1 * static_cast<double>(k);
      if (k < 20) melting[k] -= 8;
    }
    EXPECT_TRUE(is_drifting(trend));
    EXPECT_TRUE(is_drifting(melting));
  }
  EXPECT_LE(false_alarms, 3);
}

TEST(Drift, IsSeldomFoundInSlowNoise) {
  // The last two are correlated over a tenth and a quarter of their length, too long for an error bar.
  for (const auto& [size, memory, most] :
       {std::tuple{64, 0.5, 5}, {128, 0.8, 5}, {96, 0.9, 20}, {128, 0.97, 40}}) {
    int false_alarms = 0;
    for (int seed = 0; seed < 1000; ++seed)
      false_alarms += static_cast<int>(is_drifting(correlated(seed, size, memory)));
    std::printf("%d values of memory %g: %d of 1000 said to drift\n", size, memory, false_alarms);
    EXPECT_LE(false_alarms, most);
  }
}

TEST(Drift, IsNotAStartThatTheErrorBarCovers) {
  for (int seed = 0; seed < 50; ++seed) {
    // The pressure of a lattice that melts in the first few blocks.
    std::vector<double> series = correlated(seed, 106, 0);
    for (std::size_t k = 0; k < series.size(); ++k) series[k] -= 30 * std::exp(-0.6 * static_cast<double>(k));
    EXPECT_FALSE(is_drifting(series));
    const double mean = std::accumulate(series.begin(), series.end(), 0.0) / 106;
    EXPECT_LT(std::abs(mean), 2 * blocking_error(series).value());
  }
}

TEST(BlockAverage, CountsEverySampleAndCancelsSharedNoiseInARatio) {
  const std::vector<double> shared = correlated(1, 1001, 0);
  const std::vector<double> own = correlated(2, 1001, 0);
  BlockAverage average(2);
  double sum = 0;
  for (std::size_t k = 0; k < shared.size(); ++k) {
    average.add(std::vector{3 * (10 + shared[k]) + 0.01 * own[k], 10 + shared[k]});
    sum += 10 + shared[k];
  }
  EXPECT_NEAR(average.mean(1).mean, sum / 1001, 1e-12);
  EXPECT_NEAR(average.mean(1).error.value() * std::sqrt(1001), 1, 0.35);
  EXPECT_NEAR(average.ratio(0, 1).mean, 3, 2e-4);
  EXPECT_NEAR(average.ratio(0, 1).error.value() * std::sqrt(1001), 1e-3, 3.5e-4);
}

TEST(BlockAverage, GivesNoErrorForARatioThatFewSamplesFill) {
  BlockAverage average(2);
  for (int k = 0; k < 1000; ++k) average.add(k == 500 ? std::vector{3.0, 2.0} : std::vector{0.0, 0.0});
  EXPECT_EQ(average.ratio(0, 1).mean, 1.5);
  EXPECT_FALSE(average.ratio(0, 1).error);
}

TEST(Arithmetic, PhasorFollowsTheCircle) {
  for (double turns = -2; turns < 2; turns += 1.0 / 1000) {
    const Phasor point = phasor(angle_of(turns));
    EXPECT_NEAR(point.cosine, std::cos(2 * pi * turns), 1e-6);
    EXPECT_NEAR(point.sine, std::sin(2 * pi * turns), 1e-6);
  }
}

TEST(Arithmetic, ExactSumsKeepWhatCancellationWouldLose) {
  struct Sums {
    std::vector<std::int64_t> slots = std::vector<std::int64_t>(exact_slots);
    void add(int slot, std::int64_t value) { slots.at(slot) += value; }
  };
  for (double small = -pi * 1e-290; small > -1e300; small *= 1e3) {
    Sums sums;
    for (const double value : {1.7e308, small, 0.0, -1.7e308}) add_exactly(sums, 0, value);
    EXPECT_EQ(exact_sum(sums.slots, 0), small);
  }
}

}  // namespace
}  // namespace carom::measure
