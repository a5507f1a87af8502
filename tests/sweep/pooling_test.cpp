#include "sweep/averaging.hpp"

#include <gtest/gtest.h>

#include <random>

namespace carom::sweep {
namespace {

double part(const Pooled& pooled, const char* name, const char* which) {
  return pooled.results.at(name).at(which);
}

// Replicas that give up after a fifth of the mean time would give a tenth of it, if only events counted.
TEST(Pooling, WaitingTimesGiveTheTrueMeanAndAnErrorThatFitsTheScatter) {
  std::mt19937_64 random(1);
  constexpr int sweeps = 200;
  double sum = 0;
  double squares = 0;
  double errors = 0;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    std::vector<Json> replicas;
    for (int replica = 0; replica < 400; ++replica) {
      const double wait = -50 * std::log(static_cast<double>(random() | 1) * 0x1p-64);
      replicas.push_back(wait < 10 ? Json{{"time", wait}, {"stop_time", wait}} : Json{{"time", 10.0}});
    }
    const Pooled pooled = pool(replicas, {}, {});
    sum += part(pooled, "stop_time", "mean") / sweeps;
    squares += std::pow(part(pooled, "stop_time", "mean") - 50, 2) / sweeps;
    errors += part(pooled, "stop_time", "error") / sweeps;
  }
  EXPECT_NEAR(sum, 50, 2);
  EXPECT_NEAR(errors / std::sqrt(squares), 1, 0.2);
}

Json waited(double time) { return {{"time", time}, {"stop_time", time}}; }

TEST(Pooling, WaitingTimesThatAllEndedGiveTheirMeanAndItsUsualError) {
  const Pooled pooled = pool({waited(9), waited(10), waited(11)}, {}, {});
  EXPECT_DOUBLE_EQ(part(pooled, "stop_time", "mean"), 10);
  EXPECT_DOUBLE_EQ(part(pooled, "stop_time", "error"), 1 / std::sqrt(3));
  EXPECT_TRUE(pooled.counts.empty());
}

TEST(Pooling, TwoReplicasThatAgreeByChanceGiveNoTinyError) {
  const Pooled pooled = pool({waited(10), waited(10.001)}, {}, {});
  EXPECT_NEAR(part(pooled, "stop_time", "error"), 10 / std::sqrt(2), 1e-3);
  EXPECT_TRUE(pooled.results.at("time").at("error").is_null());
  // The error that one of them knows holds for the other too.
  EXPECT_NEAR(average(std::vector<Estimate>{{10, 1}, {10.001, {}}}).error.value(), 1 / std::sqrt(2), 1e-12);
}

TEST(Pooling, InsertionsCountTheReplicasWithoutAHit) {
  const auto hits = [](double share) { return Json{{"mean", -std::log(share)}, {"error", nullptr}}; };
  const Pooled pooled = pool({{{"chemical_potential_A", hits(1e-6)}},
                              {{"chemical_potential_A", hits(3e-6)}},
                              Json::object(),
                              Json::object()},
                             {}, {});
  EXPECT_NEAR(part(pooled, "chemical_potential_A", "mean"), -std::log(1e-6), 1e-12);
  EXPECT_NEAR(part(pooled, "chemical_potential_A", "error"), std::sqrt(0.5), 1e-12);
  EXPECT_EQ(pooled.counts, (Json{{"chemical_potential_A", 2}}));
}

TEST(Pooling, ABedThatHasNotSettledIsNoRareEventAndAWallThatWasNotHitBearsNoForce) {
  StageConfig stage;
  stage.stop.emplace().at_rest = true;
  const Pooled pooled = pool({waited(7), waited(8), {{"time", 8}, {"force_z_high_z", 3}}}, stage, {});
  EXPECT_FALSE(pooled.results.contains("stop_time"));
  EXPECT_EQ(part(pooled, "force_z_high_z", "mean"), 1);
  EXPECT_EQ(pooled.counts, (Json{{"stop_time", 2}}));
}

TEST(Pooling, OtherValuesThatSomeLackHaveOnlyTheirCount) {
  StageConfig stage;
  stage.stop.emplace();
  const Pooled pooled = pool({{{"Z", 2}, {"relaxation_time", 5}}, {{"Z", 4}}}, stage, {});
  EXPECT_EQ(pooled.results, (Json{{"Z", {{"mean", 3}, {"error", nullptr}}}}));
  EXPECT_EQ(pooled.counts, (Json{{"relaxation_time", 1}, {"stop_time", 0}}));
}

}  // namespace
}  // namespace carom::sweep
