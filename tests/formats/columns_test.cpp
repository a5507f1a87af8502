#include <gmock/gmock.h>

#include "formats/refusal.hpp"
#include "formats/text_files.hpp"

namespace carom::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string> uses_of(const Frame& frame) {
  std::vector<std::string> uses;
  for (const auto& [name, use] : frame.account.columns) uses.push_back(name + ": " + use);
  return uses;
}

/// One particle, with these properties after its position.
Frame xyz_with(const std::string& properties, const std::string& values) {
  return first_frame({"a.xyz", "1\nProperties=pos:R:3:" + properties + "\n1 2 3 " + values + "\n"});
}

TEST(Columns, TheAtomicNumberIsNoCoordinate) {
  const Frame frame = xyz_with("Z:I:1:radius:R:1:forces:R:3", "6 0.5 0 0 1");
  EXPECT_TRUE((frame.position[0] == Vec3{1, 2, 3}));
  EXPECT_THAT(frame.species_names, ElementsAre("6"));
  EXPECT_THAT(uses_of(frame),
              ElementsAre("pos: x, y, z", "Z: species", "radius: radius", "forces: not used"));
  EXPECT_THAT(frame.account.warnings, IsEmpty());
}

TEST(Columns, AFormatsOwnNamesAreNeverOverruled) {
  const Frame frame = xyz_with("x:R:1:d:R:1:radius:R:1:m:R:1:masses:R:1:l:R:3", "9 7 0.5 -1 4 1 1 1");
  EXPECT_TRUE((frame.position[0] == Vec3{1, 2, 3} && frame.radius[0] == 0.5 && frame.mass[0] == 4));
  EXPECT_THAT(frame.account.warnings, ElementsAre(HasSubstr("does not model it: 'x', 'd', 'm', 'l'")));

  const Frame loose = xyz_with("r:R:1", "0.5");
  EXPECT_THAT(loose.radius, ElementsAre(0.5));
  EXPECT_THAT(loose.account.warnings,
              ElementsAre(HasSubstr("read 'r' as radius, though the format defines no")));
}

TEST(Columns, ThoseThatMayHoldPhysicsAreUsedOrNamed) {
  const Frame dump = first_frame({"a.dump", dump_head + "ITEM: ATOMS x y z v_x v_y v_z omegax fx ix c_r[1]\n"
                                                        "0 0 0 1 1 1 1 1 1 1\n1 1 1 1 1 1 1 1 1 1\n"});
  EXPECT_THAT(dump.velocity, IsEmpty());
  EXPECT_THAT(dump.account.warnings, ElementsAre(HasSubstr(": 'v_x', 'v_y', 'v_z', 'c_r[1]'")));
  EXPECT_THAT(dump.spin, ElementsAre(Vec3{1, 0, 0}, Vec3{1, 0, 0}));
  for (const File& file :
       std::vector<File>{{"a.csv", "x,y,u,v,rho,note\n1,2,3,4,5,ok\n", "it: 'u', 'v', 'rho'"},
                         {"a.csv", "x,y,r,g,b,diameter\n1,2,255,0,0,1\n", "it: 'r', 'g', 'b'"},
                         {"a.csv", "x,y,radius,sigma\n1,2,1,3\n", "it: 'sigma'"},
                         {"a.sph", "1\n4 4 4\na 1 1 1 0.5 7\n", "it: column 6"},
                         {"a.xyz", "1\n\nX 1 1 1 0.5\n", "it: column 5"}})
    EXPECT_THAT(first_frame(file).account.warnings, ElementsAre(HasSubstr(file.refusal)));
}

TEST(Columns, ADataFileBringsItsSpins) {
  const Frame frame = first_frame(
      {"a.data",
       data_head + "Atoms\n1 1 1 1 0 0 0\n2 1 1 1 1 1 1\nVelocities\n1 0 0 0 0 0 1\n2 0 0 0 0 0 0\n"});
  EXPECT_THAT(frame.spin, ElementsAre(Vec3{0, 0, 1}, Vec3{}));
}

TEST(Columns, TwoThatGiveOneQuantityShouldAgree) {
  const std::string both = "mass:R:1:masses:R:1:velo:R:3:momenta:R:3";
  EXPECT_THAT(xyz_with(both, "2 2 1 0 3 2 0 6").account.warnings, IsEmpty());
  const Frame frame = xyz_with(both, "5 2 1 0 3 2 0 7");
  EXPECT_TRUE((frame.mass[0] == 2 && frame.velocity[0] == Vec3{1, 0, 3}));
  EXPECT_THAT(frame.account.warnings, ElementsAre(HasSubstr("'velo' and 'momenta' disagree, first on line 3"),
                                                  HasSubstr("'masses' and 'mass' disagree")));
}

