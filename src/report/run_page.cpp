#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "io/result_reader.hpp"
#include "report/colour_map.hpp"
#include "report/pages.hpp"
#include "report/plot.hpp"
#include "report/stage_lead.hpp"
#include "report/viewer/viewer.hpp"

namespace carom::report {
namespace {

constexpr NumberStyle page_style{[](const Estimate& value) { return number(value.mean, value.error); },
                                 count};

/// A column a stage. The rows of `first` come first.
Html summary_table(const Summary& summary, const std::vector<SummaryRow>& first) {
  std::vector<std::vector<std::string>> rows{{"stage"}};
  for (const SummaryRow& row : first) rows.push_back({row.name});
  for (const StageSummary& stage : summary.stages) {
    const std::size_t column = rows[0].size();
    rows[0].push_back(stage.finished ? stage.name : stage.name + " (unfinished)");
    for (const SummaryRow& result : summary_rows(stage, page_style)) {
      auto row =
          std::find_if(rows.begin(), rows.end(), [&](const auto& each) { return each[0] == result.name; });
      if (row == rows.end()) row = rows.insert(row, {result.name});
      row->resize(column);
      row->push_back(result.value);
    }
  }
  for (auto& row : rows) row.resize(summary.stages.size() + 1);
  return table(rows);
}

/// Block averages through the whole run, a series a stage.
Html history(const ResultReader& reader, const Summary& summary, const std::string& quantity) {
  Plot plot{words(quantity), "time", {}};
  double stage_start = 0;
  for (const StageSummary& stage : summary.stages) {
    if (std::ranges::count(reader.measurement_names(stage.name), "thermodynamics") == 0) continue;
    const Table blocks = reader.measurement(stage.name, "thermodynamics");
    const Column* times = find_column(blocks, "time");
    const Column* values = find_column(blocks, quantity);
    Series& series = plot.series.emplace_back(Series{stage.name, Series::Style::curve, {}});
    for (std::size_t row = 0; times != nullptr && values != nullptr && row < blocks.rows(); ++row)
      series.samples.push_back({stage_start + times->values[row], values->values[row]});
    stage_start += stage.time;
  }
  // Cooling and jamming span many decades.
  plot.log_y = spans(plot, 100);
  return figure(plot);
}

Html column_figure(const Table& table, const Column& column, const std::string& title) {
  const Column& x = table.columns.front();
  const Column* errors = find_column(table, column.name + "_error");
  Plot plot{
      title, words(x.name), {}, table.log_x, table.log_y || column.name == "msd" || column.name == "origins"};
  if (x.name == "axis") plot.categories = axis_names(table.rows());
  for (std::size_t turn = 1; turn <= column.width(); ++turn) {
    // "all" goes last, so that each species has its colour from the picture.
    const std::size_t k = column.width() > 1 && column.series[0] != "all" ? turn - 1 : turn % column.width();
    Series& series = plot.series.emplace_back();
    if (column.width() > 1) series.name = column.series[k];
    if (table.rows() == 1 || !plot.categories.empty()) series.style = Series::Style::points;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const std::size_t at = row * column.width() + k;
      series.samples.push_back(
          {x.values[row], column.values[at], errors != nullptr ? errors->values[at] : 0});
    }
  }
  return figure(plot);
}

/// A curve for each phase, of all species together.
Html phase_curves(const Table& table, const Column& column, const std::string& title) {
  const std::vector<double>& phases = table.columns[1].values;
  const Column* errors = find_column(table, column.name + "_error");
  Plot plot{title, table.columns[0].name, {}};
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (row == 0 || phases[row] != phases[row - 1])
      plot.series.push_back({"phase " + number(phases[row]), Series::Style::curve, {}});
    const std::size_t at = row * column.width();
    plot.series.back().samples.push_back(
        {table.columns[0].values[row], column.values[at], errors != nullptr ? errors->values[at] : 0});
  }
  // More than there are colours cannot be told apart.
  return plot.series.size() <= 8 ? figure(plot) : colour_maps(title, table, column);
}

/// For a table with several coordinates. Single species are folded away, and of a map by phase left out.
void add_fields(const Table& table, Html& main, Html& more) {
  const std::size_t coordinates = coordinate_count(table);
  const bool is_map = table.columns[1].name != "phase";
  for (std::size_t index = coordinates; index < table.columns.size(); ++index) {
    const Column& column = table.columns[index];
    if (column.name.ends_with("_error")) continue;
    const std::string title = table.title + ": " + words(column.name);
    (index == coordinates || (is_map && coordinates == 2) ? main : more) +=
        is_map ? colour_maps(title, table, column) : phase_curves(table, column, title);
    for (std::size_t k = 1; coordinates == 2 && k < column.width(); ++k)
      more += colour_maps(title + " of " + column.series[k], table, column, k);
  }
}

