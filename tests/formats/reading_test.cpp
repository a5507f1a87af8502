#include <gmock/gmock.h>

#include <numbers>

#include <sstream>

#include "formats/frame_writer.hpp"
#include "formats/limits.hpp"
#include "formats/refusal.hpp"
#include "formats/text_files.hpp"
#include "support/folder.hpp"
#include "support/program.hpp"

namespace carom::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// The same two spheres in every format.
const std::vector<File> two_spheres{
    {"a.xyz", xyz_head + "Ar 1 2 4 0.5\nKr 3 -1.5 12 0.25\n"},
    {"a.xyz",
     "2\nt=3 PROPERTIES = Diameter:R:1:Id:I:1:force:R:3:Pos:R:3:Type:S:1 lattice=[[4,0,0],[0,8,0],[0,0,16]] "
     "Origin='-2 -4 -8'\n"
     "0.5 7 0 0 0 1 2.5 4 10\n1 3 0 0 0 -1 -2 -4 9\n"},
    {"a.sph", "2\n4 8 16\na 1 2 4 0.5\nb 3 6.5 28 0.25 # outside\n"},
    {"unknown.txt", "2\n4 8 16\na +1 2D0 0.4E+01 .5\nb 3 6.5 12 0.25\n"},
    {"a.dump",
     dump_head + "ITEM: ATOMS id type xs ys zs diameter\n2 2 0.75 0.8125 0.75 0.5\n1 1 0.25 0.25 0.25 1\n"},
    {"dump.100", dump_head + "item: atoms Radius q zu yu xu type\n0.5 0 -4 -2 7 1\n0.25 0 4 2.5 1 2\n"},
    {"data.in",
     data_head + "0 0 0 xy xz yz\n\nAtoms # sphere\n\n2 2 0.5 1 1 2.5 4 0 0 1\n1 1 1 1 -1 -2 -4 0 0 0\n"},
    {"ovito.dump",
     "ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS abc origin pp pp pp\n4 0 0 -2\n0 8 0 -4\n0 0 16 -8\n"
     "ITEM: ATOMS type type x y z radius\n1 1 -1 -2 -4 0.5\n2 2 1 2.5 4 0.25\n"},
    {"ovito.txt",
     "\n2 atoms\n4 0 0 avec\n0 8 0 bvec\n0 0 16 cvec\n-2 -4 -8 abc origin\nAtoms # sphere\n"
     "1 1 1 1 -1 -2 -4\n2 2 0.5 1 1 2.5 4\n"},
    {"a.csv", "species,x,y,z,radius,box_x,box_y,box_z\na,1,2,4,0.5,4,8,16\nb,3,6.5,12,0.25,4,8,16\n"},
    {"a.CSV",
     "sep=;\nNote;\"Diameter (mm)\";Z [mm];y_mm;Position X;Particle Type;Lx;Ly;Lz;\n;mm;mm;mm;mm\n"
     "\"a;\"\"b\nc\";1;4;2;1;1;4;8;16;\n;;;\n;0,5;12;6,5;3;2;4;8;16;\nTotal;1,5\n"},
    {"numpy.txt", "# x y z r type lx ly lz\n1 2 4 0.5 1 4 8 16\n3 6.5 12 0.25 2 4 8 16\n"},
    {"pandas.tsv",
     "\tx\ty\tz\td\ttype\tlx\tly\tlz\n0\t1\t2\t4\t1\t1\t4\t8\t16\n\t3\t6.5\t12\t0.5\t2\t4\t8\t16\n"},
};