TEST(Columns, DensityIsTheMassDensityInEveryFormat) {
  const Frame dump = first_frame(
      {"a.dump", dump_head + "ITEM: ATOMS x y z radius density\n0 0 0 0.5 2500\n1 1 1 0.5 7800\n"});
  EXPECT_NEAR(dump.mass[0], 1309.0, 0.05);
  EXPECT_NEAR(dump.mass[1], 4084.1, 0.05);
  EXPECT_EQ(xyz_with("radius:R:1:density:R:1", "0.5 2500").mass[0], dump.mass[0]);
  EXPECT_EQ(first_frame({"a.csv", "x,y,z,d,Density (kg/m3)\n1,1,1,1,2500\n"}).mass[0], dump.mass[0]);
}

TEST(Columns, ATrackersMassIsABrightness) {
  const std::string text = ",y,x,mass,size,ecc,signal,raw_mass,ep,frame\n0,4,4,800,2.1,0.1,30,5000,0.1,0\n";
  const Frame frame = first_frame({"a.csv", text});
  EXPECT_THAT(frame.mass, IsEmpty());
  EXPECT_THAT(frame.account.warnings, ElementsAre(HasSubstr("brightness"), HasSubstr("'size'")));
  EXPECT_THAT(first_frame({"a.csv", replaced(text, "raw_mass", "note")}).mass, ElementsAre(800));
}

TEST(Columns, OtherProgramsHeadersAreRead) {
  const char* const trackmate =
      "ID,POSITION_X,POSITION_Y,POSITION_Z,FRAME,RADIUS\nSpot ID,X,Y,Z,Frame,Radius\nSpot "
      "ID,X,Y,Z,Frame,R\n"
      ",(micron),(micron),(micron),,(micron)\n1,2,2,2,0,0.5\n2,6,3,4,0,0.6\n";
  for (const char* text :
       {trackmate, "\"radius\",\"Points:0\",\"Points:1\",\"Points:2\"\n0.5,2,2,2\n0.6,6,3,4\n",
        "Points_0,Points_1,Points_2,Points_Magnitude,radius\n2,2,2,3.5,0.5\n6,3,4,7.8,0.6\n",
        "#format x_y_z_r\n2\t2\t2\t0.5\n6\t3\t4\t0.6\n",
        "x (mm) y (mm) z (mm) r (mm)\n2 2 2 0.5\n6 3 4 0.6\n"}) {
    const Frame frame = first_frame({"a.txt", text});
    EXPECT_TRUE((frame.position == std::vector<Vec3>{{2, 2, 2}, {6, 3, 4}})) << text;
    EXPECT_THAT(frame.radius, ElementsAre(0.5, 0.6));
    EXPECT_THAT(frame.account.warnings, IsEmpty());
  }
}

TEST(Columns, RowsAreGroupedIntoFramesInAnyOrder) {
  for (const char* text :
       {"time,x,y\n0,1,4\n0,9,4\n0.5,2,7\n0.5,8,7\n", "time,x,y\n0,1,4\n,9,4\n1,2,7\n,8,7\n",
        "time,x,y\n9:59,1,4\n9:59,9,4\n10:00,2,7\n10:00,8,7\n",
        "x,y,frame,particle\n1,4,0,0\n2,7,1,0\n9,4,0,1\n8,7,1,1\n",
        "time,id,x,y\n1,2,8,7\n0,2,9,4\n1,1,2,7\n0,1,1,4\n"}) {
    FrameReader reader = reader_of({"a.csv", text});
    EXPECT_EQ(reader.count(), 2) << text;
    EXPECT_TRUE((reader.frame(-1).position == std::vector<Vec3>{{2, 7, 0}, {8, 7, 0}})) << text;
    EXPECT_TRUE((reader.frame(0).position == std::vector<Vec3>{{1, 4, 0}, {9, 4, 0}})) << text;
  }
  EXPECT_THAT(refusal([] {
                first_frame({"a.csv", "time,x,y\nn/a,1,4\n0,9,4\n"});
              }),
              HasSubstr("a.csv:2: the time is 'n/a'"));
  const Frame scanned = first_frame({"a.csv", "time,x,y\n0,1,4\n0.1,9,4\n"});
  EXPECT_EQ(scanned.size(), 2U);
  EXPECT_THAT(scanned.account.warnings, ElementsAre(HasSubstr("every row has a time of its own")));
  EXPECT_THAT(refusal([] {
                first_frame({"a.csv", "frame,x,y\n1,1,1\n0,1,?\n1,2,2\n"});
              }),
              HasSubstr("a.csv:3: y is '?'"));
  EXPECT_EQ(first_frame({"a.csv", "frame,x,y\n0,1,1\n1,1,1\n1,\"2"}).size(), 1U);
}

