#include <algorithm>
#include <numeric>

#include "physics/study.hpp"

namespace carom::testing {
namespace {

double twice_kinetic_energy(const System& system) {
  double sum = 0;
  for (std::size_t id = 0; id < system.size(); ++id)
    sum += system.mass[id] * dot(system.velocity[id], system.velocity[id]);
  return sum;
}

TEST(Granular, CoolingFollowsHaffsLaw) {
  const Study study(R"(
[system]
particles = 16000
packing_fraction = 0.02
[[stage]]
collisions_per_particle = 5
[[stage]]
time = 240
restitution = 0.9
frames = { every = 40 })");
  const double eta = 0.02;
  const double collision_rate = 24 * eta / std::sqrt(pi) * (1 - eta / 2) / std::pow(1 - eta, 3);
  const double cooling_rate = (1 - 0.9 * 0.9) / 3 * collision_rate;
  const Table frames = study.result().observables();
  for (std::size_t k = 1; k <= 6; ++k) {
    const double expected = std::pow(1 + cooling_rate * 40 * static_cast<double>(k) / 2, -2);
    // About 3e5 collisions, whose losses have a deviation equal to their mean, leave 0.4% of noise.
    EXPECT_NEAR(entry(frames, "temperature", frames.rows() - 7 + k) / expected, 1, sigmas * 0.004) << k;
  }
}

TEST(Granular, TimeKeepsAdvancingWhereCollapseWouldStopIt) {
  const Study study(
      "[system]\nparticles = 1000\npacking_fraction = 0.3\n[[stage]]\ntime = 200\nrestitution = 0.3");
  EXPECT_EQ(study.stage().time, 200);
  EXPECT_LT(study.stage().final_temperature, 1e-2);
  EXPECT_LT(study.stage().worst_overlap.value(), 1e-10);
}

TEST(Granular, TemperatureStaysThatOfTheVelocitiesThrough25Decades) {
  const Study study(R"(
[system]
particles = 100
packing_fraction = 0.1
[[stage]]
time = 1e15
restitution = 0.9
measure.rdf = {}
measure.msd = {}
measure.temperature_profile = { at = [1e15], bin_width = 100 })");
  const double temperature = study.stage().final_temperature;
  EXPECT_LT(temperature, 1e-25);
  EXPECT_GT(temperature, 0);
  // By now the rounding of the total momentum is a drift that matters.
  System last = study.last_frame();
  const Vec3 drift = 0.01 * std::accumulate(last.velocity.begin(), last.velocity.end(), Vec3{});
  for (Vec3& velocity : last.velocity) velocity = velocity - drift;
  EXPECT_NEAR(twice_kinetic_energy(last) / (3 * 99) / temperature, 1, 1e-12);
  EXPECT_LT(study.stage().worst_overlap.value(), 1e-10);
  EXPECT_LT(study.table("rdf").samples, 200);
}

TEST(Mixture, ElasticCollisionsRestoreEquipartition) {
  const Study study(R"(
[system]
particles = 1000
packing_fraction = 0.2
[[species]]
name = "light"
number_fraction = 0.5
[[species]]
name = "heavy"
number_fraction = 0.5
mass = 10
[[stage]]
collisions_per_particle = 15
restitution = 0.6
[[stage]]
name = "relax"
collisions_per_particle = 100
measure.temperature_profile = { at = [1e9], bin_width = 100 }
[[stage]]
collisions = 700000
measure.temperature_profile = { bin_width = 100 })");
  const Table cooled = study.result().measurement("relax", "temperature_profile");
  EXPECT_GT(entry(cooled, "temperature", 0, "heavy"), 1.5 * entry(cooled, "temperature", 0, "light"));
  // With no total momentum, each particle lacks its share of the centre of mass's energy.
  for (const auto& [label, mass] : {std::pair{"light", 1.0}, {"heavy", 10.0}})
    EXPECT_TRUE(agrees(estimate_in(study.table("temperature_profile"), "temperature", 0, label),
                       study.stage().final_temperature * (1 - mass / 5500), 0.005));
}

TEST(Thermostat, KicksAtItsRateAndKeepsDisksInTheirPlane) {
  const std::string bath = "thermostat = { temperature = 1, kick_rate = 0.7 }\n";
  const Study study("[system]\ndimensions = 2\nparticles = 400\npacking_fraction = 0.2\ntemperature = 9\n" +
                    ("[[stage]]\ntime = 30\n" + bath) + "[[stage]]\ntime = 1000\n" + bath);
  const double kicks = 400 * 0.7 * 1000;
  EXPECT_NEAR(static_cast<double>(study.stage().kicks), kicks, sigmas * std::sqrt(kicks));
  EXPECT_TRUE(agrees(study.stage().temperature, 1, 0.005));
  const System last = study.last_frame();
  EXPECT_NEAR(twice_kinetic_energy(last) / 2 / 400, 1, sigmas / std::sqrt(400));
  for (std::size_t id = 0; id < last.size(); ++id) {
    EXPECT_EQ(last.position[id].z, 0);
    EXPECT_EQ(last.velocity[id].z, 0);
  }
}

TEST(Gravity, AGasOnAWarmFloorIsBarometric) {
  const std::string driving = "gravity = [0, 0, -0.25]\nwall_temperature = { z_low = 2 }\n";
  const Study study(
      "[system]\nparticles = 300\nbox = [40, 40, 80]\nboundary = ['periodic', 'periodic', 'wall']\n"
      "[[species]]\nname = 'A'\nmass = 2\n" +
      ("[[stage]]\ntime = 1000\n" + driving) + "[[stage]]\ntime = 20000\n" + driving +
      "measure.density_profile = { every = 2, bin_width = 1 }\nmeasure.temperature_profile = { every = 2, "
      "bin_width = 4 }");
  // The floor bears the weight exactly, but for the momentum that the gas has at the end.
  EXPECT_NEAR(study.stage().wall_pressure.at("z_low").mean / (300 * 2 * 0.25 / 1600), 1, 1e-4);
  for (std::size_t row = 0; row < 4; ++row)
    EXPECT_TRUE(agrees(estimate_in(study.table("temperature_profile"), "temperature", row), 2, 0.01));

  // The chemical potential and m g z add up to a constant. At these densities two virial terms are enough.
  const Table profile = study.table("density_profile");
  const auto activity = [&](std::size_t row) {
    const Estimate density = estimate_in(profile, "density", row);
    const double eta = pi / 6 * density.mean;
    const double factor = std::exp(8 * eta + 15 * eta * eta + 2 * 0.25 * entry(profile, "z", row) / 2);
    return Estimate{density.mean * factor, *density.error * factor};
  };
  const Estimate reference = activity(3);
  for (std::size_t row = 5; row < 20; row += 2)
    EXPECT_TRUE(agrees(activity(row), reference.mean, 0.03, sigmas * *reference.error)) << row;
}

std::string giant_among(int small) {
  return fmt::format(
      "[system]\nparticles = {}\npacking_fraction = 0.2\n"
      "[[species]]\nname = 'giant'\ncount = 1\ndiameter = 20\nmass = 8000\n"
      "[[species]]\nname = 'small'\ncount = {}\n",
      small + 1, small);
}

TEST(WideSizeRatios, OneGiantMeetsTwentyThousandSmallSpheres) {
  const Study study(giant_among(20000) +
                    "[[stage]]\ntime = 2\nmeasure.rdf = { at = [2], range = 11, bin_width = 0.5 }");
  EXPECT_LT(study.stage().worst_overlap.value(), 1e-10);
  const Table rdf = study.table("rdf");
  EXPECT_EQ(entry(rdf, "g", 20, "giant-small"), 0);
  EXPECT_GT(entry(rdf, "g", 21, "giant-small"), 1);
}

TEST(WideSizeRatios, RunAlikeOnBothEngines) {
  const std::string lognormal =
      "[system]\nparticles = 600\npacking_fraction = 0.25\n"
      "[[species]]\nname = 'A'\nsizes = { distribution = 'lognormal', spread = 0.85 }\n";
  for (const auto& [system, ratio] : {std::pair{giant_among(600), 20}, {lognormal, 50}}) {
    const std::string text = system + "[[stage]]\ncollisions = 600\nmeasure.Q6 = {}";
    const Study rounds(text);
    const std::vector<double> radii = rounds.last_frame().radius;
    EXPECT_GE(std::ranges::max(radii), ratio * std::ranges::min(radii));
    EXPECT_LT(rounds.stage().worst_overlap.value(), 1e-10);
    const Study argmin(text, EngineKind::argmin);
    EXPECT_EQ(argmin.summary().digest, rounds.summary().digest);
    EXPECT_EQ(argmin.stage().measured, rounds.stage().measured);
  }
}

}  // namespace
}  // namespace carom::testing
