#include "report/stage_lead.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/text.hpp"
#include "report/plot.hpp"

namespace carom::report {
namespace {

/// For all species together.
SummaryRow gist_row(const Table& table, const std::string& name, const NumberStyle& style) {
  const Column& column = *find_column(table, name);
  const Column* errors = find_column(table, name + "_error");
  std::vector<Estimate> y;
  for (std::size_t at = 0; at < column.values.size(); at += column.width()) {
    y.push_back({column.values[at], {}});
    if (errors != nullptr && std::isfinite(errors->values[at])) y.back().error = errors->values[at];
  }
  const std::string text = gist(std::span(table.columns).first(coordinate_count(table)), y, style);
  if (name.starts_with(table.name)) return {name, text};
  return {table.name, name + ": " + text};
}

}  // namespace

Config config_of(const ResultReader& reader) {
  return parse_config({reader.config(), "the result's config", {}});
}

std::vector<Table> curves_of(const ResultReader& reader, const std::string& stage) {
  std::vector<Table> tables;
  for (const std::string& name : reader.measurement_names(stage)) {
    if (name != "thermodynamics" && !is_list(name)) tables.push_back(reader.measurement(stage, name));
  }
  return tables;
}

std::string gist(std::span<const Column> coordinates, std::span<const Estimate> y, const NumberStyle& style) {
  const std::string& abscissa = coordinates[0].name;
  std::vector<std::size_t> known;
  for (std::size_t row = 0; row < y.size(); ++row) {
    if (std::isfinite(y[row].mean)) known.push_back(row);
  }
  if (known.empty()) return {};
  if (abscissa == "time" || abscissa == "lag") {
    const Estimate& last = y[known.back()];
    return fmt::format("{} at {} {:.4g}",
                       last.error ? style.estimate(last) : fmt::format("{:.4g}", last.mean), abscissa,
                       coordinates[0].values[known.back()]);
  }
  const auto [low, high] = std::ranges::minmax(known, {}, [&](std::size_t row) { return y[row].mean; });
  std::vector<std::string> place;
  for (const Column& coordinate : coordinates)
    place.push_back(fmt::format("{} = {:.4g}", coordinate.name, coordinate.values.at(high)));
  return fmt::format("{:.3g} to {:.3g}, highest at {}", y[low].mean, y[high].mean, joined(place, ", "));
}

StageRows stage_rows(const Config& config, std::size_t index, const StageSummary& summary,
                     const std::vector<Table>& curves, const NumberStyle& style) {
  const StageConfig& stage = config.stages.at(index);
  const bool prepares = only_prepares(config, index);
  StageRows rows{.leading = {}, .others = summary_rows(summary, style), .warnings = {}};
  const auto bring_forward = [&](const std::vector<LeadingValue>& values) {
    for (const LeadingValue& value : values) {
      const auto row = std::ranges::find(rows.others, value.name, &SummaryRow::key);
      if (prepares || row == rows.others.end()) continue;
      rows.leading.push_back(std::move(*row));
      rows.others.erase(row);
    }
  };
  const Leading leading = leading_values(stage, summary);
  bring_forward(leading.measured);
  for (const Table& table : curves) {
    if (is_summed_up(table, summary)) continue;
    for (const std::string& name : leading_columns(table, stage, summary))
      rows.leading.push_back(gist_row(table, name, style));
  }
  bring_forward(leading.is_asked ? leading.implied : leading.usual);
  std::ranges::copy_if(summary.warnings, std::back_inserter(rows.warnings),
                       [&](const std::string& warning) { return is_worth_showing(warning, prepares); });
  return rows;
}

}  // namespace carom::report