TEST(Reading, EveryFormatGivesTheSameSpheresHoweverItIsSaved) {
  for (const File& file : two_spheres) {
    const std::string& text = file.text;
    for (const std::string& saved :
         {text, replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), "\uFEFF" + text,
          text.substr(0, text.size() - 1), replaced(text, "\n", " \n\n"),
          "Beads, measured in May\n\n" + text + "\n \n", "# made by a script\n" + text + "# the end\n",
          replaced(text, " ", "\u00A0"), replaced(text, "-", "\u2212"), "```\n" + text + "```\n",
          text.find("Lattice") != std::string::npos || text.find("ITEM") == 0 ? replaced(text, " ", "\t")
                                                                              : text}) {
      SCOPED_TRACE(saved);
      const System system = to_system(first_frame({file.name, saved}), file.name);
      EXPECT_TRUE((system.box == Box{3, {4, 8, 16}, {}}));
      EXPECT_TRUE((system.position == std::vector<Vec3>{{1, 2, 4}, {3, 6.5, 12}}));
      EXPECT_THAT(system.radius, ElementsAre(0.5, 0.25));
      EXPECT_THAT(system.species, ElementsAre(0, 1));
    }
  }
}

TEST(Reading, TiltedBoxesComeBackFromEveryFormatThatHoldsThem) {
  System system{{3, {4, 5, 6}, {}, {1, -0.5, 2}},
                {{1, 1, 1}, {3, 4, 5}},
                {{}, {}},
                {{1, 0, 0}, {0, 1, 0}},
                {0.5, 0.4},
                {1, 2},
                {0, 0},
                {"A"}};
  system.spin = {{1, 2, 3}, {0, 0, -1}};
  for (const std::string name : {"a.xyz", "a.dump", "a.data", "a.csv"}) {
    SCOPED_TRACE(name);
    std::ostringstream text;
    write_frame(text, export_format(name).value(), system, {}, {.tilt_columns = true});
    const System read = to_system(first_frame({name.c_str(), text.str()}), name);
    EXPECT_EQ(read.box, system.box);
    EXPECT_EQ(read.spin, system.spin);
    EXPECT_LT(norm(read.position[1] - system.position[1]), 1e-14);
  }
}

