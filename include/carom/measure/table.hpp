#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace carom {

/// One named array of a `Table`: of shape [rows] if `series` is empty, and else [rows, series].
struct Column {
  /// Safe as an HDF5 name. The standard errors of column "g" are in column "g_error", of the same shape.
  std::string name;
  /// The labels of the species axis: "all", then each species or pair of species if there are several. They
  /// hold users' text.
  std::vector<std::string> series;
  /// Row by row. NaN marks what is not known.
  std::vector<double> values;

  [[nodiscard]] std::size_t width() const { return series.empty() ? 1 : series.size(); }
};

/// A measurement's result, stored as /carom/stages/STAGE/NAME/COLUMN.
struct Table {
  std::string name;
  std::string title;
  /// How many samples went into it.
  std::int64_t samples = 0;
  /// Whether a plot is best drawn with a logarithmic axis. Rows may still hold zeros.
  bool log_x = false;
  bool log_y = false;
  /// The first is the abscissa, and has no species axis.
  std::vector<Column> columns;

  [[nodiscard]] std::size_t rows() const { return columns.empty() ? 0 : columns.front().values.size(); }
};

/// Whether its rows are things, such as contacts, and not the points of a curve.
inline bool is_list(const std::string& table_name) {
  return table_name == "contacts" || table_name == "bragg_peaks";
}

/// How many of a table's first columns say where a row is: the abscissa, then a map's second axis, and a
/// shaker's phase. The first of them varies fastest.
inline std::size_t coordinate_count(const Table& table) {
  std::size_t count = 1;
  for (; count < table.columns.size(); ++count) {
    const std::string& name = table.columns[count].name;
    if (name != "x" && name != "y" && name != "z" && name != "r" && name != "phase") break;
  }
  return count;
}

/// A number for each particle, which is stored with a frame: "q6", "solid", "rattler", ...
struct Property {
  std::string name;
  std::vector<double> values;
};

}  // namespace carom
