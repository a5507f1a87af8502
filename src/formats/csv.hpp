#pragma once

#include <map>

#include "formats/frame.hpp"
#include "formats/table_reader.hpp"

namespace carom {

/// The frames of a table. Rows with one value of `frame`, or failing that of `time`, make a frame, wherever
/// in the file they stand.
class CsvFrames {
 public:
  explicit CsvFrames(LineReader& lines) : lines_(lines), table_(lines) {}

  /// As the `read_` functions of the other formats.
  bool read(Frame* frame);

 private:
  void read_header();
  /// Settles `split_by_`, and whether the rows need sorting.
  void survey();
  /// What orders the current row's frame among the others.
  double frame_key();
  void read_frame_columns(Frame& frame);
  void check_box_is_unchanged(const Frame& frame);

  LineReader& lines_;
  TableReader table_;
  bool surveyed_ = false;
  std::optional<Role> split_by_;
  bool in_order_ = true;
  bool times_all_differ_ = false;
  std::size_t frames_ = 0;
  /// Times that are no numbers, such as 12:00:01, in order of appearance.
  std::map<std::string, double, std::less<>> clock_times_;
  std::int64_t first_clock_line_ = 0;
  bool has_numeric_times_ = false;
  std::optional<double> last_key_;
  /// Of the row before, so that a box that every row repeats is parsed once.
  std::array<std::string, 3> box_cells_;
};

}  // namespace carom
