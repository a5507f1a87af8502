#include "formats/csv.hpp"

#include <cmath>

#include "carom/errors.hpp"
#include "formats/parsers.hpp"

namespace carom {

void CsvFrames::read_header() {
  if (!table_.find_header([](const Columns& names) { return names.has(Role::x) && names.has(Role::y); })) {
    lines_.fail_at(0, "found no header that names the columns, such as 'x,y,z,radius' or 'x,y,z,diameter'");
  }
  table_.columns().check(lines_);
}

double CsvFrames::frame_key() {
  if (!split_by_) return 0;
  const std::string_view cell = table_.columns().in(table_.row(), *split_by_);
  if (split_by_ == Role::frame) return lines_.real(cell, "the frame");
  // A time may be written only in the first row of its frame.
  if (cell.empty() && last_key_) return *last_key_;
  const double time = parse_number(cell).value_or(never);
  if (std::isfinite(time)) {
    has_numeric_times_ = true;
    last_key_ = time;
  } else {
    if (clock_times_.empty()) first_clock_line_ = lines_.line_number();
    last_key_ = clock_times_.emplace(cell, clock_times_.size()).first->second;
  }
  if (has_numeric_times_ && !clock_times_.empty()) {
    lines_.fail_at(first_clock_line_, fmt::format("the time is {}, which is not a number as in other rows",
                                                  in_quotes(clock_times_.begin()->first)));
  }
  return *last_key_;
}

void CsvFrames::survey() {
  surveyed_ = true;
  for (const Role role : {Role::time, Role::frame}) {
    if (table_.columns().has(role)) split_by_ = role;
  }
  if (!split_by_) return;
  std::vector<double> keys;
  std::size_t rows = 0;
  try {
    for (; table_.next_row(); ++rows) {
      if (const double key = frame_key(); keys.empty() || key != keys.back()) keys.push_back(key);
    }
  } catch (const InputError&) {
    // The frames before a bad row can still be read, and whoever reaches it is refused.
  }
  in_order_ = std::ranges::is_sorted(keys);
  std::ranges::sort(keys);
  frames_ = std::unique(keys.begin(), keys.end()) - keys.begin();
  times_all_differ_ = split_by_ == Role::time && frames_ == rows && rows > 1;
  if (times_all_differ_) split_by_.reset();
  lines_.rewind();
  read_header();
}

void CsvFrames::read_frame_columns(Frame& frame) {
  const Columns& columns = table_.columns();
  if (columns.has(Role::box_x)) {
    Fields lengths;
    for (int axis = 0; axis < (columns.has(Role::box_z) ? 3 : 2); ++axis) {
      lengths.push_back(columns.in(table_.row(), Role::box_x + axis));
    }
    parse_box(lines_, lengths, frame);
    const auto tilt = [&](int part) {
      return columns.has(Role::tilt_xy + part)
                 ? lines_.real(columns.in(table_.row(), Role::tilt_xy + part), "the tilt")
                 : 0;
    };
    frame.tilt = {tilt(0), tilt(1), tilt(2)};
    box_cells_ = {};
  }
  if (columns.has(Role::boundary)) {
    std::string cell(columns.in(table_.row(), Role::boundary));
    std::ranges::replace(cell, ',', ' ');
    Fields flags;
    split_words(cell, flags);
    if (flags.empty())
      frame.account.warnings.emplace_back("the column 'boundary' is empty, so it gives no walls");
    frame.walled = parse_boundary(lines_, flags);
  }
  const std::string_view time = columns.in(table_.row(), Role::time);
  if (std::isfinite(parse_number(time).value_or(never))) {
    frame.time = parse_number(time);
  } else if (!time.empty()) {
    frame.account.warnings.push_back(
        fmt::format("the time {} is not a number, so it is not kept", in_quotes(time)));
  }
  if (times_all_differ_) {
    frame.account.warnings.emplace_back(
        "every row has a time of its own, so they are taken as one frame; a column 'frame' tells frames "
        "apart");
  } else if (split_by_ == Role::time && frames_ > 1) {
    frame.account.notes.push_back(fmt::format("the column of times splits the rows into {} frames", frames_));
  }
}

void CsvFrames::check_box_is_unchanged(const Frame& frame) {
  for (int axis = 0; frame.box_length && axis < 3; ++axis) {
    const std::string_view cell = table_.columns().in(table_.row(), Role::box_x + axis);
    if (cell == box_cells_[axis]) continue;
    box_cells_[axis] = cell;
    const auto length = parse_number(cell);
    if (!length || *length == (*frame.box_length)[axis]) continue;
    lines_.fail("the box length {} differs from the {} in the frame's first row; if it is no box, rename {}",
                *length, (*frame.box_length)[axis],
                table_.columns().title(table_.columns().field_of(Role::box_x + axis)));
  }
}

bool CsvFrames::read(Frame* frame) {
  if (lines_.line_number() == 0) {
    read_header();
    if (!surveyed_) survey();
    last_key_.reset();
    if (split_by_ && !in_order_) table_.sort_rows([&] { return frame_key(); });
  }
  if (!table_.next_row()) return false;

  const auto key = [&] { return split_by_ && !in_order_ ? table_.sort_key() : frame_key(); };
  const double first_key = key();
  std::optional<FrameBuilder> builder;
  if (frame != nullptr) {
    builder.emplace(lines_, table_.columns(), *frame);
    read_frame_columns(*frame);
  }
  do {
    if (key() != first_key) {
      table_.put_back();
      break;
    }
    if (!builder) continue;
    builder->add(table_.row());
    check_box_is_unchanged(*frame);
  } while (table_.next_row());
  if (builder) builder->finish();
  return true;
}

}  // namespace carom
