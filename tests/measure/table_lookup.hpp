#pragma once

#include <stdexcept>

#include "carom/measure/table.hpp"

namespace carom::testing {

/// One value of a table, by its column's name, its row and its label on the species axis.
inline double entry(const Table& table, const std::string& name, std::size_t row,
                    const std::string& label = "all") {
  for (const Column& column : table.columns) {
    if (column.name != name) continue;
    if (column.series.empty()) return column.values.at(row);
    for (std::size_t k = 0; k < column.series.size(); ++k)
      if (column.series[k] == label) return column.values.at(row * column.width() + k);
  }
  throw std::out_of_range(table.name + " has no " + name + " for " + label);
}

}  // namespace carom::testing
