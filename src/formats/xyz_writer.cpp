// Extended XYZ that OVITO and ASE both understand, and .sph.

#include <fmt/format.h>

#include <algorithm>

#include "formats/text.hpp"
#include "formats/writers.hpp"

namespace carom {
namespace {

using Labels = std::vector<std::string>;

constexpr std::string_view periodic_table =
    "H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr "
    "Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu "
    "Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr "
    "Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og";

/// ASE tells atoms apart only by element. Unless the names are elements, type k is element k, as in its
/// reader of LAMMPS files; past the last one it is the dummy X.
Labels labels_for_ase(const Labels& names) {
  Fields elements = words_of(periodic_table);
  const auto is_element = [&](std::string_view name) { return std::ranges::count(elements, name) > 0; };
  if (std::ranges::all_of(names, is_element)) return names;
  elements.resize(names.size(), "X");
  return {elements.begin(), elements.end()};
}

/// OVITO takes a name that starts like a number for a type's number, and would merge "1mm" with "1um". A row
/// that starts with "ITEM:" would make the file look like a dump.
Labels labels_for_ovito(Labels names) {
  const auto misleads = [](const std::string& name) {
    return name.find_first_of("+-0123456789") == 0 || lower_case(name).starts_with("item:");
  };
  if (std::ranges::any_of(names, misleads)) {
    for (std::size_t k = 0; k < names.size(); ++k) names[k] = std::to_string(k + 1);
  }
  return names;
}

std::string comment_line(const ExportedFrame& frame) {
  const System& system = frame.system;
  const double time = frame.stamp.time;
  const Box& box = system.box;
  const bool flat = box.dimensions == 2;
  const bool moving = !system.velocity.empty();
  const auto pbc = [&](int axis) { return box.periodic(axis) ? 'T' : 'F'; };
  // A cell of no depth is degenerate to OVITO, so a plane gets LAMMPS's box from -0.5 to 0.5.
  std::string line = fmt::format(R"(Lattice="{:.17g} 0 0 {:.17g} {:.17g} 0 {:.17g} {:.17g} {:.17g}"{})",
                                 box.length.x, box.tilt.xy, box.length.y, box.tilt.xz, box.tilt.yz,
                                 flat ? 1 : box.length.z, flat ? R"( Origin="0 0 -0.5")" : "");
  // OVITO reads `mass`, `velo` and the first of `element`, `type` and `species`. ASE reads `masses`,
  // `momenta` and `species`. Scripts count columns, so add any new one at the end.
  line += fmt::format(
      " Properties=element:S:1:pos:R:3:radius:R:1:masses:R:1{}:type:I:1:name:S:1:species:S:1:mass:R:1{}",
      moving ? ":velo:R:3" : "", moving ? ":momenta:R:3" : "");
  line += frame.extra_headings(":angular_velocity:R:3", ":", ":R:1", ":image:I:3");
  return line + fmt::format(R"( pbc="{} {} {}" Time={:.17g}{})", pbc(0), pbc(1), pbc(2), time,
                            flat ? " dimensions=2" : "");
}

}  // namespace

void write_xyz(RowWriter& rows, const ExportedFrame& frame) {
  const System& system = frame.system;
  rows.text(std::to_string(system.size())).end_row();
  rows.text(comment_line(frame)).end_row();
  const Labels names = names_as_words(system.species_names);
  const Labels for_ovito = labels_for_ovito(names);
  const Labels for_ase = labels_for_ase(names);
  for (std::size_t i = 0; i < system.size(); ++i) {
    const std::int32_t species = system.species[i];
    const double mass = system.mass[i];
    rows.text(for_ovito[species]).vector(frame.position(i)).number(system.radius[i]).number(mass);
    if (!system.velocity.empty()) rows.vector(system.velocity[i]);
    rows.number(frame.type(i)).text(names[species]).text(for_ase[species]).number(mass);
    if (!system.velocity.empty()) rows.vector(mass * system.velocity[i]);
    frame.write_extras(rows, i);
    rows.end_row();
  }
}

void write_sph(RowWriter& rows, const ExportedFrame& frame) {
  const System& system = frame.system;
  rows.text(std::to_string(system.size())).end_row();
  const auto& [length, tilt] = system.box.edges();
  if (tilt.any()) {
    rows.vector({length.x, 0, 0})
        .vector({tilt.xy, length.y, 0})
        .vector({tilt.xz, tilt.yz, length.z})
        .end_row();
  } else {
    rows.vector(length).end_row();
  }
  // Past z the letters run out, and numbers keep the species apart.
  const bool lettered = system.species_names.size() <= 26;
  for (std::size_t i = 0; i < system.size(); ++i) {
    const auto letter = static_cast<char>('a' + system.species[i]);
    lettered ? rows.text({&letter, 1}) : rows.number(frame.type(i));
    rows.vector(frame.position(i)).number(system.radius[i]).end_row();
  }
}

}  // namespace carom
