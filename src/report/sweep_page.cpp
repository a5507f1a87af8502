#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "report/distinct.hpp"
#include "report/equation_of_state.hpp"
#include "report/pages.hpp"
#include "report/plot.hpp"

namespace carom::report {
namespace {

/// Entries of a sweep's "averages", all of one stage.
using Rows = std::vector<Json>;

std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

std::optional<double> error_of(const Json& quantity) {
  return quantity.at("error").is_null() ? std::nullopt
                                        : std::optional<double>(quantity.at("error").get<double>());
}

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

/// The row's equation of state, if it has a Z that one describes.
std::optional<EquationOfState> equation_for(const Json& row) {
  const EquationOfState equation = fluid_equation(row.at("dimensions"));
  const Json& results = row.at("results");
  if (row.at("simple_bulk") == true && results.contains("Z") &&
      results.at("packing_fraction").at("mean") <= equation.freezing) {
    return equation;
  }
  return std::nullopt;
}

double reference_z(const Json& row, const EquationOfState& equation) {
  return equation.compressibility(row.at("results").at("packing_fraction").at("mean"));
}

/// Plots against the swept key with the most values, with a series for each combination of the others.
class Plotter {
 public:
  explicit Plotter(const Rows& rows) : rows_(rows) {
    for (const auto& [key, ignored] : rows.front().at("values").items()) {
      Distinct<Json> values;
      for (const Json& row : rows) values.add(row.at("values").at(key));
      if (values.values().size() > values_.values().size()) std::tie(key_, values_) = std::tie(key, values);
    }
    const std::vector<Json>& most = values_.values();
    if (!std::all_of(most.begin(), most.end(), [](const Json& value) { return value.is_number(); })) {
      std::transform(most.begin(), most.end(), std::back_inserter(categories_), text_of);
    } else if (const auto [low, high] = std::minmax_element(most.begin(), most.end()); low != most.end()) {
      log_x_ = *low > 0 && high->get<double>() >= 50 * low->get<double>();
    }
  }

  [[nodiscard]] double x(const Json& row) const {
    const Json& value = row.at("values").at(key_);
    if (categories_.empty()) return value;
    return static_cast<double>(values_.place(value));
  }

  /// `sample_of` gives a row's y and error, or NaN.
  [[nodiscard]] Plot plot(const std::string& title,
                          const std::function<Sample(const Json&)>& sample_of) const {
    Plot result{title, key_, {}, log_x_, false, categories_};
    Distinct<std::string> names;
    for (const Json& row : rows_) {
      std::vector<std::string> others;
      for (const auto& [key, value] : row.at("values").items()) {
        if (key != key_) others.push_back(key + " = " + text_of(value));
      }
      const std::size_t index = names.add(fmt::format("{}", fmt::join(others, ", ")));
      if (index == result.series.size())
        result.series.push_back({names.values().back(), Series::Style::points, {}});
      Sample sample = sample_of(row);
      sample.x = x(row);
      result.series[index].samples.push_back(sample);
    }
    return result;
  }

  [[nodiscard]] Plot plot(const std::string& quantity) const {
    return plot(words(quantity), [&](const Json& row) {
      const Json& results = row.at("results");
      if (!results.contains(quantity)) return Sample{0, NAN};
      return Sample{0, results.at(quantity).at("mean"), error_of(results.at(quantity)).value_or(0)};
    });
  }

  /// The equation of state as one curve, if the key is a density that alone sets the packing fraction.
  [[nodiscard]] std::optional<Series> reference_curve() const {
    if (key_ != "system.packing_fraction" && key_ != "system.number_density") return std::nullopt;
    const auto first = std::find_if(rows_.begin(), rows_.end(), equation_for);
    if (first == rows_.end()) return std::nullopt;
    const auto fraction_per_x = [&](const Json& row) {
      return row.at("results").at("packing_fraction").at("mean").get<double>() / x(row);
    };
    const EquationOfState equation = *equation_for(*first);
    const double factor = fraction_per_x(*first);
    double low = x(*first);
    double high = low;
    for (const Json& row : rows_) {
      if (!equation_for(row)) continue;
      if (row.at("dimensions") != first->at("dimensions") ||
          std::abs(fraction_per_x(row) / factor - 1) > 1e-9) {
        return std::nullopt;
      }
      low = std::min(low, x(row));
      high = std::max(high, x(row));
    }
    Series curve{equation.name, Series::Style::reference, {}};
    for (int step = 0; step <= 100; ++step) {
      const double at = low + (high - low) * step / 100;
      curve.samples.push_back({at, equation.compressibility(factor * at)});
    }
    return curve;
  }

