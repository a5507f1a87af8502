#include <fmt/format.h>

#include <span>

#include "io/leading.hpp"
#include "report/sweep_rows.hpp"

namespace carom::report {
namespace {

Html averages_table(const SweptStage& stage) {
  constexpr TableStyle style{
      {[](const Estimate& value) { return number(value.mean, value.error); }, count}, words, " replicas"};
  std::vector<std::vector<std::string>> lines = leading_table(stage, style);
  const bool shows_precision = !stage.is_asked();
  if (shows_precision) lines[0].emplace_back("relative error of Z");
  if (std::any_of(stage.rows.begin(), stage.rows.end(), equation_for))
    lines[0].emplace_back("Z of the equation of state");
  for (std::size_t index = 0; index < stage.rows.size(); ++index) {
    const Json& row = stage.rows[index];
    const Json& results = row.at("results");
    std::vector<std::string>& line = lines[index + 1];
    const auto error = results.contains("Z") ? error_of(results.at("Z")) : std::nullopt;
    if (shows_precision)
      line.push_back(error ? fmt::format("{:.1e}", *error / results.at("Z").at("mean").get<double>()) : "");
    if (const auto equation = equation_for(row))
      line.push_back(fmt::format("{} ({})", number(reference_z(row, *equation)), equation->name));
    line.resize(lines[0].size());
  }
  return table(lines);
}

/// Gives a member's values the names and the form that their averages have.
void add_results(const Json& values, const std::string& prefix, Json& results) {
  for (const auto& [name, value] : values.items()) {
    if (value.is_number()) {
      results[prefix + name] = {{"mean", value}, {"error", nullptr}};
    } else if (value.contains("mean") && value.at("mean").is_number()) {
      results[prefix + name] = value;
    } else if (value.is_object() && !value.contains("error")) {
      add_results(value, prefix + name + "_", results);
    }
  }
}

/// With no swept key there is still the replicas' scatter to show.
Rows replica_rows(const Json& sweep, const Json& average) {
  Rows rows;
  for (const Json& member : sweep.at("members")) {
    for (const Json& stage : member.value("stages", Json::array())) {
      if (stage.at("name") != average.at("stage")) continue;
      Json& row = rows.emplace_back(average);
      row["values"] = {{"replica", member.at("replica")}};
      row["results"] = Json::object();
      add_results(stage, "", row["results"]);
    }
  }
  return rows;
}

/// What was asked for and the table, with all other plots folded away.
Html stage_content(const Json& sweep, const SweptStage& stage) {
  const Rows rows = sweep.at("keys").empty() ? replica_rows(sweep, stage.rows.front()) : stage.rows;
  if (rows.empty()) return averages_table(stage);
  std::vector<std::string> others = plotted_quantities(rows);
  const auto plots_of = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names) std::erase(others, name);
    return average_plots(rows, without_repeated_fluxes(rows, names));
  };
  Html main = plots_of(stage.measured) + curve_plots(stage.curves);
  main += plots_of(stage.is_asked() ? stage.implied : stage.usual);
  const Html more = average_plots(rows, others);
  return element("div", main, "plots") + averages_table(stage) +
         (more.markup.empty() ? Html{} : folded("More plots", element("div", more, "plots")));
}

Html stage_sections(const Json& sweep, std::vector<SweptStage> stages) {
  // The later stages come first, since the earlier ones lead up to them.
  std::ranges::reverse(stages);
  std::ranges::stable_sort(stages, {}, [](const SweptStage& stage) {
    return std::pair(stage.only_prepares, !stage.only_prepares && !stage.is_asked());
  });
  Html sections;
  for (const SweptStage& stage : stages) {
    const std::string title = "Stage " + stage.name;
    const Html content = stage_content(sweep, stage);
    sections += stage.only_prepares ? folded(title, content) : element("h2", title) + content;
  }
  return sections;
}

/// Whether the replicas of a member's point give the error bars that it may be too short for by itself.
bool has_pooled_errors(const SweptStage& stage, const Json& member) {
  return std::ranges::any_of(stage.rows, [&](const Json& row) {
    return row.at("values") == member.at("values") && row.at("replicas") > 1 && !lacks_error_bar(stage, row);
  });
}

/// A line for each trouble, however many members have it, and a table of them all.
Html warning_section(const Json& sweep, const std::vector<SweptStage>& stages) {
  std::vector<std::vector<std::string>> all{{"member", "warning"}};
  Distinct<std::string> troubles;
  std::vector<std::vector<std::size_t>> lines_of_trouble;
  for (const Json& member : sweep.at("members")) {
    for (const Json& stage : member.value("stages", Json::array())) {
      const std::string name = text_of(stage.at("name"));
      const auto swept = std::ranges::find(stages, name, &SweptStage::name);
      for (const Json& warning : stage.value("warnings", Json::array())) {
        if (!is_worth_showing(text_of(warning), swept != stages.end() && swept->only_prepares)) continue;
        if (text_of(warning).starts_with(too_short_words) && swept != stages.end() &&
            has_pooled_errors(*swept, member))
          continue;
        const std::size_t trouble = troubles.add(name + '/' + trouble_of(text_of(warning)));
        lines_of_trouble.resize(troubles.values().size());
        lines_of_trouble[trouble].push_back(all.size());
        all.push_back({member.at("file"), "Stage " + name + ": " + text_of(warning)});
      }
    }
  }
  constexpr std::size_t most_in_view = 6;
  const std::size_t in_view = std::min(lines_of_trouble.size(), most_in_view);
  Html section;
  for (const std::vector<std::size_t>& lines : std::span(lines_of_trouble).first(in_view)) {
    const std::string others = lines.size() > 1 ? fmt::format(" and {} more", lines.size() - 1) : "";
    section +=
        element("p", fmt::format("{} (in {}{})", all[lines[0]][1], all[lines[0]][0], others), "warning");
  }
  if (all.size() > in_view + 1) section += folded(fmt::format("Warnings ({})", all.size() - 1), table(all));
  return section;
}

}  // namespace

Html sweep_page(const std::string& title, const Json& sweep, const Json& curves) {
  std::size_t finished = 0;
  std::int64_t collisions = 0;
  Html failures;
  for (const Json& member : sweep.at("members")) {
    const std::string file = member.at("file");
    if (member.at("status") == "finished") ++finished;
    if (member.contains("error"))
      failures += element("p", file + " failed: " + text_of(member.at("error")), "warning");
    for (const Json& stage : member.value("stages", Json::array()))
      collisions += stage.at("collisions").get<std::int64_t>();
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
  const std::vector<SweptStage> stages = swept_stages(sweep, curves);
  const Html body =
      tiles(figures) + failures + warning_section(sweep, stages) + stage_sections(sweep, stages);
  return page("Carom sweep", title, body + config_section(text_of(sweep.at("config"))),
              text_of(sweep.at("version")));
}

}  // namespace carom::report
