#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>

#include "measure/bench.hpp"
#include "measure/profiles/profile_bins.hpp"
#include "measure/structure/cell_list.hpp"
#include "measure/table_lookup.hpp"
#include "measure/work/bonds.hpp"

namespace carom::measure {
namespace {

using testing::entry;
constexpr double turn = 2 * std::numbers::pi;

const std::vector<Box> boxes{{3, {5, 5, 5}, {}},
                             {3, {3, 9, 4}, {}},
                             {3, {6, 7, 1.5}, {false, false, true}},
                             {3, {4, 5, 6}, {true, true, true}},
                             {2, {9, 14, 0}, {}},
                             {2, {12, 2, 0}, {false, true, false}}};

/// From one particle to every image of the others within two boxes, shortest first.
std::vector<Vec3> bonds_from(const System& system, std::size_t from) {
  const Box& box = system.box;
  std::vector<Vec3> bonds;
  for (int image = 0; image < 125; ++image) {
    const Wraps wraps{image % 5 - 2, image / 5 % 5 - 2, image / 25 - 2};
    if (std::ranges::any_of(std::array{0, 1, 2},
                            [&](int axis) { return wraps[axis] != 0 && !box.periodic(axis); }))
      continue;
    for (const Vec3 position : system.position)
      bonds.push_back(unwrap(box, position, wraps) - system.position[from]);
  }
  std::partial_sort(bonds.begin(), bonds.begin() + 13, bonds.end(),
                    [](Vec3 a, Vec3 b) { return dot(a, a) < dot(b, b); });
  return {bonds.begin() + 1, bonds.begin() + 13};
}

TEST(Rdf, CountsThePairsThatADoubleLoopDoes) {
  for (const Box& box : boxes) {
    if (box.has_walls()) continue;
    System system = scattered(box, 150, 1);
    for (std::size_t id = 0; id < system.size(); ++id) system.position[id].x += box.length.x * (id % 7 - 3.0);
    const Bench bench(system);
    const ObservablePointer rdf = bench.make(describe_rdf({{}, 0.25, 100.0}));
    const Table table = bench.once(rdf, system);
    ASSERT_EQ(table.rows(), static_cast<std::size_t>(box.length.x / 2 / 0.25));
    EXPECT_TRUE(rdf->warning());

    std::vector<std::array<double, 3>> counts(100);
    for (std::size_t a = 0; a < system.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        Vec3 apart = system.position[a] - system.position[b];
        for (int axis = 0; axis < box.dimensions; ++axis)
          apart[axis] = std::remainder(apart[axis], box.length[axis]);
        ++counts[static_cast<std::size_t>(norm(apart) / 0.25)][system.species[a] + system.species[b]];
      }
    }
    for (std::size_t bin = 0; bin < table.rows(); ++bin) {
      const double r = entry(table, "r", bin);
      const double shell =
          turn * 0.25 * (box.dimensions == 2 ? r : 2 * r * r + 0.25 * 0.25 / 6) / box.volume();
      const auto [aa, ab, bb] = counts[bin];
      EXPECT_NEAR(entry(table, "g", bin) * shell * 150 * 150 / 2, aa + ab + bb, 1e-8);
      EXPECT_NEAR(entry(table, "g", bin, "A-A") * shell * 100 * 100 / 2, aa, 1e-8);
      EXPECT_NEAR(entry(table, "g", bin, "A-B") * shell * 100 * 50, ab, 1e-8);
      EXPECT_NEAR(entry(table, "g", bin, "B-B") * shell * 50 * 50 / 2, bb, 1e-8);
    }
  }
}

TEST(Rdf, IsOneForAnIdealGasBetweenWallsToo) {
  for (const Box& box : boxes) {
    const Bench bench(scattered(box, 300, 0));
    const ObservablePointer rdf = bench.make(describe_rdf({{}, 0.1, 3.0}));
    for (int seed = 0; seed < 64; ++seed) bench.show(*rdf, scattered(box, 300, seed));
    const Table table = rdf->table();
    for (std::size_t bin = 4; bin < table.rows(); ++bin)
      EXPECT_NEAR(entry(table, "g", bin, "A-B"), 1, 4.5 * entry(table, "g_error", bin, "A-B")) << bin;
  }
}

TEST(StructureFactor, EqualsTheDirectSumOverSparseShells) {
  const Box box{3, {5, 6, 7}, {}};
  const System system = scattered(box, 700, 2);
  const Bench bench(system);
  const Table table = bench.once(bench.make(describe_structure_factor({{}, 2.5, 0.1})), system);
  ASSERT_GE(table.rows(), 9U);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    double waves = 0;
    double total = 0;
    double mixed = 0;
    for (int k = 0; k < 343; ++k) {
      const std::array n{k % 7 - 3, k / 7 % 7 - 3, k / 49 - 3};
      const Vec3 q{turn * n[0] / 5, turn * n[1] / 6, turn * n[2] / 7};
      if (std::ceil(norm(q) / 0.1) != std::ceil(entry(table, "q", row) / 0.1)) continue;
      std::array<std::complex<double>, 2> density;
      for (std::size_t id = 0; id < system.size(); ++id)
        density[system.species[id]] += std::polar(1.0, dot(q, system.position[id]));
      ++waves;
      total += std::norm(density[0] + density[1]) / 700;
      mixed += std::real(density[0] * std::conj(density[1])) / std::sqrt(466 * 234);
    }
    EXPECT_NEAR(entry(table, "S", row), total / waves, 1e-4) << row;
    EXPECT_NEAR(entry(table, "S", row, "A-B"), mixed / waves, 1e-4) << row;
  }
}

