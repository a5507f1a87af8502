#pragma once

#include <functional>

#include "formats/columns.hpp"

namespace carom {

/// The rows of a table as spreadsheets and scripts save it: with commas, semicolons, tabs or spaces.
class TableReader {
 public:
  using HeaderTest = std::function<bool(const Columns&)>;

  explicit TableReader(LineReader& lines) : lines_(lines) {}

  /// Moves to the first line whose names satisfy `is_header`, and takes its separator. It may be a comment,
  /// as NumPy writes it. False if there is none near the top of the file.
  bool find_header(const HeaderTest& is_header);
  /// Moves to the next row of data, past empty rows, a row of units and rows of totals.
  bool next_row();
  /// Makes the next move stay on this row.
  void put_back() { held_ = true; }

  [[nodiscard]] const Fields& row() const { return row_; }
  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] LineReader& lines() const { return lines_; }

 private:
  bool take_as_header(std::string_view line, const HeaderTest& is_header);
  /// False if the line ends within quotes.
  bool split(std::string_view line);

  LineReader& lines_;
  char separator_ = ',';
  Columns columns_;
  std::size_t width_ = 0;
  bool units_may_follow_ = true;
  bool held_ = false;
  Fields row_;
  /// What `row_` points into, if the line has quotes.
  std::string unquoted_;
};

}  // namespace carom
