#include "formats/columns.hpp"

#include <algorithm>
#include <map>

namespace carom {
namespace {

struct Meaning {
  Role column;
  /// Of two columns with one meaning, the lower rank is read.
  int rank;
};

/// Names in lower case, without punctuation.
const std::map<std::string, Meaning>& meanings() {
  static const auto table = [] {
    std::map<std::string, Meaning> result;
    const auto add = [&](Role column, std::string_view names) {
      Fields words;
      split_words(names, words);
      for (const auto word : words) result.emplace(word, Meaning{column, static_cast<int>(result.size())});
    };
    const auto add_vector = [&](Role first, std::string_view patterns) {
      for (int axis = 0; axis < 3; ++axis) {
        std::string names(patterns);
        std::replace(names.begin(), names.end(), '?', "xyz"[axis]);
        add(first + axis, names);
      }
    };
    add_vector(Role::x,
               "? ?u pos? position? positions? ?pos ?position r? centre? center? centroid? ?centre "
               "?center coord? ?coord ?coordinate");
    add_vector(Role::vx, "v? vel? velo? velocity? velocities? ?vel ?velocity");
    add_vector(Role::px, "momenta? momentum?");
    add_vector(Role::box_x, "box? l?");
    add(Role::radius, "radius radii particleradius rad r");
    add(Role::diameter, "diameter diameters particlediameter equivalentdiameter diam dia d");
    add(Role::size, "size sizes particlesize sigma");
    add(Role::mass, "mass masses particlemass m");
    add(Role::mass_density, "massdensity");
    add(Role::id, "id ids identifier particleid particleidentifier atomid");
    add(Role::type, "type types typeid particletype atomtype");
    add(Role::name, "speciesname typelabel name");
    add(Role::element, "species element symbol");
    add(Role::frame, "frame timestep");
    add(Role::time, "time");
    add(Role::boundary, "boundary");
    add(Role::weight, "count counts frequency weight percent fraction probability");
    return result;
  }();
  return table;
}

struct Heading {
  std::string name;
  std::string unit;
};

/// One spelling for each unit of length, with or without brackets; empty for any other text.
std::string length_unit(std::string_view text) {
  static const std::map<std::string, std::string> units{{"m", "m"},
                                                        {"cm", "cm"},
                                                        {"mm", "mm"},
                                                        {"um", "um"},
                                                        {"\u00B5m", "um"},
                                                        {"\u03BCm", "um"},
                                                        {"micron", "um"},
                                                        {"microns", "um"},
                                                        {"nm", "nm"},
                                                        {"angstrom", "angstrom"},
                                                        {"\u00C5", "angstrom"},
                                                        {"px", "px"},
                                                        {"pixels", "px"},
                                                        {"sigma", "sigma"}};
  std::string bare = lower_case(text.substr(0, text.find_first_of(")]")));
  std::erase_if(bare, [](char c) { return c == '(' || c == '[' || c == ' '; });
  const auto found = units.find(bare);
  return found == units.end() ? "" : found->second;
}

/// Takes the unit off "x (mm)", "x [mm]", "x/mm" or "x_mm".
Heading parse_heading(std::string_view field) {
  std::size_t cut = std::min(field.find_first_of("(["), field.find("\uFF08"));
  if (const auto last = field.find_last_of(" _/"); cut == std::string::npos && last != std::string::npos) {
    if (!length_unit(field.substr(last + 1)).empty()) cut = last;
  }
  Heading heading;
  for (const char c : lower_case(field.substr(0, cut))) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) heading.name += c;
  }
  if (cut != std::string::npos) heading.unit = length_unit(field.substr(cut + 1));
  return heading;
}

bool is_length(Role column) {
  return column <= Role::z || (column >= Role::box_x && column <= Role::diameter);
}

}  // namespace

Columns::Columns(std::initializer_list<Role> in_order) : Columns() {
  for (const Role column : in_order) place(column, static_cast<int>(width_));
}

Columns Columns::named(const Fields& names) {
  Columns columns;
  std::map<Role, int> ranks;
  for (std::size_t field = 0; field < names.size(); ++field) {
    const Heading heading = parse_heading(names[field]);
    const auto found = meanings().find(heading.name);
    if (found == meanings().end()) continue;
    const auto [column, rank] = found->second;
    const auto [earlier, is_first] = ranks.emplace(column, rank);
    if (!is_first && earlier->second == rank)
      columns.fault_ = "two columns are named " + in_quotes(names[field]);
    if (earlier->second < rank) continue;
    earlier->second = rank;
    columns.place(column, static_cast<int>(field));
    if (is_length(column)) columns.note_unit(heading.unit);
  }
  return columns;
}

void Columns::note_unit(const std::string& unit) {
  if (unit.empty()) return;
  if (!unit_.empty() && unit_ != unit) {
    fault_ = fmt::format("lengths are in both {} and {}; convert them to one unit", unit_, unit);
  }
  unit_ = unit;
}

bool Columns::take_units(const Fields& row) {
  bool found = false;
  for (Role role = Role::x; role <= Role::size; role = role + 1) {
    const std::string unit = is_length(role) ? length_unit(in(row, role)) : "";
    note_unit(unit);
    found = found || !unit.empty();
  }
  return found;
}

void Columns::place(Role column, int field) {
  places_[static_cast<int>(column)] = field;
  width_ = std::max<std::size_t>(width_, field + 1);
}

std::string_view Columns::in(const Fields& row, Role column) const {
  const auto field = static_cast<std::size_t>(places_[static_cast<int>(column)]);
  return field < row.size() ? row[field] : std::string_view{};
}

void Columns::check(const LineReader& lines) const {
  if (!fault_.empty()) lines.fail("{}", fault_);
  for (const auto& [first, what] :
       {std::pair{Role::vx, "velocity"}, {Role::px, "momentum"}, {Role::box_x, "box"}}) {
    if (!has(first) && !has(first + 1) && !has(first + 2)) continue;
    for (int axis = 0; axis < 3; ++axis) {
      if (has(Role::x + axis) && !has(first + axis))
        lines.fail("the {} lacks its {} column", what, "xyz"[axis]);
    }
    if (has(first + 2) && has(Role::x) && !has(Role::z))
      lines.fail("the {} has a z column, but the position has none", what);
  }
}

}  // namespace carom
