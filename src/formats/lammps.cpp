// LAMMPS dump files, and data files of atom_style sphere.

#include <algorithm>
#include <utility>

#include "formats/limits.hpp"
#include "formats/parsers.hpp"

namespace carom {
namespace {

constexpr std::string_view tilted = "the box is tilted (triclinic); Carom needs a rectangular one";

struct Bounds {
  Vec3 low;
  Vec3 length;
  std::array<bool, 3> given{};

  void read(LineReader& lines, int axis, const Fields& words) {
    if (words.size() < 2) lines.fail("expected the low and high bounds of {}", "xyz"[axis]);
    low[axis] = lines.real(words[0], "the low bound");
    length[axis] = lines.real(words[1], "the high bound") - low[axis];
    if (length[axis] < smallest_magnitude && !(axis == 2 && length[axis] == 0))
      lines.fail("the high bound must exceed the low one");
    given[axis] = true;
  }

  /// An edge of a "general triclinic" box, the form in which OVITO writes even a cube.
  void read_edge(LineReader& lines, int axis, const Fields& words) {
    if (words.size() != 4) lines.fail("expected the edge {} of the box, in a line of 4 words", "abc"[axis]);
    Vec3 edge;
    for (int part = 0; part < 3; ++part) edge[part] = lines.real(words[part], "an edge of the box");
    length[axis] = std::exchange(edge[axis], 0);
    if (norm(edge) > 1e-14 * std::abs(length[axis])) lines.fail("{}", tilted);
    if (axis != 2 || length[axis] != 0) lines.positive(words[axis], "a box length");
    given[axis] = true;
  }

