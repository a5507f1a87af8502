#pragma once

#include <utility>

#include "formats/limits.hpp"
#include "formats/parsers.hpp"

namespace carom {

/// The box in the header of a LAMMPS dump or data file.
struct LammpsBox {
  static constexpr std::string_view tilted = "the box is tilted (triclinic); Carom needs a rectangular one";

  Vec3 low;
  Vec3 length;
  std::array<bool, 3> given{};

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
    Vec3 edge;
    for (int part = 0; part < 3; ++part) edge[part] = lines.real(words[part], "an edge of the box");
    length[axis] = std::exchange(edge[axis], 0);
    if (norm(edge) > 1e-14 * std::abs(length[axis])) lines.fail("{}", tilted);
    if (axis != 2 || length[axis] != 0) lines.positive(words[axis], "a box length");
    given[axis] = true;
  }

  void settle(Frame& frame, bool scaled) const {
    if (scaled) {
      for (Vec3& r : frame.position) r = {r.x * length.x, r.y * length.y, r.z * length.z};
    }
    move_to_corner(frame, scaled ? Vec3{} : low);
    // LAMMPS's own form of two dimensions is z = 0 in a box from -0.5 to 0.5.
    flatten_thin_box(frame, low.z, low.z == -0.5 && length.z == 1 && frame.position[0].z == 0.5);
  }
};

}  // namespace carom
