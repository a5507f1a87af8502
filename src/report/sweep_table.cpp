// The table of a sweep's stage, for the terminal and for a page.

#include <fmt/format.h>

#include <fstream>
#include <numeric>

#include "report/stage_lead.hpp"
#include "report/sweep_rows.hpp"

namespace carom::report {
namespace {

using Lines = std::vector<std::vector<std::string>>;

/// A sweep of an earlier Carom has none.
Json counts_of(const Json& row) { return row.value("counts", Json::object()); }

/// Nor does such a sweep say what its stages were asked for.
Json leading_of(const Json& row, bool is_last) {
  if (row.contains("leading")) return row.at("leading");
  const bool compresses = row.at("results").contains("final_Z");
  return {{"measured", Json::array()},
          {"implied", compresses ? Json::array({"packing_fraction", "final_Z"}) : Json::array()},
          {"usual", Json::array({"Z", "pressure"})},
          {"only_prepares", !is_last}};
}

void add_name(const std::string& name, std::vector<std::string>& names) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

void find_leading(SweptStage& stage, bool is_last) {
  for (const Json& row : stage.rows) {
    const Json leading = leading_of(row, is_last);
    stage.only_prepares &= leading.at("only_prepares").get<bool>();
    for (const Json& name : leading.at("measured")) add_name(name, stage.measured);
    for (const Json& name : leading.at("implied")) add_name(name, stage.implied);
    for (const Json& name : leading.at("usual")) add_name(name, stage.usual);
    const Json counts = counts_of(row);
    for (const auto& item : counts.items()) add_name(item.key(), stage.implied);
  }
  const auto is_among = [](const std::vector<std::string>& names) {
    return [&](const std::string& name) { return std::ranges::count(names, name) > 0; };
  };
  std::erase_if(stage.implied, is_among(stage.measured));
  std::erase_if(stage.usual, is_among(stage.implied));
}

/// With the number of replicas that have the value, if some lack it.
std::string value_cell(const Json& row, const std::string& name, const TableStyle& style) {
  const Json& results = row.at("results");
  std::string text = "-";
  if (results.contains(name))
    text = style.numbers.estimate({results.at(name).at("mean"), error_of(results.at(name))});
  if (const Json counts = counts_of(row); counts.contains(name))
    text += fmt::format(" ({} of {}{})", counts.at(name).dump(), row.at("replicas").dump(), style.of_what);
  return text;
}

std::string gist_cell(const Json& curve, const std::string& name, const TableStyle& style) {
  const Json& column = curve.at("columns").at(name);
  std::vector<Estimate> y;
  for (std::size_t row = 0; row < curve.at("x").size(); ++row) {
    const Json& mean = column.at("mean").at(row);
    const Json& error = column.at("error").at(row);
    y.push_back({mean.is_number() ? mean.get<double>() : NAN, {}});
    if (error.is_number()) y.back().error = error.get<double>();
  }
  return gist(coordinates_of(curve), y, style.numbers);
}

/// A column for each curve that no value stands for.
void add_gists(const SweptStage& stage, const TableStyle& style, Lines& lines) {
  Distinct<std::string> headings;
  std::map<std::pair<std::string, std::size_t>, std::string> cells;
  for (const Json* curve : stage.curves) {
    if (curve->value("summed_up", false)) continue;
    const std::string table = curve->at("table");
    for (const std::string& name : main_columns(*curve)) {
      const std::size_t place = headings.add(name.starts_with(table) ? name : table + ": " + name);
      cells[{curve->at("values").dump(), place}] = gist_cell(*curve, name, style);
    }
  }
  for (std::size_t place = 0; place < headings.values().size(); ++place) {
    lines[0].push_back(style.heading(headings.values()[place]));
    for (std::size_t row = 0; row < stage.rows.size(); ++row) {
      const std::string& cell = cells[{stage.rows[row].at("values").dump(), place}];
      lines[row + 1].push_back(cell.empty() ? "-" : cell);
    }
  }
}

std::string terminal_estimate(const Estimate& value) {
  return value.error ? with_error(value.mean, *value.error) : fmt::format("{:.7g}", value.mean);
}

/// Columns that would make a line too long go into further blocks, each of which repeats the first `fixed`.
std::string aligned(const Lines& lines, std::size_t fixed) {
  std::vector<std::size_t> widths(lines[0].size());
  for (const auto& line : lines) {
    for (std::size_t k = 0; k < line.size(); ++k) widths[k] = std::max(widths[k], line[k].size() + 2);
  }
  const std::size_t margin =
      std::accumulate(widths.begin(), widths.begin() + static_cast<std::ptrdiff_t>(fixed), std::size_t{0});
  const std::size_t longest = std::max<std::size_t>(120, 2 * margin);
  std::string text;
  for (std::size_t first = fixed, end = fixed; first < widths.size(); first = end) {
    std::size_t length = margin + widths[end++];
    while (end < widths.size() && length + widths[end] <= longest) length += widths[end++];
    if (first > fixed) text += '\n';
    for (const auto& line : lines) {
      for (std::size_t k = 0; k < end; ++k)
        text += k < fixed || k >= first ? fmt::format("{:<{}}", line[k], widths[k]) : "";
      text.erase(text.find_last_not_of(' ') + 1);
      text += '\n';
    }
  }
  return text;
}

bool lacks_a_third_replica(const SweptStage& stage) {
  return std::ranges::any_of(
      stage.rows, [&](const Json& row) { return row.at("replicas") == 2 && lacks_error_bar(stage, row); });
}

}  // namespace

bool lacks_error_bar(const SweptStage& stage, const Json& row) {
  const Json& results = row.at("results");
  const auto lacks_error = [&](const std::string& name) {
    return results.contains(name) && !error_of(results.at(name));
  };
  return std::ranges::any_of(stage.measured, lacks_error) ||
         std::ranges::any_of(stage.is_asked() ? stage.implied : stage.usual, lacks_error);
}

Column column_from(const Json& curve, const std::string& name, const Json& values) {
  Column column{name, {}, {}};
  for (std::size_t row = 0; row < curve.at("x").size(); ++row)
    column.values.push_back(values.at(row).is_number() ? values.at(row).get<double>() : NAN);
  return column;
}

std::vector<Column> coordinates_of(const Json& curve) {
  std::vector<Column> columns{column_from(curve, curve.at("abscissa"), curve.at("x"))};
  const Json further = curve.value("coordinates", Json::object());
  for (const auto& [name, values] : further.items()) columns.push_back(column_from(curve, name, values));
  return columns;
}

std::vector<std::string> main_columns(const Json& curve) {
  return curve.value("leading", std::vector{curve.at("columns").begin().key()});
}

std::vector<SweptStage> swept_stages(const Json& sweep, const Json& curves) {
  Distinct<std::string> names;
  std::vector<SweptStage> stages;
  for (const Json& row : sweep.at("averages")) {
    const std::size_t index = names.add(row.at("stage").get<std::string>());
    if (index == stages.size()) stages.push_back({names.values().back()});
    stages[index].rows.push_back(row);
  }
  for (SweptStage& stage : stages) {
    find_leading(stage, &stage == &stages.back());
    for (const Json& curve : curves) {
      if (curve.at("stage") == stage.name) stage.curves.push_back(&curve);
    }
  }
  return stages;
}

Lines leading_table(const SweptStage& stage, const TableStyle& style) {
  Lines lines(1);
  for (const auto& item : stage.rows.front().at("values").items()) lines[0].push_back(item.key());
  lines[0].emplace_back("replicas");
  for (const Json& row : stage.rows) {
    std::vector<std::string>& line = lines.emplace_back();
    for (const Json& value : row.at("values")) line.push_back(text_of(value));
    line.push_back(row.at("replicas").dump());
  }
  const auto add_values = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      lines[0].push_back(style.heading(name));
      for (std::size_t row = 0; row < stage.rows.size(); ++row)
        lines[row + 1].push_back(value_cell(stage.rows[row], name, style));
    }
  };
  add_values(stage.measured);
  add_gists(stage, style, lines);
  add_values(stage.implied);
  add_values(stage.usual);
  return lines;
}

std::string sweep_text(const std::string& json, const std::filesystem::path& folder) {
  constexpr TableStyle style{{terminal_estimate, nullptr}, [](std::string name) { return name; }, ""};
  const Json sweep = Json::parse(json);
  std::ifstream file(folder / "curves.json", std::ios::binary);
  const Json curves = file ? Json::parse(file) : Json::array();
  std::string text;
  for (const SweptStage& stage : swept_stages(sweep, curves)) {
    if (stage.only_prepares) continue;
    text += fmt::format("{}Stage {}\n{}", text.empty() ? "" : "\n", stage.name,
                        aligned(leading_table(stage, style), sweep.at("keys").size()));
    if (lacks_a_third_replica(stage))
      text += "Two replicas give no error bar where they have none of their own: run three or more\n";
  }
  return text;
}

}  // namespace carom::report
