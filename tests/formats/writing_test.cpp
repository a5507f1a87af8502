#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "carom/dynamics/random.hpp"
#include "formats/frame_reader.hpp"
#include "formats/frame_writer.hpp"
#include "support/program.hpp"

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
  std::ostringstream text;
  write_frame(text, ExportFormat::csv, awkward_system(3, 1));
  EXPECT_THAT(text.str(), ::testing::HasSubstr(",'=1+1,"));
}

TEST(Export, AseReadsXyzAndDumpAndWritesWhatCaromReads) {
  const testing::TemporaryFolder folder;
  const System system = awkward_system(3, 1);
  for (const char* name : {"a.xyz", "a.dump"}) {
    std::ofstream file(folder / name);
    write_frame(file, export_format(name).value(), system);
  }
  const char* const script = R"(
import ase.io
atoms = ase.io.read("a.xyz")
assert (ase.io.read("a.dump", format="lammps-dump-text").positions == atoms.positions).all()
print(repr(float(atoms.arrays["radius"][7])), repr(float(atoms.get_masses()[7])), *atoms.pbc)
atoms.set_cell(atoms.cell * 1e8, scale_atoms=True)
atoms.arrays["radius"] *= 1e8
atoms.set_masses(atoms.get_masses() * 1e20)
ase.io.write("b.xyz", atoms)
)";
  const testing::Finished python =
      testing::Process({"/usr/bin/python3", "-X", "utf8", "-c", script}, folder.path()).wait();
  ASSERT_EQ(python.status, 0) << python.err;
  double radius = 0;
  double mass = 0;
  std::istringstream(python.out) >> radius >> mass;
  EXPECT_EQ(radius, system.radius[7]);
  EXPECT_EQ(mass, system.mass[7]);
  EXPECT_THAT(python.out, ::testing::HasSubstr("True False True"));
  const Frame rewritten = read_frame(folder / "b.xyz");
  EXPECT_NEAR(rewritten.radius[7], 1e8 * radius, 1e-8);
  EXPECT_EQ(rewritten.species_names, system.species_names);
}

}  // namespace
}  // namespace carom
