#include "setup/geometry.hpp"

#include <gmock/gmock.h>

#include "dynamics/random.hpp"

namespace carom {
namespace {

System scattered(std::uint64_t seed, std::size_t count, double side, double size_ratio) {
  Random random(seed, 0, 0);
  System system;
  system.box.dimensions = seed % 2 == 0 ? 3 : 2;
  for (int axis = 0; axis < system.box.dimensions; ++axis) {
    system.box.length[axis] = side * (1 + random.uniform());
    system.box.walled[axis] = random.uniform() < 0.3;
  }
  for (std::size_t i = 0; i < count; ++i) {
    Vec3& position = system.position.emplace_back();
    for (int axis = 0; axis < system.box.dimensions; ++axis)
      position[axis] = random.uniform() * system.box.length[axis];
    system.radius.push_back(0.5 / std::pow(size_ratio, random.uniform()));
  }
  return system;
}

Overlap worst_of_all_pairs(const System& system) {
  Overlap worst;
  for (int i = 0; i < std::ssize(system); ++i) {
    for (int j = i + 1; j < std::ssize(system); ++j) {
      Vec3 r = system.position[i] - system.position[j];
      for (int axis = 0; axis < 3; ++axis) {
        if (system.box.periodic(axis)) r[axis] = std::remainder(r[axis], system.box.length[axis]);
      }
      const double relative = 1 - norm(r) / (system.radius[i] + system.radius[j]);
      if (relative > worst.relative) worst = {relative, i, j};
    }
  }
  return worst;
}

void expect_same_as_all_pairs(const System& system) {
  const Overlap expected = worst_of_all_pairs(system);
  const Overlap found = worst_pair_overlap(system);
  EXPECT_NEAR(found.relative, expected.relative, 1e-12);
  EXPECT_EQ(found.first, expected.first);
  EXPECT_EQ(found.second, expected.second);
}

TEST(Overlap, EqualsASearchOfAllPairs) {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    expect_same_as_all_pairs(scattered(seed, 2 + seed % 61, std::array{0.8, 1.5, 4.0, 12.0, 40.0}[seed % 5],
                                       seed % 3 == 0 ? 1 : 50));
  }
}

TEST(Overlap, AHeapInAnEmptyBoxIsSearchedExactlyAndQuickly) {
  for (const std::size_t count : {1500, 40'000}) {
    System heap = scattered(2, count, 0.3, 1);
    heap.box.length = {1e6, 1e6, 1e6};
    if (count == 1500) expect_same_as_all_pairs(heap);
    heap.position[900] = heap.position[7] + Vec3{1e-6, 0, 0};
    for (const int threads : {1, 2}) EXPECT_EQ(worst_pair_overlap(heap, threads).second, 900);
    std::fill(heap.position.begin(), heap.position.end(), Vec3{});
    EXPECT_EQ(worst_pair_overlap(heap).relative, 1);
  }
}

TEST(Overlap, EqualsASearchOfAllPairsInSheetsAndLinesAcrossAHugeBoxsEdges) {
  for (std::uint64_t seed = 0; seed < 24; seed += 2) {
    SCOPED_TRACE(seed);
    System system = scattered(seed, 500, 1, seed % 4 == 0 ? 1 : 1000);
    const Vec3 shape = std::array<Vec3, 3>{{{30, 30, 30}, {200, 0.1, 200}, {20'000, 0, 0}}}[seed % 3];
    for (Vec3& position : system.position) {
      for (int axis = 0; axis < 3; ++axis)
        position[axis] = (position[axis] / system.box.length[axis] - 0.5) * shape[axis];
    }
    // Wrapping rounds these no further.
    system.box = {3, {0x1p20, 0x1p20, 0x1p20}, {}};
    for (Vec3& position : system.position) position = (position + system.box.length) - system.box.length;
    expect_same_as_all_pairs(system);
  }
}

TEST(Overlap, EachSphereMeetsAWallAtItsOwnRadius) {
  System system;
  system.box = {3, {10, 10, 10}, {false, false, true}};
  system.position = {{0, 0, 0.3}, {5, 5, 9.25}};
  system.radius = {0.25, 1};
  const Overlap overlap = worst_overlap(system);
  EXPECT_THAT((std::array{overlap.first, overlap.second}), ::testing::ElementsAre(1, -6));
  EXPECT_EQ(overlap.relative, 0.25);
}

TEST(Contacts, RattlersAreRemovedOneAfterAnother) {
  // A square lattice between walls. A disk in one hole touches two of its sides and a smaller disk.
  System system;
  system.box = {2, {2, 3, 0}, {false, true, false}};
  for (const double y : {0.5, 1.5, 2.5})
    system.position.insert(system.position.end(), {{0.5, y, 0}, {1.5, y, 0}});
  system.radius.assign(6, 0.5);
  const double height = 0.5 + std::sqrt(0.6 * 0.6 - 0.25);
  system.position.insert(system.position.end(), {{1, height, 0}, {1, height + 0.15, 0}});
  system.radius.insert(system.radius.end(), {0.1, 0.05});
  const Contacts contacts = find_contacts(system, 1e-9);
  EXPECT_THAT(contacts.rattlers, ::testing::ElementsAre(6, 7));
  EXPECT_EQ(contacts.pairs, 10);
  EXPECT_EQ(contacts.wall_contacts, 4);
  EXPECT_EQ(contacts.mean_contact_number, 4);
}

TEST(Geometry, CubeRootsAreAccurateAtAnyMagnitude) {
  for (int power = -1000; power < 1000; ++power) {
    const double x = std::pow(1.37, power);
    EXPECT_DOUBLE_EQ(dimension_root(3, x), std::cbrt(x));
  }
}

}  // namespace
}  // namespace carom
