#pragma once

// What the tables and the plots of a sweep's page share.

#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "report/equation_of_state.hpp"
#include "report/pages.hpp"
#include "report/summary_rows.hpp"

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

/// One stage of a sweep, and what leads it.
struct SweptStage {
  std::string name;
  Rows rows{};
  /// Entries of curves.json.
  std::vector<const Json*> curves{};
  /// As in `Leading`, for any of the rows. `implied` also has the values that some replicas lack.
  std::vector<std::string> measured{}, implied{}, usual{};
  bool only_prepares = true;

  [[nodiscard]] bool is_asked() const { return !measured.empty() || !implied.empty() || !curves.empty(); }
};

/// In the order in which they run. `curves` must outlive them.
std::vector<SweptStage> swept_stages(const Json& sweep, const Json& curves);

/// The columns of an entry of curves.json that are shown first.
std::vector<std::string> main_columns(const Json& curve);

/// A list of such an entry, with NaN for null.
Column column_from(const Json& curve, const std::string& name, const Json& values);
/// Its abscissa, and any further coordinates.
std::vector<Column> coordinates_of(const Json& curve);

/// Whether any result that leads a row has no error bar.
bool lacks_error_bar(const SweptStage& stage, const Json& row);

struct TableStyle {
  NumberStyle numbers;
  std::string (*heading)(std::string name);
  /// What follows "(5 of 32".
  const char* of_what;
};

/// A heading, and a line for each row: the swept values, the number of replicas and the leading results.
std::vector<std::vector<std::string>> leading_table(const SweptStage& stage, const TableStyle& style);

/// Each of these quantities against the swept key.
Html average_plots(const Rows& rows, const std::vector<std::string>& quantities);
/// Leaves out each measure of the flux through a plane that is only a multiple of another, in all the rows.
std::vector<std::string> without_repeated_fluxes(const Rows& rows, std::vector<std::string> quantities);
/// All the quantities that are worth a plot.
std::vector<std::string> plotted_quantities(const Rows& rows);
/// The main columns of a stage's averaged tables, with a curve for each point of the sweep.
Html curve_plots(const std::vector<const Json*>& curves);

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
