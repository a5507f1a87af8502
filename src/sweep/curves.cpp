#include "sweep/tables.hpp"

#include <algorithm>
#include <set>

#include "base/interruption.hpp"
#include "io/leading.hpp"
#include "io/result_reader.hpp"
#include "io/summary_json.hpp"
#include "sweep/alignment.hpp"
#include "sweep/averaging.hpp"

namespace carom::sweep {
namespace {

/// One table of each replica.
using Replicas = std::vector<Table>;

/// As {"mean": [...], "error": [...]}, with null where any replica lacks the value. Then "count" says how
/// many have it in each row.
Json averaged_series(const Replicas& tables, std::size_t column, std::size_t series, std::size_t rows) {
  const std::vector<Column>& columns = tables[0].columns;
  const bool has_errors =
      column + 1 < columns.size() && columns[column + 1].name == columns[column].name + "_error";
  Json curve{{"mean", Json::array()}, {"error", Json::array()}};
  std::vector<std::size_t> counts;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t at = row * columns[column].width() + series;
    std::vector<Estimate> known;
    for (const Table& table : tables) {
      Estimate own{table.columns[column].values[at], {}};
      if (has_errors && std::isfinite(table.columns[column + 1].values[at]))
        own.error = table.columns[column + 1].values[at];
      if (std::isfinite(own.mean)) known.push_back(own);
    }
    const bool is_whole = known.size() == tables.size();
    const Estimate mean = is_whole ? average(known) : Estimate{};
    curve["mean"].push_back(is_whole ? Json(mean.mean) : Json());
    curve["error"].push_back(mean.error ? Json(*mean.error) : Json());
    counts.push_back(known.size());
  }
  if (std::ranges::any_of(counts, [&](std::size_t count) { return count < tables.size(); }))
    curve["count"] = counts;
  return curve;
}

/// `summary` is that of the first replica.
Json averaged_table(Replicas tables, const StageConfig& stage, const StageSummary& summary) {
  const std::vector<std::string> leading = leading_columns(tables[0], stage, summary);
  align(tables);
  const Table& first = tables[0];
  const std::size_t rows = first.rows();
  Json curve{{"table", first.name},
             {"title", first.title},
             {"log_x", first.log_x},
             {"log_y", first.log_y},
             {"replicas", tables.size()},
             {"abscissa", first.columns[0].name},
             {"x", averaged_series(tables, 0, 0, rows)["mean"]},
             {"summed_up", is_summed_up(first, summary)},
             {"leading", Json::array()}};
  const std::size_t coordinates = coordinate_count(first);
  for (std::size_t index = 1; index < coordinates; ++index)
    curve["coordinates"][first.columns[index].name] = averaged_series(tables, index, 0, rows)["mean"];
  for (std::size_t index = coordinates; index < first.columns.size(); ++index) {
    const Column& column = first.columns[index];
    for (std::size_t k = 0; k < column.width() && !column.name.ends_with("_error"); ++k) {
      const bool is_plain = column.width() == 1 || (k == 0 && column.series[k] == "all");
      const std::string name = is_plain ? column.name : column.name + "[" + column.series[k] + "]";
      curve["columns"][name] = averaged_series(tables, index, k, rows);
      if (k == 0 && std::ranges::count(leading, column.name) > 0) curve["leading"].push_back(name);
    }
  }
  return curve;
}

/// `counted` names the columns that replicas lack at any point of the sweep.
void add_rows(const Json& curve, const std::set<std::string>& counted, Grid& grid) {
  const Json coordinates = curve.value("coordinates", Json::object());
  for (std::size_t row = 0; row < curve.at("x").size(); ++row) {
    Json cells = curve.at("values");
    cells.update({{"stage", curve.at("stage")},
                  {"replicas", curve.at("replicas")},
                  {curve.at("abscissa").get<std::string>(), curve.at("x")[row]}});
    for (const auto& [name, values] : coordinates.items()) cells[name] = values[row];
    for (const auto& [name, series] : curve.at("columns").items()) {
      cells[name] = {{"mean", series.at("mean")[row]}, {"error", series.at("error")[row]}};
      if (counted.contains(name))
        cells[name + "_count"] = series.contains("count") ? series.at("count")[row] : curve.at("replicas");
    }
    grid.add_row();
    set_cells(grid, cells);
  }
}

/// By the stage's index and the table's name.
using PointTables = std::map<std::pair<std::size_t, std::string>, Replicas>;

void read_tables(const std::filesystem::path& file, const Config& config, PointTables& tables) {
  std::optional<ResultReader> reader;
  for (std::size_t index = 0; index < config.stages.size(); ++index) {
    const StageConfig& stage = config.stages[index];
    if (stage.measure == MeasureConfig{}) continue;
    if (!reader) reader.emplace(file);
    for (const std::string& name : reader->measurement_names(stage.name)) {
      if (name != "thermodynamics" && !is_list(name))
        tables[{index, name}].push_back(reader->measurement(stage.name, name));
    }
  }
}

}  // namespace

std::map<std::string, std::string> curve_files(const Plan& plan, std::span<const MemberResult> results,
                                               const std::filesystem::path& folder) {
  Json curves = Json::array();
  std::map<std::string, std::set<std::string>> counted;
  PointTables tables;
  std::size_t read = 0;
  Summary first_replica;
  for (std::size_t index = 0; index < plan.members.size(); ++index) {
    allow_interruption();
    const Member& member = plan.members[index];
    const Point& point = plan.points[member.point];
    // Results may have been deleted to save space.
    if (results[index].status == Status::finished && exists(folder / member.file)) {
      read_tables(folder / member.file, point.config, tables);
      if (read++ == 0 && !tables.empty()) first_replica = summary_from_json(results[index].summary);
    }
    if (index + 1 < plan.members.size() && plan.members[index + 1].point == member.point) continue;
    for (auto& [key, replicas] : tables) {
      // A replica whose stage ended before the table's first row shares no row with the others.
      if (replicas.size() < read) continue;
      Json& curve = curves.emplace_back(
          Json{{"values", swept_values(plan, point)}, {"stage", point.config.stages[key.first].name}});
      curve.update(averaged_table(std::move(replicas), point.config.stages[key.first],
                                  first_replica.stages.at(key.first)));
      for (const auto& [name, series] : curve.at("columns").items()) {
        if (series.contains("count")) counted[key.second].insert(name);
      }
    }
    tables.clear();
    read = 0;
  }
  std::map<std::string, Grid> grids;
  for (const Json& curve : curves) {
    allow_interruption();
    const std::string table = curve.at("table");
    add_rows(curve, counted[table], grids.try_emplace(table, plan.keys).first->second);
  }
  std::map<std::string, std::string> files;
  for (const auto& [name, grid] : grids) files["curves_" + name + ".csv"] = grid.csv();
  if (!files.empty())
    files["curves.json"] = curves.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
  return files;
}

}  // namespace carom::sweep
