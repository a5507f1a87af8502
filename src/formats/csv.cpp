#include "formats/csv.hpp"

#include <cmath>
#include <utility>

#include "base/interruption.hpp"
#include "carom/errors.hpp"
#include "formats/parsers.hpp"

namespace carom {

CsvFrames::CsvFrames(LineReader& lines, const FileKeys& keys)
    : lines_(lines), keys_(keys), table_(lines, Naming::table, [](const Columns& names) {
        return names.has(Role::x) && names.has(Role::y);
      }) {}

void CsvFrames::read_header() {
  if (!table_.find_header(keys_.columns)) table_.refuse_header("x and y", "x");
  table_.columns().check(lines_);
  held_ = false;
  key_ = -never;
}

double CsvFrames::frame_key() {
  if (!split_by_) return 0;
  const std::string_view cell = table_.columns().in(table_.row(), *split_by_);
  if (split_by_ == Role::frame) return lines_.real(cell, "the frame");
  // A time may be written only in the first row of its frame.
  if (cell.empty()) return key_;
  const bool starts_clock = key_ == -never && cell.find_first_of("0123456789") == 0 && !parse_number(cell);
  if (!starts_clock && clock_times_.empty()) return lines_.real(cell, "the time");
  return clock_times_.emplace(cell, clock_times_.size()).first->second;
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
      key_ = frame_key();
      if (keys.empty() || key_ != keys.back()) keys.push_back(key_);
    }
  } catch (const InputError&) {
    // The frames before a bad row can still be read, and whoever reaches it is refused.
  }
  in_order_ = std::ranges::is_sorted(keys);
  std::ranges::sort(keys);
  frames_ = std::unique(keys.begin(), keys.end()) - keys.begin();
  if (split_by_ == Role::time && frames_ == rows && rows > 1) split_by_.reset();
  read_header();
  if (in_order_ || !split_by_) return;
  while (table_.next_row())
    sorted_.push_back({key_ = frame_key(), lines_.line_number(), joined(table_.row(), "\n") + '\n'});
  std::ranges::stable_sort(sorted_, {}, &SortedRow::key);
}

bool CsvFrames::next_row() {
  if (std::exchange(held_, false)) return true;
  if (sorted_.empty()) {
    if (!table_.next_row()) return false;
    row_ = table_.row();
    key_ = frame_key();
    return true;
  }
  if (next_sorted_ == sorted_.size()) return false;
  allow_interruption(next_sorted_);
  const SortedRow& sorted = sorted_[next_sorted_++];
  lines_.speak_of_line(sorted.line);
  key_ = sorted.key;
  row_.clear();
  for (std::string_view rest = sorted.cells; !rest.empty(); rest.remove_prefix(row_.back().size() + 1))
    row_.push_back(rest.substr(0, rest.find('\n')));
  return true;
}

void CsvFrames::read_frame_columns(Frame& frame) {
  const Columns& columns = table_.columns();
  if (columns.has(Role::box)) {
    Fields lengths;
    for (int axis = 0; axis < 3 && columns.has(Role::box + axis); ++axis)
      lengths.push_back(columns.in(row_, Role::box + axis));
    parse_box(lines_, lengths, frame);
    const auto tilt = [&](Role part) {
      return columns.has(part) ? lines_.real(columns.in(row_, part), "the tilt") : 0;
    };
    frame.box.tilt = {tilt(Role::tilt), tilt(Role::tilt + 1), tilt(Role::tilt + 2)};
    box_cells_ = {};
  }
  if (columns.has(Role::boundary)) {
    std::string cell(columns.in(row_, Role::boundary));
    std::ranges::replace(cell, ',', ' ');
    const Fields flags = words_of(cell);
    if (flags.empty()) frame.account.warn("the column 'boundary' is empty, so it gives no walls");
    parse_boundary(lines_, flags, frame);
  }
  const std::string_view time = columns.in(row_, Role::time);
  if (std::isfinite(parse_number(time).value_or(never))) {
    frame.time = parse_number(time);
  } else if (!time.empty()) {
    frame.account.warn("the time {} is not a number, so it is not kept", in_quotes(time));
  }
  if (columns.has(Role::time) && !split_by_) {
    frame.account.warn(
        "every row has a time of its own, so they are taken as one frame; a column 'frame' tells frames "
        "apart");
  } else if (split_by_ == Role::time && frames_ > 1) {
    frame.account.notes.push_back(fmt::format("the column of times splits the rows into {} frames", frames_));
  }
}

void CsvFrames::check_box_is_unchanged(const Frame& frame) {
  for (int axis = 0; frame.has_box() && axis < 3; ++axis) {
    const std::string_view cell = table_.columns().in(row_, Role::box + axis);
    if (cell == box_cells_[axis]) continue;
    box_cells_[axis] = cell;
    const auto length = parse_number(cell);
    if (!length || *length == frame.box.length[axis]) continue;
    lines_.fail("the box length {} differs from the {} in the frame's first row", *length,
                frame.box.length[axis]);
  }
}

bool CsvFrames::read(Frame* frame) {
  if (lines_.line_number() == 0) {
    read_header();
    if (!surveyed_) survey();
    next_sorted_ = 0;
  }
  if (!next_row()) return false;

  std::optional<FrameBuilder> builder;
  if (frame != nullptr) {
    builder.emplace(lines_, table_.columns(), *frame);
    read_frame_columns(*frame);
  }
  const double first_key = key_;
  do {
    held_ = key_ != first_key;
    if (held_ || !builder) continue;
    builder->add(row_);
    check_box_is_unchanged(*frame);
  } while (!held_ && next_row());
  if (!builder) return true;
  builder->finish(table_.separator());
  const std::string& last = frame->species_names[frame->species.back()];
  if (is_statistic_label(last) && std::ranges::count(frame->species, frame->species.back()) == 1)
    frame->account.warn("the row {} is read as a particle; delete it if it is none", in_quotes(last));
  return true;
}

}  // namespace carom
