#include "formats/lammps_atom_style.hpp"

namespace carom {
namespace {

constexpr std::pair<std::string_view, std::string_view> atom_styles[] = {
    {"sphere", "id type diameter density x y z"},
    {"atomic", "id type x y z"},
    {"bond", "id mol type x y z"},
    {"angle", "id mol type x y z"},
    {"molecular", "id mol type x y z"},
    {"charge", "id type q x y z"},
    {"full", "id mol type q x y z"},
    {"bpm/sphere", "id mol type diameter density x y z"}};

Fields columns_of_style(const LineReader& lines, std::string_view style) {
  Fields known;
  for (const auto& [name, columns] : atom_styles) {
    known.push_back(name);
    // An accelerated style has a suffix, as in sphere/kk.
    if (style != name && !style.starts_with(std::string(name) + '/')) continue;
    Fields names;
    split_words(columns, names);
    return names;
  }
  lines.fail("the atom style is {}, and Carom reads {} and hybrids of them", in_quotes(style),
             joined(known, ", "));
}

/// A hybrid has the columns of 'atomic', and then those that each of its styles adds.
Fields hybrid_columns(const LineReader& lines, const Fields& hint) {
  Fields names = columns_of_style(lines, "atomic");
  if (hint.size() == 1) lines.fail("name the hybrid's styles, as in 'Atoms # hybrid sphere bond'");
  for (std::size_t k = 1; k < hint.size(); ++k) {
    for (const std::string_view name : columns_of_style(lines, hint[k])) {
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

std::vector<std::string> atom_columns(LineReader& lines, AtomStyleClues clues) {
  const std::int64_t heading = lines.line_number();
  const auto hash = lines.line().find('#');
  const std::string comment = hash == std::string_view::npos ? "" : lower_case(lines.line().substr(hash + 1));
  Fields hint;
  split_words(comment, hint);
  Fields names;
  if (!hint.empty())
    names = hint[0] == "hybrid" ? hybrid_columns(lines, hint) : columns_of_style(lines, hint[0]);

  std::size_t width = names.size();
  if (lines.next_content()) {
    width = lines.words().size();
    lines.put_back();
  }
  if (hint.empty()) {
    hint = {style_by_width(width, clues)};
    if (hint[0].empty())
      lines.fail_at(heading, "the atom style is unclear; name it, as in 'Atoms # sphere' or 'Atoms # full'");
    names = columns_of_style(lines, hint[0]);
  }
  if (width != names.size() && width != names.size() + 3) {
    lines.fail("atom style {} has the columns {} [ix iy iz], but the line has {}", in_quotes(hint[0]),
               joined(names, " "), width);
  }
  names.insert(names.end(), {"ix", "iy", "iz"});
  return {names.begin(), names.begin() + static_cast<std::ptrdiff_t>(width)};
}

}  // namespace carom
