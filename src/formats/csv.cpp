#include "formats/parsers.hpp"

namespace carom {
namespace {

/// Reads what every row of a frame repeats.
void read_frame_columns(TableReader& table, Frame& frame) {
  const Columns& columns = table.columns();
  if (columns.has(Role::box_x)) {
    Fields lengths;
    for (int axis = 0; axis < (columns.has(Role::box_z) ? 3 : 2); ++axis) {
      lengths.push_back(columns.in(table.row(), Role::box_x + axis));
    }
    frame.box_length = parse_box(table.lines(), lengths);
  }
  if (columns.has(Role::boundary)) {
    Fields flags;
    split_words(columns.in(table.row(), Role::boundary), flags);
    frame.walled = parse_boundary(table.lines(), flags);
  }
  frame.time = parse_number(columns.in(table.row(), Role::time));
}

}  // namespace

bool read_csv(TableReader& table, Frame* frame) {
  LineReader& lines = table.lines();
  const Columns& columns = table.columns();
  if (lines.line_number() == 0) {
    if (!table.find_header([](const Columns& names) { return names.has(Role::x) && names.has(Role::y); })) {
      lines.fail_at(0, "found no header that names the columns, such as 'x,y,z,radius' or 'x,y,z,diameter'");
    }
    columns.check(lines);
  }
  if (!table.next_row()) return false;

  const auto frame_number = [&] {
    return columns.has(Role::frame) ? lines.real(columns.in(table.row(), Role::frame), "the frame") : 0;
  };
  const double number = frame_number();
  std::optional<FrameBuilder> builder;
  if (frame != nullptr) {
    builder.emplace(lines, columns, *frame);
    read_frame_columns(table, *frame);
  }
  do {
    const double next = frame_number();
    if (next < number) lines.fail("frame {} comes after frame {}; sort the rows by frame", next, number);
    if (next > number) {
      table.put_back();
      break;
    }
    if (builder) builder->add(table.row());
  } while (table.next_row());
  if (builder) builder->finish();
  return true;
}

}  // namespace carom