TEST(Reading, RefusalsNameTheFileLineAndCause) {
  const std::vector<File> files{
      {"a.xyz", "", "a.xyz: the file is empty"},
      {"a.xyz",
       std::string("\xFF\xFE"
                   "2\0\n\0",
                   6),
       "a.xyz:1: the file is binary or in UTF-16"},
      {"a.xyz", xyz_head + "X 1 2 3 0.5\n", "a.xyz:3: the file ends after 1 of 2 particles"},
      {"a.xyz", xyz_head + "X 1 2 3 0.5\nX 2 2 2 0.5\nX 3 3 3 0.5\n",
       "a.xyz:5: expected the number of particles"},
      {"a.xyz", xyz_head + "X 1 nan 3 0.5\n", "a.xyz:3: y is 'nan', which is not a finite number"},
      {"a.xyz", xyz_head + "X 1 2 3 -0.5\n", "a.xyz:3: the radius is '-0.5', but must be positive"},
      {"a.xyz", xyz_head + "X 1 2 3 0.5\nX 1 2 3 4 0.5\n", "a.xyz:4: particle 2 of 2 should have 5 columns"},
      {"a.xyz", xyz_head + "X 1,234 2 3 0.5\n",
       "a.xyz:3: the radius is '0.5', but earlier numbers have the other decimal mark"},
      {"a.xyz", "1\n\nX 1 2 3\n", "a.xyz: the file gives no box; add system.box"},
      {"a.xyz", "1\nLattice=\"4 4 4\"\nX 1 2 3 0.5\n",
       "column 5 has no name, so it may hold radii or diameters"},
      {"a.xyz", "2\n\n0 1 2 0.5\n1.5 1 2 0.5\n", "a.xyz:3: the first column may hold species or x"},
      {"a.sph", "500000001\n4 4 4\n",
       "a.sph:1: the number of particles is 500000001, and the limit is 500000000"},
      {"a.sph", "500000000\n4 4 4\n", "a.sph:2: the file ends after 0 of 500000000"},
      {"a.sph", "1\n" + std::string(max_line_bytes + 1, '4'), "a.sph:2: the line is longer than the limit"},
      {"a.sph", "1\n4 4 4\na 1e12 1 1 0.5\n", "a.sph:3: particle 0 is over 1e9 box lengths away"},
      {"a.sph", "2\n4 4 0\na 1 1 0 0.5\na 3 3 1 0.5\n", "a.sph:4: the box has no depth"},
      {"a.sph", "1\n4 4 4\n\xE9 1 1 1 0.5\n", "a.sph:3: the species '...' is not a name"},
      {"a.dump", dump_head + "ITEM: ATOMS id x y z\n1 0 0 0\n1 1 1 1\n",
       "a.dump:11: the id 1 is on line 10 too"},
      {"a.dump", dump_head + "ITEM: ATOMS x y z\n0 0 0\n1 1 1\n",
       "a.dump: the file gives no radius or diameter"},
      {"a.dump", dump_head + "ITEM: ATOMS x y z\n0 0 0\n1 1 1\n2 2 2\n",
       "a.dump:12: the frame has more than the 2 atoms"},
      {"a.dump", dump_head + "ITEM: ATOMS x y zs\n", "a.dump:9: some positions are scaled"},
      {"a.data", data_head + "Atoms # ellipsoid\n", "a.data:8: the atom style is 'ellipsoid'"},
      {"a.data", data_head + "Masses\n1 1\n2 1\nAtoms\n", "a.data:11: the atom style is unclear"},
      {"a.data", data_head + "Atoms # sphere\n1 1 0 0 0\n", "a.data:9: atom style 'sphere' has the columns"},
      {"a.csv", "1,2,3,0.5\n", "a.csv: found no header"},
      {"a.csv", "x,y,z,radius\n1,5,2,5,3,0,5\n", "a.csv:2: the row has 7 columns and the header has 4"},
      {"a.csv", "x,y,z,radius\n1,2,3,0.5\n#N/A,2,3,0.5\n", "a.csv:3: x is '#N/A', which is not a number"},
      {"a.csv", "x,y,z,radius\n1,2,,0.5\n", "a.csv:2: the value of z is missing"},
      {"a.csv", "x,y,size,lx,ly\n1,2,1,4,4\n", "may hold radii or diameters"},
      {"a.csv", "x,y,radius,diameter\n1,2,1,1\n", "a.csv:2: the radius 1 and the diameter 1 disagree"},
      {"a.csv", "x (mm),y (mm),radius (um)\n1,2,1\n", "a.csv:1: lengths are in both mm and um"},
      {"a.csv", "x,y,radius\nmm,mm,[um]\n1,2,1\n", "a.csv:2: lengths are in both mm and um"},
      {"a.csv", "x,y,species\n1,2,glass\n3,4,Glass\n", "a.csv:3: the species 'glass' and 'Glass' may be one"},
      {"a.csv", "x,y,X\n1,2,3\n", "a.csv:2: two columns are named 'X', and hold '1' and '3'"},
      {"a.csv", "x,y\n950,\"1,050\"\n", "a.csv:2: '1,050' may have a thousands separator"},
      {"a.csv", "x;y\n950;1.050\n", "a.csv:2: '1.050' may have a thousands separator"},
      {"a.csv", "x,y,z,vx,vy\n1,1,1,0,0\n3,3,3,0,0\n", "a.csv:3: the velocity lacks its z column"},
      {"a.dump", dump_head + "ITEM: ATOMS x y z shapex shapey shapez\n", "other shapes than spheres"},
      {"a.csv", "x,y,vx\n1,2,1\n", "a.csv:1: the velocity lacks its y column"},
      {"a.csv", "x,y,boundary\n1,2,plate free\n", "a.csv:2: the boundary flag 'plate' is neither"},
      {"a.csv", "x,y,lx,ly\n1,2,4,4\n2,1,5,4\n", "a.csv:3: the box length 5 differs"},
      {"a.csv", "x,y,species\n1,2,glass\n3,4,glass\u200B\n", "may be one"},
  };
  for (const File& file : files)
    EXPECT_THAT(refusal([&] { to_system(first_frame(file), file.name); }), HasSubstr(file.refusal));
}