  void settle(Frame& frame, bool scaled) const {
    if (scaled) {
      for (Vec3& r : frame.position) r = {r.x * length.x, r.y * length.y, r.z * length.z};
    }
    move_to_corner(frame, scaled ? Vec3{} : low);
    // LAMMPS's own form of two dimensions is z = 0 in a box from -0.5 to 0.5.
    flatten_thin_box(frame, low.z, low.z == -0.5 && length.z == 1 && frame.position[0].z == 0.5);
  }
};

/// The words after "ITEM:", in lower case and one space apart.
std::optional<std::string> item_of(std::string_view line) {
  if (line.size() < 5 || line[4] != ':' || lower_case(line.substr(0, 4)) != "item") return std::nullopt;
  Fields words;
  split_words(line.substr(5), words);
  std::string item;
  for (const auto word : words) item += lower_case(word) + ' ';
  return item;
}

const Fields& read_value(LineReader& lines) {
  if (!lines.next_content()) lines.fail("the file ends in the middle of a frame's header");
  return lines.words();
}

Bounds read_dump_box(LineReader& lines, std::string_view flags, Frame& frame) {
  Fields words;
  split_words(flags, words);
  const bool by_edges = !words.empty() && words[0] == "abc";
  std::erase_if(words, [](std::string_view word) {
    return word == "xy" || word == "xz" || word == "yz" || word == "abc" || word == "origin";
  });
  if (!words.empty()) frame.walled = parse_boundary(lines, words);
  Bounds bounds;
  for (int axis = 0; axis < 3; ++axis) {
    const Fields& numbers = read_value(lines);
    if (by_edges) {
      bounds.read_edge(lines, axis, numbers);
      bounds.low[axis] = lines.real(numbers[3], "the origin");
      continue;
    }
    bounds.read(lines, axis, numbers);
    if (numbers.size() > 2 && lines.real(numbers[2], "the tilt") != 0) lines.fail("{}", tilted);
  }
  frame.box_length = bounds.length;
  return bounds;
}

void read_dump_atoms(LineReader& lines, std::string_view header, std::size_t count, const Bounds& bounds,
                     Frame& frame) {
  Fields names;
  split_words(header, names);
  const Columns columns = Columns::named(names, Naming::lammps);
  const auto is_scaled = [&](Role role) {
    return columns.has(role) && columns.all()[columns.field_of(role)].meaning.plain.find('s') == 1;
  };
  const bool scaled = is_scaled(Role::x);
  for (const Role role : {Role::y, Role::z}) {
    if (columns.has(role) && is_scaled(role) != scaled)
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

void read_data_atoms(LineReader& lines, std::size_t count, bool has_masses, Frame& frame,
                     std::vector<std::int64_t>& ids) {
  const auto hash = lines.line().find('#');
  Fields hint;
  if (hash != std::string_view::npos) split_words(lines.line().substr(hash + 1), hint);
  if (!hint.empty() && !lower_case(hint[0]).starts_with("sphere")) {
    lines.fail("the atom style is {}, and Carom reads only 'sphere'", in_quotes(hint[0]));
  }
  // Style 'full' has seven columns too, but unlike 'sphere' it has a mass for each type.
  if (hint.empty() && has_masses)
    lines.fail("the atom style is unclear; if it is 'sphere', write 'Atoms # sphere'");
  Fields names{"id", "type", "diameter", "density", "x", "y", "z", "ix", "iy", "iz"};
  if (lines.next_content()) {
    const std::size_t width = lines.words().size();
    if (width != 7 && width != 10) {
      lines.fail(
          "atom style 'sphere' has the columns id type diameter density x y z [ix iy iz], but the line has "
          "{}",
          width);
    }
    names.resize(width);
    lines.put_back();
  }
  FrameBuilder builder(lines, Columns::named(names, Naming::lammps), frame);
  builder.add_lines(count);
  builder.finish();
  ids = builder.ids();
}

void read_data_velocities(LineReader& lines, const std::vector<std::int64_t>& ids, Frame& frame) {
  frame.velocity.assign(ids.size(), {});
  std::vector<bool> seen(ids.size());
  bool spinning = false;
  for (std::size_t done = 0; done < ids.size(); ++done) {
    if (!lines.next_content() || lines.words().size() < 4) {
      lines.fail("expected velocity {} of {}, as id vx vy vz", done + 1, ids.size());
    }
    const Fields& row = lines.words();
    const std::int64_t id = lines.integer(row[0], "the id");
    const std::size_t i = std::lower_bound(ids.begin(), ids.end(), id) - ids.begin();
    if (i == ids.size() || ids[i] != id) lines.fail("no atom has the id {}", id);
    if (seen[i]) lines.fail("atom {} has two velocities", id);
    seen[i] = true;
    frame.velocity[i] = {lines.real(row[1], "vx"), lines.real(row[2], "vy"),
                         frame.dimensions == 3 ? lines.real(row[3], "vz") : 0};
    spinning =
        spinning || std::any_of(row.begin() + 4, row.end(), [](auto w) { return parse_number(w) != 0.0; });
  }
  frame.account.columns.push_back({"Velocities", "vx, vy, vz"});
  if (spinning)
    frame.account.warnings.emplace_back("the angular velocities are not used, since particles are smooth");
}

}  // namespace

bool read_lammps_dump(LineReader& lines, Frame* frame) {
  if (frame == nullptr) return skip_dump_frame(lines);
  std::optional<std::size_t> count;
  std::optional<Bounds> bounds;
  bool begun = false;
  while (lines.next_content()) {
    const auto item = item_of(lines.line());
    if (!item) continue;
    begun = true;
    if (*item == "time ") frame->time = lines.real(read_value(lines)[0], "the time");
    if (*item == "number of atoms ") count = lines.count(read_value(lines)[0]);
    if (item->starts_with("box bounds "))
      bounds = read_dump_box(lines, std::string_view(*item).substr(11), *frame);
    if (!item->starts_with("atoms ")) continue;
    if (!count || !bounds) lines.fail("the frame lacks 'ITEM: {}'", count ? "BOX BOUNDS" : "NUMBER OF ATOMS");
    read_dump_atoms(lines, std::string_view(*item).substr(6), *count, *bounds, *frame);
    return true;
  }
  if (begun) lines.fail("the file ends before 'ITEM: ATOMS'");
  return false;
}

bool read_lammps_data(LineReader& lines, Frame* frame) {
  if (lines.line_number() != 0) return false;
  if (frame == nullptr) return lines.next();
  std::optional<std::size_t> count;
  Bounds bounds;
  std::vector<std::int64_t> ids;
  bool has_masses = false;
  bool section_ended = false;
  while (lines.next_content()) {
    const Fields& words = lines.words();
    const std::string last = lower_case(words.back());
    const bool is_numeric = parse_number(words[0]).has_value();
    if (is_numeric && section_ended)
      lines.fail("there are more than the {} atoms that the header gives", ids.size());
    section_ended = words.size() == 1 && (last == "atoms" || last == "velocities");
    if (is_numeric && words.size() == 2 && last == "atoms") {
      count = lines.count(words[0]);
    } else if (words.size() == 4 && last.size() == 3 && last[0] >= 'x' && last[0] <= 'z' &&
               last.ends_with("hi")) {
      bounds.read(lines, last[0] - 'x', words);
    } else if (is_numeric && (last == "avec" || last == "bvec" || last == "cvec")) {
      bounds.read_edge(lines, last[0] - 'a', words);
    } else if (is_numeric && words.size() == 5 && last == "origin") {
      for (int axis = 0; axis < 3; ++axis) bounds.low[axis] = lines.real(words[axis], "the origin");
    } else if (is_numeric && last == "yz") {
      const auto is_zero = [&](std::string_view word) { return parse_number(word) == 0.0; };
      if (words.size() != 6 || !std::all_of(words.begin(), words.begin() + 3, is_zero))
        lines.fail("{}", tilted);
    } else if (words.size() == 1 && (last == "masses" || last == "bonds")) {
      if (last == "bonds") lines.fail("the file has bonds, and Carom has none");
      has_masses = true;
    } else if (section_ended && last == "atoms") {
      if (!ids.empty()) lines.fail("there are two Atoms sections");
      if (!count) lines.fail("the header lacks the line 'N atoms'");
      if (!bounds.given[0] || !bounds.given[1]) lines.fail("the header lacks 'xlo xhi' or 'ylo yhi'");
      if (!bounds.given[2]) std::tie(bounds.low.z, bounds.length.z) = std::pair{-0.5, 1.0};
      frame->box_length = bounds.length;
      read_data_atoms(lines, *count, has_masses, *frame, ids);
    } else if (section_ended) {
      if (ids.empty()) lines.fail("Velocities must come after Atoms");
      read_data_velocities(lines, ids, *frame);
    } else if (!is_numeric && count && last == "coeffs") {
      frame->account.warnings.push_back(
          fmt::format("the section {} is not used, since particles are hard", in_quotes(lines.line())));
    }
  }
  if (ids.empty()) lines.fail_at(0, "the file has no Atoms section");
  if (has_masses)
    frame->account.notes.emplace_back("the masses come from each atom's density, not from Masses");
  bounds.settle(*frame, false);
  return true;
}

}  // namespace carom
