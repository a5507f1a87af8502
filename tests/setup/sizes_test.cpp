#include <fmt/format.h>

#include <numeric>

#include "dynamics/random.hpp"
#include "formats/text_files.hpp"
#include "setup/building.hpp"
#include "setup/size_distribution.hpp"

namespace carom::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

SizeTable table_of(const std::string& text, std::optional<Reading> reading = {},
                   const ColumnChoices& choices = {}) {
  return read_size_table(std::make_unique<std::istringstream>(text), "d.txt", reading, choices);
}

double number_mean(const SizeTable& table) {
  return SizeDistribution(table.classes, table.by_volume() ? 3 : 0).moment(1);
}

TEST(SizeTable, AListIsReadAsPeopleSaveIt) {
  for (const char* text :
       {"1.5\n2\n", "\uFEFF1,5\r\n\r\n2 # chipped", "Glass beads, batch 7\n1.5\n2\n",
        "Diameter (um)\n1.5\n2\n", "Particle diameter (um)\n1,5\n2,0\n",
        "Beads\nno;Radius;note\n1;0,75;\n2;1;x\nMean;0,875\n", "# radius\n0.75\n1\n",
        "\"diameter\"\n\"1.5\"\n\"2\"\n", "\"1,5\"\n\"2,0\"\n", "1.5;\n2;\n;\n", "1,50\n2,00\n",
        "# the diameter of each bead\n1.5\n2\n", "Number,Diameter\n1,1.5\n2,2\n", "Diameter, mm\n1,5\n2\n",
        "d,Area\n1.5,1.77\n2,3.14\n", "d,\n1.5,1\n2,2\n1.75,Mean\n", "x,y,d,charge\n0,0,1.5,7\n4,4,2,3\n",
        "x (px),y (px),d (um)\n0,0,1.5\n4,4,2\n"}) {
    EXPECT_THAT(table_of(text).diameters, ElementsAre(1.5, 2)) << text;
  }
  EXPECT_THAT(table_of("1,5\n2,7\n", Reading::list).diameters, ElementsAre(1.5, 2.7));
  EXPECT_THAT(table_of("1,5\n1,7\n").account.warnings, ElementsAre(HasSubstr("taken as decimal commas")));
  const SizeTable table = table_of("diameter,Coordination number\n2,4\n1,6\n3,5\n");
  EXPECT_THAT(table.diameters, ElementsAre(2, 1, 3));
  EXPECT_THAT(table.account.warnings, ElementsAre(HasSubstr("'Coordination number'")));
}

TEST(SizeTable, AHistogramsRowsAreExactSizes) {
  for (const char* text :
       {"Diameter (um),Number of particles\n10,90\n20,9\n40,1\n",
        "count;radius\n1;20\n0;15\n90;5\n9;10\nTotal;\n", "d (um) N (%)\n10 90% \n20 9%\n40 1%\n"})
    EXPECT_NEAR(number_mean(table_of(text)), 11.2, 1e-12) << text;
  EXPECT_NEAR(number_mean(table_of("10,90\n20,9\n40,1\n", Reading::number)), 11.2, 1e-12);
  for (const char* name : {"Volume (%)", "wt%", "Mass fraction", "% Volume In"})
    EXPECT_NEAR(number_mean(table_of(fmt::format("Diameter (um),{}\n10,5\n20,60\n40,35\n", name))), 17.006,
                1e-3)
        << name;
  EXPECT_NEAR(number_mean(table_of("d\tAnteil\n10\t0,05\n20\t0,6\n40\t0,35\n", Reading::volume)), 17.006,
              1e-3);
}

TEST(SizeTable, EveryFormOfASieveAnalysisGivesOneCurve) {
  for (const char* text :
       {"Diameter (mm),Percent passing\n1,5\n2,60\n4,100\n", "Size;Fraction finer\n8;1\n4;1\n2;0,6\n1;0,05\n",
        "Sieve (mm),Mass retained (g)\n4,0\n2,80\n1,110\nPan,10\nTotal,200\n",
        "Sieve Opening Passing\n#5 4 100\n#10 2 60\n#18 1 5\n",
        "Opening,% retained\n-,%\n4 mm,0\n2 mm,40\n1mm,55\n", "Size (mm),% retained\n2-4,40\n1-2,55\n<1,5\n",
        "Sieve size,Cumulative % retained\n4,0\n2,40\n1,95\n0,100\n",
        "Sieve,Opening,Retained (g),% passing\nNo. 5,4,0,100\nNo. 10,2,80,60\nNo. 18,1,110,5\n,Pan,10,\n"}) {
    const SizeTable table = table_of(text);
    EXPECT_NEAR(number_mean(table), 1.32792, 1e-5) << text;
    EXPECT_THAT(table.account.warnings,
                ::testing::Contains(HasSubstr("the 5% that passes the finest sieve")));
  }
  EXPECT_THAT(table_of("d,% passing\n1,0\n2,90\n").account.warnings,
              ElementsAre(HasSubstr("the 10% that stays on the coarsest")));
  EXPECT_THAT(table_of("Sieve size (mm),Weight (%)\n2,40\n1,60\n").account.warnings,
              ElementsAre(HasSubstr("retained")));
}

