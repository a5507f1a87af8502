#include <gmock/gmock.h>

#include "physics/study.hpp"

namespace carom::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

/// Enskog's, for spheres, with the higher Sonine corrections.
double enskog_conductivity(double density, double temperature, double diameter, double mass) {
  const double eta = pi / 6 * density * std::pow(diameter, 3);
  const double contact = (1 - eta / 2) / std::pow(1 - eta, 3);
  const double y = 4 * eta * contact;
  return 75 * std::sqrt(temperature / (pi * mass)) / (64 * diameter * diameter * contact) *
         (1.025 * std::pow(1 + 0.6 * y, 2) + 0.407 * y * y);
}

const std::string warm_slit = R"(
[system]
particles = 250
packing_fraction = 0.2
aspect = [4, 1, 1]
boundary = ["wall", "periodic", "periodic"]
)";

TEST(Conduction, FollowsEnskogAtTheStateInTheMiddleInAnyUnits) {
  const Study study(warm_slit +
                    "temperature = 6\n[[species]]\nname = 'A'\ndiameter = 2\nmass = 3\n"
                    "[every_stage]\nwall_temperature = { x_low = 3, x_high = 9 }" +
                    settle_then(1'500'000) +
                    "measure.thermal_conductivity = {}\nmeasure.density_profile = { bin_width = 8.75 }");
  const auto& measured = study.stage().measured;
  const double density = measured.at("middle_density").mean;
  const double temperature = measured.at("middle_temperature").mean;
  const double enskog = enskog_conductivity(density, temperature, 2, 3);
  EXPECT_TRUE(agrees(measured.at("thermal_conductivity"), enskog, 0.04, 0.02 * enskog));
  EXPECT_THAT(study.stage().warnings, ::testing::Not(Contains(HasSubstr("conductivity"))));

  // The profile's bins are fifths of the slit, to a part in a thousand.
  const Table profile = study.table("density_profile");
  double of_profile = 0;
  for (std::size_t row = 1; row < 4; ++row) of_profile += entry(profile, "density", row, "all") / 3;
  EXPECT_NEAR(density, of_profile, 0.002 * density);
  // Carnahan and Starling tie the two to the pressure on the walls.
  const double eta = pi / 6 * density * 8;
  const double pressure =
      density * temperature * (1 + eta + eta * eta - std::pow(eta, 3)) / std::pow(1 - eta, 3);
  EXPECT_NEAR(study.stage().wall_pressure.at("x_low").mean, pressure, 0.02 * pressure);
}

TEST(Conduction, GivesNoValueIfTheGradientIsNoise) {
  const Study study(warm_slit + "[every_stage]\nwall_temperature = { x_low = 1.001, x_high = 1 }" +
                    settle_then(60'000) + "measure.thermal_conductivity = {}");
  EXPECT_FALSE(study.stage().measured.contains("thermal_conductivity"));
  EXPECT_THAT(study.stage().warnings, Contains(HasSubstr("lost in the noise")));
}

TEST(Conduction, WarnsOfAGasThatIsTooThinForItsSlit) {
  const Study study(
      "system = { dimensions = 2, particles = 20, box = [20, 20], boundary = ['periodic', 'wall'] }\n"
      "[[stage]]\ntime = 1\nwall_temperature = { y_low = 2, y_high = 1 }\nmeasure.thermal_conductivity = {}");
  EXPECT_THAT(study.stage().warnings, Contains(HasSubstr("widen the slit")));
}

TEST(Conduction, IsRefusedByNameWhereItWouldMeanNothing) {
  const std::string walls = "wall_temperature = { x_low = 2, x_high = 1 }\n";
  for (const auto& one : std::vector<std::pair<std::string, const char*>>{
           {"", "a hot and a cold wall"},
           {"wall_temperature = { x_high = 2 }", "face each other"},
           {"wall_temperature = { x_low = 2, x_high = 2 }", "differ in temperature"},
           {walls + "restitution = 0.9", "lose energy"},
           {walls + "friction = 0.1", "lose energy"},
           {walls + "thermostat = { temperature = 1, kick_rate = 1 }", "a thermostat"},
           {walls + "langevin = { temperature = 1, damping_rate = 1 }", "a solvent"},
           {walls + "wall.x_low.velocity = [0, 1, 0]", "a moving wall"},
           {walls + "force.A = [0, 1, 0]", "a force"},
           {walls + "gravity = [-1, 0, 0]", "gravity"},
           {walls + "[[obstacle]]\nshape = 'sphere'\ndiameter = 2", "obstacles"}}) {
    EXPECT_THAT(
        [&] { Study(warm_slit + "[[stage]]\ntime = 1\nmeasure.thermal_conductivity = {}\n" + one.first); },
        ::testing::ThrowsMessage<InputError>(
            ::testing::AllOf(HasSubstr("measure.thermal_conductivity"), HasSubstr(one.second))));
  }
}

}  // namespace
}  // namespace carom::testing
