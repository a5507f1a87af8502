#include "report/viewer/viewpoint.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace carom::report {
namespace {

/// Whether nine tenths of the particles lie within a diameter of each other along an axis, and the box is
/// wide along the others. The rest may have left a layer that gravity holds down.
bool is_monolayer(const System& system, int axis) {
  const Vec3& length = system.box.length;
  const double diameter =
      2 * std::reduce(system.radius.begin(), system.radius.end()) / static_cast<double>(system.size());
  if (std::min(length[(axis + 1) % 3], length[(axis + 2) % 3]) < 3 * diameter) return false;
  if (system.box.periodic(axis)) return length[axis] < 2 * diameter;
  std::vector<double> heights;
  heights.reserve(system.size());
  for (const Vec3& at : system.position) heights.push_back(at[axis]);
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(heights, heights.begin() + static_cast<std::ptrdiff_t>(rank));
    return heights[rank];
  };
  const std::size_t strays = heights.size() / 20;
  return ranked(heights.size() - 1 - strays) - ranked(strays) < diameter;
}

}  // namespace

Vec3 Viewpoint::seen(const Vec3& at) const {
  const double first = at[(up + 1) % 3];
  const double second = at[(up + 2) % 3];
  const double away = std::sin(turn) * first + std::cos(turn) * second;
  return {std::cos(turn) * first - std::sin(turn) * second,
          std::cos(elevation) * at[up] + std::sin(elevation) * away,
          std::sin(elevation) * at[up] - std::cos(elevation) * away};
}

Viewpoint viewpoint_of(const System& system) {
  constexpr double quarter = std::numbers::pi / 2;
  if (system.box.dimensions == 2 || is_monolayer(system, 2)) return {2, 0, quarter};
  if (is_monolayer(system, 1)) return {2, 0, 0};
  if (is_monolayer(system, 0)) return {2, -quarter, 0};
  for (const int axis : {2, 1, 0}) {
    if (system.box.has_flat_walls(axis)) return {.up = axis};
  }
  return {};
}

}  // namespace carom::report