TEST(SizeTable, OneSampleIsChosenFromSeveralInAnyLayout) {
  for (const auto& [text, choices] : std::vector<std::pair<const char*, ColumnChoices>>{
           {"size_mm,clay,sand\n4,1,0\n2,1,40\n1,1,55\n<1,1,5\n", {{"share", "sand"}}},
           {"Size,1,2\n4,1,0\n2,1,40\n1,1,55\nPan,1,5\n", {{"share", "2"}}},
           {"sample,size,share\nclay,4,1\nsand,4,0\nsand,2,40\nsand,1,55\nsand,0,5\n", {{"sample", "sand"}}},
           {"Record;Sample;4;2;1;Pan\n1;clay;1;1;1;1\n2;sand;0;40;55;5\n", {{"sample", "sand"}}},
           {"Size (phi),Weight\n-2,0\n-1,40\n0,55\npan,5\n", {}},
           {"Sieve #,g\n#5,0\nNo. 10,40\n18,55\nPan,5\n", {{"us_mesh", "", 1}}}})
    EXPECT_NEAR(number_mean(table_of(text, Reading::retained, choices)), 1.32792, 1e-5) << text;
  EXPECT_THAT(refusal([] { table_of("Sample,1,2,4\na,1,1,1\nb,1,1,1\n", Reading::volume); }),
              HasSubstr("d.txt:3: this row is a second sample"));
  EXPECT_THAT(refusal([] { table_of("Sample,D10,D50,D90\na,1,2,4\nb,1,2,4\n", Reading::volume); }),
              HasSubstr("found no header"));
}

TEST(SizeTable, ALaserSizersSizesBoundItsClasses) {
  const SizeTable ranges = table_of("Size range (um),Volume (%)\n20 - 40,75\n10\u201320,25\n");
  EXPECT_TRUE(ranges.classes.at(0).low == 10 && ranges.classes.at(0).high == 20 &&
              ranges.classes.at(1).share == 75);
  // All the volume is between the sizes 10 and 11.
  std::string down = "Channel Diameter (Lower)\tDiff.\num\tVolume\n\t%\n";
  std::string sizes = "Sample Name,d (0.5),Result\n,";
  std::string shares = "\nbeads,10.5,";
  for (int size = 1; size <= 30; ++size) {
    down += fmt::format("{}\t{}\n", size, size == 30 ? "" : size == 10 ? "100" : "0");
    sizes += fmt::format(",{}", size);
    if (size > 1) shares += size == 11 ? ",100" : ",0";
  }
  for (const SizeTable& table : {table_of(down), table_of(sizes + shares, Reading::volume)}) {
    ASSERT_EQ(table.classes.size(), 1U);
    EXPECT_TRUE(table.by_volume() && table.classes[0].low == 10 && table.classes[0].high == 11);
  }
}

TEST(SizeTable, AreasAndPhiValuesBecomeDiameters) {
  const char* const measured =
      " \tArea\tFeret\n1\t3.14159265359\t7\n2\t28.2743338823\t5\n3\t12.5663706144\t6\n";
  EXPECT_THAT(table_of(measured).diameters,
              ::testing::Pointwise(::testing::DoubleNear(1e-11), {2.0, 6.0, 4.0}));
  EXPECT_THAT(table_of(measured, {}, {{"diameter", "feret"}}).diameters, ElementsAre(7, 5, 6));
  EXPECT_THAT(table_of("\u03C6\n-1\n1.3\n0\n").diameters,
              ElementsAre(2, ::testing::DoubleNear(std::exp2(-1.3), 1e-14), 1));
}