TEST(Reading, LammpsDataGivesMassesByDensityAndVelocitiesById) {
  const Frame frame = first_frame(
      {"a.data",
       data_head + "Atoms\n\n9 1 2 3 0 0 0\n4 1 1 6 1 2 3\n\nVelocities\n\n9 1 2 3 0 0 0\n4 4 5 6 0 0 0\n"});
  EXPECT_DOUBLE_EQ(frame.mass[0], std::numbers::pi);
  EXPECT_DOUBLE_EQ(frame.mass[1], 4 * std::numbers::pi);
  EXPECT_TRUE((frame.velocity == std::vector<Vec3>{{4, 5, 6}, {1, 2, 3}}));
}

TEST(Reading, AseMomentaBecomeVelocities) {
  const Frame frame =
      first_frame({"a.xyz", "1\nProperties=species:S:1:pos:R:3:momenta:R:3:masses:R:1\nX 0 0 0 2 4 6 2\n"});
  EXPECT_TRUE((frame.velocity[0] == Vec3{1, 2, 3}));
}

TEST(Reading, TwoDimensionsAreRecognised) {
  for (const File& file : std::vector<File>{
           {"a.xyz",
            "1\nLattice=\"4 0 0 0 8 0 0 0 0\" Properties=pos:R:2:Radius:R:1:Type:S:1\n1\t2\t0.5\t3\t\n"},
           {"a.xyz",
            "1\nLattice=\"4 8 1\" Origin=\"0 0 -0.5\" pbc=\"T T F\" dimensions=2 "
            "Properties=pos:R:3:radius:R:1\n1 2 0 0.5\n"},
           {"a.sph", "1\n4 8\na 1 2 0.5\n"},
           {"a.data", "\n1 atoms\n0 4 xlo xhi\n0 8 ylo yhi\n-0.5 0.5 zlo zhi\nAtoms\n1 1 1 1 1 2 0\n"},
           {"a.csv", "x,y,radius,lx,ly\n1,2,0.5,4,8\n"}}) {
    const System system = to_system(first_frame(file), file.name);
    EXPECT_TRUE((system.box == Box{2, {4, 8, 0}, {}} && system.position[0] == Vec3{1, 2, 0})) << file.name;
  }
}

TEST(Reading, ABoxCentredOnZeroIsMovedBetweenItsWalls) {
  const File file{"a.xyz", replaced(xyz_head, "Prop", "pbc=\"T T F\" Prop") + "X 1 1 -7 0.5\nX 1 1 7 0.5\n"};
  EXPECT_TRUE((to_system(first_frame(file), file.name).position == std::vector<Vec3>{{1, 1, 1}, {1, 1, 15}}));
}

TEST(Reading, FramesCountFromEitherEndEvenIfTheLastIsCutShort) {
  const TemporaryFolder folder;
  const auto path = folder.write("a.sph", "1\n4 4 4\na 1 1 1 0.5\n1\n4 4 4\na 2 1 1 0.5\n1\n4 4 4\n");
  EXPECT_EQ(read_frame(path, 0).position[0].x, 1);
  EXPECT_EQ(read_frame(path, -2).position[0].x, 2);
  EXPECT_THAT(refusal([&] { read_frame(path); }), HasSubstr("a.sph:8: the file ends after 0 of 1"));
  for (const int index : {3, -4})
    EXPECT_THAT(refusal([&] { read_frame(path, index); }), HasSubstr("the frames are 0 to 2"));
  EXPECT_THAT(refusal([&] { read_frame(folder.path()); }), HasSubstr("is a folder"));
}