 private:
  const Rows& rows_;
  std::string key_;
  Distinct<Json> values_;
  std::vector<std::string> categories_;
  bool log_x_ = false;
};

/// Z first. Left out are the run's bookkeeping, what does not vary, and the tensor of an isotropic system.
std::vector<std::string> plotted_quantities(const Rows& rows) {
  const std::set<std::string> bookkeeping{"time",
                                          "seconds",
                                          "collisions",
                                          "collisions_per_second",
                                          "wall_hits",
                                          "kicks",
                                          "energy_change",
                                          "worst_overlap",
                                          "contact_time",
                                          "step_events",
                                          "events_per_second",
                                          "energy_put_in",
                                          "energy_dissipated",
                                          "final_pair_energy"};
  const Json& first = rows.front().at("results");
  Distinct<std::string> names;
  // What a compression reaches matters more than its averages on the way.
  if (first.contains("final_Z")) {
    names.add("final_Z");
    names.add("packing_fraction");
  }
  names.add("Z");
  names.add("pressure");
  for (const Json& row : rows) {
    for (const auto& [name, quantity] : row.at("results").items()) {
      if (bookkeeping.contains(name) ||
          (name.starts_with("pressure_tensor") && row.at("simple_bulk") == true))
        continue;
      const double mean = quantity.at("mean");
      if (!first.contains(name) ||
          std::abs(mean - first.at(name).at("mean").get<double>()) > 1e-9 * std::abs(mean)) {
        names.add(name);
      }
    }
  }
  return names.values();
}

/// Whether the quantity is just what the swept key sets, as the packing fraction is of a density.
bool only_restates_key(const Plot& plot) {
  return plot.categories.empty() && std::ranges::all_of(plot.series, [](const Series& series) {
           const Sample& first = series.samples.front();
           return series.samples.size() > 1 && std::ranges::all_of(series.samples, [&](const Sample& sample) {
                    return std::abs(sample.y * first.x - first.y * sample.x) <=
                           1e-9 * std::abs(sample.y * first.x);
                  });
         });
}

bool spans_decades(const Plot& plot) {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = 0;
  for (const Series& series : plot.series) {
    for (const Sample& sample : series.samples) {
      lowest = std::min(lowest, sample.y);
      highest = std::max(highest, sample.y);
    }
  }
  return lowest > 0 && highest > 50 * lowest;
}

Html plots(const Rows& rows) {
  const Plotter plotter(rows);
  Html figures;
  for (const std::string& quantity : plotted_quantities(rows)) {
    Plot plot = plotter.plot(quantity);
    plot.log_y = spans_decades(plot);
    if (quantity != "Z") {
      if (!only_restates_key(plot)) figures += figure(plot);
      continue;
    }
    if (const auto curve = plotter.reference_curve()) plot.series.insert(plot.series.begin(), *curve);
    Distinct<std::string> equations;
    Plot excess = plotter.plot("", [&](const Json& row) {
      const auto equation = equation_for(row);
      if (!equation) return Sample{0, NAN};
      equations.add(equation->name);
      const Json& z = row.at("results").at("Z");
      const double percent = 100 / reference_z(row, *equation);
      return Sample{0, percent * z.at("mean").get<double>() - 100, percent * error_of(z).value_or(0)};
    });
    excess.title = fmt::format("Z above {}, %", fmt::join(equations.values(), " or "));
    figures += figure(plot) + figure(excess);
  }
  return element("div", figures, "plots");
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
    const Html content = (plotted.empty() ? Html{} : plots(plotted)) +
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
