// One row for each particle and frame.

#include <fmt/format.h>

#include "formats/text.hpp"
#include "formats/writers.hpp"

namespace carom {

void write_csv_frame(RowWriter& rows, const ExportedFrame& frame) {
  const System& system = frame.system;
  const int axes = system.box.dimensions;
  if (frame.stamp.index == 0) {
    rows.text("frame,time,id,type,species").text(axes == 3 ? "x,y,z" : "x,y").text("radius,mass");
    if (!system.velocity.empty()) rows.text(axes == 3 ? "vx,vy,vz" : "vx,vy");
    rows.text(axes == 3 ? "box_x,box_y,box_z" : "box_x,box_y")
        .text("boundary" + std::string(frame.style.tilt_columns ? ",tilt_xy,tilt_xz,tilt_yz" : "") +
              frame.extra_headings(",omega_x,omega_y,omega_z", ",", "", axes == 3 ? ",ix,iy,iz" : ",ix,iy"))
        .end_row();
  }
  const std::string head = fmt::format("{},{:.17g}", frame.stamp.index, frame.stamp.time);
  std::string tail;
  for (int axis = 0; axis < axes; ++axis) tail += fmt::format("{:.17g},", system.box.length[axis]);
  tail += boundary_flags(system.box, axes);
  if (const Tilt& tilt = system.box.tilt; frame.style.tilt_columns)
    tail += fmt::format(",{:.17g},{:.17g},{:.17g}", tilt.xy, tilt.xz, tilt.yz);
  std::vector<std::string> names = system.species_names;
  for (std::string& name : names) {
    // The reader takes curly quotes for straight ones, so they too must be doubled.
    for (const std::string_view curly : {"\u201C", "\u201D"}) {
      for (auto at = name.find(curly); at != std::string::npos; at = name.find(curly))
        name.replace(at, curly.size(), 1, '"');
    }
    name = csv_cell(name);
  }
  for (std::size_t i = 0; i < system.size(); ++i) {
    rows.text(head).number(static_cast<double>(i)).number(frame.type(i)).text(names[system.species[i]]);
    rows.vector(frame.position(i), axes).number(system.radius[i]).number(system.mass[i]);
    if (!system.velocity.empty()) rows.vector(system.velocity[i], axes);
    frame.write_extras(rows.text(tail), i, axes);
    rows.end_row();
  }
}

}  // namespace carom
