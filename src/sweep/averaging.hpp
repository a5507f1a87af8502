#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "carom/measure/statistics.hpp"
#include "sweep/grid.hpp"
#include "sweep/plan.hpp"

// What a sweep's tables and curves share.

namespace carom::sweep {

using Json = nlohmann::ordered_json;

/// Replicas are independent, so their scatter gives the error. A few can agree by chance, so their own errors
/// set a floor.
Estimate average(std::span<const Estimate> replicas);

/// By key.
Json swept_values(const Plan& plan, const Point& point);

/// Fills the last row. A {mean, error} pair takes two columns.
void set_cells(Grid& grid, const Json& cells);

}  // namespace carom::sweep
