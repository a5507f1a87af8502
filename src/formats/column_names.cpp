#include "formats/column_names.hpp"

#include <array>
#include <map>
#include <set>

namespace carom {
namespace {

/// A question mark stands for each axis.
struct RoleNames {
  Role role;
  std::string_view word;
  /// In the order of their ranks.
  std::string_view names;
};

/// In the order of `Role`.
constexpr RoleNames role_names[] = {
    {Role::x, "?",
     "? pos? position? positions? ?pos ?position r? centre? center? centroid? barycenter? ?centre ?center "
     "coord? ?coord ?coordinate points? ?s"},
    {Role::unwrapped, "unwrapped ?", "?u ?su"},
    {Role::image, "image ?", "i? image? periodicimage?"},
    {Role::velocity, "v?", "v? vel? velo? velocity? velocities? ?vel ?velocity"},
    {Role::momentum, "momentum ?", "momenta? momentum?"},
    {Role::spin, "spin ?", "omega? angularvelocity? angvel?"},
    {Role::box, "box ?", "box? l?"},
    {Role::diameter, "diameter",
     "diameter diameters particlediameter equivalentdiameter equivalentdiameterarea eqdiameter "
     "channeldiameter "
     "diam dia d"},
    {Role::radius, "radius", "radius radii particleradius rad r"},
    {Role::size, "diameter",
     "sieveopening sieveaperture opening aperture size sizes particlesize sigma grainsize sizeclass "
     "sizeclasses sizerange"},
    {Role::sieve, "diameter", "sievesize sieve"},
    {Role::phi, "diameter in mm, by the phi scale", "phi"},
    {Role::us_mesh, "diameter in mm, by the US mesh number", "usmesh ussieve ussieveno"},
    {Role::area, "diameter of a circle of this area", "area"},
    {Role::mesh, "mesh number", "mesh meshsize meshno meshnumber sieveno sievenumber"},
    {Role::mass, "mass", "masses mass particlemass m"},
    {Role::mass_density, "mass density", "massdensity density"},
    {Role::share, "share", ""},
    {Role::shape, "shape", "shapex asphericalshapex"},
    {Role::id, "id", "id ids identifier particleid particleidentifier atomid"},
    {Role::type, "species", "type types typeid particletype atomtype"},
    {Role::name, "species", "speciesname typelabel name"},
    {Role::element, "species", "species element symbol atomicnumberz"},
    {Role::frame, "frame", "frame timestep"},
    {Role::time, "time", "time"},
    {Role::tilt, "tilt xy", "tiltxy"},
    {Role::tilt + 1, "tilt xz", "tiltxz"},
    {Role::tilt + 2, "tilt yz", "tiltyz"},
    {Role::boundary, "boundary", "boundary"}};

std::string for_axis(std::string_view pattern, int axis) {
  std::string text(pattern);
  std::ranges::replace(text, '?', "xyz"[axis]);
  return text;
}

std::set<std::string, std::less<>> name_set(std::string_view patterns) {
  std::set<std::string, std::less<>> names;
  for (const std::string_view pattern : words_of(patterns))
    names.insert({for_axis(pattern, 0), for_axis(pattern, 1), for_axis(pattern, 2)});
  return names;
}

/// The role and rank of each plain name.
const std::map<std::string, std::pair<Role, int>>& common_names() {
  static const auto table = [] {
    std::map<std::string, std::pair<Role, int>> result;
    for (const RoleNames& entry : role_names) {
      for (const std::string_view name : words_of(entry.names)) {
        for (int axis = 0; axis < 3; ++axis)
          result.emplace(for_axis(name, axis), std::pair{entry.role + axis, static_cast<int>(result.size())});
      }
    }
    return result;
  }();
  return table;
}

/// Whether the format, or ASE, OVITO or LIGGGHTS in their use of it, gives the name its common meaning.
bool is_official(const std::string& plain, Naming naming) {
  static const auto xyz = name_set(
      "pos? position? positions? image? periodicimage? velo? vel? velocity? velocities? momenta? radius "
      "radii "
      "diameter mass masses density massdensity omega? angularvelocity?");
  static const auto lammps = name_set("? ?u ?s ?su i? v? radius diameter mass density massdensity omega?");
  return naming <= Naming::sizes || (naming == Naming::xyz ? xyz : lammps).contains(plain);
}

bool is_inert(const std::string& plain) {
  static const auto inert = name_set(
      "index idx unnamed0 label note notes comment comments remark remarks particle track trackid proc "
      "procp1 "
      "mol f? force? forces? tq? torque? energy energies pressure stress stresses color colour color? "
      "transparency selection ecc signal rawmass ep quality q4 q6 q4average q6average psi6 solid cluster "
      "rattler contacts ql qlaverage psi");
  return inert.contains(plain) || plain.ends_with("magnitude");
}

/// Whether the role's names have that meaning in this kind of file.
bool has_role(Naming naming, Role role) {
  if (role >= Role::sieve && role <= Role::mesh) return naming == Naming::sizes;
  if (role == Role::shape) return naming >= Naming::xyz;
  return naming == Naming::table || (role < Role::frame && (role < Role::box || role >= Role::diameter));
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

/// A scale in the name overrules the rest of it, as in "Size (phi)", "Sieve #" or "Mesh size (mm)".
std::optional<Role> size_role_by_scale(std::string_view name, const Meaning& meaning) {
  const auto has = [text = folded(name)](std::string_view part) {
    return text.find(part) != std::string::npos;
  };
  const bool is_size = meaning.role >= Role::diameter && meaning.role <= Role::mesh;
  // "d (0.5)" and "D [4, 3]" sum a whole sample up.
  const std::size_t bracket = name.find_first_of("([");
  const bool is_summary = bracket != std::string::npos &&
                          name.find_first_of("0123456789", bracket) == bracket + 1 && meaning.plain == "d";
  if (has("%") || is_summary) return is_size ? std::nullopt : meaning.role;
  const bool may_be_phi =
      is_size || is_among(meaning.plain, "sizephi grainsizephi phisize") || meaning.plain.empty();
  if (may_be_phi && (has("phi") || has("\u03C6")) && meaning.unit.empty()) return Role::phi;
  if (!is_size || meaning.role == Role::area) return meaning.role;
  if (!meaning.unit.empty()) return meaning.role > Role::size ? Role::size : meaning.role;
  return meaning.role != Role::us_mesh && (has("#") || has("mesh")) ? Role::mesh : meaning.role;
}

}  // namespace

std::string role_word(Role role) {
  const RoleNames& entry = *(std::ranges::upper_bound(role_names, role, {}, &RoleNames::role) - 1);
  return for_axis(entry.word, static_cast<int>(role) - static_cast<int>(entry.role));
}

Meaning meaning_of(std::string_view name, Naming naming) {
  // In LAMMPS, c_NAME and the like hold whatever the input script defined: v_x is no vx.
  if (naming == Naming::lammps && is_among(name.substr(0, name.find('_') + 1), "c_ f_ v_ d_ i_ d2_ i2_"))
    return {};
  Meaning meaning = parse_heading(name);
  const std::string& plain = meaning.plain;
  const auto found = common_names().find(plain);
  meaning.inert = is_inert(plain);
  if (found != common_names().end()) {
    const auto [role, rank] = found->second;
    meaning.scaled = role < Role::image && is_among(plain.substr(1), "s su");
    if (!has_role(naming, role) || (meaning.scaled && naming != Naming::lammps)) return meaning;
    meaning.role = role;
    meaning.rank = rank;
    meaning.unofficial = role < Role::share && !is_official(plain, naming);
  }
  if (naming != Naming::sizes) return meaning;
  meaning.inert = meaning.inert || (meaning.role && meaning.role < Role::diameter);
  meaning.role = size_role_by_scale(name, meaning);
  return meaning;
}

Role role_of_quantity(std::string_view quantity) {
  if (quantity == "share" || quantity == "shape") return quantity == "share" ? Role::share : Role::shape;
  return common_names().at(parse_heading(quantity).plain).first;
}

std::string length_unit(std::string_view text) {
  std::string bare = lower_case(text.substr(0, text.find_first_of(")]")));
  std::erase_if(bare, [](char c) { return c == '(' || c == '[' || c == ' '; });
  if (is_among(bare, "\u00B5m \u03BCm \xB5m micron microns")) return "um";
  if (bare == "\u00C5" || bare == "pixels") return bare == "pixels" ? "px" : "angstrom";
  return is_among(bare, "m cm mm um nm angstrom px sigma") ? bare : "";
}

}  // namespace carom
