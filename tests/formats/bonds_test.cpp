#include <gmock/gmock.h>

#include "formats/frame_writer.hpp"
#include "formats/refusal.hpp"
#include "formats/text_files.hpp"
#include "formats/writers.hpp"

namespace carom::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// Three atoms with the ids 30, 4 and 7, of which 7 is bonded to both others.
std::string trimer(const std::string& atoms, const std::string& bonds = "9 2 30 7\n2 1 4 7\n") {
  return "A trimer\n\n3 atoms\n2 bonds\n2 atom types\n2 bond types\n-4 4 xlo xhi\n0 8 ylo yhi\n0 8 zlo "
         "zhi\n\n"
         "Masses\n\n2 5 # heavy\n1 1.5\n\n" +
         atoms + "\nBonds\n\n" + bonds;
}

const char* const bonded_atoms = "Atoms # bond\n\n30 1 2 -3.5 1 1\n4 1 1 2.5 1 1\n7 1 1 3.5 1 1\n";

TEST(DataBonds, EveryStyleGivesTheSameTrimer) {
  const std::string full = "\n\n30 1 2 0 -3.5 1 1 1 0 0\n4 1 1 0 2.5 1 1 0 0 0\n7 1 1 0 3.5 1 1 0 0 0\n";
  for (const std::string& text :
       {trimer(bonded_atoms), trimer(replaced(bonded_atoms, "# bond", "")), trimer("Atoms # full" + full),
        trimer("Atoms" + full),
        trimer("Atoms # hybrid charge molecular\n30 2 -3.5 1 1 0 1\n4 1 2.5 1 1 0 1\n7 1 3.5 1 1 0 1\n"),
        replaced(trimer(bonded_atoms, "9 long 30 7\n2 1 4 7\n"), "Masses",
                 "Bond Type Labels\n\n1 short\n2 long\n\nMasses")}) {
    const Frame frame = first_frame({"a.data", text});
    EXPECT_THAT(frame.position, ElementsAre(Vec3{6.5, 1, 1}, Vec3{7.5, 1, 1}, Vec3{0.5, 1, 1})) << text;
    EXPECT_THAT(frame.mass, ElementsAre(1.5, 1.5, 5));
    EXPECT_THAT(frame.interactions.bonds, ElementsAre(Bond{0, 1}, Bond{1, 2}));
    EXPECT_THAT(frame.bond_types, ElementsAre(1, 2));
  }
  EXPECT_THAT(first_frame({"a.data", trimer(bonded_atoms) + "\nAngles\n\n1 1 4 7 30\n"}).account.warnings,
              ElementsAre(HasSubstr("'Angles' is not used")));
}

TEST(DataBonds, WrongOnesAreRefusedWithTheirLine) {
  for (const File& file : std::vector<File>{
           {"a.data", trimer(bonded_atoms, "1 1 4 7\n2 1 7 8\n"), "a.data:25: no atom has the id 8"},
           {"a.data", trimer(bonded_atoms, "1 1 4 7\n2 1 7 7\n"), "a.data:25: atom 7 is bonded to itself"},
           {"a.data", trimer(bonded_atoms, "1 1 4 7\n2 2 7 4\n"),
            "a.data:25: atoms 4 and 7 have a bond already"},
           {"a.data", trimer(bonded_atoms, "1 1 4 7\n"), "expected bond 2 of 2"},
           {"a.data", trimer(bonded_atoms) + "3 1 4 30\n", "a.data:26: there are more than the 2 bonds"},
           {"a.data", replaced(trimer(bonded_atoms, ""), "Bonds", ""), "the file has no Bonds section"},
           {"a.data", replaced(trimer(bonded_atoms), "2 5 # heavy", ""),
            "a.data:18: the section Masses lacks the type '2'"},
           {"a.data", replaced(trimer(bonded_atoms), "# bond", "# hybrid"),
            "does not name the hybrid's styles"}})
    EXPECT_THAT(refusal([&] { first_frame(file); }), HasSubstr(file.refusal));
}

TEST(DataBonds, SurviveAnExportWithTheirTypesAndMolecules) {
  System system{.box = {3, {8, 8, 8}, {}},
                .position = {{7.5, 1, 1}, {4, 4, 4}, {3, 1, 1}, {0.5, 1, 1}, {2, 1, 1}},
                .wraps = {{}, {}, {}, {1, 0, 0}, {}},
                .velocity = std::vector<Vec3>(5, {1, 2, 3}),
                .radius = {0.5, 0.25, 0.5, 0.5, 0.5},
                .mass = {1, 1, 1, 1, 1},
                .species = {0, 1, 0, 0, 0},
                .species_names = {"A", "B"},
                .interactions = {{}, {{4, 2, 0.5, 1.5}, {0, 3, 0.75, 1.25}}, {}}};
  EXPECT_THAT(molecule_numbers(system), ElementsAre(1, 0, 2, 1, 2));
  const auto text = [&](ExportFormat format, bool unwrapped) {
    std::ostringstream out;
    write_frame(out, format, system, {}, {unwrapped});
    return out.str();
  };
  const std::string data = text(ExportFormat::data, false);
  EXPECT_THAT(data, HasSubstr("# bond type 2: length = [0.75, 1.25]"));
  const Frame again = first_frame({"a.data", data});
  EXPECT_EQ(again.position, system.position);
  EXPECT_EQ(again.velocity, system.velocity);
  EXPECT_EQ(again.radius, system.radius);
  EXPECT_THAT(again.interactions.bonds, ElementsAre(Bond{0, 3}, Bond{2, 4}));
  EXPECT_THAT(again.bond_types, ElementsAre(2, 1));

  EXPECT_THAT(text(ExportFormat::vtk, true), HasSubstr("LINES 2 6\n2 4 2\n2 0 3\nPOINT_DATA"));
  EXPECT_THAT(text(ExportFormat::vtk, false), HasSubstr("LINES 1 3\n2 4 2\nPOINT_DATA"));
  system.interactions = {};
  EXPECT_THAT(text(ExportFormat::vtk, true), Not(HasSubstr("LINES")));
}

}  // namespace
}  // namespace carom::testing
