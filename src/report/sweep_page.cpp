#include <fmt/format.h>

#include "report/sweep_rows.hpp"

namespace carom::report {
namespace {

/// A sweep of an earlier Carom has none.
Json counts_of(const Json& row) { return row.value("counts", Json::object()); }

/// With the number of replicas that have the value, if some lack it.
std::string with_error(const Json& row, const std::string& name) {
  const Json& results = row.at("results");
  std::string text =
      results.contains(name) ? number(results.at(name).at("mean"), error_of(results.at(name))) : "";
  if (const Json counts = counts_of(row); counts.contains(name))
    text += fmt::format("{}({} of {} replicas)", text.empty() ? "" : " ", counts.at(name).dump(),
                        row.at("replicas").dump());
  return text;
}

Html averages_table(const Rows& rows) {
  std::vector<std::vector<std::string>> lines(1);
  for (const auto& [key, ignored] : rows.front().at("values").items()) lines[0].push_back(key);
  const bool compressed = rows.front().at("results").contains("final_Z");
  if (compressed) lines[0].insert(lines[0].end(), {"final Z", "packing fraction"});
  lines[0].insert(lines[0].end(), {"replicas", "pressure", "Z", "relative error of Z"});
  Distinct<std::string> further;
  for (const Json& row : rows) {
    for (const auto& [name, value] : row.at("results").items()) {
      if (name == "mean_packing_fraction" || name == "pair_energy" || name == "stop_time" ||
          name.starts_with("chemical_potential"))
        further.add(name);
    }
    const Json counts = counts_of(row);
    for (const auto& [name, count] : counts.items()) further.add(name);
  }
  for (const std::string& name : further.values()) lines[0].push_back(words(name));
  if (std::any_of(rows.begin(), rows.end(), equation_for))
    lines[0].emplace_back("Z of the equation of state");
  for (const Json& row : rows) {
    std::vector<std::string>& line = lines.emplace_back();
    for (const Json& value : row.at("values")) line.push_back(text_of(value));
    const Json& results = row.at("results");
    if (compressed)
      line.insert(line.end(), {with_error(row, "final_Z"), with_error(row, "packing_fraction")});
    const auto error = results.contains("Z") ? error_of(results.at("Z")) : std::nullopt;
    line.insert(line.end(),
                {row.at("replicas").dump(), with_error(row, "pressure"), with_error(row, "Z"),
                 error ? fmt::format("{:.1e}", *error / results.at("Z").at("mean").get<double>()) : ""});
    for (const std::string& name : further.values()) line.push_back(with_error(row, name));
    if (const auto equation = equation_for(row)) {
      line.push_back(fmt::format("{} ({})", number(reference_z(row, *equation)), equation->name));
    }
    line.resize(lines[0].size());
  }
  return table(lines);
}

/// With no swept key there is still the replicas' scatter to show.
Rows replica_rows(const Json& sweep, const Json& average) {
  Rows rows;
  for (const Json& member : sweep.at("members")) {
    for (const Json& stage : member.value("stages", Json::array())) {
      if (stage.at("name") != average.at("stage")) continue;
      Json& row = rows.emplace_back(average);
      row["values"] = {{"replica", member.at("replica")}};
      row["results"] = {{"packing_fraction", {{"mean", stage.at("packing_fraction")}, {"error", nullptr}}}};
      for (const char* name : {"final_Z", "stop_time"}) {
        if (stage.value(name, Json()).is_number())
          row["results"][name] = {{"mean", stage.at(name)}, {"error", nullptr}};
      }
      for (const auto& [name, value] : stage.items()) {
        if (value.contains("mean") && value.at("mean").is_number()) row["results"][name] = value;
      }
    }
  }
  return rows;
}

Html stage_sections(const Json& sweep, const Json& curves) {
  Distinct<std::string> names;
  std::vector<Rows> stages;
  for (const Json& row : sweep.at("averages")) {
    const std::size_t index = names.add(row.at("stage").get<std::string>());
    stages.resize(names.values().size());
    stages[index].push_back(row);
  }
  // The last stage is usually the one that measures, and the others prepare it.
  Html sections;
  for (std::size_t index = stages.size(); index-- > 0;) {
    const Rows& rows = stages[index];
    const Rows plotted = sweep.at("keys").empty() ? replica_rows(sweep, rows.front()) : rows;
    const Html content = (plotted.empty() ? Html{} : average_plots(plotted)) +
                         curve_plots(curves, names.values()[index]) + averages_table(rows);
    const std::string title = "Stage " + names.values()[index];
    sections += index + 1 == stages.size() ? element("h2", title) + content : folded(title, content);
  }
  return sections;
}

}  // namespace

Html sweep_page(const std::string& title, const Json& sweep, const Json& curves) {
  std::size_t finished = 0;
  std::int64_t collisions = 0;
  Html failures;
  std::vector<std::vector<std::string>> warnings{{"member", "warning"}};
  for (const Json& member : sweep.at("members")) {
    const std::string file = member.at("file");
    if (member.at("status") == "finished") ++finished;
    if (member.contains("error"))
      failures += element("p", file + " failed: " + text_of(member.at("error")), "warning");
    for (const Json& stage : member.value("stages", Json::array())) {
      collisions += stage.at("collisions").get<std::int64_t>();
      for (const Json& warning : stage.value("warnings", Json::array())) {
        warnings.push_back({file, text_of(stage.at("name")) + ": " + text_of(warning)});
      }
    }
  }
  std::vector<Tile> figures{
      {"Members finished", fmt::format("{} of {}", finished, sweep.at("members").size())},
      {"Collisions", fmt::format("{:.3g}", static_cast<double>(collisions))}};
  // The time and rate are those of the last call, so they describe the sweep only if that did all of it.
  if (sweep.at("collisions") == collisions) {
    figures.push_back({"Wall time", fmt::format("{:.1f} s", sweep.at("seconds").get<double>())});
    figures.push_back(
        {"Collisions a second", fmt::format("{:.3g}", sweep.at("collisions_per_second").get<double>())});
    figures.push_back({"Hardware", sweep.at("hardware")});
  }
  Html body = tiles(figures) + failures;
  constexpr std::size_t in_view = 4;
  for (std::size_t row = 1; row < std::min(warnings.size(), in_view + 1); ++row)
    body += element("p", warnings[row][0] + ", " + warnings[row][1], "warning");
  if (warnings.size() > in_view + 1)
    body += folded(fmt::format("Warnings ({})", warnings.size() - 1), table(warnings));
  body += stage_sections(sweep, curves);
  return page("Carom sweep", title, body + config_section(text_of(sweep.at("config"))),
              text_of(sweep.at("version")));
}

}  // namespace carom::report
