// Every stage ends, or stops with its cause.

#include <random>

#include "setup/geometry.hpp"
#include "simulation/quick_overlap.hpp"
#include "simulation/results.hpp"

namespace carom::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

using Endings = RunFixture;

TEST_F(Endings, AFewParticlesJamInABox) {
  EXPECT_THAT(
      [&] {
        run(R"(
      system = { particles = 8, packing_fraction = 0.05, boundary = ["wall", "wall", "wall"] }
      stage = [{ compress = { packing_fraction = 0.7 } }])");
      },
      ThrowsMessage<RunError>(
          AllOf(HasSubstr("jammed at packing fraction 0.52359"), HasSubstr("target 0.7"))));
}

TEST_F(Endings, ALongCoolingStopsWithItsCause) {
  EXPECT_THAT(
      [&] {
        run(R"(
      system = { particles = 256, packing_fraction = 0.05 }
      stage = [{ collisions_per_particle = 1000, restitution = 0.7 }])");
      },
      ThrowsMessage<RunError>(HasSubstr("have cooled")));
  const ResultReader result(output);
  EXPECT_NEAR(result.summary().stages.at(0).final_temperature / thermal_temperature(result.frame(0).system),
              1, 1e-9);
}

TEST_F(Endings, AVeryHotWallRuns) {
  const Summary summary = run(R"(
      system = { particles = 20, packing_fraction = 0.2, boundary = ["periodic", "periodic", "wall"] }
      stage = [{ collisions = 3000, wall_temperature = { z_low = 1e30 } }])");
  EXPECT_EQ(summary.stages.at(0).collisions, 3000);
  EXPECT_NEAR(std::log10(summary.stages.at(0).final_temperature), 30, 0.5);
}

TEST_F(Endings, APackingThatIsNotRigidSaysSo) {
  const std::string config = R"(
      system = { particles = 100, packing_fraction = 0.3 }
      stage = [{ compress = { until_Z = 1e13, rate = 0.002 } }, { collisions_per_particle = 200 }])";
  const Summary summary = run(config);
  EXPECT_EQ(summary.stages[0].jamming.value().contacts, 0);
  EXPECT_THAT(warnings, ContainsRegex("not rigid: it has 0 contacts, and the isostatic count .* is 298"));
  EXPECT_NEAR(summary.stages[1].temperature.value().mean, 1, 1e-6);
}

TEST_F(Endings, AStageThatWouldTakeAgesSaysSo) {
  std::atomic<bool> stop = false;
  options.stop = &stop;
  options.progress = [&](const RunProgress& progress) { stop = progress.collisions > 100'000; };
  EXPECT_FALSE(run("system = { particles = 8, packing_fraction = 0.3 }\nstage = [{ time = 1e15 }]").finished);
  EXPECT_THAT(warnings, HasSubstr("may never finish"));
}

TEST_F(Endings, ARigidPackingDoesNot) {
  const Summary summary = run(R"(
      system = { particles = 32, packing_fraction = 0.7, start = "fcc" }
      stage = [{ compress = { until_Z = 1e8, rate = 0.01 } }])");
  EXPECT_EQ(summary.stages[0].jamming.value().contacts, 6 * 32);
  EXPECT_EQ(warnings, "");
}

TEST(QuickOverlap, HasTheBitsOfTheGeneralSearch) {
  std::mt19937 random(1);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  int served = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    System system;
    Box& box = system.box;
    box.dimensions = 2 + trial % 2;
    for (int axis = 0; axis < box.dimensions; ++axis) {
      box.walled[axis] = random() % 3 == 0;
      box.length[axis] = between(2, 7);
    }
    for (int i = 0; i < 60; ++i) {
      const double radius = system.radius.emplace_back(between(0.2, 0.5));
      Vec3& position = system.position.emplace_back();
      for (int axis = 0; axis < box.dimensions; ++axis) {
        const double margin = box.walled[axis] ? 0.9 * radius : -0.1;
        position[axis] = between(margin, box.length[axis] - margin);
      }
    }
    const std::optional<double> quick = quick_worst_overlap(system);
    if (!quick) continue;
    ASSERT_EQ(*quick, worst_overlap(system).relative) << trial;
    ++served;
  }
  EXPECT_GT(served, 1000);
}

}  // namespace
}  // namespace carom::testing
