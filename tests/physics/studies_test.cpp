// Swaps, insertion, and the measurements of crystals, glasses and packings.

#include <complex>

#include "physics/study.hpp"
#include "setup/geometry.hpp"

namespace carom::testing {
namespace {

TEST(Swaps, LeaveAFluidsPressureAndStructureAlone) {
  const std::string mixture =
      "system = { particles = 200, packing_fraction = 0.4 }\nspecies = [{ count = 100, diameter = 0.8, mass "
      "= 3 }, { name = 'B' }]" +
      settle_then(300000) + "measure.rdf = { bin_width = 0.1, every = 0.5 }\n";
  const Study plain(mixture);
  const Study swapped(mixture + "swap = {}");
  EXPECT_GT(swapped.stage().swap_acceptance, 0.01);
  const auto agree = [](const Estimate& a, const Estimate& b) {
    return agrees(a, b.mean, 0.02, sigmas * b.error.value());
  };
  EXPECT_TRUE(agree(swapped.stage().pressure.value(), plain.stage().pressure.value()));
  for (const char* pair : {"A-B", "B-B"}) {
    for (const std::size_t row : {10, 14})
      EXPECT_TRUE(agree(estimate_in(swapped.table("rdf"), "g", row, pair),
                        estimate_in(plain.table("rdf"), "g", row, pair)));
  }
}

TEST(Insertion, GivesNistsChemicalPotential) {
  const Study study("system = { particles = 500, number_density = 0.5 }" + settle_then(500000) +
                    "measure.chemical_potential = {}");
  // A finite box shifts it by about 1 / N.
  EXPECT_TRUE(agrees(study.stage().measured.at("chemical_potential"), 3.8161, 0.003, 0.005));
}

TEST(Crystals, LatticesHaveTheirKnownOrderAndBraggPeaks) {
  struct Known {
    const char* start;
    double q4, q6;
  };
  for (const Known known : {Known{"fcc", 0.190941, 0.574524}, {"hcp", 0.097222, 0.484762}}) {
    const Study study(fmt::format(
        "system = {{ start = '{}', cells = [4, 4, 4], packing_fraction = 0.6 }}\n[[stage]]\ntime = 1e-9\n"
        "measure = {{ crystal = {{}}, structure_factor.grid = true }}",
        known.start));
    for (const Property& property : study.result().frame(0).properties) {
      const double expected = property.name.starts_with("q4")   ? known.q4
                              : property.name.starts_with("q6") ? known.q6
                              : property.name == "solid"        ? 1
                                                                : 0;
      EXPECT_NEAR(property.values.at(17), expected, 1e-5) << property.name;
    }
    const auto particles = static_cast<double>(study.summary().particles);
    EXPECT_EQ(study.stage().measured.at("largest_cluster").mean, particles);
    EXPECT_NEAR(entry(study.table("bragg_peaks"), "S", 0) / particles, 1, 0.01);
  }
}

/// The transform of the solid, or with `as_points` of the centres, at every wave vector below `q_max`.
std::vector<std::pair<double, double>> direct_spectrum(const System& system, double q_max, bool as_points) {
  const Box& box = system.box;
  std::vector<std::pair<double, double>> spectrum;
  for (int index = 0; index < 21 * 21 * 21 / 2; ++index) {
    const std::array turns{index % 21 - 10, index / 21 % 21 - 10, index / 441 - 10};
    if (box.dimensions == 2 && turns[2] != 0) continue;
    Vec3 q{2 * pi * turns[0] / box.length.x, 0, box.dimensions == 3 ? 2 * pi * turns[2] / box.length.z : 0};
    q.y = (2 * pi * turns[1] - q.x * box.tilt.xy) / box.length.y;
    if (norm(q) > q_max) continue;
    std::complex<double> sum;
    for (std::size_t id = 0; id < system.size(); ++id) {
      const double x = norm(q) * system.radius[id];
      const double form = box.dimensions == 3 ? 3 * (std::sin(x) - x * std::cos(x)) / (x * x * x)
                                              : 2 * std::cyl_bessel_j(1, x) / x;
      sum += (as_points ? 1 : form * particle_volume(box.dimensions, system.radius[id])) *
             std::polar(1.0, dot(q, system.position[id]));
    }
    spectrum.emplace_back(norm(q),
                          std::norm(sum) / (as_points ? static_cast<double>(system.size()) : box.volume()));
  }
  return spectrum;
}

TEST(Spectra, EqualDirectSumsInATiltedBox) {
  for (const char* box : {"[6, 7, 5]", "[8, 9]"}) {
    const Study study(
        fmt::format("system = {{ particles = 40, box = {}, tilt.xy = 2 }}\nspecies = [{{ sizes = {{ "
                    "distribution = 'uniform', spread = 0.2 }} }}]\n"
                    "[[stage]]\ntime = 0.1\nframes.at = [9]\nmeasure.structure_factor = {{ grid = true, "
                    "q_max = 5, bin_width = 1, at = [9] }}\n"
                    "measure.spectral_density = {{ q_max = 2, bin_width = 0.25, at = [9] }}",
                    box));
    for (const bool as_points : {true, false}) {
      const Table table = study.table(as_points ? "structure_factor" : "spectral_density");
      const auto spectrum = direct_spectrum(study.result().frame(0).system, as_points ? 5 : 2, as_points);
      const double width = as_points ? 1 : 0.25;
      EXPECT_GE(table.rows(), 3);
      for (std::size_t row = 0; row < table.rows(); ++row) {
        double sum = 0;
        double count = 0;
        for (const auto& [q, power] : spectrum) {
          if (std::floor(q / width) != std::floor(entry(table, "q", row) / width)) continue;
          sum += power;
          ++count;
        }
        EXPECT_NEAR(entry(table, as_points ? "S" : "chi", row) * count / sum, 1, 2e-3)
            << box << " row " << row;
      }
    }
  }
}

TEST(Relaxation, OfAnIdealGasIsGaussian) {
  const Study study(
      "system = { particles = 2000, packing_fraction = 0.001 }\npair = [{ core = 0 }]\n[[stage]]\ntime = 4\n"
      "measure.relaxation = { q = [4, 2], first = 0.025, repeat = 0.1 }");
  const Table table = study.table("relaxation");
  EXPECT_EQ(table.columns[0].values, (std::vector{0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.8, 1.2, 1.6, 3.2}));
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const double lag = entry(table, "lag", row);
    EXPECT_NEAR(entry(table, "msd", row) / (3 * lag * lag), 1, 1e-3);
    EXPECT_NEAR(entry(table, "F_s", row, "q = 2"), std::exp(-2 * lag * lag), 0.03);
    EXPECT_NEAR(entry(table, "non_gaussian", row), 0, 0.06);
  }
  EXPECT_NEAR(study.stage().measured.at("relaxation_time").mean, std::sqrt(2.0) / 4, 0.01);
}

TEST(Relaxation, HasNoTimeIfTheSamplesMissTheDecay) {
  for (const std::string schedule : {"every = 4", "at = [0.1], repeat = 4"}) {
    const Study study(
        "system = { particles = 200, packing_fraction = 0.001 }\n[[stage]]\ntime = 40\nmeasure.relaxation = "
        "{ " +
        schedule + " }");
    EXPECT_FALSE(study.stage().measured.contains("relaxation_time")) << schedule;
    EXPECT_NE(study.stage().warnings.back().find("too far apart"), std::string::npos) << schedule;
  }
}

TEST(Relaxation, IndependentParticlesHaveTheSusceptibilityOfNoise) {
  const Study study(
      "system = { particles = 100, packing_fraction = 0.001 }\npair = [{ core = 0 }]\n[[stage]]\ntime = "
      "2000\n"
      "thermostat = { temperature = 1, kick_rate = 1 }\nmeasure.relaxation = { q = [6], every = 4 }");
  // Each of three cosines has a variance of a half.
  EXPECT_TRUE(agrees(estimate_in(study.table("relaxation"), "chi_4", 0), 1.0 / 6, 0.15));
}

TEST(Contacts, TheirForcesBalanceOnEveryParticle) {
  const Study study(
      "system = { particles = 60, packing_fraction = 0.3 }\nspecies = [{ count = 30, diameter = 1.4 }, { "
      "name = 'B' }]\n"
      "[[stage]]\ncompress = { until_Z = 1e3, rate = 0.02 }\n[[stage]]\ncompress = { until_Z = 1e12, rate = "
      "0.0005 }\n"
      "measure.contacts.collisions_per_particle = 3000");
  ASSERT_EQ(study.stage().warnings, std::vector<std::string>{});
  const Table contacts = study.table("contacts");
  const StoredFrame frame = study.result().frame(1);
  ASSERT_EQ(contacts.rows(), study.stage().jamming.value().contacts);
  std::vector<Vec3> net(60);
  for (std::size_t row = 0; row < contacts.rows(); ++row) {
    const auto a = static_cast<std::size_t>(entry(contacts, "first", row));
    const auto b = static_cast<std::size_t>(entry(contacts, "second", row));
    const Vec3 way = shortest_way(frame.system, a, b);
    net[a] = net[a] - entry(contacts, "force", row) / norm(way) * way;
    net[b] = net[b] + entry(contacts, "force", row) / norm(way) * way;
  }
  for (const Vec3 force : net) EXPECT_LT(norm(force), 0.02);
  const auto rattlers = std::ranges::find(frame.properties, "rattler", &Property::name);
  ASSERT_NE(rattlers, frame.properties.end());
  EXPECT_EQ(std::ranges::count(rattlers->values, 1), study.stage().jamming->rattlers);
}

}  // namespace
}  // namespace carom::testing