TEST(StructureFactor, IsOneForAnIdealGasInEveryBox) {
  for (const Box& box : boxes) {
    const Bench bench(scattered(box, 90, 0));
    const ObservablePointer factor = bench.make(describe_structure_factor({{}, 12.0, 3.0}));
    for (int seed = 0; seed < 256; ++seed) bench.show(*factor, scattered(box, 90, seed));
    const Table table = factor->table();
    ASSERT_EQ(table.rows(), 4U);
    for (std::size_t row = 0; row < table.rows(); ++row)
      for (const auto& [label, value] : {std::pair{"all", 1}, {"B-B", 1}, {"A-B", 0}})
        EXPECT_NEAR(entry(table, "S", row, label), value, 4.5 * entry(table, "S_error", row, label));
  }
}

TEST(BondOrder, HasTheKnownValuesInOneCellOfALattice) {
  System fcc = scattered({3, {2, 2, 2}, {}}, 4, 0);
  fcc.position = {{0, 0, 0}, {1, 1, 0}, {1, 0, 1}, {0, 1, 1}};
  const Bench cubic(fcc);
  EXPECT_NEAR(entry(cubic.once(cubic.make(describe_q6({})), fcc), "Q6", 0), 0.574524, 1e-6);

  System hex = scattered({2, {1, std::sqrt(3), 0}, {}}, 2, 0);
  hex.position = {{0, 0, 0}, {0.5, std::sqrt(0.75), 0}};
  const Bench planar(hex);
  EXPECT_NEAR(entry(planar.once(planar.make(describe_psi6({})), hex), "psi6", 0), 1, 1e-9);
}

TEST(BondOrder, EqualsASearchOfAllImagesEvenWhenParticlesCluster) {
  for (const Box& box : boxes) {
    System system = scattered(box, 24, 3);
    for (std::size_t id = 0; id < 15; ++id) system.position[id] = 0.1 * system.position[id];
    const bool planar = box.dimensions == 2;
    // By the addition theorem the squared order of a set of bonds is a mean over their pairs.
    const auto order_of = [&](const std::vector<Vec3>& bonds) {
      double sum = 0;
      for (const Vec3 a : bonds) {
        for (const Vec3 b : bonds) {
          const double cosine = std::clamp(dot(a, b) / (norm(a) * norm(b)), -1.0, 1.0);
          sum += planar ? std::cos(6 * std::acos(cosine)) : std::legendre(6, cosine);
        }
      }
      return std::sqrt(sum) / static_cast<double>(bonds.size());
    };
    std::vector<Vec3> all;
    double local_of_b = 0;
    for (std::size_t id = 0; id < system.size(); ++id) {
      std::vector<Vec3> bonds = bonds_from(system, id);
      bonds.resize(planar ? 6 : 12);
      if (system.species[id] == 1) local_of_b += order_of(bonds) / 8;
      all.insert(all.end(), bonds.begin(), bonds.end());
    }
    const Bench bench(system);
    const Table table = bench.once(bench.make(planar ? describe_psi6({}) : describe_q6({})), system);
    EXPECT_NEAR(entry(table, table.name, 0), order_of(all), 1e-8);
    EXPECT_NEAR(entry(table, "local", 0, "B"), local_of_b, 1e-8);
  }
}

/// A drop or a sheet of this shape around a corner of a huge box, and a few particles far from it.
System clustered(Vec3 shape, std::size_t size) {
  System system = scattered({3, {1e7, 2e7, 3e7}, {}}, size, 4);
  for (std::size_t id = 10; id < size; ++id) {
    for (int axis = 0; axis < 3; ++axis)
      system.position[id][axis] = (system.position[id][axis] / system.box.length[axis] - 0.3) * shape[axis];
  }
  return system;
}

