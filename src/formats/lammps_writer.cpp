// LAMMPS dump files, and data files of atom_style sphere.

#include <fmt/format.h>

#include "formats/frame.hpp"
#include "formats/writers.hpp"

namespace carom {
namespace {

/// LAMMPS keeps a plane at z = 0 in a box from -0.5 to 0.5.
RowWriter& write_bounds(RowWriter& rows, const Box& box, int axis) {
  return axis < box.dimensions ? rows.number(0).number(box.length[axis]) : rows.text("-0.5 0.5");
}

/// OVITO takes a dump for 2D only if it finds no z, and ASE cannot read one without. ASCII's unit separator
/// after the name serves both: Python counts it as a space, and OVITO as a part of the name.
std::string position_headings(int dimensions, bool unwrapped) {
  return std::string(unwrapped ? "xu yu zu" : "x y z") + (dimensions == 2 ? "\x1F" : "");
}

void write_data_header(RowWriter& rows, const System& system, double time) {
  const Box& box = system.box;
  rows.text(fmt::format("LAMMPS data file from Carom, time = {:.17g}\n\n{} atoms\n{} atom types\n", time,
                        system.size(), system.species_names.size()))
      .end_row();
  for (int axis = 0; axis < 3; ++axis) {
    write_bounds(rows, box, axis).text(fmt::format("{0}lo {0}hi", "xyz"[axis])).end_row();
  }
  // These belong in the input script, so the format has no place for them.
  const auto flag = [&](int axis) { return box.walled[axis] ? 'f' : 'p'; };
  rows.text(fmt::format("\n# dimension {}\n# boundary {} {} {}", box.dimensions, flag(0), flag(1), flag(2)))
      .end_row();
  // As comments, because LAMMPS before September 2022 refuses a section of type labels.
  int type = 0;
  for (const std::string& name : names_as_words(system.species_names)) {
    rows.text("# type").number(++type).text(name).end_row();
  }
}

}  // namespace

void write_lammps_dump(RowWriter& rows, const ExportedFrame& frame) {
  const System& system = frame.system;
  if (frame.style.dump_time) rows.text(fmt::format("ITEM: TIME\n{:.17g}", frame.stamp.time)).end_row();
  rows.text(fmt::format("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS {}",
                        frame.stamp.step, system.size(), boundary_flags(system.box, 3)))
      .end_row();
  for (int axis = 0; axis < 3; ++axis) write_bounds(rows, system.box, axis).end_row();
  rows.text("ITEM: ATOMS id type").text(position_headings(system.box.dimensions, frame.style.unwrapped));
  rows.text(system.velocity.empty() ? "radius mass" : "radius mass vx vy vz").end_row();
  for (std::size_t i = 0; i < system.size(); ++i) {
    rows.number(static_cast<double>(i + 1)).number(frame.type(i)).vector(frame.position(i));
    rows.number(system.radius[i]).number(system.mass[i]);
    if (!system.velocity.empty()) rows.vector(system.velocity[i]);
    rows.end_row();
  }
}

void write_lammps_data(RowWriter& rows, const ExportedFrame& frame) {
  const System& system = frame.system;
  write_data_header(rows, system, frame.stamp.time);
  rows.text("\nAtoms # sphere\n").end_row();
  for (std::size_t i = 0; i < system.size(); ++i) {
    // LAMMPS multiplies the density by a sphere's volume, in two dimensions too.
    const double radius = system.radius[i];
    const double density = system.mass[i] / sphere_mass(1, radius);
    Wraps image{};
    rows.number(static_cast<double>(i + 1)).number(frame.type(i)).number(2 * radius).number(density);
    rows.vector(frame.wrapped_position(i, image));
    if (frame.style.unwrapped) rows.number(image[0]).number(image[1]).number(image[2]);
    rows.end_row();
  }
  if (system.velocity.empty()) return;
  rows.text("\nVelocities\n").end_row();
  for (std::size_t i = 0; i < system.size(); ++i) {
    constexpr Vec3 angular_velocity{};
    rows.number(static_cast<double>(i + 1)).vector(system.velocity[i]).vector(angular_velocity).end_row();
  }
}

}  // namespace carom
