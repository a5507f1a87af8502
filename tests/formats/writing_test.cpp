#include <gmock/gmock.h>

#include <fstream>
#include <set>
#include <sstream>

#include "dynamics/random.hpp"
#include "formats/frame_reader.hpp"
#include "formats/frame_writer.hpp"
#include "support/folder.hpp"

namespace carom {
namespace {

System awkward_system(int dimensions, std::uint64_t seed) {
  Random random(seed, 0, 0);
  System system;
  system.box.dimensions = dimensions;
  system.box.walled[1] = true;
  system.species_names = {"small", "=1+1", "big,\u00E9"};
  for (int axis = 0; axis < dimensions; ++axis) system.box.length[axis] = 1e-6 * (1 + random.uniform());
  for (int i = 0; i < 50; ++i) {
    Vec3& position = system.position.emplace_back();
    Vec3& velocity = system.velocity.emplace_back();
    for (int axis = 0; axis < dimensions; ++axis) {
      position[axis] = random.uniform() * system.box.length[axis];
      velocity[axis] = random.normal();
    }
    system.radius.push_back(1e-8 * random.uniform());
    system.mass.push_back(1e-20 * random.uniform());
    system.species.push_back(2 - i % 3);
  }
  return system;
}

TEST(Export, EveryFormatReadsBackExactly) {
  for (const std::string name : {"a.xyz", "a.dump", "a.sph", "a.csv"}) {
    for (const int dimensions : {2, 3}) {
      SCOPED_TRACE(name + " in " + std::to_string(dimensions));
      auto text = std::make_unique<std::stringstream>();
      for (int k = 0; k < 3; ++k)
        write_frame(*text, export_format(name).value(), awkward_system(dimensions, k), {k, k, 0.1 * k});
      FrameReader reader(std::move(text), name);
      ASSERT_TRUE(reader.skip());
      for (int k = 1; k < 3; ++k) {
        const System written = awkward_system(dimensions, k);
        const System read = to_system(reader.next().value(), name);
        EXPECT_TRUE(read.box.dimensions == dimensions && read.box.length == written.box.length);
        EXPECT_TRUE(read.position == written.position && read.radius == written.radius &&
                    read.species == written.species);
        if (name == "a.sph") continue;
        EXPECT_TRUE(read.box == written.box && read.velocity == written.velocity &&
                    read.mass == written.mass);
        EXPECT_TRUE(name == "a.dump" || read.species_names == written.species_names);
      }
      EXPECT_FALSE(reader.next());
    }
  }
}

std::string exported(const std::string& name, const System& system, const ExportStyle& style = {}) {
  std::ostringstream text;
  write_frame(text, export_format(name).value(), system, {0, 0, 0.1}, style);
  return text.str();
}

Frame read_back(const std::string& name, const System& system, const ExportStyle& style = {}) {
  return FrameReader(std::make_unique<std::istringstream>(exported(name, system, style)), name)
      .next()
      .value();
}

TEST(Export, ADataFileReadsBackWithItsMassesRounded) {
  for (const int dimensions : {2, 3}) {
    const System written = awkward_system(dimensions, 1);
    const System read = to_system(read_back("a.data", written), "a.data");
    EXPECT_TRUE(read.box == written.box && read.position == written.position &&
                read.radius == written.radius && read.velocity == written.velocity &&
                read.species == written.species);
    for (std::size_t i = 0; i < read.size(); ++i) EXPECT_DOUBLE_EQ(read.mass[i], written.mass[i]);
  }
}

TEST(Export, AnyNamesReadBackAsDistinctSpecies) {
  const std::vector<std::string> pieces{"a",      "A",      "1",      "_",      " ",     "#",    "\"",
                                        "'",      ",",      ";",      "=",      "-",     "|",    "```",
                                        "\u00A0", "\u202F", "\u201C", "\u201D", "\\",    "He",   ".",
                                        "\uFEFF", "\u2212", "\u3000", "item:",  "total", "atoms"};
  Random random(1, 0, 0);
  System system = awkward_system(2, 1);
  for (int trial = 0; trial < 300; ++trial) {
    std::set<std::string> names;
    while (names.size() < 3) {
      std::string name;
      do {
        name += pieces[static_cast<std::size_t>(random.uniform() * static_cast<double>(pieces.size()))];
      } while (random.uniform() < 0.5);
      names.insert(name);
    }
    system.species_names.assign(names.begin(), names.end());
    SCOPED_TRACE(::testing::PrintToString(names));
    for (const char* name : {"a.xyz", "a.csv", "a.data"}) {
      const Frame read = read_back(name, system);
      ASSERT_TRUE(read.species == system.species && read.position == system.position) << name;
    }
  }
}

TEST(Export, NamesBecomeDistinctWords) {
  System system = awkward_system(3, 1);
  system.species_names = {"a\u00A0b", "a b", "a_b"};
  EXPECT_THAT(read_back("a.xyz", system).species_names, ::testing::ElementsAre("a_b_2", "a_b_3", "a_b"));
}

TEST(Export, UnwrappedPositionsAndADumpsTimeReadBack) {
  for (const int dimensions : {2, 3}) {
    System system = awkward_system(dimensions, 1);
    system.wraps.assign(system.size(), {-3, 0, 0});
    for (const char* name : {"a.xyz", "a.dump", "a.csv"}) {
      const Frame read = read_back(name, system, {.unwrapped = true, .dump_time = true});
      EXPECT_EQ(read.box.dimensions, dimensions) << name;
      EXPECT_EQ(read.time, 0.1) << name;
      EXPECT_DOUBLE_EQ(read.position[5].x, system.position[5].x - 3 * system.box.length.x) << name;
      EXPECT_EQ(read.position[5].y, system.position[5].y) << name;
    }
  }
}

/// Version 1.0.0 wrote these. The disks and spheres are two frames each of a mixture between walls in y.
std::filesystem::path released(const std::string& name) {
  return testing::source_folder() / "tests/formats/released" / name;
}

TEST(Export, ReleasedFilesReadBack) {
  for (const auto& [stem, dimensions] : {std::pair<std::string, int>{"disks", 2}, {"spheres", 3}}) {
    const System whole = to_system(read_frame(released(stem + ".csv"), -1), stem);
    EXPECT_EQ(whole.box, (Box{dimensions, {5, 6, dimensions == 3 ? 7.0 : 0}, {false, true, false}}));
    EXPECT_THAT(whole.mass, ::testing::UnorderedElementsAre(1, 1, 3, 3));
    EXPECT_THAT(whole.radius, ::testing::UnorderedElementsAre(0.25, 0.25, 0.5, 0.5));
    EXPECT_THAT(whole.species_names, ::testing::ElementsAre("small", "big"));
    for (const std::string extension : {".xyz", ".dump", ".sph"}) {
      SCOPED_TRACE(stem + extension);
      const System read = to_system(read_frame(released(stem + extension), -1), stem);
      EXPECT_TRUE(read.box.dimensions == dimensions && read.box.length == whole.box.length &&
                  read.position == whole.position && read.radius == whole.radius &&
                  read.species == whole.species);
      if (extension == ".sph") continue;
      EXPECT_TRUE(read.box == whole.box && read.velocity == whole.velocity && read.mass == whole.mass);
      EXPECT_TRUE(extension == ".dump" || read.species_names == whole.species_names);
    }
  }
}

TEST(Export, AReleasedNameWithANoBreakSpaceReadsBack) {
  const Frame frame = read_frame(released("no_break_space.xyz"));
  EXPECT_THAT(frame.species, ::testing::UnorderedElementsAre(0, 1, 1));
  EXPECT_THAT(frame.species_names, ::testing::ElementsAre(::testing::MatchesRegex("a.+b"), "B"));
}

TEST(Export, ScriptsThatCountLinesAndColumnsFindTheReleasedValues) {
  for (const std::string stem : {"disks", "spheres"}) {
    for (const std::string extension : {".xyz", ".dump", ".sph", ".csv"}) {
      SCOPED_TRACE(stem + extension);
      FrameReader reader(released(stem + ".csv"));
      std::stringstream now;
      for (int k = 0; k < 2; ++k) {
        write_frame(now, export_format(stem + extension).value(), to_system(reader.next().value(), stem),
                    {k, k, 2.0 * k});
      }
      std::ifstream then(released(stem + extension));
      for (std::string old_line, line; std::getline(then, old_line);) {
        ASSERT_TRUE(std::getline(now, line));
        std::erase(line, '\x1F');
        if (extension == ".xyz" && old_line.starts_with("X ")) {
          EXPECT_THAT(line.substr(line.find(' ')), ::testing::StartsWith(old_line.substr(1) + ' '));
        } else if (!old_line.starts_with("Lattice")) {
          EXPECT_EQ(line, old_line);
        }
      }
      EXPECT_EQ(now.peek(), EOF);
    }
  }
}

TEST(Export, PositionsAreWrappedBelowTheBoxLength) {
  System system = awkward_system(3, 1);
  system.position[0].x = -1e-30;
  system.position[1].x = 2.5 * system.box.length.x;
  auto text = std::make_unique<std::stringstream>();
  write_frame(*text, ExportFormat::sph, system);
  const Frame frame = FrameReader(std::move(text), "a.sph").next().value();
  EXPECT_EQ(frame.position[0].x, 0);
  EXPECT_NEAR(frame.position[1].x / system.box.length.x, 0.5, 1e-15);
}

TEST(Export, ANameIsNeverASpreadsheetFormula) {
  EXPECT_THAT(exported("a.csv", awkward_system(3, 1)), ::testing::HasSubstr(",'=1+1,"));
  System system = awkward_system(3, 1);
  system.species_names = {"a;=1", "a;'=1", "a; =1"};
  EXPECT_THAT(exported("a.csv", system), ::testing::HasSubstr(",\"a;'=1\","));
  EXPECT_EQ(read_back("a.csv", system).species_names, system.species_names);
}

}  // namespace
}  // namespace carom
