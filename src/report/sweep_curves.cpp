#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/pages.hpp"
#include "report/plot.hpp"

namespace carom::report {
namespace {

/// More than this many curves in a plot cannot be told apart.
constexpr std::size_t most_curves = 8;

Series series_of(const Json& curve) {
  std::vector<std::string> values;
  for (const auto& [key, value] : curve.at("values").items())
    values.push_back(key + " = " + (value.is_string() ? value.get<std::string>() : value.dump()));
  Series series{fmt::format("{}", fmt::join(values, ", ")), Series::Style::curve, {}};
  const Json& column = curve.at("columns").front();
  for (std::size_t row = 0; row < curve.at("x").size(); ++row) {
    const Json& mean = column.at("mean").at(row);
    const Json& error = column.at("error").at(row);
    if (mean.is_number())
      series.samples.push_back({curve.at("x").at(row), mean, error.is_number() ? error.get<double>() : 0});
  }
  return series;
}

}  // namespace

Html curve_plots(const Json& curves, const std::string& stage) {
  std::map<std::string, std::vector<const Json*>> by_table;
  for (const Json& curve : curves) {
    if (curve.at("stage") == stage) by_table[curve.at("table")].push_back(&curve);
  }
  Html figures;
  for (const auto& [name, all] : by_table) {
    const Json& first = *all.front();
    Plot plot{
        fmt::format("{}: {}", first.at("title").get<std::string>(), words(first.at("columns").begin().key())),
        words(first.at("abscissa")),
        {},
        first.at("log_x"),
        first.at("log_y")};
    const std::size_t shown = std::min(all.size(), most_curves);
    if (shown < all.size()) plot.title += fmt::format(" ({} of {} points)", shown, all.size());
    for (std::size_t k = 0; k < shown; ++k)
      plot.series.push_back(series_of(*all[shown > 1 ? k * (all.size() - 1) / (shown - 1) : 0]));
    figures += figure(plot);
  }
  return figures.markup.empty() ? Html{} : element("div", figures, "plots");
}

}  // namespace carom::report
