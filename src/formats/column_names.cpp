#include "formats/column_names.hpp"

#include <array>
#include <map>
#include <set>

#include "formats/text.hpp"

namespace carom {
namespace {

using NameSet = std::set<std::string, std::less<>>;

/// The words of `patterns`, with the axis in place of each question mark.
std::vector<std::string> names_for_axis(std::string patterns, int axis) {
  std::replace(patterns.begin(), patterns.end(), '?', "xyz"[axis]);
  Fields words;
  split_words(patterns, words);
  return {words.begin(), words.end()};
}

NameSet name_set(const std::string& patterns) {
  NameSet names;
  for (int axis = 0; axis < 3; ++axis) {
    for (std::string& name : names_for_axis(patterns, axis)) names.insert(std::move(name));
  }
  return names;
}

/// The role and rank of each plain name.
const std::map<std::string, std::pair<Role, int>>& common_names() {
  static const auto table = [] {
    std::map<std::string, std::pair<Role, int>> result;
    const auto add = [&](Role role, const std::string& patterns, int axes = 1) {
      for (int axis = 0; axis < axes; ++axis) {
        for (const std::string& name : names_for_axis(patterns, axis))
          result.emplace(name, std::pair{role + axis, static_cast<int>(result.size())});
      }
    };
    add(Role::x,
        "? ?u pos? position? positions? ?pos ?position r? centre? center? centroid? ?centre ?center coord? "
        "?coord ?coordinate points? ?s ?su",
        3);
    add(Role::vx, "v? vel? velo? velocity? velocities? ?vel ?velocity", 3);
    add(Role::px, "momenta? momentum?", 3);
    add(Role::spin_x, "omega? angularvelocity? angvel?", 3);
    add(Role::box_x, "box? l?", 3);
    add(Role::radius, "radius radii particleradius rad r");
    add(Role::diameter, "diameter diameters particlediameter equivalentdiameter diam dia d");
    add(Role::sieve, "sieveopening sieveaperture opening aperture sievesize sieve");
    add(Role::size, "size sizes particlesize sigma grainsize sizeclass sizeclasses");
    add(Role::mass, "masses mass particlemass m");
    add(Role::mass_density, "massdensity density");
    add(Role::id, "id ids identifier particleid particleidentifier atomid");
    add(Role::type, "type types typeid particletype atomtype");
    add(Role::name, "speciesname typelabel name");
    add(Role::element, "species element symbol atomicnumberz");
    add(Role::frame, "frame timestep");
    add(Role::time, "time");
    add(Role::tilt_xy, "tiltxy");
    add(Role::tilt_xz, "tiltxz");
    add(Role::tilt_yz, "tiltyz");
    add(Role::boundary, "boundary");
    return result;
  }();
  return table;
}

/// Whether the format, or ASE, OVITO or LIGGGHTS in their use of it, gives the name its common meaning.
bool is_official(const std::string& plain, Naming naming) {
  static const NameSet xyz = name_set(
      "pos? position? positions? velo? vel? velocity? velocities? momenta? radius radii diameter mass masses "
      "density massdensity omega? angularvelocity?");
  static const NameSet lammps = name_set("? ?u ?s ?su v? radius diameter mass density massdensity omega?");
  return naming == Naming::table || (naming == Naming::xyz ? xyz : lammps).contains(plain);
}

bool is_inert(const std::string& plain) {
  static const NameSet inert = name_set(
      "index idx unnamed0 note notes comment comments remark remarks particle track trackid proc "
      "procp1 mol "
      "i? periodicimage? f? force? forces? tq? torque? energy energies pressure stress stresses color colour "
      "color? transparency selection ecc signal rawmass ep quality q4 q6 q4average q6average psi6 solid "
      "cluster rattler contacts");
  return inert.contains(plain) || plain.ends_with("magnitude");
}

/// In LAMMPS, c_NAME, f_NAME, v_NAME, d_NAME and i_NAME hold whatever the input script defined: v_x is no vx.
bool is_user_defined(std::string_view name) {
  constexpr std::array prefixes{"c_", "f_", "v_", "d_", "i_", "d2_", "i2_"};
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

/// Takes the unit off "x (mm)", "x [mm]", "x/mm" or "x_mm".
Meaning parse_heading(std::string_view name) {
  std::size_t cut = std::min(name.find_first_of("(["), name.find("\uFF08"));
  if (const auto last = name.find_last_of(" _/"); cut == std::string::npos && last != std::string::npos) {
    if (!length_unit(name.substr(last + 1)).empty()) cut = last;
  }
  Meaning meaning;
  std::string& plain = meaning.plain;
  for (const char c : lower_case(name.substr(0, cut))) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) plain += c;
  }
  if (cut != std::string::npos) meaning.unit = length_unit(name.substr(cut + 1));
  // ParaView numbers the parts of a vector from 0. Elsewhere a digit may count from 1, and is left alone.
  const bool numbered = name.find(':') != std::string::npos || plain.starts_with("points");
  if (numbered && plain.size() > 1 && plain.back() >= '0' && plain.back() <= '2' && plain != "unnamed0")
    plain.back() = "xyz"[plain.back() - '0'];
  return meaning;
}

}  // namespace

std::string_view role_word(Role role) {
  constexpr std::array<std::string_view, role_count> words{
      "x",          "y",        "z",      "vx",      "vy",           "vz",      "momentum x", "momentum y",
      "momentum z", "spin x",   "spin y", "spin z",  "box x",        "box y",   "box z",      "radius",
      "diameter",   "diameter", "size",   "mass",    "mass density", "id",      "species",    "species",
      "species",    "frame",    "time",   "tilt xy", "tilt xz",      "tilt yz", "boundary"};
  return words[static_cast<int>(role)];
}

Meaning meaning_of(std::string_view name, Naming naming) {
  if (naming == Naming::lammps && is_user_defined(name)) return {};
  Meaning meaning = parse_heading(name);
  const std::string& plain = meaning.plain;
  const auto found = common_names().find(plain);
  if (found == common_names().end()) {
    meaning.inert = is_inert(plain);
    return meaning;
  }
  const auto [role, rank] = found->second;
  const bool is_scaled = role <= Role::z && (plain.substr(1) == "s" || plain.substr(1) == "su");
  // Only a table keeps the box and the like in columns, and only LAMMPS scales positions.
  const bool is_of_frame = (role >= Role::box_x && role <= Role::box_z) || role >= Role::frame;
  if ((is_of_frame && naming != Naming::table) || (is_scaled && naming != Naming::lammps)) return meaning;
  meaning.role = role;
  meaning.rank = rank;
  meaning.unofficial = role < Role::id && !is_official(plain, naming);
  return meaning;
}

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

}  // namespace carom
