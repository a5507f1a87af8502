#pragma once

#include <optional>

#include "report/plot.hpp"

// What a map's table knows well enough to be drawn.

namespace carom::report {

/// One series of a column.
std::vector<double> values_of(const Column& column, std::size_t series);

/// The same, with NaN where a map's cell is nearly empty and its value may be mere noise.
std::vector<double> values_worth_drawing(const Table& table, const Column& column, std::size_t series);

/// The mean velocity at a place. Each is given across and up.
struct Arrow {
  std::array<double, 2> place{}, velocity{};
};

/// The cells of a map, or of one of its phases: from the row `first` on, so many across and up.
struct MapCells {
  std::size_t first;
  std::array<std::size_t, 2> count;
};

/// The flow in a map's plane, where it stands out of the noise. An arrow is the mean of `merged` cells,
/// across and up. Absent if the table has no velocities.
std::optional<std::vector<Arrow>> resolved_flow(const Table& table, std::size_t series, const MapCells& cells,
                                                std::array<std::size_t, 2> merged);

}  // namespace carom::report
