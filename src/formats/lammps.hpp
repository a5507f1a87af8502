#pragma once

// What the readers of LAMMPS's dump and data files share.

#include "formats/columns.hpp"
#include "formats/limits.hpp"
#include "formats/parsers.hpp"

namespace carom {

/// The box in the header of a LAMMPS dump or data file.
struct LammpsBox {
  Vec3 low;
  Vec3 length;
  Tilt tilt;
  std::array<bool, 3> given{};
  std::array<std::string, 9> edges{"1e-50", "0", "0", "0", "1e-50", "0", "0", "0", "0"};

  void read(LineReader& lines, int axis, const Fields& words) {
    if (words.size() < 2) lines.fail("expected the low and high bounds of {}", "xyz"[axis]);
    low[axis] = lines.real(words[0], "the low bound");
    length[axis] = lines.real(words[1], "the high bound") - low[axis];
    if (length[axis] < smallest_magnitude && !(axis == 2 && length[axis] == 0))
      lines.fail("the high bound must exceed the low one");
    given[axis] = true;
  }

  /// An edge of a "general triclinic" box, the form in which OVITO writes even a cube.
  void read_edge(LineReader& lines, int axis, const Fields& words) {
    if (words.size() != 4) lines.fail("expected the edge {} of the box, in a line of 4 words", "abc"[axis]);
    std::copy_n(words.begin(), 3, edges.begin() + std::ptrdiff_t{3} * axis);
    Frame parsed;
    parse_box(lines, {edges.begin(), edges.end()}, parsed);
    length = parsed.box.length;
    tilt = parsed.box.tilt;
    given[axis] = true;
  }

  /// A dump gives the bounds of all that a tilted box covers.
  void remove_overhang(const LineReader& lines) {
    const Vec3 below{std::min({0.0, tilt.xy, tilt.xz, tilt.xy + tilt.xz}), std::min(0.0, tilt.yz), 0};
    low = low - below;
    length = length - Vec3{std::abs(tilt.xy) + std::abs(tilt.xz), std::abs(tilt.yz), 0};
    if (std::min(length.x, length.y) < smallest_magnitude)
      lines.fail("the bounds are narrower than the tilts");
  }

  void settle(Frame& frame, bool scaled) const {
    if (scaled) {
      for (Vec3& r : frame.position) r = Edges{length, tilt}.times(r);
    }
    frame.box.tilt = frame.box.dimensions == 3 ? tilt : Tilt{tilt.xy};
    move_to_corner(frame, scaled ? Vec3{} : low);
    // LAMMPS's own form of two dimensions is z = 0 in a box from -0.5 to 0.5.
    flatten_thin_box(frame, low.z, low.z == -0.5 && length.z == 1 && frame.position[0].z == 0.5);
  }
};

/// What a data file has said before its atoms.
struct AtomStyleClues {
  bool has_masses = false;
  bool has_bonds = false;
};

/// The columns in the section Atoms of a LAMMPS data file, from the key atom_style, the comment on its
/// heading or else the clues. The reader must be on that heading, and is left before the first atom.
Columns atom_columns(LineReader& lines, const FileKeys& keys, AtomStyleClues clues);

}  // namespace carom