TEST(SizeTable, DoubtfulOnesAreRefused) {
  const std::vector<std::pair<const char*, const char*>> lists{
      {"", "d.txt: the file lists no diameters"},
      {"1\n0\n", "d.txt:2: the diameter is '0', but must be positive"},
      {"n/a\n1\n", "d.txt:1: the diameter is 'n/a'"},
      {"1 0.5\n2 0.6\n", "d.txt:1: expected one diameter"},
      {"1.5,20\n", "d.txt:1: expected one diameter"},
      {"10,90\n20,9\n40,1\n", "may be decimal commas or may separate two columns"},
      {"Klasse,Anzahl\n20,9\n10,90\n", "may be decimal commas or may separate two columns"},
      {"size\n1\n", "d.txt:1: the sizes may be radii or diameters"},
      {"Hydrodynamic radii\n1\n", "d.txt:1: the title speaks of radii"},
      {"# the radius of each bead\n1\n", "d.txt:1: the title speaks of radius"},
      {"diameter\nbroken\n1\n", "d.txt:2: the diameter is 'broken'"},
      {"diameter,Frequency (%)\n2,20\n1,70\n3,10\n",
       "d.txt:1: the header does not say what 'Frequency (%)' is; set sizes.reading"},
      {"Diameter (um),Anzahl\n10,90\n20,9\n", "does not say what 'Anzahl' is"},
      {"diameter,\n10,90\n20,9\n", "does not say what column 2 is"},
      {"diameter,count\n1,\"1,234\"\n2,50\n", "d.txt:2: '1,234' may have a thousands separator"},
      {"diameter,count\n1,-2\n", "d.txt:2: the share is '-2', but cannot be negative"},
      {"diameter;count\n1;12.000\n2;50\n", "d.txt:2: '12.000' may have a thousands separator"},
      {"diameter,count\n1,\n2,\n", "d.txt:2: the value of the share is missing"},
      {"sieve,% passing\n2 mm,100\n600 um,5\n", "d.txt:3: lengths are in both mm and um"},
      {"diameter,No.\n1,70\n2,30\n", "does not say what 'No.' is"},
      {"Number,diameter\n70,1\n30,2\n", "does not say what 'Number' is"},
      {"diameter,density\n1,0.7\n2,0.3\n", "does not say what 'density' is"},
      {"diameter\n950\n1,050\n", "d.txt:3: '1,050' may have a thousands separator"},
      {",d\n1,1.5\n2,2\nMittelwert,1.75\n", "d.txt:4: 'Mittelwert' stands among the rows' numbers"},
      {"d,% passing\nPan,0\n", "the table needs a sieve"},
      {"d,count\n0.5,1.200\n2,950\n", "d.txt:2: the count seems to have a thousands separator"},
      {"d,count,d,count\n1,5,3,7\n2,9,4,1\n", "d.txt:2: columns 1 and 3 hold different sizes"},
      {"d,count\n1-3,5\n2-4,9\n", "d.txt:3: this class overlaps another"},
      {"d,mass\n1.5,27\n2,64\n", "does not say what 'mass' is"},
      {"Sieve,Mass retained\n10,5\n20,7\n", "may be mesh numbers"},
      {"sample,d,wt%\na,1,50\na,2,50\nb,1,30\nb,2,70\n", "if these are several samples"},
      {"Size,Volume (%),Volume (%)\n1,5,6\n2,7,8\n", "2 columns may hold the shares"},
      {"diameter,count\n1,0\n", "every share is zero"},
      {"d,% passing\n1,50\n2,40\n", "d.txt:3: read as \"passing\", less passes the size 2"},
      {"d,% passing\n1,50\n1,60\n", "d.txt:3: the size 1 is on line 2 too"},
      {"d,% retained\n2,40\n1,95\n", "if they are cumulative"}};
  for (const auto& list : lists) EXPECT_THAT(refusal([&] { table_of(list.first); }), HasSubstr(list.second));
}

TEST(SizeDistribution, QuantilesRiseAndHaveTheMeanForAnyLaw) {
  Random random(1, 0, 0);
  for (int trial = 0; trial < 100; ++trial) {
    Sizes law{trial % 2 == 0 ? Sizes::Kind::power_law : Sizes::Kind::rosin_rammler, 0, ""};
    law.smallest = std::pow(10, 40 * random.uniform() - 20);
    law.largest = law.smallest * (1 + std::pow(10, 11 * random.uniform() - 10));
    law.exponent =
        trial % 2 == 0 ? std::round(40 * random.uniform() - 20) : std::pow(10, 3 * random.uniform() - 1);
    law.d63 = law.smallest * std::pow(10, 4 * random.uniform() - 2);
    const SizeDistribution distribution(law, 3);
    std::vector<double> sizes(2000);
    for (std::size_t k = 0; k < sizes.size(); ++k) sizes[k] = distribution.quantile((k + 0.5) / 2000);
    EXPECT_TRUE(sizes.front() >= law.smallest && std::ranges::is_sorted(sizes) && sizes.back() <= law.largest)
        << trial;
    EXPECT_NEAR(std::reduce(sizes.begin(), sizes.end()) / 2000 / distribution.moment(1), 1, 2e-3) << trial;
  }
}

