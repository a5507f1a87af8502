#include <fmt/format.h>

#include <set>

#include "formats/text.hpp"
#include "report/colour_map.hpp"
#include "report/point_labels.hpp"
#include "report/sweep_rows.hpp"

namespace carom::report {
namespace {

/// The place of the only number in which these lists differ, if they are such lists.
std::optional<std::size_t> varied_component(const std::vector<Json>& lists) {
  std::set<std::size_t> varied;
  for (const Json& list : lists) {
    if (!list.is_array() || list.size() != lists[0].size()) return std::nullopt;
    for (std::size_t k = 0; k < list.size(); ++k) {
      if (!list[k].is_number()) return std::nullopt;
      if (list[k] != lists[0][k]) varied.insert(k);
    }
  }
  return varied.size() == 1 ? std::optional(*varied.begin()) : std::nullopt;
}

/// Plots against the swept key with the most values, with a series for each combination of the others.
class Plotter {
 public:
  explicit Plotter(const Rows& rows) : rows_(rows) {
    const Json& first = rows.front().at("values");
    for (const auto& [key, ignored] : first.items()) {
      Distinct<Json> values;
      for (const Json& row : rows) values.add(row.at("values").at(key));
      if (values.values().size() > values_.values().size()) std::tie(key_, values_) = std::tie(key, values);
    }
    std::vector<Json> points;
    for (const Json& row : rows) points.push_back(row.at("values"));
    labels_ = PointLabels(points, key_);
    const std::vector<Json>& most = values_.values();
    component_ = varied_component(most);
    label_ = key_;
    if (component_) {
      std::vector<std::string> parts;
      for (const Json& number : most[0])
        parts.push_back(parts.size() == *component_ ? "value" : number.dump());
      label_ = fmt::format("{} = [{}]", key_, joined(parts, ", "));
    } else if (!std::ranges::all_of(most, &Json::is_number)) {
      std::ranges::transform(most, std::back_inserter(categories_), text_of);
      return;
    }
    const auto [low, high] = std::ranges::minmax_element(rows, {}, [&](const Json& row) { return x(row); });
    log_x_ = x(*low) > 0 && x(*high) >= 50 * x(*low);
  }

  [[nodiscard]] double x(const Json& row) const {
    const Json& value = row.at("values").at(key_);
    if (categories_.empty()) return component_ ? value.at(*component_) : value;
    return static_cast<double>(values_.place(value));
  }

