
#include "formats/lammps.hpp"

namespace carom {
namespace {

/// The words after "ITEM:", in lower case and one space apart.
std::optional<std::string> item_of(std::string_view line) {
  if (line.size() < 5 || line[4] != ':' || lower_case(line.substr(0, 4)) != "item") return std::nullopt;
  return lower_case(joined(words_of(line.substr(5)), " ")) + ' ';
}

const Fields& read_value(LineReader& lines) {
  if (!lines.next_content()) lines.fail("the file ends in the middle of a frame's header");
  return lines.words();
}

LammpsBox read_dump_box(LineReader& lines, std::string_view flags, Frame& frame) {
  Fields words = words_of(flags);
  const bool by_edges = !words.empty() && words[0] == "abc";
  std::erase_if(words, [](std::string_view word) { return is_among(word, "xy xz yz abc origin"); });
  if (!words.empty()) parse_boundary(lines, words, frame);
  LammpsBox bounds;
  for (int axis = 0; axis < 3; ++axis) {
    const Fields& numbers = read_value(lines);
    if (by_edges) {
      bounds.read_edge(lines, axis, numbers);
      bounds.low[axis] = lines.real(numbers[3], "the origin");
      continue;
    }
    bounds.read(lines, axis, numbers);
    if (numbers.size() > 2)
      (axis == 0   ? bounds.tilt.xy
       : axis == 1 ? bounds.tilt.xz
                   : bounds.tilt.yz) = lines.real(numbers[2], "the tilt");
  }
  if (!by_edges) bounds.remove_overhang(lines);
  frame.box.length = bounds.length;
  frame.box.tilt = bounds.tilt;
  return bounds;
}

void read_dump_atoms(LineReader& lines, const Columns& columns, std::size_t count, const LammpsBox& bounds,
                     Frame& frame) {
  const bool scaled = columns.has(Role::x) && columns.meaning(Role::x).scaled;
  for (const Role role : {Role::y, Role::z}) {
    if (columns.has(role) && columns.meaning(role).scaled != scaled)
      lines.fail("some positions are scaled and some are not");
  }
  FrameBuilder builder(lines, columns, frame);
  builder.add_lines(count);
  builder.finish();
  bounds.settle(frame, scaled);
  if (lines.next_content()) {
    if (!item_of(lines.line()))
      lines.fail("the frame has more than the {} atoms that its header gives", count);
    lines.put_back();
  }
}

/// Passes over a frame: the items up to the atoms, then the lines up to the next item.
bool skip_dump_frame(LineReader& lines) {
  bool begun = false;
  bool in_atoms = false;
  while (lines.next_content()) {
    const auto item = item_of(lines.line());
    if (!item) continue;
    if (in_atoms) {
      lines.put_back();
      break;
    }
    begun = true;
    in_atoms = item->starts_with("atoms ");
  }
  return begun;
}

}  // namespace

bool read_lammps_dump(LineReader& lines, const FileKeys& keys, Frame* frame) {
  if (frame == nullptr) return skip_dump_frame(lines);
  std::optional<std::size_t> count;
  std::optional<LammpsBox> bounds;
  bool begun = false;
  while (lines.next_content()) {
    const auto item = item_of(lines.line());
    begun = begun || item;
    if (item == "time ") {
      frame->time = lines.real(read_value(lines)[0], "the time");
    } else if (item == "timestep ") {
      frame->step = parse_number(read_value(lines)[0]);
    } else if (item == "number of atoms ") {
      if (count) lines.fail("the frame above lacks 'ITEM: ATOMS'");
      count = lines.count(read_value(lines)[0]);
    } else if (item && item->starts_with("box bounds ")) {
      bounds = read_dump_box(lines, std::string_view(*item).substr(11), *frame);
    } else if (item && item->starts_with("atoms ")) {
      if (!count || !bounds)
        lines.fail("the frame lacks 'ITEM: {}'", count ? "BOX BOUNDS" : "NUMBER OF ATOMS");
      read_dump_atoms(
          lines, Columns::named(words_of(std::string_view(*item).substr(6)), Naming::lammps, keys.columns),
          *count, *bounds, *frame);
      return true;
    } else {
      lines.pass_over("a title or an unknown item");
    }
  }
  if (begun) lines.fail("the file ends before 'ITEM: ATOMS'");
  return false;
}

}  // namespace carom
