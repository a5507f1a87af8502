#include "formats/lammps.hpp"

namespace carom {
namespace {

constexpr std::pair<std::string_view, std::string_view> atom_styles[] = {
    {"sphere", "id type diameter density x y z"},
    {"atomic", "id type x y z"},
    {"bond", "id mol type x y z"},
    {"angle", "id mol type x y z"},
    {"molecular", "id mol type x y z"},
    {"charge", "id type q x y z"},
    {"dipole", "id type q x y z mux muy muz"},
    {"full", "id mol type q x y z"},
    {"bpm/sphere", "id mol type diameter density x y z"}};

std::string style_advice(std::string_view style) {
  return fmt::format(
      R"(give that of the input script, as in atom_style = "{0}" in a config, or --atom-style "{0}")", style);
}

Fields columns_of_style(const LineReader& lines, std::string_view style) {
  Fields known;
  for (const auto& [name, columns] : atom_styles) {
    known.push_back(name);
    // An accelerated style has a suffix, as in sphere/kk.
    if (style == name || style.starts_with(std::string(name) + '/')) return words_of(columns);
  }
  lines.fail("the atom style is {}, and Carom reads {} and hybrids of them; if that is no style, {}",
             in_quotes(style), joined(known, ", "), style_advice("sphere"));
}

/// A hybrid has the columns of 'atomic', and then those that each of its styles adds.
Fields hybrid_columns(const LineReader& lines, const Fields& style) {
  Fields names = columns_of_style(lines, "atomic");
  if (style.size() == 1)
    lines.fail("the file does not name the hybrid's styles; {}", style_advice("hybrid sphere bond"));
  for (std::size_t k = 1; k < style.size(); ++k) {
    if (parse_number(style[k])) continue;
    for (const std::string_view name : columns_of_style(lines, style[k])) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

/// Empty if the style is in doubt. 'full' and 'sphere' are equally wide, and so are 'bond' and 'charge'.
std::string_view style_by_width(std::size_t width, AtomStyleClues clues) {
  if (width == 5 || width == 8) return clues.has_masses && !clues.has_bonds ? "atomic" : "";
  if (width == 6 || width == 9) return clues.has_bonds ? "molecular" : "";
  if (clues.has_bonds) return "full";
  return clues.has_masses ? "" : "sphere";
}

}  // namespace

Columns atom_columns(LineReader& lines, const FileKeys& keys, AtomStyleClues clues) {
  const std::int64_t heading = lines.line_number();
  const std::string comment = lower_case(comment_of(lines.line()));
  const std::string given = lower_case(keys.atom_style);
  Fields style = words_of(given.empty() ? comment : given);
  Fields names;
  if (!style.empty())
    names = style[0].starts_with("hybrid") ? hybrid_columns(lines, style) : columns_of_style(lines, style[0]);

  std::size_t width = names.size();
  if (lines.next_content()) {
    width = lines.words().size();
    lines.put_back();
  }
  if (style.empty()) {
    style = {style_by_width(width, clues)};
    if (style[0].empty()) lines.fail_at(heading, "the atom style is unclear; {}", style_advice("full"));
    names = columns_of_style(lines, style[0]);
  }
  if (width != names.size() && width != names.size() + 3) {
    lines.fail("atom style {} has the columns {} [ix iy iz], but the line has {}; {}", in_quotes(style[0]),
               joined(names, " "), width, style_advice("full"));
  }
  names.insert(names.end(), {"ix", "iy", "iz"});
  names.resize(width);
  return Columns::named(names, Naming::lammps, keys.columns);
}

}  // namespace carom