  /// `sample_of` gives a row's y and error, or NaN.
  [[nodiscard]] Plot plot(const std::string& title,
                          const std::function<Sample(const Json&)>& sample_of) const {
    Plot result{title, label_, {}, log_x_, false, categories_};
    Distinct<std::string> names;
    for (const Json& row : rows_) {
      const std::size_t index = names.add(labels_.of(row.at("values")));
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
  std::string label_;
  /// If the key's values are lists that differ in one number, its place.
  std::optional<std::size_t> component_;
  /// Of the series.
  PointLabels labels_{std::vector<Json>{}};
  Distinct<Json> values_;
  std::vector<std::string> categories_;
  bool log_x_ = false;
};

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

/// More than this many curves in a plot cannot be told apart.
constexpr std::size_t most_curves = 8;

Series series_of(const Json& curve, const std::string& name, const std::string& label) {
  Series series{label, Series::Style::curve, {}};
  const Json& column = curve.at("columns").at(name);
  for (std::size_t row = 0; row < curve.at("x").size(); ++row) {
    const Json& mean = column.at("mean").at(row);
    const Json& error = column.at("error").at(row);
    if (mean.is_number())
      series.samples.push_back({curve.at("x").at(row), mean, error.is_number() ? error.get<double>() : 0});
  }
  return series;
}

/// The main columns, and their parts by species unless those are many.
std::vector<std::string> plotted_columns(const Json& curve) {
  constexpr std::size_t most_parts = 6;
  std::vector<std::string> names;
  for (const std::string& name : main_columns(curve)) {
    std::vector<std::string> parts;
    for (const auto& column : curve.at("columns").items()) {
      if (column.key().starts_with(name + '[')) parts.push_back(column.key());
    }
    names.push_back(name);
    if (parts.size() <= most_parts && !curve.contains("coordinates"))
      names.insert(names.end(), parts.begin(), parts.end());
  }
  return names;
}

/// A column of an averaged table that has several coordinates.
Html field_of(const Json& curve, const std::string& name, const std::string& title) {
  Table table;
  table.columns = coordinates_of(curve);
  for (const auto& [label, column] : curve.at("columns").items()) {
    if (label != name && !label.starts_with("velocity_")) continue;
    table.columns.push_back(column_from(curve, label, column.at("mean")));
    table.columns.push_back(column_from(curve, label + "_error", column.at("error")));
  }
  return colour_maps(title, table, *find_column(table, name));
}

/// Whether one result is the same multiple of another in all the rows.
bool is_multiple(const Rows& rows, const std::string& one, const std::string& other) {
  std::optional<double> factor;
  return std::ranges::all_of(rows, [&](const Json& row) {
    const Json& results = row.at("results");
    if (!results.contains(one) || !results.contains(other))
      return results.contains(one) == results.contains(other);
    const double own = results.at(one).at("mean");
    const double unit = results.at(other).at("mean");
    if (!factor && unit != 0) factor = own / unit;
    return std::abs(own - factor.value_or(0) * unit) <= 1e-6 * std::abs(own);
  });
}

}  // namespace

// Left out are the run's bookkeeping, what does not vary, and the tensor of an isotropic system.
std::vector<std::string> plotted_quantities(const Rows& rows) {
  const std::set<std::string> bookkeeping{
      "time",        "seconds",           "collisions",    "collisions_per_second", "wall_hits",
      "kicks",       "energy_change",     "worst_overlap", "contact_time",          "time_step",
      "step_events", "events_per_second", "energy_put_in", "energy_dissipated",     "final_pair_energy"};
  const Json& first = rows.front().at("results");
  Distinct<std::string> names;
  names.add("Z");
  names.add("pressure");
  for (const Json& row : rows) {
    for (const auto& [name, quantity] : row.at("results").items()) {
      if (bookkeeping.contains(name) ||
          ((name.starts_with("pressure_tensor") || name.starts_with("temperature_tensor")) &&
           row.at("simple_bulk") == true))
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

std::vector<std::string> without_repeated_fluxes(const Rows& rows, std::vector<std::string> quantities) {
  std::vector<std::string> kept;
  for (const std::string flux : {"particle_flux", "particle_flow_rate", "mass_flux", "mass_flow_rate"}) {
    if (std::ranges::any_of(kept, [&](const std::string& other) { return is_multiple(rows, flux, other); })) {
      std::erase(quantities, flux);
    } else {
      kept.push_back(flux);
    }
  }
  return quantities;
}

Html average_plots(const Rows& rows, const std::vector<std::string>& quantities) {
  const Plotter plotter(rows);
  Html figures;
  for (const std::string& quantity : quantities) {
    Plot plot = plotter.plot(quantity);
    plot.log_y = spans(plot, 50);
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
    excess.title = fmt::format("Z above {}, %", joined(equations.values(), " or "));
    figures += figure(plot) + figure(excess);
  }
  return figures;
}

Html curve_plots(const std::vector<const Json*>& curves) {
  std::map<std::pair<std::string, std::string>, std::vector<const Json*>> by_column;
  std::vector<Json> points;
  for (const Json* curve : curves) {
    points.push_back(curve->at("values"));
    // Its one row is among the values that are plotted against the swept key.
    if (curve->at("table") == "flux") continue;
    for (const std::string& name : plotted_columns(*curve))
      by_column[{curve->at("table"), name}].push_back(curve);
  }
  const PointLabels labels(points);
  Html figures;
  for (const auto& [table_and_column, all] : by_column) {
    const std::string& name = table_and_column.second;
    const Json& first = *all.front();
    Plot plot{fmt::format("{}: {}", first.at("title").get<std::string>(), words(name)),
              words(first.at("abscissa")),
              {},
              first.at("log_x"),
              first.at("log_y")};
    const std::size_t shown = std::min(all.size(), most_curves);
    if (shown < all.size()) plot.title += fmt::format(" ({} of {} points)", shown, all.size());
    if (first.at("abscissa") == "axis") plot.categories = axis_names(first.at("x").size());
    for (std::size_t k = 0; k < shown; ++k) {
      const Json& curve = *all[shown > 1 ? k * (all.size() - 1) / (shown - 1) : 0];
      const std::string label = labels.of(curve.at("values"));
      if (curve.contains("coordinates")) {
        figures += field_of(curve, name, label.empty() ? plot.title : plot.title + ", " + label);
      } else {
        plot.series.push_back(series_of(curve, name, label));
        if (!plot.categories.empty()) plot.series.back().style = Series::Style::points;
      }
    }
    figures += figure(plot);
  }
  return figures;
}

}  // namespace carom::report
