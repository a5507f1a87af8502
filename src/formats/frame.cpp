#include "formats/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "base/interruption.hpp"
#include "carom/errors.hpp"

namespace carom {
namespace {

/// Few formats state the box's corner. Between walls it matters, and negative coordinates give it away.
void undo_centring(System& system, int axis) {
  const double half = system.box.length[axis] / 2;
  const auto [low, high] = std::minmax_element(system.position.begin(), system.position.end(),
                                               [&](Vec3 a, Vec3 b) { return a[axis] < b[axis]; });
  if ((*low)[axis] > 0 || (*low)[axis] < -half || (*high)[axis] > half) return;
  for (Vec3& position : system.position) position[axis] += half;
}

}  // namespace

std::optional<std::size_t> first_off_plane(const Frame& frame) {
  for (std::size_t i = 0; i < frame.size(); ++i) {
    if (frame.position[i].z != frame.position[0].z) return i;
    if (!frame.velocity.empty() && frame.velocity[i].z != 0) return i;
    if (!frame.momentum.empty() && frame.momentum[i].z != 0) return i;
  }
  return std::nullopt;
}

void flatten(Frame& frame) {
  frame.box.dimensions = 2;
  frame.box.length.z = 0;
  frame.box.walled[2] = false;
  for (Vec3& position : frame.position) position.z = 0;
  for (Vec3& velocity : frame.velocity) velocity.z = 0;
  for (Vec3& spin : frame.spin) spin.x = spin.y = 0;
  frame.box.tilt.xz = frame.box.tilt.yz = 0;
}

void restore_depth(Frame& frame) {
  const Frame::Depth depth = std::exchange(frame.dropped_depth, std::nullopt).value();
  frame.box.dimensions = 3;
  frame.box.length.z = depth.length;
  frame.box.walled[2] = depth.walled;
  for (Vec3& position : frame.position) position.z = depth.length / 2;
}

double sphere_mass(double mass_density, double radius) {
  return mass_density * (4 * std::numbers::pi / 3 * radius * radius * radius);
}

Vec3 wrap_inside(const Box& box, Vec3 position, Wraps& wraps) {
  // A tilted face has no exact place, so what is within rounding of one stays as it is.
  const Vec3 shares = box.tilt.any() ? box.edges().fractions(position) : Vec3{-1, 0, 0};
  if (std::min({shares.x, shares.y, shares.z}) > -1e-14 &&
      std::max({shares.x, shares.y, shares.z}) < 1 + 1e-14)
    return position;
  position = wrap(box, position, wraps);
  for (int axis = 0; axis < 3; ++axis) {
    if (!box.periodic(axis) || box.tilt.any()) continue;
    if (position[axis] < 0) position[axis] = 0;
    if (position[axis] >= box.length[axis]) {
      position[axis] = 0;
      ++wraps[axis];
    }
  }
  return position;
}

System to_system(Frame frame, const std::string& file) {
  if (!frame.has_box()) throw InputError(file + ": the file gives no box; add system.box to a config");
  if (frame.radius.empty()) {
    throw InputError(
        fmt::format("{}: {}; {}add [[species]] with a diameter to a config", file,
                    frame.size_doubt.empty() ? "the file gives no radius or diameter" : frame.size_doubt,
                    frame.size_doubt.empty() ? "" : "or "));
  }
  if (frame.mass.empty()) frame.mass.assign(frame.size(), 1);
  System system = std::move(static_cast<System&>(frame));

  system.wraps.resize(system.size());

  if (std::ranges::count(system.spin, Vec3{}) == std::ssize(system.spin)) system.spin.clear();
  for (int axis = 0; axis < 3; ++axis) {
    if (system.box.walled[axis] && !frame.corner_known) undo_centring(system, axis);
  }
  for (std::size_t i = 0; i < system.size(); ++i) {
    allow_interruption(i);
    const Vec3 turns = system.box.edges().fractions(system.position[i]);
    for (int axis = 0; axis < system.box.dimensions; ++axis) {
      if (std::abs(turns[axis]) <= 1e9) continue;
      throw InputError(fmt::format("{}{}: particle {} is over 1e9 box lengths away", file,
                                   frame.line.empty() ? "" : fmt::format(":{}", frame.line[i]), i));
    }
    for (int axis = 0; axis < 3; ++axis) system.wraps[i][axis] *= int{system.box.periodic(axis)};
    system.position[i] = wrap_inside(system.box, system.position[i], system.wraps[i]);
  }
  return system;
}

}  // namespace carom
