#include <algorithm>
#include <cmath>

#include "formats/parsers.hpp"

namespace carom {

void parse_box(LineReader& lines, const Fields& numbers, Frame& frame) {
  const std::size_t count = numbers.size();
  if (count != 2 && count != 3 && count != 4 && count != 9) {
    lines.fail("a box needs 2 or 3 lengths, or a matrix of 4 or 9 numbers, but there are {}", count);
  }
  const bool is_matrix = count > 3;
  const int axes = count % 2 == 0 ? 2 : 3;
  std::array<Vec3, 3> edges;
  for (int k = 0; k < std::ssize(numbers); ++k)
    (is_matrix ? edges[k / axes][k % axes] : edges[k][k]) = lines.real(numbers[k], "an entry of the box");
  const Vec3 length{edges[0].x, edges[1].y, edges[2].z};
  // Programs that go through angles leave cos(90 degrees) = 6e-17 behind.
  const auto cleaned = [&](double entry) { return std::abs(entry) > 1e-14 * norm(length) ? entry : 0; };
  if (cleaned(norm({edges[0].y, edges[0].z, edges[1].z})) != 0) {
    lines.fail(
        "the box is turned: Carom needs its first edge along x, and its second in the xy plane; ASE's "
        "atoms.set_cell(atoms.cell.standard_form()[0], scale_atoms=True) turns the positions so");
  }
  for (int axis = 0; axis < axes; ++axis) {
    if (axis < 2 || length.z != 0)
      lines.positive(numbers[is_matrix ? axis * (axes + 1) : axis], "a box length");
  }
  frame.box.length = length;
  frame.box.tilt = {cleaned(edges[1].x), cleaned(edges[2].x), cleaned(edges[2].y)};
}

void parse_boundary(const LineReader& lines, const Fields& flags, Frame& frame) {
  frame.boundary_known = true;
  std::array<bool, 3>& walled = frame.box.walled = {};
  if (flags.size() > walled.size()) lines.fail("there are {} boundary flags for 3 axes", flags.size());
  for (std::size_t axis = 0; axis < (flags.size() == 1 ? walled.size() : flags.size()); ++axis) {
    const std::string_view flag = flags[flags.size() == 1 ? 0 : axis];
    const std::string word = lower_case(flag);
    // LAMMPS has a letter for each face: fixed, shrink-wrapped, or shrink-wrapped with a minimum.
    walled[axis] = (word.size() <= 2 && word.find_first_not_of("fsmw") == std::string::npos) ||
                   word == "fixed" || word == "wall" || word == "walls";
    if (!walled[axis] && word != "p" && word != "pp" && word != "periodic" && word != "pbc") {
      lines.fail("the boundary flag {} is neither pp (periodic) nor ff (walls)", in_quotes(flag));
    }
  }
}

void move_to_corner(Frame& frame, Vec3 corner) {
  if (frame.box.dimensions == 2) corner.z = 0;
  for (Vec3& position : frame.position) position = position - corner;
  frame.corner_known = true;
}

void flatten_thin_box(Frame& frame, double low_z, bool is_said_to_be_flat) {
  if (frame.box.dimensions == 2 || !frame.has_box() || first_off_plane(frame)) return;
  const Vec3 length = frame.box.length;
  const bool is_centred = length.z == -2 * low_z && frame.position[0].z == -low_z;
  // Such a box is about a lattice spacing deep, and periodic: between walls, these are spheres in a slit.
  const bool walled = frame.box.walled[2];
  const bool is_thin = !walled && length.z < std::min(length.x, length.y) / 2 &&
                       (frame.radius.empty() || length.z < 8 * std::ranges::max(frame.radius));
  if (!is_said_to_be_flat && !(is_centred && is_thin)) return;
  flatten(frame);
  frame.dropped_depth = Frame::Depth{length.z, walled};
}

}  // namespace carom
