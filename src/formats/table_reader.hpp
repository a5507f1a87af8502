#pragma once

#include <functional>

#include "formats/columns.hpp"

namespace carom {

/// The rows of a table as spreadsheets and scripts save it: with commas, semicolons, tabs or spaces.
class TableReader {
 public:
  using HeaderTest = std::function<bool(const Columns&)>;

  explicit TableReader(LineReader& lines) : lines_(lines) {}

  /// Moves from the top of the file to the first line whose names satisfy `is_header`, and takes its
  /// separator. It may be a comment, as NumPy writes it. False if there is none near the top.
  bool find_header(HeaderTest is_header);
  /// For a file that has no header: the rows from here on have these columns.
  void assume_header(const Fields& names, char separator);
  /// Moves to the next row of data, past empty rows, further rows of names or units, and rows of totals.
  bool next_row();
  /// Makes the next move stay on this row.
  void put_back() { held_ = true; }

  /// Takes the remaining rows into memory, so that `next_row` gives them in the order of `key`, which is
  /// called on each.
  void sort_rows(const std::function<double()>& key);
  /// That of the current row, after `sort_rows`.
  [[nodiscard]] double sort_key() const { return sorted_[next_sorted_ - 1].key; }

  [[nodiscard]] const Fields& row() const { return row_; }
  [[nodiscard]] const Columns& columns() const { return columns_; }

 private:
  struct SortedRow {
    double key;
    std::int64_t line;
    /// Each followed by a line end, which no cell holds.
    std::string cells;
  };

  bool take_as_header(std::string_view line);
  void join_units_to_names();
  /// False if the line ends within quotes.
  bool split(std::string_view line);
  void split_current_line();
  bool next_sorted_row();

  LineReader& lines_;
  HeaderTest is_header_;
  char separator_ = ',';
  Columns columns_;
  std::size_t width_ = 0;
  bool header_may_go_on_ = true;
  bool held_ = false;
  Fields row_;
  /// What `row_` points into, if the line has quotes.
  std::string unquoted_;
  std::vector<SortedRow> sorted_;
  std::size_t next_sorted_ = 0;
};

}  // namespace carom
