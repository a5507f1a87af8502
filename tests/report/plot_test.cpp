#include "report/plot.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "report/axis.hpp"
#include "report/equation_of_state.hpp"
#include "report/occurrences.hpp"

namespace carom::report {
namespace {

using ::testing::HasSubstr;

TEST(ReportNumbers, EndAtTheSecondDigitOfTheError) {
  EXPECT_EQ(number(9.404123, 0.00412), "9.4041 ± 0.0041");
  EXPECT_EQ(number(1.23456e12, 2.5e9), "1.2346e+12 ± 2.5e+09");
  EXPECT_EQ(number(1, 1e-16), "1");
  EXPECT_EQ(number(0.45), "0.45");
}

TEST(ReportEquations, MatchPublishedPressuresToTheirKnownAccuracy) {
  // Number densities 0.5 in 3D (Pieprzyk et al. 2019) and 0.4 in 2D (Kolafa and Rottner 2006).
  EXPECT_NEAR(fluid_equation(3).compressibility(0.5 * M_PI / 6), 3.269361, 0.01);
  EXPECT_NEAR(fluid_equation(2).compressibility(0.4 * M_PI / 4), 2.1514393, 0.002);
}

TEST(ReportPlots, HaveTwoTicksOrMoreWhereALogarithmicAxisIsAskedFor) {
  for (const double low : {1e-3, 1.3e-3, 2e-3, 3e-3, 6e-3, 9.9e-3}) {
    for (const double span : {2, 31, 50, 99, 1000}) {
      Axis axis(true, 0.06);
      axis.include(low);
      axis.include(low * span);
      EXPECT_GE(axis.ticks(250, true).size(), 2) << low << " times " << span;
    }
  }
}

TEST(ReportPlots, TakeDegenerateData) {
  const auto drawn = [](const std::vector<Sample>& samples, bool log) {
    return figure({"title", "x", {{"", Series::Style::curve, samples}}, log, log}).markup;
  };
  EXPECT_THAT(drawn({{1, 0}}, false), HasSubstr("<svg"));
  EXPECT_THAT(drawn({{0, 1}, {1, 1 + 1e-15, NAN}}, false), HasSubstr("<svg"));
  EXPECT_THAT(drawn({{0, 0}, {1, 1, 5}, {1e3, 1e-25}}, true), HasSubstr("<svg"));
  EXPECT_EQ(drawn({{0, NAN}, {1, INFINITY}}, false), "");
}

/// The extents of a drawing's labels, as left, right, top and bottom, in a font as wide as DejaVu Sans.
std::vector<std::array<double, 4>> label_boxes(const std::string& svg) {
  std::vector<std::array<double, 4>> boxes;
  for (std::size_t at = 0; (at = svg.find("<text>", at + 1)) != std::string::npos;) {
    const std::size_t group = svg.rfind("translate(", at);
    const double x = std::stod(svg.substr(group + 10, 12));
    const double y = std::stod(svg.substr(svg.find(',', group) + 1, 12));
    double width = 0;
    bool in_tag = false;
    for (const char c : svg.substr(at, svg.find("</text>", at) - at)) {
      if (!in_tag && c != '<' && (c & 0xC0) != 0x80) width += c == '.' ? 3.9 : 7.6;
      in_tag = c == '<' || (in_tag && c != '>');
    }
    const double left =
        x - (svg.substr(group, at - group).find("middle") != std::string::npos ? width / 2 : width);
    boxes.push_back({left, left + width, y - 11, y + 3});
  }
  return boxes;
}

void expect_labels_apart(const Html& drawing) {
  const auto boxes = label_boxes(drawing.markup);
  EXPECT_GE(boxes.size(), 4U);
  for (std::size_t a = 0; a < boxes.size(); ++a) {
    EXPECT_GE(boxes[a][0], 0);
    EXPECT_LE(boxes[a][1], 520);
    for (std::size_t b = 0; b < a; ++b) {
      EXPECT_TRUE(boxes[a][1] < boxes[b][0] || boxes[b][1] < boxes[a][0] || boxes[a][3] < boxes[b][2] ||
                  boxes[b][3] < boxes[a][2])
          << a << " and " << b;
    }
  }
}

TEST(ReportPlots, KeepTheirLabelsApartAndInsideForAnyRange) {
  for (const auto& [low, high] : {std::pair{0.0, 1.0},
                                  {0.6412345, 0.6412347},
                                  {123456.7, 123456.9},
                                  {0, 3.5e-7},
                                  {-1.0000003e-100, -1e-100},
                                  {1e21, 1.00001e21},
                                  {1e-150, 1e150},
                                  {1, 45},
                                  {0, 999'999}}) {
    for (const bool log : {false, true}) {
      if (log && low <= 0) continue;
      SCOPED_TRACE(::testing::Message() << low << " to " << high << ", log " << log);
      expect_labels_apart(
          figure({"", "", {{"", Series::Style::curve, {{low, low}, {high, high}}}}, log, log}));
    }
  }
  Plot named{"", "key", {{"", Series::Style::points, {}}}};
  std::vector<Bar> bars;
  for (int k = 0; k < 40; ++k) {
    named.categories.push_back(std::string(60, 'a') + std::to_string(k));
    named.series[0].samples.push_back({1.0 * k, 1.0 * k});
    bars.push_back({named.categories.back(), 1.0 * k});
  }
  expect_labels_apart(figure(named));
  EXPECT_THAT(figure(named).markup, HasSubstr("40: " + named.categories.back()));
  expect_labels_apart(bar_chart("", "", bars));
}

TEST(ReportPicture, ShowsACornerOfALargeSystem) {
  System system;
  system.box = {2, {200, 200, 0}, {}};
  for (int y = 0; y < 200; ++y) {
    for (int x = 0; x < 200; ++x) system.position.push_back({x + 0.5, y + 0.5, 0});
  }
  system.radius.assign(system.size(), 0.4);
  system.species.assign(system.size(), 0);
  const std::string html = picture("", system).markup;
  EXPECT_EQ(occurrences(html, "<circle"), 78 * 78);
  EXPECT_THAT(html, HasSubstr("6,084 of 40,000"));
}

}  // namespace
}  // namespace carom::report