/// Each measurement's leading columns, and the others folded away.
Html stage_section(const ResultReader& reader, const StageConfig& keys, const StageSummary& stage) {
  Html main;
  Html more;
  for (const Table& table : curves_of(reader, stage.name)) {
    if (coordinate_count(table) > 1) {
      add_fields(table, main, more);
      continue;
    }
    const std::vector<std::string> leading = leading_columns(table, keys, stage);
    std::vector<const Column*> quantities;
    for (std::size_t index = 1; index < table.columns.size(); ++index) {
      if (!table.columns[index].name.ends_with("_error")) quantities.push_back(&table.columns[index]);
    }
    for (const Column* column : quantities) {
      const std::string title = table.title + (quantities.size() > 1 ? ": " + words(column->name) : "");
      // The flux is one point, which only compares species. Its crossings show more.
      if (table.name == "flux" && column->width() == 1) continue;
      (std::ranges::count(leading, column->name) > 0 && table.name != "flux" ? main : more) +=
          column_figure(table, *column, title);
    }
  }
  if (main.markup.empty()) return {};
  return element("h2", "Measurements of stage " + stage.name) + element("div", main, "plots") +
         (more.markup.empty() ? Html{} : folded("More plots", element("div", more, "plots")));
}

/// The last stage that asks for a result, or else the last of all. The summary has stages.
std::size_t main_stage(const Config& config, const Summary& summary) {
  for (std::size_t index = summary.stages.size(); index-- > 0;) {
    if (!only_prepares(config, index) &&
        leading_values(config.stages.at(index), summary.stages[index]).is_asked)
      return index;
  }
  return summary.stages.size() - 1;
}

/// The histories of the leading rows' values, and those of the other common quantities.
std::pair<Html, Html> histories(const ResultReader& reader, const Summary& summary,
                                const std::vector<SummaryRow>& leading) {
  std::set<std::string> drawn;
  const auto draw = [&](const std::string& name) {
    return drawn.insert(name).second ? history(reader, summary, name) : Html{};
  };
  std::pair<Html, Html> figures;
  for (const SummaryRow& row : leading) figures.first += draw(column_of(row.key));
  for (const char* name :
       {"pressure", "temperature", "Z", "pair_energy", "rotational_temperature", "packing_fraction"})
    figures.second += draw(name);
  return figures;
}

std::vector<Tile> headline(const Summary& summary, const std::vector<SummaryRow>& leading) {
  std::vector<Tile> figures;
  figures.reserve(leading.size());
  for (const SummaryRow& row : leading) {
    std::string label = words(row.name);
    label[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(label[0])));
    figures.push_back({label, row.value});
  }
  figures.push_back({summary.dimensions == 2 ? "Disks" : "Spheres", count(summary.particles)});
  if (!summary.stages.empty() && std::ranges::count(leading, "packing_fraction", &SummaryRow::key) == 0)
    figures.push_back({"Packing fraction", number(summary.stages.back().packing_fraction)});
  // An analysis has run nothing.
  if (summary.engine == "none") return figures;
  figures.push_back({"Engine", fmt::format("{} on {}", summary.engine, summary.device)});
  figures.push_back({"Digest", summary.digest});
  return figures;
}

}  // namespace

Html run_page(const std::filesystem::path& result) {
  const ResultReader reader(result);
  const Summary summary = reader.summary();

  const Config config = config_of(reader);
  std::vector<StageRows> rows;
  for (const StageSummary& stage : summary.stages)
    rows.push_back(stage_rows(config, rows.size(), stage, {}, page_style));
  // A value for each of hundreds of species would push all else off the screen.
  constexpr std::size_t most_leading = 8;
  std::vector<SummaryRow> leading =
      rows.empty() ? std::vector<SummaryRow>{} : rows[main_stage(config, summary)].leading;
  leading.resize(std::min(leading.size(), most_leading));

  Html body = tiles(headline(summary, leading));

  if (!summary.finished)
    body += element("p", "This run is unfinished: carom run --continue finishes it.", "warning");
  for (std::size_t index = 0; index < rows.size(); ++index) {
    for (const std::string& warning : rows[index].warnings)
      body += element("p", "Stage " + summary.stages[index].name + ": " + warning, "warning");
  }

  // The later stages come first, since the earlier ones lead up to them.
  Html measurements;
  Html preparation;
  for (std::size_t index = rows.size(); index-- > 0;) {
    (only_prepares(config, index) ? preparation : measurements) +=
        stage_section(reader, config.stages.at(index), summary.stages[index]);
  }
  if (!measurements.markup.empty()) body += measurements + element("h2", "The whole run");

  const auto [leading_histories, other_histories] = histories(reader, summary, leading);
  Html overview = figure(compression_plot(reader, summary)) + leading_histories;
  overview += viewer(reader, summary);
  body += element("div", overview + other_histories, "plots");

  body += preparation + element("h2", "Summary") + summary_table(summary, leading) +
          config_section(reader.config());
  return page("Carom run", result.filename().string(), body, reader.version());
}

}  // namespace carom::report
