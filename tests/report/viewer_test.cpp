// What the viewer is given. tests/python/test_viewer.py looks at what it draws.

#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "report/viewer/columns.hpp"
#include "report/viewer/film.hpp"
#include "report/viewer/quantities.hpp"
#include "report/viewer/thinning.hpp"
#include "report/viewer/viewpoint.hpp"

namespace carom::report {
namespace {

using ::testing::ElementsAre;

/// Spheres of diameter 1 on a cubic lattice, with x running fastest.
System lattice(int nx, int ny, int nz) {
  System system;
  system.box = {3, {1.0 * nx, 1.0 * ny, 1.0 * nz}, {}};
  for (int id = 0; id < nx * ny * nz; ++id) {
    const std::array site{id % nx, id / nx % ny, id / nx / ny};
    system.position.push_back({site[0] + 0.5, site[1] + 0.5, site[2] + 0.5});
  }
  system.radius.assign(system.size(), 0.5);
  system.mass.assign(system.size(), 1);
  system.species.assign(system.size(), 0);
  system.species_names = {"A"};
  return system;
}

/// Frame k is at time k, and no two are alike.
StoredFrame jiggled(const System& system, std::size_t k) {
  StoredFrame frame{static_cast<double>(k), 0, 0, system};
  double phase = 0;
  for (Vec3& at : frame.system.position) {
    for (int axis = 0; axis < 3; ++axis) at[axis] += 0.1 * std::sin(phase += 1.0 + frame.time);
  }
  return frame;
}

TEST(ViewerColumns, AreInTheBase64OfRfc4648) {
  EXPECT_EQ(base64("f"), "Zg==");
  EXPECT_EQ(base64("fooba"), "Zm9vYmE=");
  EXPECT_EQ(base64("foobar"), "Zm9vYmFy");
  EXPECT_EQ(base64("\xfb\xff"), "+/8=");
}

TEST(ViewerColumns, TakeNoMoreRoomThanTheyNeed) {
  ColumnStore store;
  EXPECT_EQ(store.add(std::vector{2.5, 2.5})["width"], 0);
  EXPECT_TRUE(store.add(std::vector{std::nan("")}).is_null());
  EXPECT_EQ(store.add(std::vector{-1.0, 3.0, std::nan("")})["array"], 0);
  EXPECT_EQ(store.add(std::vector{0.5, 1.5})["array"], 1);
  // Diameters that have grown in proportion.
  EXPECT_EQ(store.add(std::vector{0.7, 2.1})["array"], 1);
  EXPECT_EQ(store.arrays(), Json::array({base64({"\x00\x04\xff", 3}), base64({"\x00\x00\xfe\xff", 4})}));
}

TEST(ViewerThinning, SpacesFramesEvenlyAndKeepsBothEnds) {
  EXPECT_THAT(sample_of_frames(11, 5), ElementsAre(0, 1, 4, 7, 10));
  EXPECT_THAT(sample_of_frames(11, 1), ElementsAre(10));
  for (std::size_t count = 1; count < 40; ++count) {
    for (std::size_t most = 2; most < 45; ++most) {
      const std::vector<std::size_t> kept = sample_of_frames(count, most);
      EXPECT_LE(kept.size(), most);
      EXPECT_GE(kept.size(), count <= most ? count : most / 2);
      EXPECT_EQ(kept.front(), 0);
      EXPECT_EQ(kept.back(), count - 1);
    }
  }
}

TEST(ViewerThinning, SamplesTheWholeBoxAndKeepsMoleculesAndAProbe) {
  System system = lattice(40, 40, 20);
  for (std::uint32_t id = 0; id < system.size(); ++id) {
    if (id % 4 != 0) system.interactions.bonds.push_back({id - 1, id, 0.9, 1.1});
  }
  system.species_names.emplace_back("probe");
  for (std::size_t id = 1000; id < 1004; ++id) system.species[id] = 1;

  const std::vector<std::uint32_t> ids = sample_of_particles(system, 3200);
  ASSERT_EQ(ids.size(), 3200);
  EXPECT_TRUE(std::ranges::binary_search(ids, 1000));
  std::array<int, 8> octants{};
  for (const std::uint32_t id : ids) {
    EXPECT_TRUE(std::ranges::binary_search(ids, id ^ 1) && std::ranges::binary_search(ids, id ^ 2));
    const Vec3 at = system.position[id];
    ++octants[(at.x > 20 ? 1 : 0) + (at.y > 20 ? 2 : 0) + (at.z > 10 ? 4 : 0)];
  }
  // 100 molecules each, give or take 9.
  for (const int beads : octants) EXPECT_NEAR(beads, 400, 4 * 36);
}

TEST(ViewerFilm, StaysWithinItsLimitsReadsFewFramesAndSaysWhatItLeftOut) {
  System system = lattice(10, 10, 10);
  for (std::uint32_t id = 1; id < 101; ++id) system.interactions.bonds.push_back({id - 1, id, 0.9, 1.1});
  std::size_t reads = 0;
  const auto film = [&](std::size_t frames, const FilmLimits& limits) {
    reads = 0;
    const auto read = [&](std::size_t k) {
      ++reads;
      StoredFrame frame = jiggled(system, k);
      // The early frames take more room than the last one lets on.
      if (k < frames / 2) frame.system.velocity = frame.system.position;
      return frame;
    };
    return film_of({frames, read}, jiggled(system, frames - 1), limits);
  };
  EXPECT_EQ(film(3, {}).extent, "all 1,000 particles, all 100 bonds, all 3 frames");
  EXPECT_EQ(film(9, {.bonds = 7, .frames = 5}).extent,
            "Thinned to keep the page small: all 1,000 particles, 7 of 100 bonds, 5 of 9 frames");
  EXPECT_THAT(film(1, {.particles = 200}).extent,
              ::testing::StartsWith("Thinned to keep the page small: a random 200 of 1,000 particles"));

  for (const std::size_t bytes : {20'000, 100'000, 300'000}) {
    const std::string json = film(1'000'000, {.bytes = bytes}).json;
    EXPECT_LE(json.size(), bytes);
    EXPECT_GE(json.size(), bytes / 2);
    const Json frames = Json::parse(json)["frames"];
    EXPECT_LE(reads, 4 * frames.size());
    EXPECT_EQ(frames.front()["title"], "At time 0");
    EXPECT_EQ(frames.back()["title"], "At time 999999");
  }
}

TEST(ViewerFilm, TakesNamesThatAreNotUtf8) {
  StoredFrame frame = jiggled(lattice(2, 2, 2), 0);
  frame.system.species_names = {"caf\xe9"};
  EXPECT_EQ(Json::parse(film_of({1, {}}, frame).json)["labels"]["species"][0], "caf\uFFFD");
}

TEST(ViewerQuantities, LeaveOutWhatFixedParticlesDoNotHave) {
  System system = lattice(3, 1, 1);
  system.velocity = {{3, 4, 0}, {}, {}};
  system.species = {0, 0, 1};
  system.species_names.emplace_back("wall");
  system.materials = {{}, {.fixed = true}};
  const std::vector<Property> properties{{"cluster", {-1, 7, -1}}, {"contacts", {1, 2, 3}}};
  const auto all = quantities_of(system, properties, std::vector<std::uint32_t>{0, 1, 2});
  ASSERT_EQ(all.size(), 4);
  EXPECT_THAT(all[1].values, ElementsAre(5, 0, ::testing::IsNan()));
  EXPECT_THAT(leading_quantity(all).values, ElementsAre(0, 2, ::testing::IsNan()));
  EXPECT_THAT(all[3].values, ElementsAre(1, 2, 3));
}

TEST(ViewerViewpoint, FacesAMonolayerAndStandsOnTheFloor) {
  const auto faces = [](const System& system, int axis) {
    Vec3 normal;
    normal[axis] = 1;
    return std::abs(viewpoint_of(system).seen(normal).z) > 0.999;
  };
  EXPECT_TRUE(faces(lattice(1, 9, 9), 0));
  EXPECT_TRUE(faces(lattice(9, 1, 9), 1));
  System sediment = lattice(9, 9, 1);
  sediment.box.length.z = 20;
  sediment.box.walled[2] = true;
  sediment.position[0].z = 15;
  EXPECT_TRUE(faces(sediment, 2));

  System bed = lattice(9, 3, 9);
  bed.box.walled[1] = true;
  EXPECT_FALSE(faces(bed, 1));
  EXPECT_EQ(viewpoint_of(bed).up, 1);
}

}  // namespace
}  // namespace carom::report