TEST(Reading, LineEndsAreFoundAcrossBlocks) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    std::string text = std::string("x,y") + end;
    for (int row = 0; row < 70'000; ++row) text += std::string(end[1] == 0 ? "1,20" : "1,2") + end;
    const Frame frame = first_frame({"a.csv", text});
    EXPECT_EQ(frame.size(), 70'000U);
    EXPECT_EQ(frame.line.back(), 70'001);
  }
}

TEST(Reading, OtherFormatsAreNamed) {
  using namespace std::string_literals;
  for (const File& file : std::vector<File>{
           {"a", "\xDF\x65\xDF\x65\xDF\x65\xDF\x65\0"s, "a: this is a GSD file"},
           {"a.xyz", "\x54\0\0\0CORD"s, "a DCD trajectory, which Carom does not read; convert it"},
           {"a.txt", "REMARK\nATOM      1  Ar  X   1   0.0 0.0 0.0\n", "a PDB file"},
           {"a.gro", "Argon\n1\n1AR AR 1 0.1 0.1 0.1\n1 1 1\n", "a GROMACS GRO file"},
           {"a.txt", "# vtk DataFile Version 3.0\n", "a VTK file"},
           {"a.XLSX", "PK\3\4", "an Excel workbook (xlsx), which Carom does not read; save it as CSV"},
           {"a.csv", "PK\3\4", "a ZIP archive"},
           {"a.xml.bz2", "<?xml version=\"1.0\"?>\n<OutputData/>\n",
            "a.xml.bz2:2: this XML file is not a DynamO config"}})
    EXPECT_THAT(refusal([&] { first_frame(file); }), HasSubstr(file.refusal));
}

/// Two streams of each format, with the two halves of a.sph.
constexpr const char* pack_in_halves = R"(
import bz2, gzip, lzma
text = open("a.sph", "rb").read()
# A zstd frame with one block that is stored as it is.
zstd = lambda part: b"\x28\xb5\x2f\xfd\x00\x58" + (8 * len(part) + 1).to_bytes(3, "little") + part
for ending, pack in ("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress), ("zst", zstd):
    first, second = pack(text[:99000]), pack(text[99000:])
    open("a.sph." + ending, "wb").write(first + second)
    open("between.sph." + ending, "wb").write(first + second[:5])
    open("short.sph." + ending, "wb").write(first + second[:-1])
    open("sum.sph." + ending, "wb").write(first + second[:-5] + bytes([second[-5] ^ 1]) + second[-4:])
open("bomb.xml.bz2", "wb").write(bz2.compress(b"<a/>" * 2_000_000))
open("twice.sph.gz", "wb").write(gzip.compress(gzip.compress(text)))
)";

TEST(Reading, CompressedFilesOpenUnlessTheyAreDamagedAnywhere) {
  const TemporaryFolder folder;
  std::string text;
  for (int k = 0; k < 9000; ++k) text += "1\n4 4 4\na " + std::to_string(k) + " 1 1 0.5\n";
  folder.write("a.sph", text);
  ASSERT_EQ(Process({python(), "-c", pack_in_halves}, folder.path()).wait().status, 0);
  for (const std::string ending : {".sph.gz", ".sph.bz2", ".sph.xz", ".sph.zst"}) {
    EXPECT_EQ(read_frame(folder / ("a" + ending)).position[0].x, 8999);
    for (const std::string damage : {"between", "short", "sum"}) {
      // The frames of zstd that the script makes have no checksum.
      if (damage + ending == "sum.sph.zst") continue;
      EXPECT_THAT(refusal([&] { read_frame(folder / (damage + ending), 0); }),
                  HasSubstr("damaged or cut short"))
          << damage << ending;
    }
  }
  EXPECT_THAT(refusal([&] { read_frame(folder / "bomb.xml.bz2"); }),
              HasSubstr("unpacks to over 4194304 bytes"));
  EXPECT_THAT(refusal([&] { read_frame(folder / "twice.sph.gz"); }), HasSubstr("compressed twice"));
  EXPECT_THAT(refusal([&] { read_frame(folder.write("empty.xyz", "")); }), HasSubstr("the file is empty"));
}

}  // namespace
}  // namespace carom::testing