TEST(CellList, ShowsEachNeighbourOnceAndFewOthersInAnyArrangement) {
  constexpr std::size_t size = 3000;
  for (const Vec3 shape : {Vec3{14, 14, 14}, {55, 55, 0}, {0, 55, 55}, {3000, 0, 0}, {0, 3000, 0}}) {
    const System system = clustered(shape, size);
    const Bench bench(system);
    CellList list(bench.subject());
    const SortedSites sorted = list.sort({nullptr, system.box, size, system.position.data()}, 1, 1);
    std::size_t shown = 0;
    for (std::size_t slot = 0; slot < size; slot += 10) {
      const Site& self = sorted.sites[slot];
      std::vector<std::int32_t> found;
      sorted.around(self.position, 2, 0, [&](const Site& other, Vec3 apart) {
        ++shown;
        if (square(apart) < 4) found.push_back(other.id);
      });
      std::vector<std::int32_t> expected;
      for (std::int32_t id = 0; id < std::ssize(system); ++id)
        if (square(system.position[id] - system.position[self.id]) < 4) expected.push_back(id);
      std::ranges::sort(found);
      ASSERT_EQ(found, expected);
    }
    EXPECT_LT(shown / (size / 10), size / 10);
  }
}

TEST(BondOrder, OfADropAndItsVapourEqualsASearchOfAllImages) {
  const System system = clustered({6, 6, 6}, 200);
  double local = 0;
  for (std::size_t id = 0; id < system.size(); ++id) {
    std::array<double, Steinhardt::components> sum{};
    for (const Vec3 bond : bonds_from(system, id)) Steinhardt::add(bond, sum);
    local += std::sqrt(std::inner_product(sum.begin(), sum.end(), sum.begin(), 0.0)) / 12 / 200;
  }
  const Bench bench(system);
  EXPECT_NEAR(entry(bench.once(bench.make(describe_q6({})), system), "local", 0), local, 1e-8);
}

TEST(BondOrder, UsesWhatNeighboursAClosedBoxHas) {
  const System two = scattered({3, {4, 5, 6}, {true, true, true}}, 2, 0);
  const Bench bench(two);
  EXPECT_NEAR(entry(bench.once(bench.make(describe_q6({})), two), "Q6", 0), 1, 1e-9);
}

TEST(Profiles, BinByPositionAndSpeciesWithAShortLastSlab) {
  System system = scattered({3, {2, 2.5, 3}, {}}, 3, 0);
  system.position = {{0, 0.5, 0}, {0, 3.2, 0}, {0, -0.1, 0}};
  system.velocity = {{1e-15, 0, 0}, {0, 3e-15, 0}, {0, 0, 6e-15}};
  const Bench bench(system);
  const ProfileOptions along_y{{}, 1, 1.0};

  const Table density = bench.once(bench.make(describe_density_profile(along_y)), system);
  EXPECT_EQ(density.columns[0].values, (std::vector{0.5, 1.5, 2.25}));
  EXPECT_DOUBLE_EQ(entry(density, "density", 0), 2.0 / 6);
  EXPECT_DOUBLE_EQ(entry(density, "density", 0, "B"), 1.0 / 6);
  EXPECT_DOUBLE_EQ(entry(density, "density", 2), 1.0 / 3);

  // About the centre of mass, which moves at (0.6, 0.6, 1.2), the three have 1.96, 2.52 and 7.92.
  const Table heat = bench.once(bench.make(describe_temperature_profile(along_y)), system);
  EXPECT_NEAR(entry(heat, "temperature", 0), 2.24e-30, 1e-44);
  EXPECT_NEAR(entry(heat, "temperature", 0, "B"), 1.96e-30, 1e-44);
  EXPECT_TRUE(std::isnan(entry(heat, "temperature", 1)));
  EXPECT_NEAR(entry(heat, "temperature", 2), 7.92e-30, 1e-44);
}

TEST(Profiles, RunAcrossTheWallsOrElseAlongGravity) {
  StageConfig falling;
  falling.gravity = {-1, 0, 0};
  EXPECT_EQ(profile_axis({}, boxes[0], {}), 2);
  EXPECT_EQ(profile_axis({}, boxes[4], {}), 1);
  EXPECT_EQ(profile_axis({}, boxes[3], falling), 0);
  EXPECT_EQ(profile_axis({}, {3, {5, 5, 5}, {false, true, false}}, falling), 1);
}

}  // namespace
}  // namespace carom::measure
