#pragma once

#include <functional>

#include "formats/columns.hpp"

namespace carom {

/// Such as "Mean" or "Total:".
bool is_statistic_label(std::string_view cell);

/// The rows of a table as spreadsheets and scripts save it: with commas, semicolons, tabs or spaces.
class TableReader {
 public:
  using HeaderTest = bool (*)(const Columns&);
  using RowTest = std::function<bool(const Fields&)>;

  TableReader(LineReader& lines, Naming naming, HeaderTest test)
      : lines_(lines), naming_(naming), is_header_(test) {}

  /// Moves from the top of the file to the first line whose names, with the choices, make a header, and takes
  /// its separator. It may be a comment, as NumPy writes it. Choices by number need no header. False if there
  /// is none near the top.
  bool find_header(const ColumnChoices& choices);
  /// Likewise for the first line whose cells pass a test. They are then `row()`, and name no columns.
  bool find_row(const RowTest& test);
  /// Refuses a file in which no header names `what`, and shows how to name the column of a `quantity`.
  [[noreturn]] void refuse_header(std::string_view what, std::string_view quantity);
  /// Moves to the next row of data, past empty rows, comments, further rows of the header, and statistics.
  bool next_row();
  /// Makes the next move stay on this row.
  void put_back() { held_ = true; }

  [[nodiscard]] const Fields& row() const { return row_; }
  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] char separator() const { return separator_; }

 private:
  [[nodiscard]] Columns columns_named(const Fields& names) const {
    return Columns::named(names, naming_, choices_);
  }
  void restart();
  /// Tries each separator in turn, and keeps the first that gives cells which pass the test.
  bool split_so(std::string_view line, const RowTest& test);
  [[nodiscard]] bool is_header(const Fields& row) const;
  bool take_as_header();
  /// Whether the current line is data, in columns that are chosen by number.
  bool take_as_first_row();
  /// False if the line ends within quotes.
  bool split(std::string_view line);
  void split_current_line();
  bool is_remark();
  bool is_statistic();

  LineReader& lines_;
  Naming naming_;
  HeaderTest is_header_;
  ColumnChoices choices_;
  char separator_ = ',';
  Columns columns_;
  std::size_t width_ = 0;
  bool header_may_go_on_ = true;
  bool held_ = false;
  Fields row_;
  /// What `row_` points into, if the line has quotes.
  std::string unquoted_;
  /// The first row of data, which shows what each column holds.
  std::vector<std::string> first_row_;
  /// A row that was taken for statistics only because it seemed to end the table.
  std::int64_t closing_line_ = 0;
};

}  // namespace carom
