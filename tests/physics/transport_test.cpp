#include "physics/study.hpp"

// The published values and their sources are in validation/published.csv.

namespace carom::testing {
namespace {

const std::string collective = "measure.viscosity = {}\nmeasure.thermal_conductivity = {}\n";

/// Viscosity and conductivity gain precision with time and not with size, so their systems are small. That
/// and the theory's own error are what `slack` is for. Like `precision`, it is a share of the value.
void expect_enskog(const StageSummary& stage, double diameter, double mass, double temperature,
                   double precision, double slack) {
  const double eta = stage.packing_fraction;
  const double contact = (1 - eta / 2) / std::pow(1 - eta, 3);
  const double y = 4 * eta * contact;
  const double dilute = 5 * std::sqrt(mass * temperature / pi) / (16 * diameter * diameter * contact);
  // The leading factors are the higher Sonine corrections.
  const double viscosity = dilute * (1.016 * std::pow(1 + 0.4 * y, 2) + 0.611 * y * y);
  const double conductivity = 15 / (4 * mass) * dilute * (1.025 * std::pow(1 + 0.6 * y, 2) + 0.407 * y * y);
  EXPECT_TRUE(agrees(stage.measured.at("viscosity"), viscosity, precision, slack * viscosity));
  EXPECT_TRUE(
      agrees(stage.measured.at("thermal_conductivity"), conductivity, precision, slack * conductivity));
}

TEST(Transport, AtDensityOneHalfIsAsPublished) {
  const Study study("[system]\nparticles = 1372\nnumber_density = 0.5" + settle_then(6'000'000) +
                    "measure.msd = {}");
  const StageSummary& stage = study.stage();
  EXPECT_TRUE(agrees(stage.compressibility, 3.2686570, 5e-4));
  EXPECT_NEAR(stage.mean_free_time.value(), 0.13031, 0.0013);
  EXPECT_TRUE(agrees(stage.measured.at("self_diffusion"), 0.253052, 0.015, 2 * 0.0022));
}

TEST(Transport, AtDensityOneHalfFollowsEnskog) {
  const Study study("[system]\nparticles = 108\nnumber_density = 0.5" + settle_then(6'000'000) + collective);
  expect_enskog(study.stage(), 1, 1, 1, 0.03, 0.02);
}

TEST(Transport, AtDensityNineTenthsIsAsPublished) {
  const Study study("[system]\nparticles = 1372\nnumber_density = 0.9" + settle_then(3'200'000) +
                    "measure.msd = {}");
  EXPECT_TRUE(agrees(study.stage().compressibility, 10.7611872, 1e-3));
  EXPECT_TRUE(agrees(study.stage().measured.at("self_diffusion"), 0.033360, 0.03, 2 * 0.00026));
}

TEST(Transport, OfADiluteGasFollowsEnskogInAnyUnits) {
  const Study study(
      "[system]\nparticles = 128\npacking_fraction = 0.05\ntemperature = 6\n"
      "[[species]]\nname = 'A'\ndiameter = 2\nmass = 3" +
      settle_then(3'000'000) + collective);
  expect_enskog(study.stage(), 2, 3, 6, 0.035, 0.02);
}

TEST(Transport, StartsBallistic) {
  const Study study(R"(
[system]
particles = 4000
start = "fcc"
packing_fraction = 0.1
[[stage]]
time = 0.1
measure.msd = { first = 0.01, factor = 2 }
measure.self_scattering = { at = [0.1], q = 10 })");
  const Table msd = study.table("msd");
  EXPECT_EQ(msd.columns[0].values, (std::vector<double>{0, 0.01, 0.02, 0.04, 0.08}));
  // No sphere of this lattice reaches another so soon, and the drawn temperature is exact.
  EXPECT_NEAR(entry(msd, "msd", 3), 3 * 0.04 * 0.04 * 3999 / 4000, 1e-14);
  // The cosine of a unit normal deviate has a deviation of 0.45.
  EXPECT_NEAR(entry(study.table("self_scattering"), "F_s", 1), std::exp(-0.5),
              sigmas * 0.45 / std::sqrt(12'000));
}

TEST(ErrorBars, MatchTheScatterOverSeeds) {
  constexpr int seeds = 48;
  std::map<std::string, std::vector<Estimate>> results;
  for (int seed = 1; seed <= seeds; ++seed) {
    const Study study(fmt::format("seed = {}\n[system]\nparticles = 64\npacking_fraction = 0.3", seed) +
                      settle_then(120'000) + collective +
                      "measure.msd = {}\nmeasure.rdf = {}\nmeasure.Q6 = {}");
    for (const auto& [name, estimate] : study.stage().measured) results[name].push_back(estimate);
    results["Z"].push_back(study.stage().compressibility.value());
    results["P_xy"].push_back(study.stage().pressure_tensor.at("xy"));
    results["g"].push_back(estimate_in(study.table("rdf"), "g", 52));
  }
  ASSERT_EQ(results.size(), 7U);
  for (auto& [name, estimates] : results) {
    std::erase_if(estimates, [](const Estimate& one) { return !one.error || std::isnan(*one.error); });
    ASSERT_GE(estimates.size(), seeds - 4U) << name;
    const auto count = static_cast<double>(estimates.size());
    double mean = 0;
    for (const Estimate& one : estimates) mean += one.mean / count;
    double scatter = 0;
    double claimed = 0;
    for (const Estimate& one : estimates) {
      scatter += std::pow(one.mean - mean, 2) / (count - 1);
      claimed += std::pow(*one.error, 2) / count;
    }
    // The scatter of n values is itself uncertain by 1 / sqrt(2 n).
    EXPECT_NEAR(std::sqrt(scatter / claimed), 1, 3.5 / std::sqrt(2 * count)) << name;
  }
}

}  // namespace
}  // namespace carom::testing
