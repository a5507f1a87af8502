#include <gtest/gtest.h>

#include "measure/bench.hpp"
#include "measure/motion/windows.hpp"
#include "measure/table_lookup.hpp"

namespace carom::measure {
namespace {

using testing::entry;

constexpr Box cube{3, {2, 2, 2}, {}};

TEST(Displacements, AreRelativeToTheCentreOfMass) {
  const System start = scattered(cube, 30, 1);
  System later = start;
  Vec3 drift;
  for (std::size_t id = 0; id < start.size(); ++id) {
    later.position[id] = start.position[id] + start.velocity[id] + Vec3{100, 0, -7};
    drift = drift + start.mass[id] / 50 * start.velocity[id];
  }
  double squares = 0;
  double along_y_of_b = 0;
  double cosines = 0;
  for (std::size_t id = 0; id < start.size(); ++id) {
    const Vec3 step = start.velocity[id] - drift;
    squares += dot(step, step) / 30;
    along_y_of_b += start.species[id] * step.y * step.y / 10;
    cosines += (std::cos(1.5 * step.x) + std::cos(1.5 * step.y) + std::cos(1.5 * step.z)) / 90;
  }

  const Bench bench(start);
  const ObservablePointer msd = bench.make(describe_msd({}));
  const ObservablePointer scattering = bench.make(describe_self_scattering({{}, 1.5}));
  for (Observable* observable : {msd.get(), scattering.get()}) {
    bench.show(*observable, start, 0);
    bench.show(*observable, later, 1);
  }
  EXPECT_EQ(entry(msd->table(), "msd", 0), 0);
  EXPECT_NEAR(entry(msd->table(), "msd", 1), squares, 1e-12);
  EXPECT_NEAR(entry(msd->table(), "msd_y", 1, "B"), along_y_of_b, 1e-12);
  EXPECT_EQ(entry(scattering->table(), "F_s", 0), 1);
  EXPECT_NEAR(entry(scattering->table(), "F_s", 1), cosines, 1e-6);
}

/// Moves particles with a velocity that keeps this share of itself at each step of length 0.5.
Estimate diffusion_with(double memory, const Box& box, int steps) {
  System system = scattered(box, 90, 1);
  system.mass.assign(90, 1);
  Random random(2, 0, 0);
  const Bench bench(system);
  const ObservablePointer diffusion = bench.make(describe_self_diffusion(), 0.5);
  for (int step = 0; step <= steps; ++step) {
    bench.show(*diffusion, system, 0.5 * step);
    for (std::size_t id = 0; id < system.size(); ++id) {
      for (int axis = 0; axis < 3; ++axis) {
        if (!box.periodic(axis)) continue;
        double& speed = system.velocity[id][axis];
        speed = memory * speed + std::sqrt(1 - memory * memory) * random.normal();
        system.position[id][axis] += 0.5 * speed;
      }
    }
  }
  return diffusion->scalar().value();
}

TEST(SelfDiffusion, FindsTheLongTimeSlopeAlongThePeriodicAxes) {
  for (const Box& box : {cube, Box{3, {2, 2, 2}, {false, false, true}}}) {
    const Estimate found = diffusion_with(0.6, box, 2048);
    // The centre of mass takes one particle's share.
    EXPECT_NEAR(found.mean, 0.25 * 1.6 / 0.4 * 89 / 90, 4 * found.error.value());
    EXPECT_LT(found.error.value(), 0.05);
  }
}

TEST(SelfDiffusion, HasNoErrorBarWhileTheMotionIsBallistic) {
  EXPECT_FALSE(diffusion_with(1, cube, 512).error);
}

TEST(Plateau, CountsASlightChangeIntoTheErrorAndRefusesALargeOne) {
  const auto ending_at = [](double last) {
    const std::vector<Windows::Slope> levels{
        {1, 160, {}, {0.5, 1e-5}}, {4, 40, {}, {1, 1e-4}}, {16, 10, {}, {last, 1e-3}}, {64, 2, {}, {9, {}}}};
    return plateau(levels, 0).value();
  };
  EXPECT_EQ(ending_at(1.001), (Estimate{1.001, 1e-3}));
  EXPECT_NEAR(ending_at(1.05).error.value(), 0.05, 1e-4);
  EXPECT_EQ(ending_at(1.3), (Estimate{1.3, std::nullopt}));
}

TEST(Helfand, RecoversKnownCoefficientsUnderASteadyFluxWithHonestErrors) {
  const Bench bench(scattered(cube, 11, 1));
  constexpr double temperature = 3;
  constexpr int seeds = 60;
  double squared_deviations = 0;
  double relative_sum = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const std::array<ObservablePointer, 2> both{bench.make(describe_viscosity({})),
                                                bench.make(describe_thermal_conductivity({}))};
    Random random(seed, 0, 0);
    Moment moment;
    Integrals& sums = moment.totals.integrals;
    for (; moment.time <= 1024; ++moment.time) {
      for (const auto& observable : both) observable->sample(moment);
      for (int k = 0; k < 3; ++k) {
        sums.kinetic[k] += 10 * temperature;
        sums.kinetic[3 + k] += 3 * random.normal();
        sums.virial[3 + k] += 4 * random.normal() + 1;
        sums.energy_current[k] += 2 * random.normal() - 0.5;
      }
    }
    const std::array exact{25 / (2 * 8 * temperature), 4 / (2 * 8 * temperature * temperature)};
    for (std::size_t k = 0; k < 2; ++k) {
      const Estimate found = both[k]->scalar().value();
      squared_deviations += std::pow((found.mean - exact[k]) / found.error.value(), 2);
      relative_sum += found.mean / exact[k];
    }
  }
  // Each estimate is good to about 10%.
  EXPECT_NEAR(relative_sum / (2 * seeds), 1, 0.035);
  EXPECT_NEAR(std::sqrt(squared_deviations / (2 * seeds)), 1, 0.25);
}

}  // namespace
}  // namespace carom::measure
