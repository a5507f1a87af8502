#include "physics/study.hpp"

namespace carom::testing {
namespace {

/// Two spheres in a periodic cube, with a well of depth 1 and range 1.5. The volumes are those open to their
/// separation.
struct WellPair {
  static constexpr double volume = 3.5 * 3.5 * 3.5;
  static constexpr double outside = volume - 4 * pi / 3 * 1.5 * 1.5 * 1.5;
  static constexpr double inside = volume - outside - 4 * pi / 3;
  static constexpr const char* text =
      "system = { particles = 2, box = [3.5, 3.5, 3.5], temperature = 1 }\npair = [{ steps = [[1.5, -1]] }]\n"
      "[[stage]]\ntime = 1e5\nmeasure.heat_capacity = { every = 4 }\n";
};

TEST(Interactions, APairInAWellHasItsExactCanonicalAverages) {
  constexpr double kt = 0.7;
  const Study study(
      fmt::format("{}thermostat = {{ temperature = {}, kick_rate = 0.5 }}", WellPair::text, kt));
  const double weight = WellPair::inside * std::exp(1 / kt);
  const double bound = weight / (weight + WellPair::outside);
  EXPECT_TRUE(agrees(study.stage().pair_energy, -bound / 2, 0.01));
  EXPECT_TRUE(
      agrees(study.stage().pressure, kt / WellPair::volume + kt / (weight + WellPair::outside), 0.01));
  EXPECT_TRUE(
      agrees(study.stage().measured.at("heat_capacity"), 1.5 + bound * (1 - bound) / (2 * kt * kt), 0.002));
}

TEST(Interactions, APairInAWellHasItsExactMicrocanonicalAverages) {
  const Study study(WellPair::text);
  const StageSummary& stage = study.stage();
  const double energy = 1.5 * stage.temperature.value().mean + 2 * stage.pair_energy.value().mean;
  // A pair that is free cannot reach the orbits that circle in the well, whose impact parameters are too
  // large.
  const double widest_squared = 1.5 * 1.5 * energy / (energy + 1);
  ASSERT_GT(widest_squared, 1);
  const double circling = 4 * pi / 3 * std::pow(1.5 * 1.5 - widest_squared, 1.5);
  const double weight = (WellPair::inside - circling) * std::sqrt(energy + 1);
  const double bound = weight / (weight + WellPair::outside * std::sqrt(energy));
  EXPECT_TRUE(agrees(stage.pair_energy, -bound / 2, 0.01));
  const double capacity = 1 / (1 - (energy + bound) * (bound / (energy + 1) + (1 - bound) / energy) / 3);
  EXPECT_TRUE(agrees(stage.measured.at("heat_capacity"), (capacity + 1.5) / 2, 0.002));
  EXPECT_LT(std::abs(stage.energy_change.value()), 1e-11);
}

TEST(Interactions, DimersThatPassThroughEachOtherAreAnIdealGas) {
  const Study study(R"(
system = { box = [6, 6, 6] }
pair = [{ core = 0 }]
chain = [{ count = 10, length = 2, bond = [0.5, 1.5] }]
[[stage]]
time = 4000
thermostat = { temperature = 2, kick_rate = 1 }
measure = { chain_size = { every = 1 }, bonded_clusters = {} }
)");
  const StageSummary& stage = study.stage();
  // Bond lengths are distributed as r^2.
  const double length =
      std::sqrt(0.6 * (std::pow(1.5, 5) - std::pow(0.5, 5)) / (std::pow(1.5, 3) - std::pow(0.5, 3)));
  EXPECT_TRUE(agrees(stage.measured.at("end_to_end_distance"), length, 0.002));
  EXPECT_TRUE(agrees(stage.measured.at("radius_of_gyration"), length / 2, 0.002));
  EXPECT_TRUE(agrees(stage.pressure, 10 * 2.0 / 216, 0.01));
  EXPECT_EQ(stage.measured.at("mean_bonded_cluster").mean, 2);
  EXPECT_EQ(stage.collisions, 0);
}

TEST(Interactions, HeatCapacityIsTheSlopeOfTheEnergyAlongARamp) {
  const Study study(R"(
system = { particles = 24, packing_fraction = 0.15, temperature = 2 }
pair = [{ steps = [[1.5, 3]] }]
[[stage]]
time = 20
thermostat = { temperature = 2, kick_rate = 2 }
[[stage]]
name = "steady"
time = 2000
thermostat = { temperature = 2, kick_rate = 2 }
measure.heat_capacity = { every = 0.5 }
[[stage]]
time = 2000
thermostat = { temperature = [2.4, 1.6], kick_rate = 2 }
)");
  const Table ramp = study.table("ramp");
  double squares = 0, heat = 0, binding = 0;
  for (std::size_t row = 0; row < ramp.rows(); ++row) {
    const double offset = entry(ramp, "temperature", row) - 2;
    squares += offset * offset;
    heat += offset * (entry(ramp, "kinetic_temperature", row) - 2);
    binding += offset * (entry(ramp, "pair_energy", row) - study.stage().pair_energy.value().mean);
  }
  EXPECT_NEAR(heat / squares, 1, 0.08);
  EXPECT_TRUE(
      agrees(study.summary().stages[1].measured.at("heat_capacity"), 1.5 + binding / squares, 0.01, 0.02));
  EXPECT_GT(binding / squares, 0.3);
}

}  // namespace
}  // namespace carom::testing
