#include <gmock/gmock.h>

#include "physics/study.hpp"

// The published values and their sources are in validation/published.csv.

namespace carom::testing {
namespace {

/// Fluids of N particles have a Z that is lower than the infinite system's by about this over N, at most.
constexpr double finite_size = 3;

TEST(Pressure, OfTheSphereFluidIsAsPublished) {
  for (const auto& [density, z] :
       {std::pair{0.1, 1.2397243}, {0.3, 1.968242}, {0.5, 3.269361}, {0.7, 5.72686}, {0.9, 10.76295}}) {
    const Study study(fmt::format("[system]\nparticles = 2000\nnumber_density = {}", density) +
                      settle_then(700'000));
    EXPECT_TRUE(agrees(study.stage().compressibility, z, 2e-3, finite_size * density / 2000));
    EXPECT_LT(std::abs(study.stage().energy_change.value()), 1e-12);
    EXPECT_LT(study.stage().worst_overlap.value(), 1e-12);
  }
}

TEST(Pressure, OfTheFccCrystalIsAsPublished) {
  for (const auto& [density, z] : {std::pair{1.1, 13.2659}, {1.2, 19.4676}}) {
    const Study study(fmt::format("[system]\nparticles = 2048\nstart = 'fcc'\nnumber_density = {}", density) +
                      settle_then(700'000));
    EXPECT_TRUE(agrees(study.stage().compressibility, z, 2e-3, 0.001 + finite_size / 2048));
  }
}

TEST(Pressure, OfTheDiskFluidIsAsPublished) {
  for (const auto& [density, z] : {std::pair{0.4, 2.1514393}, {0.6, 3.663691}, {0.8, 7.476491}}) {
    const Study study(
        fmt::format("[system]\ndimensions = 2\nparticles = 1500\nnumber_density = {}", density) +
        settle_then(1'000'000));
    EXPECT_TRUE(agrees(study.stage().compressibility, z, 2e-3, finite_size * density / 1500));
  }
}

TEST(Pressure, Of72DisksIsAsPublished) {
  const Study study("[system]\ndimensions = 2\nparticles = 72\npacking_fraction = 0.65" +
                    settle_then(2'000'000));
  EXPECT_TRUE(agrees(study.stage().pressure, 6.901074, 1.5e-3));
}

TEST(Pressure, OfAMixtureFollowsBmcsl) {
  const Study study(R"(
[system]
particles = 1500
packing_fraction = 0.35
[[species]]
name = "large"
number_fraction = 0.2
mass = 4
[[species]]
name = "small"
number_fraction = 0.8
diameter = 0.5)" + settle_then(700'000));
  const auto moment = [](int power) { return 0.2 + 0.8 * std::pow(0.5, power); };
  const double eta = 0.35;
  const double z =
      1 / (1 - eta) + 3 * eta / std::pow(1 - eta, 2) * moment(1) * moment(2) / moment(3) +
      eta * eta * (3 - eta) / std::pow(1 - eta, 3) * std::pow(moment(2), 3) / std::pow(moment(3), 2);
  // The formula reduces to Carnahan and Starling's, which is itself 0.3% low here.
  EXPECT_TRUE(agrees(study.stage().compressibility, z, 2e-3, 0.004 * z));
}

/// The value at the edge of a bin away from the next one, for a logarithm that is nearly straight.
Estimate at_contact(const Table& table, const std::string& name, std::size_t row, std::size_t next,
                    const std::string& label = "all") {
  const Estimate first = estimate_in(table, name, row, label);
  const Estimate second = estimate_in(table, name, next, label);
  const double value = first.mean * std::sqrt(first.mean / second.mean);
  return {value, value * std::hypot(1.5 * *first.error / first.mean, 0.5 * *second.error / second.mean)};
}

TEST(Pressure, FollowsFromTheContactValueOfG) {
  for (const int dimensions : {2, 3}) {
    const Study study(
        fmt::format("[system]\ndimensions = {}\nparticles = 1000\nnumber_density = 0.6", dimensions) +
        settle_then(800'000) + "measure.rdf = { every = 0.1, range = 1.5, bin_width = 0.02 }");
    const Table rdf = study.table("rdf");
    EXPECT_EQ(entry(rdf, "g", 49), 0);
    const double second_virial = dimensions == 3 ? 2 * pi / 3 : pi / 2;
    const Estimate z = study.stage().compressibility.value();
    EXPECT_TRUE(
        agrees(at_contact(rdf, "g", 50, 51), (z.mean - 1) / (second_virial * 0.6), 0.008, z.error.value()));
  }
}

TEST(Pressure, OnAWallIsTheContactDensityOfEverySpeciesAtItsOwnRadius) {
  const Study study(R"(
[system]
particles = 1000
box = [20, 20, 5]
boundary = ["periodic", "periodic", "wall"]
temperature = 2
[[species]]
name = "large"
number_fraction = 0.5
[[species]]
name = "small"
number_fraction = 0.5
diameter = 0.6)" + settle_then(1'000'000) +
                    "measure.density_profile = { every = 0.05, bin_width = 0.02 }");
  const Table profile = study.table("density_profile");
  Estimate contact{0, 0.0};
  for (const auto& [label, row] : {std::pair{"large", 25}, {"small", 15}}) {
    EXPECT_EQ(entry(profile, "density", row - 1, label), 0);
    EXPECT_EQ(entry(profile, "density", 250 - row, label), 0);
    for (const auto& [first, next] : {std::pair{row, row + 1}, {249 - row, 248 - row}}) {
      const Estimate own = at_contact(profile, "density", first, next, label);
      contact = {contact.mean + own.mean / 2, std::hypot(*contact.error, *own.error / 2)};
    }
  }
  for (const char* wall : {"z_low", "z_high"}) {
    const Estimate pressure = study.stage().wall_pressure.at(wall);
    EXPECT_TRUE(agrees(Estimate{2 * contact.mean, std::hypot(2 * *contact.error, pressure.error.value())},
                       pressure.mean, 0.012));
  }
}

TEST(Pressure, IsSaidToDriftWhileALatticeMeltsAndNotAfterwards) {
  const Study study(R"(
[system]
particles = 2048
start = "fcc"
packing_fraction = 0.48
[[stage]]
time = 8
[[stage]]
time = 20
[[stage]]
time = 8)");
  const auto drift = ::testing::Contains(::testing::HasSubstr("drift"));
  EXPECT_THAT(study.summary().stages.front().warnings, drift);
  EXPECT_THAT(study.stage().warnings, ::testing::Not(drift));
}

}  // namespace
}  // namespace carom::testing
