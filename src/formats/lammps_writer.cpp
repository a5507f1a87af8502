// LAMMPS dump files, and data files of atom_style sphere or, with bonds, hybrid sphere bond.

#include <fmt/format.h>

#include <map>

#include "base/bond_graph.hpp"
#include "formats/frame.hpp"
#include "formats/writers.hpp"

namespace carom {
namespace {

/// LAMMPS keeps a plane at z = 0 in a box from -0.5 to 0.5.
RowWriter& write_bounds(RowWriter& rows, const Box& box, int axis) {
  return axis < box.dimensions ? rows.number(0).number(box.length[axis]) : rows.text("-0.5 0.5");
}

/// Of a tilted box, a dump gives the bounds of all that it covers.
void write_dump_bounds(RowWriter& rows, const Box& box) {
  const auto [xy, xz, yz] = box.tilt;
  if (!box.tilt.any()) {
    for (int axis = 0; axis < 3; ++axis) write_bounds(rows, box, axis).end_row();
    return;
  }
  const auto [left, right] = std::minmax({0.0, xy, xz, xy + xz});
  rows.vector({left, box.length.x + right, xy}).end_row();
  rows.vector({std::min(0.0, yz), box.length.y + std::max(0.0, yz), xz}).end_row();
  write_bounds(rows, box, 2).number(yz).end_row();
}

/// OVITO takes a dump for 2D only if it finds no z, and ASE cannot read one without. ASCII's unit separator
/// after the name serves both: Python counts it as a space, and OVITO as a part of the name.
std::string position_headings(int dimensions, bool unwrapped) {
  return std::string(unwrapped ? "xu yu zu" : "x y z") + (dimensions == 2 ? "\x1F" : "");
}

/// Bonds of equal limits share a type. The numbers count from 1, in the order of the limits.
using BondTypes = std::map<std::pair<double, double>, int>;

BondTypes bond_types_of(const System& system) {
  BondTypes types;
  for (const Bond& bond : system.interactions.bonds) types[{bond.shortest, bond.longest}];
  int count = 0;
  for (auto& type : types) type.second = ++count;
  return types;
}

void write_data_header(RowWriter& rows, const System& system, const BondTypes& bond_types, double time) {
  const Box& box = system.box;
  rows.text(fmt::format("LAMMPS data file from Carom, time = {:.17g}\n\n{} atoms\n{} atom types", time,
                        system.size(), system.species_names.size()))
      .end_row();
  if (!bond_types.empty())
    rows.text(fmt::format("{} bonds\n{} bond types", system.interactions.bonds.size(), bond_types.size()))
        .end_row();
  rows.text("").end_row();
  for (int axis = 0; axis < 3; ++axis) {
    write_bounds(rows, box, axis).text(fmt::format("{0}lo {0}hi", "xyz"[axis])).end_row();
  }
  if (box.tilt.any()) rows.vector({box.tilt.xy, box.tilt.xz, box.tilt.yz}).text("xy xz yz").end_row();
  // These belong in the input script, so the format has no place for them.
  const auto flag = [&](int axis) { return box.walled[axis] ? 'f' : 'p'; };
  rows.text(fmt::format("\n# dimension {}\n# boundary {} {} {}", box.dimensions, flag(0), flag(1), flag(2)))
      .end_row();
  // As comments, because LAMMPS before September 2022 refuses a section of type labels.
  int type = 0;
  for (const std::string& name : names_as_words(system.species_names)) {
    rows.text("# type").number(++type).text(name).end_row();
  }
  for (const auto& [limits, number] : bond_types) {
    // Bonds that came from a data file have no limits.
    if (limits.second == 0) continue;
    rows.text(fmt::format("# bond type {}: length = [{}, {}]", number, limits.first, limits.second))
        .end_row();
  }
}

/// The style 'bond' needs a mass for each type, though LAMMPS then uses each atom's own.
void write_type_masses(RowWriter& rows, const System& system) {
  std::vector<double> masses(system.species_names.size(), 1);
  for (std::size_t i = system.size(); i-- > 0;) masses[system.species[i]] = system.mass[i];
  rows.text("\nMasses\n").end_row();
  int type = 0;
  for (const double mass : masses) rows.number(++type).number(mass).end_row();
}

void write_data_bonds(RowWriter& rows, const System& system, const BondTypes& types) {
  rows.text("\nBonds\n").end_row();
  double id = 0;
  for (const Bond& bond : system.interactions.bonds) {
    rows.number(++id).number(types.at({bond.shortest, bond.longest}));
    rows.number(bond.first + 1).number(bond.second + 1).end_row();
  }
}

}  // namespace

std::vector<std::uint32_t> molecule_numbers(const System& system) {
  std::vector<std::uint32_t> numbers(system.size());
  std::uint32_t count = 0;
  for (const std::vector<BondGraph::Bead>& beads : BondGraph(system).molecules()) {
    ++count;
    for (const BondGraph::Bead bead : beads) numbers[bead.id] = count;
  }
  return numbers;
}

void write_lammps_dump(RowWriter& rows, const ExportedFrame& frame) {
  const System& system = frame.system;
  if (frame.style.dump_time) rows.text(fmt::format("ITEM: TIME\n{:.17g}", frame.stamp.time)).end_row();
  rows.text(fmt::format("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS {}",
                        frame.stamp.step, system.size(),
                        (system.box.tilt.any() ? "xy xz yz " : "") + boundary_flags(system.box, 3)))
      .end_row();
  write_dump_bounds(rows, system.box);
  rows.text("ITEM: ATOMS id type")
      .text(position_headings(system.box.dimensions, frame.style.unwrapped && !frame.style.may_be_wrapped));
  rows.text((system.velocity.empty() ? "radius mass" : "radius mass vx vy vz") +
            frame.extra_headings(" omegax omegay omegaz", " ", "", " ix iy iz"))
      .end_row();
  for (std::size_t i = 0; i < system.size(); ++i) {
    rows.number(static_cast<double>(i + 1)).number(frame.type(i)).vector(frame.position(i));
    rows.number(system.radius[i]).number(system.mass[i]);
    if (!system.velocity.empty()) rows.vector(system.velocity[i]);
    frame.write_extras(rows, i);
    rows.end_row();
  }
}

void write_lammps_data(RowWriter& rows, const ExportedFrame& frame) {
  const System& system = frame.system;
  const BondTypes bond_types = bond_types_of(system);
  const bool is_bonded = !bond_types.empty();
  const std::vector<std::uint32_t> molecule =
      is_bonded ? molecule_numbers(system) : std::vector<std::uint32_t>{};
  write_data_header(rows, system, bond_types, frame.stamp.time);
  if (is_bonded) write_type_masses(rows, system);
  rows.text(is_bonded ? "\nAtoms # hybrid sphere bond\n" : "\nAtoms # sphere\n").end_row();
  for (std::size_t i = 0; i < system.size(); ++i) {
    // LAMMPS multiplies the density by a sphere's volume, in two dimensions too.
    const double radius = system.radius[i];
    const double density = system.mass[i] / sphere_mass(1, radius);
    Wraps image{};
    const Vec3 position = frame.wrapped_position(i, image);
    rows.number(static_cast<double>(i + 1)).number(frame.type(i));
    if (is_bonded) {
      rows.vector(position).number(2 * radius).number(density).number(molecule[i]);
    } else {
      rows.number(2 * radius).number(density).vector(position);
    }
    if (frame.style.unwrapped || is_bonded) rows.number(image[0]).number(image[1]).number(image[2]);
    rows.end_row();
  }
  if (is_bonded) write_data_bonds(rows, system, bond_types);
  if (system.velocity.empty()) return;
  rows.text("\nVelocities\n").end_row();
  for (std::size_t i = 0; i < system.size(); ++i) {
    const Vec3 angular_velocity = system.spin.empty() ? Vec3{} : system.spin[i];
    rows.number(static_cast<double>(i + 1)).vector(system.velocity[i]).vector(angular_velocity).end_row();
  }
}

}  // namespace carom
