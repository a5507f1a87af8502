#include <gmock/gmock.h>

#include <map>
#include <numeric>

#include "measure/bench.hpp"
#include "measure/table_lookup.hpp"

namespace carom::measure {
namespace {

using carom::testing::entry;
using ::testing::HasSubstr;

System beads_at(const Box& box, const std::vector<Vec3>& positions,
                const std::vector<std::array<std::uint32_t, 2>>& bonds) {
  System system = scattered(box, positions.size(), 1);
  system.position = positions;
  system.mass.assign(positions.size(), 1);
  for (const auto& [first, second] : bonds) system.interactions.bonds.push_back({first, second, 0.5, 1.5});
  return system;
}

TEST(ChainSize, UnwrapsAlongBondsAndGivesOnlyLinearChainsEnds) {
  // A rod longer than half the box, wrapped and out of order; a square ring; a star; and a free particle.
  System system =
      beads_at({2, {5, 20, 0}, {}},
               {{4.5, 1, 0},
                {1.5, 1, 0},
                {3.5, 1, 0},
                {10.5, 1, 0},
                {1, 19.5, 0},
                {2, 19.5, 0},
                {2, 0.5, 0},
                {1, 0.5, 0},
                {2, 9, 0},
                {2, 10, 0},
                {1, 10, 0},
                {3, 10, 0},
                {2, 11, 0},
                {4, 15, 0}},
               {{0, 3}, {2, 0}, {3, 1}, {4, 5}, {5, 6}, {6, 7}, {7, 4}, {8, 9}, {9, 10}, {9, 11}, {9, 12}});
  system.mass[9] = 4;
  const Bench bench(system);
  const ObservablePointer sizes = bench.make(describe_chain_size({}));
  const Table table = bench.once(sizes, system);
  EXPECT_DOUBLE_EQ(entry(table, "radius_of_gyration", 0, "linear_4"), std::sqrt(1.25));
  EXPECT_DOUBLE_EQ(entry(table, "radius_of_gyration", 0, "nonlinear_4"), std::sqrt(0.5));
  EXPECT_DOUBLE_EQ(entry(table, "radius_of_gyration", 0, "nonlinear_5"), std::sqrt(0.5));
  EXPECT_DOUBLE_EQ(entry(table, "radius_of_gyration", 0, "all"), std::sqrt(0.75));
  EXPECT_DOUBLE_EQ(entry(table, "end_to_end_distance", 0, "all"), 3);
  EXPECT_TRUE(std::isnan(entry(table, "end_to_end_distance", 0, "nonlinear_5")));
  EXPECT_FALSE(sizes->warning());
}

TEST(ChainSize, WarnsOfARingRoundTheBox) {
  const System system = beads_at({2, {4, 4, 0}, {}}, {{0, 1, 0}, {1, 1, 0}, {2, 1, 0}, {3, 1, 0}},
                                 {{0, 1}, {1, 2}, {2, 3}, {3, 0}});
  const Bench bench(system);
  const ObservablePointer sizes = bench.make(describe_chain_size({}));
  bench.show(*sizes, system);
  EXPECT_THAT(sizes->warning().value_or(""), HasSubstr("its own periodic image"));
  EXPECT_EQ(sizes->scalars().size(), 1);
}

/// How many clusters there are of each size, from every pair.
std::map<double, double> cluster_census(const System& system, const auto& are_bonded) {
  std::vector<std::size_t> label(system.size());
  std::iota(label.begin(), label.end(), 0);
  const auto merge = [&](std::size_t from, std::size_t to) { std::ranges::replace(label, from, to); };
  for (const Bond& bond : system.interactions.bonds) merge(label[bond.first], label[bond.second]);
  for (std::size_t a = 0; a < system.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      Vec3 apart = system.position[a] - system.position[b];
      for (int axis = 0; axis < 3; ++axis)
        if (system.box.periodic(axis)) apart[axis] = std::remainder(apart[axis], system.box.length[axis]);
      if (are_bonded(a, b, norm(apart))) merge(label[a], label[b]);
    }
  }
  std::map<double, double> census;
  for (std::size_t id = 0; id < system.size(); ++id)
    if (const auto size = std::ranges::count(label, id); size > 0) ++census[static_cast<double>(size)];
  return census;
}

TEST(BondedClusters, AreThoseOfEveryPair) {
  for (const Box& box :
       {Box{3, {9, 10, 11}, {}}, Box{3, {3, 30, 11}, {true, false, false}}, Box{2, {25, 25, 0}, {}}}) {
    System system = scattered(box, 400, 5);
    for (std::size_t id = 0; id < system.size(); ++id)
      system.radius[id] = 0.2 + 0.05 * static_cast<double>(id % 5);
    // A well inside a barrier for all but B with B, which only repel.
    system.interactions.pairs = {{.core = 0, .steps = {{1.1, 1}, {1.7, -1}, {2, 3}}}, {1, 1, 0, {{2, 1}}}};
    system.interactions.bonds = {{0, 7, 0, 1}, {7, 300, 0, 1}};
    for (const std::optional<double> range : {std::optional<double>{}, std::optional{0.9}}) {
      const auto expected = cluster_census(system, [&](std::size_t a, std::size_t b, double distance) {
        if (range) return distance < *range;
        return system.species[a] + system.species[b] < 2 &&
               distance < 1.7 * (system.radius[a] + system.radius[b]);
      });
      const Bench bench(system);
      const ObservablePointer clusters = bench.make(describe_bonded_clusters({{}, range}));
      bench.show(*clusters, system);
      const Table sizes = clusters->tables().back();
      std::map<double, double> found;
      for (std::size_t row = 0; row < sizes.rows(); ++row)
        found[sizes.columns[0].values[row]] = sizes.columns[1].values[row];
      EXPECT_EQ(found, expected);
      EXPECT_GT(found.size(), 5);
      EXPECT_EQ(clusters->scalars().front().estimate.mean, expected.rbegin()->first);
    }
  }
}

TEST(Slab, FindsBothDensitiesWhereverTheSlabHasWandered) {
  // 1,400 particles in a layer 14 thick and 104 in the other 26: densities of 1 and 0.04.
  const Box box{3, {10, 40, 10}, {}};
  const Bench bench(scattered(box, 1504, 1));
  const ObservablePointer slab = bench.make(describe_slab({}));
  const ObservablePointer uniform = bench.make(describe_slab({}));
  for (int sample = 0; sample < 64; ++sample) {
    System system = scattered(box, 1504, sample);
    bench.show(*uniform, system);
    for (std::size_t id = 0; id < system.size(); ++id) {
      double& y = system.position[id].y;
      y = 3.3 * sample + (id < 1400 ? y * 14 / 40 : 14 + y * 26 / 40);
    }
    bench.show(*slab, system);
  }
  const std::vector<Scalar> densities = slab->scalars();
  EXPECT_NEAR(densities.at(0).estimate.mean, 1, 4 * densities[0].estimate.error.value());
  EXPECT_NEAR(densities.at(1).estimate.mean, 0.04, 4 * densities[1].estimate.error.value());
  // Half of each phase's particles, binomially.
  EXPECT_NEAR(densities[0].estimate.error.value() * 700 * 8 / std::sqrt(350), 1, 0.4);
  EXPECT_FALSE(slab->warning());
  EXPECT_THAT(uniform->warning().value_or(""), HasSubstr("no two bulk phases"));
}

}  // namespace
}  // namespace carom::measure
