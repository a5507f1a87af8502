#include <fmt/format.h>

#include <algorithm>

#include "io/result_reader.hpp"
#include "report/colour_map.hpp"
#include "report/pages.hpp"
#include "report/plot.hpp"
#include "report/summary_rows.hpp"
#include "report/viewer/viewer.hpp"

namespace carom::report {
namespace {

constexpr NumberStyle page_style{[](const Estimate& value) { return number(value.mean, value.error); },
                                 count};

/// A column a stage.
Html summary_table(const Summary& summary) {
  std::vector<std::vector<std::string>> rows{{"stage"}};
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

/// Each measurement's main column, and the others folded away.
Html stage_section(const ResultReader& reader, const StageSummary& stage) {
  Html main;
  Html more;
  for (const std::string& name : reader.measurement_names(stage.name)) {
    if (name == "thermodynamics" || is_list(name)) continue;
    const Table table = reader.measurement(stage.name, name);
    if (coordinate_count(table) > 1) {
      add_fields(table, main, more);
      continue;
    }
    std::vector<const Column*> quantities;
    for (std::size_t index = 1; index < table.columns.size(); ++index) {
      if (!table.columns[index].name.ends_with("_error")) quantities.push_back(&table.columns[index]);
    }
    for (const Column* column : quantities) {
      const std::string title = table.title + (quantities.size() > 1 ? ": " + words(column->name) : "");
      // The flux is one point, and its crossings show more.
      (column == quantities.front() && name != "flux" ? main : more) += column_figure(table, *column, title);
    }
  }
  if (main.markup.empty()) return {};
  return element("h2", "Measurements of stage " + stage.name) + element("div", main, "plots") +
         (more.markup.empty() ? Html{} : folded("More plots", element("div", more, "plots")));
}

std::vector<Tile> headline(const Summary& summary) {
  std::vector<Tile> figures;
  const StageSummary* last = summary.stages.empty() ? nullptr : &summary.stages.back();
  // The mean Z of a compression says only how long it stayed at each density.
  const bool compressed = last != nullptr && last->final_compressibility;
  if (compressed) {
    figures.push_back({"Final Z", fmt::format("{:.4g}", *last->final_compressibility)});
    figures.push_back({"Packing fraction", fmt::format("{:.8g}", last->packing_fraction)});
    if (const auto& jamming = last->jamming) {
      figures.push_back({"Contact number", fmt::format("{:.5g}", jamming->mean_contact_number)});
      figures.push_back({"Rattlers", count(jamming->rattlers)});
    }
  }
  figures.push_back({summary.dimensions == 2 ? "Disks" : "Spheres", count(summary.particles)});
  if (last != nullptr && !compressed) {
    figures.push_back({"Packing fraction", number(last->packing_fraction)});
    if (const auto& z = last->compressibility) figures.push_back({"Z", number(z->mean, z->error)});
    if (const auto& energy = last->pair_energy)
      figures.push_back({"Pair energy", number(energy->mean, energy->error)});
  }
  for (const char* name : {"viscosity", "relaxation_time", "solid_fraction", "chemical_potential"}) {
    if (last != nullptr && last->measured.contains(name))
      figures.push_back({words(name), number(last->measured.at(name).mean, last->measured.at(name).error)});
  }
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

  Html body = tiles(headline(summary));

  if (!summary.finished)
    body += element("p", "This run is unfinished: carom run --continue finishes it.", "warning");
  for (const StageSummary& stage : summary.stages) {
    for (const std::string& warning : stage.warnings)
      body += element("p", stage.name + ": " + warning, "warning");
  }

  Html overview = figure(compression_plot(reader, summary));
  overview += viewer(reader, summary);
  for (const char* quantity :
       {"Z", "pressure", "temperature", "pair_energy", "rotational_temperature", "packing_fraction"})
    overview += history(reader, summary, quantity);
  body += element("div", overview, "plots");

  for (const StageSummary& stage : summary.stages) body += stage_section(reader, stage);
  body += element("h2", "Summary") + summary_table(summary) + config_section(reader.config());
  return page("Carom run", result.filename().string(), body, reader.version());
}

}  // namespace carom::report
