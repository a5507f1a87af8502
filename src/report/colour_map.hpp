#pragma once

#include "report/plot.hpp"

namespace carom::report {

/// One series of a column, in a table that has several coordinates: see `coordinate_count`. A table with
/// three gives a figure for each of up to eight phases, on one scale. Cells that have no value are grey. A
/// density has the flow drawn over it, if the table has velocities.
Html colour_maps(const std::string& title, const Table& table, const Column& column, std::size_t series = 0);

}  // namespace carom::report