TEST(Columns, AUserChoosesThemByNameOrNumberInAnyFormat) {
  const ColumnChoices by_number{{"x", "", 3}, {"y", "", 2}, {"diameter", "", 4}};
  const ColumnChoices by_name{{"x", "Centroid-1"}, {"y", "centroid-0"}, {"diameter", "d"}, {"mass", ""}};
  for (const auto& [file, choices] : std::vector<std::pair<File, ColumnChoices>>{
           {{"a.csv", "Beads, in May\nmass,centroid-0,centroid-1,d,r\n7,2,1,1,9\n7,4,3,2,9\n"}, by_name},
           {{"a.csv", "Beads of batch 7\nn;a;b;c\n1;2;1;1\n2;4;3;2\n"}, by_number},
           {{"a.txt", "Beads of batch 7\n1 2 1 1\n2 4 3 2\n"}, by_number},
           {{"a.csv", "n,x,y,radius\n1,2,1,1\n2,4,3,2\n"}, by_number},
           {{"a.xyz", "2\n\nX 2 1 1\nX 4 3 2\n"}, by_number},
           {{"a.dump", dump_head + "ITEM: ATOMS x y c_d\n-1 -2 1\n1 0 2\n"}, {{"diameter", "c_d"}}}}) {
    const Frame frame = first_frame(file, {choices});
    EXPECT_TRUE((frame.position == std::vector<Vec3>{{1, 2, 0}, {3, 4, 0}})) << file.text;
    EXPECT_THAT(frame.radius, ElementsAre(0.5, 1)) << file.text;
    EXPECT_THAT(frame.mass, IsEmpty());
  }
  EXPECT_THAT(
      refusal([] {
        first_frame({"a.csv", "x,y,d\n1,2,3\n"}, {{{"radius", "size"}}});
      }),
      HasSubstr("columns.radius is 'size', but there is no such column; the 3 columns are 'x', 'y', 'd'"));
  EXPECT_THAT(refusal([] {
                first_frame({"a.csv", "a,b\n1,2\n"});
              }),
              HasSubstr("among 'a', 'b'; say which column is which"));
}

TEST(Columns, ImagesComeFromFlagsOrUnwrappedColumnsButNeverTwice) {
  for (const char* atoms :
       {"x y z ix iy iz radius\n1 0 0 2 -1 0 1\n", "x y z xu yu zu radius\n1 0 0 9.0001 -8 0 1\n",
        "xu yu zu ix iy iz radius\n9 -8 0 2 -1 0 1\n", "xs ys zs ix iy iz radius\n0.75 0.5 0.5 2 -1 0 1\n",
        "xs ys zs xu yu zu radius\n0.75 0.5 0.5 9 -8 0 1\n"}) {
    const Frame frame =
        first_frame({"a.dump", replaced(dump_head, "ATOMS\n2", "ATOMS\n1") + "ITEM: ATOMS " + atoms});
    EXPECT_THAT(frame.tells_image, ElementsAre(true, true, true));
    const System system = to_system(frame, "a.dump");
    EXPECT_TRUE((system.position[0] == Vec3{3, 4, 8} && system.wraps[0] == Wraps{2, -1, 0})) << atoms;
  }
}

TEST(Columns, EveryLineIsUsedOrNamed) {
  const Frame frame = first_frame({"a.csv", "Beads\nlabel,x,y\nb1,1,1\n#2,3,3\n# b3,5,5\nMean,2,2\n"});
  EXPECT_EQ(frame.size(), 2U);
  EXPECT_THAT(frame.account.notes,
              ElementsAre(HasSubstr("a comment: line 5"), HasSubstr("statistics: line 6"),
                          HasSubstr("above the table: line 1")));
  EXPECT_THAT(refusal([] {
                first_frame({"a.csv", "grade,x,y\ngood,1,1\naverage,3,3\ngood,5,5\n"});
              }),
              HasSubstr("a.csv:3: this row may be statistics"));
  EXPECT_THAT(first_frame({"a.data", data_head + "Atoms\n1 1 1 1 0 0 0\n2 1 1 1 1 1 1\nCharges\n1 2\n2 2\n"})
                  .account.warnings,
              ElementsAre(HasSubstr("the section 'Charges' is not used")));
}

TEST(Columns, ANameIsOneSpeciesHoweverItIsEncoded) {
  EXPECT_THAT(first_frame({"a.csv", "species,x,y\nc\u00E9ramique,1,1\nce\u0301ramique,3,3\n"}).species,
              ElementsAre(0, 0));
  EXPECT_THAT(xyz_with("type:I:1:name:S:1", "1 a\u00A0b").species_names, ElementsAre("a\u00A0b"));
  EXPECT_THAT(first_frame({"a.csv", "species,x,y\n\u201Cbig,1,1\n"}).species_names, ElementsAre("\u201Cbig"));
  EXPECT_THAT(first_frame({"a.csv", "species,x,y\n\"\u201Ca,b\u201D\",1,1\n"}).species_names,
              ElementsAre("\u201Ca,b\u201D"));
}

}  // namespace
}  // namespace carom::testing