class SizedStart : public Building {
 protected:
  /// On a lattice, which costs next to nothing.
  std::vector<double> diameters(const std::string& sizes,
                                const std::string& keys = "start = 'sc'\nparticles = 27000") {
    std::vector<double> result =
        build(keys + "\npacking_fraction = 1e-4\n[[species]]\nsizes = " + sizes).radius;
    for (double& size : result) size *= 2;
    return result;
  }

  static double mean(const std::vector<double>& sizes) {
    return std::reduce(sizes.begin(), sizes.end()) / sizes.size();
  }
};

TEST_F(SizedStart, FollowsATableAndSaysHowItWasRead) {
  std::string note;
  hooks.note = [&](const std::string& message) { note = message; };
  folder.write("d.csv", "diameter,count\n10,90\n20,9\n40,1\n");
  const std::vector<double> counted = diameters("{ file = 'd.csv' }", "");
  EXPECT_TRUE(counted.size() == 100 && std::ranges::count(counted, 10) == 90 &&
              std::ranges::count(counted, 40) == 1);
  EXPECT_THAT(note, HasSubstr("d.csv: read as a histogram by number"));

  folder.write("d.csv", "diameter,share\n1,5\n2,60\n4,100\n");
  EXPECT_NEAR(mean(diameters("{ file = 'd.csv', reading = 'passing' }")), 1.32792, 1e-4);
  EXPECT_THAT(
      note, HasSubstr("mass passing each sieve, uniform in log d between sieves; the number mean is 1.328"));

  folder.write("d.csv", "diameter,volume %\n1,50\n2,50\n");
  EXPECT_EQ(std::ranges::count(diameters("{ file = 'd.csv' }", "particles = 90"), 2), 10);
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(std::ranges::count(diameters("{ file = 'd.csv' }", "particles = 90\ndimensions = 2"), 2), 18);
  diameters("{ file = 'd.csv' }", "particles = 3");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("too few particles")));
}

TEST_F(SizedStart, RosinRammlerIsByMass) {
  const std::vector<double> sizes =
      diameters("{ distribution = 'rosin_rammler', d63 = 2, exponent = 3.5, smallest = 0.5, largest = 4 }");
  const auto law = [](double d) { return 1 - std::exp(-std::pow(d / 2, 3.5)); };
  const auto mass_below = [&](double limit) {
    return std::accumulate(sizes.begin(), sizes.end(), 0.0,
                           [&](double sum, double d) { return d < limit ? sum + d * d * d : sum; });
  };
  for (const double d : {1.0, 2.0, 3.0})
    EXPECT_NEAR(mass_below(d) / mass_below(5), (law(d) - law(0.5)) / (law(4) - law(0.5)), 1e-3);
}

TEST_F(SizedStart, APowerLawIsByNumber) {
  const auto law = [](double exponent) {
    return fmt::format("{{ distribution = 'power_law', exponent = {}, smallest = 1, largest = 2 }}",
                       exponent);
  };
  EXPECT_NEAR(mean(diameters(law(-3))), 4.0 / 3, 1e-8);
  EXPECT_NEAR(mean(diameters(law(-1))), 1 / std::log(2), 1e-8);
  EXPECT_NEAR(mean(diameters(law(0) + "\ndiameter = 7")), 7, 1e-12);
  const std::string keys = "particles = 9\npacking_fraction = 0.1\n[[species]]\nsizes = ";
  EXPECT_TRUE(parse_config({resolved_text(config(keys + law(-3))), "c.toml", {}}).species ==
              config(keys + law(-3)).species);
  expect_refusals({{keys + replaced(law(1), "largest = 2", "largest = 1"), "largest must be above smallest"},
                   {keys + replaced(law(1), "}", ", d63 = 1 }"), "d63"},
                   {keys + "{ distribution = 'normal', spread = 0.1, largest = 2 }", "largest"}});
}

}  // namespace
}  // namespace carom::testing
