#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "carom/measure/statistics.hpp"
#include "sweep/grid.hpp"
#include "sweep/plan.hpp"

// What a sweep's tables and curves share.

namespace carom::sweep {

using Json = nlohmann::ordered_json;

/// The fewest whose scatter alone gives an error. That of two is under a tenth of the true one in 8% of all
/// sweeps, and that of three in 1%.
inline constexpr std::size_t fewest_for_scatter = 3;

/// Replicas are independent, so their scatter gives the error. A few can agree by chance, so their own errors
/// set a floor. If none has one, too few replicas give no error.
Estimate average(std::span<const Estimate> replicas);

/// By key.
Json swept_values(const Plan& plan, const Point& point);

/// Fills the last row. A {mean, error} pair takes two columns.
void set_cells(Grid& grid, const Json& cells);

/// The values of one stage's summary, over the finished replicas of one point.
struct Pooled {
  /// A {mean, error} pair by name. A value is left out if some replicas lack it and no pooling makes up for
  /// them: those that have it are no fair sample.
  Json results = Json::object();
  /// For each value that some replicas lack, or all, how many have it.
  Json counts = Json::object();
};

/// Each replica is an object of numbers and {mean, error} pairs, without the values that it lacks.
Pooled pool(const std::vector<Json>& replicas, const StageConfig& stage, const SystemOutline& outline);

}  // namespace carom::sweep
