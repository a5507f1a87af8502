// Legacy VTK in text: a vertex for each particle, and a line for each bond.

#include <fmt/format.h>

#include "formats/writers.hpp"

namespace carom {
namespace {

/// The format's strings are one word each, with other bytes spelled as in a URL.
std::string vtk_string(const std::string& text) {
  std::string word;
  for (const unsigned char byte : text) {
    const bool is_plain = byte > ' ' && byte <= '~' && byte != '"' && byte != '%';
    word += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return word;
}

/// What holds for the whole frame.
void write_field_data(RowWriter& rows, const System& system, double time) {
  rows.text(fmt::format("FIELD FieldData {}\nTimeValue 1 1 double\n{:.17g}\nbox 3 1 double",
                        system.box.tilt.any() ? 5 : 4, time))
      .end_row();
  rows.vector(system.box.length).end_row();
  if (const Tilt& tilt = system.box.tilt; tilt.any())
    rows.text("tilt 3 1 double\n").vector({tilt.xy, tilt.xz, tilt.yz}).end_row();
  rows.text("periodic 3 1 int").end_row();
  for (int axis = 0; axis < 3; ++axis) rows.text(system.box.periodic(axis) ? "1" : "0");
  rows.end_row();
  rows.text(fmt::format("species_names 1 {} string", system.species_names.size())).end_row();
  for (const std::string& name : system.species_names) rows.text(vtk_string(name)).end_row();
}

/// A bond that crosses a periodic face would be drawn across the whole box, so it gets no line.
void write_bond_lines(RowWriter& rows, const ExportedFrame& frame) {
  const Box& box = frame.system.box;
  std::vector<Bond> bonds = frame.system.interactions.bonds;
  std::erase_if(bonds, [&](const Bond& bond) {
    const Vec3 apart = box.edges().fractions(frame.position(bond.first) - frame.position(bond.second));
    for (int axis = 0; axis < 3; ++axis) {
      if (box.periodic(axis) && std::abs(apart[axis]) > 0.5) return true;
    }
    return false;
  });
  if (bonds.empty()) return;
  rows.text(fmt::format("LINES {} {}", bonds.size(), 3 * bonds.size())).end_row();
  for (const Bond& bond : bonds) rows.text("2").number(bond.first).number(bond.second).end_row();
}

}  // namespace

void write_vtk(RowWriter& rows, const ExportedFrame& frame) {
  const System& system = frame.system;
  const std::size_t count = system.size();
  const auto section = [&](const std::string& heading, const auto& write_value) {
    rows.text(heading).end_row();
    for (std::size_t i = 0; i < count; ++i) {
      write_value(i);
      rows.end_row();
    }
  };
  const auto write_id = [&](std::size_t i) { rows.number(static_cast<double>(i)); };

  rows.text("# vtk DataFile Version 3.0\nParticles from Carom\nASCII\nDATASET POLYDATA").end_row();
  write_field_data(rows, system, frame.stamp.time);
  section(fmt::format("POINTS {} double", count), [&](auto i) { rows.vector(frame.position(i)); });
  section(fmt::format("VERTICES {} {}", count, 2 * count), [&](auto i) {
    rows.text("1");
    write_id(i);
  });
  write_bond_lines(rows, frame);
  section(fmt::format("POINT_DATA {}\nSCALARS radius double\nLOOKUP_TABLE default", count),
          [&](auto i) { rows.number(system.radius[i]); });
  if (!system.velocity.empty()) {
    section("VECTORS velocity double", [&](auto i) { rows.vector(system.velocity[i]); });
  }
  // By default VTK reads only the first SCALARS of a file, but every array of a FIELD.
  section(fmt::format("FIELD FieldData {}\nid 1 {} int",
                      (system.spin.empty() ? 3 : 4) + frame.properties.size(), count),
          write_id);
  section(fmt::format("type 1 {} int", count), [&](auto i) { rows.number(frame.type(i)); });
  section(fmt::format("mass 1 {} double", count), [&](auto i) { rows.number(system.mass[i]); });
  if (!system.spin.empty())
    section(fmt::format("angular_velocity 3 {} double", count), [&](auto i) { rows.vector(system.spin[i]); });
  for (const Property& property : frame.properties)
    section(fmt::format("{} 1 {} double", property.name, count),
            [&](auto i) { rows.number(property.values[i]); });
}

}  // namespace carom
