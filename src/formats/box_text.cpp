#include <cmath>

#include "formats/parsers.hpp"

namespace carom {

Vec3 parse_box(LineReader& lines, const Fields& numbers) {
  const std::size_t count = numbers.size();
  if (count != 2 && count != 3 && count != 4 && count != 9) {
    lines.fail("a box needs 2 or 3 lengths, or a matrix of 4 or 9 numbers, but there are {}", count);
  }
  const bool is_matrix = count > 3;
  const int axes = count % 2 == 0 ? 2 : 3;
  Vec3 length;
  double tilt = 0;
  for (int axis = 0; axis < axes; ++axis) {
    const std::string_view field = numbers[is_matrix ? axis * (axes + 1) : axis];
    const bool no_depth = axis == 2 && lines.real(field, "a box length") == 0;
    length[axis] = no_depth ? 0 : lines.positive(field, "a box length");
    for (int other = 0; is_matrix && other < axes; ++other) {
      if (other != axis) tilt += std::abs(lines.real(numbers[axis * axes + other], "an entry of the box"));
    }
  }
  // Programs that go through angles leave cos(90 degrees) = 6e-17 behind.
  if (tilt > 1e-14 * norm(length)) lines.fail("the box is tilted (triclinic); Carom needs a rectangular one");
  return length;
}

std::array<bool, 3> parse_boundary(const LineReader& lines, const Fields& flags) {
  std::array<bool, 3> walled{};
  if (flags.size() > walled.size()) lines.fail("there are {} boundary flags for 3 axes", flags.size());
  for (std::size_t axis = 0; axis < flags.size(); ++axis) {
    const char kind = lower_case(flags[axis])[0];
    walled[axis] = kind != 'p';
    if (std::string_view("pfsmw").find(kind) == std::string_view::npos) {
      lines.fail("the boundary flag {} is neither pp (periodic) nor ff (walls)", in_quotes(flags[axis]));
    }
  }
  return walled;
}

void move_to_corner(Frame& frame, Vec3 corner) {
  if (frame.dimensions == 2) corner.z = 0;
  for (Vec3& position : frame.position) position = position - corner;
  frame.corner_known = true;
}

}  // namespace carom
