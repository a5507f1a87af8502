#include <gmock/gmock.h>

#include <cmath>

#include "report/colour_map.hpp"
#include "report/map_flow.hpp"
#include "report/point_labels.hpp"

namespace carom::report {
namespace {

/// Four cells: a dense one that flows, a dense one at rest, a nearly empty one of noise, and a thin jet.
Table four_cells() {
  Table table;
  table.columns = {{"x", {}, {0.5, 1.5, 0.5, 1.5}},
                   {"y", {}, {0.5, 0.5, 1.5, 1.5}},
                   {"density", {}, {1, 3, 0.1, 0.1}},
                   {"velocity_x", {}, {0.4, 0.02, 2, 0}},
                   {"velocity_x_error", {}, {0.01, 0.01, 1, 1}},
                   {"velocity_y", {}, {-0.2, 0, 1, -9}},
                   {"velocity_y_error", {}, {0.01, 0.01, 1, 1}}};
  return table;
}

TEST(ReportMaps, HaveArrowsOnlyWhereTheFlowIsResolved) {
  const std::vector<Arrow> arrows = resolved_flow(four_cells(), 0, {0, {2, 2}}, {1, 1}).value();
  ASSERT_EQ(arrows.size(), 2);
  EXPECT_THAT(arrows[0].place, ::testing::ElementsAre(0.5, 0.5));
  EXPECT_THAT(arrows[0].velocity, ::testing::ElementsAre(0.4, -0.2));
  EXPECT_DOUBLE_EQ(arrows[1].velocity[1], -9);
  Table thinner = four_cells();
  thinner.columns[2].values[3] = 0.01;
  EXPECT_EQ(resolved_flow(thinner, 0, {0, {2, 2}}, {1, 1}).value().size(), 1);
  // Cells that share an arrow count by their particles.
  EXPECT_DOUBLE_EQ(resolved_flow(four_cells(), 0, {0, {2, 2}}, {2, 1}).value().at(0).velocity[0], 0.46 / 4);
}

TEST(ReportMaps, TakeTheFlowAlongACylindersAxisBesideR) {
  Table table = four_cells();
  std::size_t index = 0;
  for (const char* name :
       {"r", "z", "density", "velocity_r", "velocity_r_error", "velocity_a", "velocity_a_error"})
    table.columns[index++].name = name;
  EXPECT_THAT(resolved_flow(table, 0, {0, {2, 2}}, {1, 1}).value().at(0).velocity,
              ::testing::ElementsAre(0.4, -0.2));
}

TEST(ReportMaps, LeaveOutTheNoiseOfNearlyEmptyCells) {
  const Table table = four_cells();
  EXPECT_THAT(values_worth_drawing(table, table.columns[5], 0),
              ::testing::ElementsAre(-0.2, 0, ::testing::IsNan(), -9));
  EXPECT_EQ(values_worth_drawing(table, table.columns[2], 0), table.columns[2].values);
}

TEST(ReportMaps, GiveTheScaleOfTheirArrowsOrSayThatThereAreNone) {
  Table table = four_cells();
  const auto drawn = [&] { return colour_maps("", table, table.columns[2]).markup; };
  EXPECT_THAT(drawn(), ::testing::HasSubstr("mean velocity 10"));
  table.columns[4].values = table.columns[6].values = {9, 9, 9, 9};
  EXPECT_THAT(drawn(), ::testing::HasSubstr("no flow stands out"));
  table.columns.resize(3);
  EXPECT_THAT(drawn(), ::testing::HasSubstr(">x across, y up<"));
}

TEST(ReportLabels, NameOneOfTheKeysThatVaryTogetherAndKeepKeysApart) {
  std::vector<Json> points;
  for (const int a : {1, 2}) {
    for (const int b : {3, 4})
      points.push_back({{"every_stage.wall.y_low.vibration.amplitude", a},
                        {"stage.one.thermostat.temperature", b},
                        {"stage.two.thermostat.temperature", 2 * b}});
  }
  EXPECT_EQ(PointLabels(points).of(points[1]),
            "vibration.amplitude = 1, stage.one.thermostat.temperature = 4");
  EXPECT_EQ(PointLabels(points, "stage.two.thermostat.temperature").of(points[1]), "vibration.amplitude = 1");
}

}  // namespace
}  // namespace carom::report
