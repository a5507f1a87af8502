#pragma once

// What the tables and the plots of a sweep's page share.

#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "report/equation_of_state.hpp"
#include "report/pages.hpp"

namespace carom::report {

/// Entries of a sweep's "averages", all of one stage.
using Rows = std::vector<Json>;

inline std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

inline std::optional<double> error_of(const Json& quantity) {
  return quantity.at("error").is_null() ? std::nullopt
                                        : std::optional<double>(quantity.at("error").get<double>());
}

/// The row's equation of state, if it has a Z that one describes.
inline std::optional<EquationOfState> equation_for(const Json& row) {
  const EquationOfState equation = fluid_equation(row.at("dimensions"));
  const Json& results = row.at("results");
  if (row.at("simple_bulk") == true && results.contains("Z") &&
      results.at("packing_fraction").at("mean") <= equation.freezing) {
    return equation;
  }
  return std::nullopt;
}

inline double reference_z(const Json& row, const EquationOfState& equation) {
  return equation.compressibility(row.at("results").at("packing_fraction").at("mean"));
}

/// Each quantity against the swept key.
Html average_plots(const Rows& rows);
/// The main column of each of a stage's averaged tables, with a curve for each point of the sweep.
Html curve_plots(const Json& curves, const std::string& stage);

/// Distinct values, in the order of their first use.
template <class T>
class Distinct {
 public:
  /// Adds the value if it is new, and returns its place.
  std::size_t add(const T& value) {
    const auto [entry, added] = places_.try_emplace(value, values_.size());
    if (added) values_.push_back(value);
    return entry->second;
  }
  [[nodiscard]] std::size_t place(const T& value) const { return places_.at(value); }
  [[nodiscard]] const std::vector<T>& values() const { return values_; }

 private:
  std::map<T, std::size_t> places_;
  std::vector<T> values_;
};

}  // namespace carom::report
