// XYZ, plain and extended, and .sph: a count, one line about the frame, then a line a particle.

#include <cmath>

#include "formats/limits.hpp"
#include "formats/parsers.hpp"

namespace carom {
namespace {

/// Reads the count that heads a frame; the first may have a title above it.
std::optional<std::size_t> read_count(LineReader& lines) {
  const int titles = lines.line_number() == 0 ? max_title_lines : 0;
  std::int64_t first_line = 0;
  std::string first_text;
  for (int skipped = 0; skipped <= titles && lines.next_content(); ++skipped) {
    if (is_count(lines.words())) return lines.count(lines.words()[0]);
    lines.pass_over("a title");
    if (first_line == 0)
      std::tie(first_line, first_text) = std::pair{lines.line_number(), in_quotes(lines.line())};
  }
  if (first_line == 0) return std::nullopt;
  lines.fail_at(first_line, "expected the number of particles, but found {}{}", first_text,
                titles == 0 ? "; is the count of the frame above too low?" : "");
}

bool skip_rows(LineReader& lines, std::size_t count) {
  while (count > 0 && lines.next_content()) --count;
  return true;
}

/// A count that is too low would otherwise drop particles unnoticed.
void check_frame_ends(LineReader& lines) {
  if (read_count(lines)) lines.put_back();
}

using Info = std::map<std::string, std::string>;

/// The key=value pairs of an extended XYZ comment line, with keys in lower case. T is a temperature
/// and t a time, so those two keep theirs.
Info parse_info(std::string_view rest) {
  Info info;
  for (auto equals = rest.find('='); equals != std::string_view::npos; equals = rest.find('=')) {
    const std::string_view before = trim(rest.substr(0, equals));
    const std::string_view key = before.substr(before.find_last_of(" \t#") + 1);
    std::string& value = info[key == "T" ? "T" : lower_case(key)] = "";
    rest = trim(rest.substr(equals + 1));
    std::size_t end = 0;
    if (rest.starts_with('"') || rest.starts_with('\'')) {
      while (++end < rest.size() && rest[end] != rest[0]) {
        if (rest[end] == '\\' && end + 1 < rest.size()) ++end;
        value += rest[end];
      }
      rest.remove_prefix(std::min(end + 1, rest.size()));
      continue;
    }
    for (int depth = 0; end < rest.size() && (depth > 0 || (rest[end] != ' ' && rest[end] != '\t')); ++end) {
      const int step = static_cast<int>(rest[end] == '[' || rest[end] == '{') -
                       static_cast<int>(rest[end] == ']' || rest[end] == '}');
      depth += step;
      value += step != 0 || (depth > 0 && rest[end] == ',') ? ' ' : rest[end];
    }
    rest.remove_prefix(end);
  }
  return info;
}

/// From "name:type:width:name:type:width...".
Columns parse_properties(LineReader& lines, std::string properties, const FileKeys& keys) {
  std::replace(properties.begin(), properties.end(), ':', ' ');
  const Fields parts = words_of(properties);
  if (parts.size() % 3 != 0) lines.fail("Properties must be a list of name:type:width");
  std::vector<Columns::Column> columns;
  for (std::size_t part = 0; part < parts.size(); part += 3) {
    const std::string name = printable(parts[part]);
    const std::int64_t width = lines.integer(parts[part + 2], "the width of a property");
    if (width < 1 || columns.size() + width > max_line_bytes / 2) {
      lines.fail("the property {} cannot have {} columns", in_quotes(name), width);
    }
    const bool is_atomic_number = lower_case(name) == "z" && lower_case(parts[part + 1]) == "i";
    const Meaning whole = meaning_of(is_atomic_number ? "atomic number Z" : name, Naming::xyz);
    for (int axis = 0; axis < width; ++axis) {
      Meaning meaning = width == 1   ? whole
                        : width <= 3 ? meaning_of(name + "xyz"[axis], Naming::xyz)
                                     : Meaning{};
      meaning.inert = meaning.inert || whole.inert;
      columns.push_back({name, std::move(meaning)});
    }
  }
  return Columns(std::move(columns), keys.columns);
}

std::array<bool, 3> parse_pbc(const LineReader& lines, const std::string& text) {
  const Fields flags = words_of(text);
  if (flags.empty() || flags.size() > 3) lines.fail("pbc needs a T or F for each axis");
  std::array<bool, 3> walled{};
  for (std::size_t axis = 0; axis < walled.size(); ++axis) {
    const std::string flag = lower_case(flags[std::min(axis, flags.size() - 1)]);
    walled[axis] = is_among(flag, "f false 0");
    if (!walled[axis] && !is_among(flag, "t true 1")) {
      lines.fail("pbc needs a T or F for each axis, but has {}", in_quotes(flag));
    }
  }
  return walled;
}

bool is_whole(std::string_view word) {
  return word.find_first_not_of("0123456789") == std::string_view::npos;
}

/// The words of the first particle's line, which is left to be read.
const Fields& first_row(LineReader& lines) {
  if (!lines.next_content()) lines.fail("the file ends before its first particle");
  lines.put_back();
  return lines.words();
}

bool chooses_positions(const FileKeys& keys) {
  return std::ranges::any_of(keys.columns,
                             [](const auto& choice) { return is_among(choice.quantity, "x xu"); });
}

/// A plain XYZ file names no columns: they are [species] x y [z], and whatever follows is not read.
Columns plain_columns(LineReader& lines, const FileKeys& keys, Frame& frame) {
  const Fields& row = first_row(lines);
  const bool has_species = !parse_number(row[0]) || (row.size() > 3 && is_whole(row[0]));
  Fields names{"species", "x", "y", "z"};
  if (!has_species) names.erase(names.begin());
  if (row.size() - int{has_species} == 2) names.pop_back();
  if (chooses_positions(keys)) names.resize(parse_number(row[0]) ? 0 : 1);
  if (row.size() > names.size() && keys.columns.empty()) {
    frame.size_doubt =
        fmt::format("column {} has no name, so it may hold radii or diameters: say which, as in {}",
                    names.size() + 1, choice_advice("radius", std::to_string(names.size() + 1)));
  }
  names.resize(std::max(names.size(), row.size()));
  return Columns::named(names, Naming::table, keys.columns);
}

/// Species may be whole numbers, and so may the x of a lattice. Then its y and z are whole too.
bool first_column_is_unclear(const Frame& frame, bool may_be_species) {
  const auto is_decimal = [](const std::string& name) { return parse_number(name) && !is_whole(name); };
  const auto all_whole = [&](int axis) {
    return std::ranges::all_of(frame.position, [&](Vec3 r) { return r[axis] == std::floor(r[axis]); });
  };
  return std::ranges::any_of(frame.species_names, is_decimal) ||
         (may_be_species && all_whole(0) && !(all_whole(1) && all_whole(2)));
}

/// Moves to the comment line. It may be blank, or follow blank lines and comments if it has keys.
Info read_info(LineReader& lines) {
  if (!lines.next()) return {};
  for (bool first = true;; first = false) {
    Info info = parse_info(lines.line());
    if (info.contains("lattice") || info.contains("properties")) return info;
    if (!first && !lines.line().empty() && !is_comment(lines.line())) {
      lines.put_back();
      return {};
    }
    if (!lines.next()) return {};
  }
}

}  // namespace

bool is_count(const Fields& words) { return words.size() == 1 && parse_number(words[0]); }

bool read_xyz(LineReader& lines, const FileKeys& keys, Frame* frame) {
  const auto count = read_count(lines);
  if (!count) return false;
  Info info = read_info(lines);
  if (frame == nullptr) return skip_rows(lines, *count);

  std::vector<std::string> unused;
  for (const auto& [key, value] : info) {
    if (!is_among(key, "lattice properties pbc origin time t dimensions")) unused.push_back(in_quotes(key));
  }
  if (!unused.empty())
    frame->account.notes.push_back("not used, on the comment line: " + joined(unused, ", "));
  // For particles in no box at all, ASE and others write no lattice or one of zeros, and pbc="F F F".
  const Fields lattice = words_of(info["lattice"]);
  if (!std::ranges::all_of(lattice, [](std::string_view word) { return parse_number(word) == 0.0; })) {
    parse_box(lines, lattice, *frame);
    frame->boundary_known = info.contains("pbc");
    if (frame->boundary_known) frame->box.walled = parse_pbc(lines, info["pbc"]);
  }
  if (const auto time = parse_number(info[info.contains("time") ? "time" : "t"])) frame->time = time;
  const Fields origin = words_of(info["origin"]);
  if (origin.size() == 1 || origin.size() > 3) lines.fail("Origin needs a number for each axis");
  Vec3 corner;
  for (std::size_t axis = 0; axis < origin.size(); ++axis)
    corner[static_cast<int>(axis)] = lines.real(origin[axis], "Origin");

  const bool is_plain = !info.contains("properties");
  const bool may_be_species = is_plain && first_row(lines).size() == 3 && is_whole(lines.words()[0]);
  FrameBuilder builder(
      lines,
      is_plain ? plain_columns(lines, keys, *frame) : parse_properties(lines, info["properties"], keys),
      *frame);
  builder.add_lines(*count);
  builder.finish();
  if (is_plain && !chooses_positions(keys) && first_column_is_unclear(*frame, may_be_species)) {
    lines.fail_at(frame->line[0],
                  "the first column may hold species or x; give the number of each column, as in {}",
                  choice_advice("x", "2"));
  }
  if (!origin.empty()) move_to_corner(*frame, corner);
  flatten_thin_box(*frame, corner.z, info["dimensions"] == "2");
  check_frame_ends(lines);
  return true;
}

bool read_sph(LineReader& lines, const FileKeys& keys, Frame* frame) {
  const auto count = read_count(lines);
  if (!count) return false;
  if (frame == nullptr) return skip_rows(lines, *count + 1);

  if (!lines.next_content()) lines.fail("the file ends before the box");
  parse_box(lines, lines.words(), *frame);
  const std::size_t width = *count == 0 || !lines.next_content() ? 0 : lines.words().size();
  if (width > 0) lines.put_back();
  Fields names{"species", "x", "y", "z", "radius"};
  if (frame->box.length.z == 0 && width <= 4) std::erase(names, "z");
  names.resize(std::max(names.size(), width));
  FrameBuilder builder(lines, Columns::named(names, Naming::table, keys.columns), *frame);
  builder.add_lines(*count);
  builder.finish();
  check_frame_ends(lines);
  return true;
}

}  // namespace carom
