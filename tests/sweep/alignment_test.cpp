#include "sweep/alignment.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace carom::sweep {
namespace {

using ::testing::ElementsAre;
using Numbers = std::vector<double>;

Table curve(const std::string& abscissa, const Numbers& x, const Numbers& y) {
  Table table;
  table.columns = {{abscissa, {}, x}, {"value", {}, y}};
  return table;
}

TEST(Alignment, TakesTheCoarsestRowsOverTheRangeThatAllCover) {
  std::vector tables{curve("time", {0, 1, 2, 3, 4, 5}, {0, 1, 0, 1, 7, 1}),
                     curve("time", {0, 2, 4, 6}, {3, 4, 5, 6}),
                     curve("time", {0, 1.6, 3.2, 4.8}, {0, 8, 16, 24})};
  align(tables);
  for (const Table& table : tables)
    EXPECT_THAT(table.columns[0].values, ::testing::Pointwise(::testing::DoubleEq(), Numbers{0, 2, 4}));
  EXPECT_THAT(tables[0].columns[1].values, ElementsAre(0, 0, 7));
  EXPECT_THAT(tables[1].columns[1].values, ElementsAre(3, 4, 5));
  EXPECT_THAT(tables[2].columns[1].values, ::testing::Pointwise(::testing::DoubleEq(), Numbers{0, 10, 20}));
}

// The velocity's correlation decays as exp(-t), and the MSD goes from t^2 to 2 t.
TEST(Alignment, FollowsAnMsdAndADecayBetweenDoublingTimes) {
  const auto msd = [](double time) { return 2 * (time + std::expm1(-time)); };
  std::vector<Table> tables;
  for (const double first : {0.01, 0.014}) {
    Table& table = tables.emplace_back(curve("time", {}, {}));
    table.log_x = true;
    table.columns.push_back({"decay", {}, {}});
    for (int k = -1; k < 14; ++k) {
      const double time = k < 0 ? 0 : std::ldexp(first, k);
      table.columns[0].values.push_back(time);
      table.columns[1].values.push_back(msd(time));
      table.columns[2].values.push_back(std::exp(-time));
    }
  }
  align(tables);
  ASSERT_EQ(tables[0].rows(), 14);
  for (const Table& table : tables) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const double time = tables[0].columns[0].values[row];
      EXPECT_NEAR(table.columns[1].values[row], msd(time), 0.02 * msd(time)) << time;
      EXPECT_NEAR(table.columns[2].values[row], std::exp(-time), 0.02) << time;
    }
  }
}

TEST(Alignment, FollowsAFallingRamp) {
  std::vector tables{curve("temperature", {4, 3, 2.5, 2, 1}, {8, 6, 5, 4, 2}),
                     curve("temperature", {3.5, 1.5}, {0, 0})};
  align(tables);
  EXPECT_THAT(tables[0].columns[1].values, ElementsAre(7, 3));
}

TEST(Alignment, KeepsTheCellsThatMapsOfUnlikeBoxesShare) {
  std::vector tables{curve("x", {0.5, 1.5, 2.1, 0.5, 1.5, 2.1}, {1, 2, 3, 4, 5, 6}),
                     curve("x", {0.5, 1.5, 0.5, 1.5}, {7, 8, 9, 10})};
  tables[0].columns.insert(tables[0].columns.begin() + 1, {"z", {}, {0.5, 0.5, 0.5, 1.5, 1.5, 1.5}});
  tables[1].columns.insert(tables[1].columns.begin() + 1, {"z", {}, {0.5, 0.5, 1.5, 1.5}});
  align(tables);
  EXPECT_THAT(tables[0].columns[2].values, ElementsAre(1, 2, 4, 5));
  EXPECT_THAT(tables[1].columns[2].values, ElementsAre(7, 8, 9, 10));
}

TEST(Alignment, MatchesTheCellsOfMapsThatStretchWithTheirBoxes) {
  std::vector tables{curve("x", {1, 3, 1, 3}, {1, 2, 3, 4}), curve("x", {1.1, 3.3, 1.1, 3.3}, {5, 6, 7, 8}),
                     curve("x", {0.8, 2.4, 4, 0.8, 2.4, 4}, {9, 10, 11, 12, 13, 14})};
  tables[0].columns.insert(tables[0].columns.begin() + 1, {"z", {}, {1, 1, 3, 3}});
  tables[1].columns.insert(tables[1].columns.begin() + 1, {"z", {}, {1.1, 1.1, 3.3, 3.3}});
  tables[2].columns.insert(tables[2].columns.begin() + 1, {"z", {}, {1.2, 1.2, 1.2, 3.6, 3.6, 3.6}});
  align(tables);
  EXPECT_THAT(tables[0].columns[2].values, ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(tables[1].columns[2].values, ElementsAre(5, 6, 7, 8));
  EXPECT_THAT(tables[2].columns[2].values, ElementsAre(9, 10, 12, 13));
}

TEST(Alignment, CountsASizeThatNeverOccurredAsNone) {
  std::vector tables{curve("size", {1, 3}, {5, 2}), curve("size", {1, 2, 9}, {4, 1, 1})};
  align(tables);
  EXPECT_THAT(tables[0].columns[0].values, ElementsAre(1, 2, 3, 9));
  EXPECT_THAT(tables[0].columns[1].values, ElementsAre(5, 0, 2, 0));
  EXPECT_THAT(tables[1].columns[1].values, ElementsAre(4, 1, 0, 1));
}

}  // namespace
}  // namespace carom::sweep
