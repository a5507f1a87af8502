#include "sweep/averaging.hpp"

#include <cmath>

namespace carom::sweep {
namespace {

/// TOML's numbers, booleans, arrays and basic strings are JSON too. Anything else stays text.
Json swept_value(const std::string& toml) {
  Json value = Json::parse(toml, nullptr, false);
  if (!value.is_discarded()) return value;
  return toml.size() >= 2 && toml.front() == '\'' ? toml.substr(1, toml.size() - 2) : toml;
}

}  // namespace

Estimate average(std::span<const Estimate> replicas) {
  if (replicas.size() == 1) return replicas[0];
  // Measured from the first, so that equal values give exactly their value, with no error.
  const double origin = replicas[0].mean;
  const auto count = static_cast<double>(replicas.size());
  double shift = 0;
  double squares = 0;
  double own_squares = 0;
  double with_errors = 0;
  for (const Estimate& replica : replicas) shift += (replica.mean - origin) / count;
  for (const Estimate& replica : replicas) {
    squares += std::pow(replica.mean - origin - shift, 2);
    own_squares += std::pow(replica.error.value_or(0), 2);
    with_errors += replica.error ? 1 : 0;
  }
  if (with_errors == 0 && replicas.size() < fewest_for_scatter) return {origin + shift, std::nullopt};
  const double own_variance = with_errors > 0 ? own_squares / with_errors : 0;
  return {origin + shift, std::sqrt(std::max(squares / (count - 1), own_variance) / count)};
}

Json swept_values(const Plan& plan, const Point& point) {
  Json values = Json::object();
  for (std::size_t k = 0; k < plan.keys.size(); ++k) values[plan.keys[k]] = swept_value(point.values[k]);
  return values;
}

void set_cells(Grid& grid, const Json& cells) {
  for (const auto& [column, value] : cells.items()) {
    if (value.contains("mean")) {
      set_cells(grid, {{column, value.at("mean")}, {column + "_error", value.at("error")}});
    } else if (value.is_string()) {
      grid.set_text(column, value.get<std::string>());
    } else {
      grid.set(column, value.is_null() ? "" : value.dump());
    }
  }
}

}  // namespace carom::sweep
