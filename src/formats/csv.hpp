#pragma once

#include <map>

#include "formats/frame.hpp"
#include "formats/table_reader.hpp"

namespace carom {

/// The frames of a table. Rows with one value of `frame`, or failing that of `time`, make a frame, wherever
/// in the file they stand.
class CsvFrames {
 public:
  CsvFrames(LineReader& lines, const FileKeys& keys);

  /// As the `read_` functions of the other formats.
  bool read(Frame* frame);

 private:
  struct SortedRow {
    double key;
    std::int64_t line;
    /// Each followed by a line end, which no cell holds.
    std::string cells;
  };

  void read_header();
  /// Settles `split_by_`, and whether the rows need sorting.
  void survey();
  /// What orders the current row's frame among the others.
  double frame_key();
  /// Moves `row_` and `key_` on, in the order of the frames.
  bool next_row();
  void read_frame_columns(Frame& frame);
  void check_box_is_unchanged(const Frame& frame);

  LineReader& lines_;
  const FileKeys& keys_;
  TableReader table_;
  bool surveyed_ = false;
  std::optional<Role> split_by_;
  bool in_order_ = true;
  std::size_t frames_ = 0;
  /// Times that are no numbers, such as 12:00:01, in order of appearance.
  std::map<std::string, double, std::less<>> clock_times_;
  /// All the rows, if they are not in order.
  std::vector<SortedRow> sorted_;
  std::size_t next_sorted_ = 0;
  Fields row_;
  double key_ = 0;
  /// Whether `row_` is the first of the next frame.
  bool held_ = false;
  /// Of the row before, so that a box that every row repeats is parsed once.
  std::array<std::string, 3> box_cells_;
};

}  // namespace carom
