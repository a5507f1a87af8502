#include "setup/sphere_grid.hpp"

#include <bit>
#include <numeric>
#include <utility>

namespace carom {

SphereGrid::SphereGrid(const Box& box, std::span<const double> radius, double reach)
    : box_(box),
      reach_(reach),
      largest_radius_(radius.empty() ? 0 : *std::max_element(radius.begin(), radius.end())) {
  for (const double r : radius) {
    levels_.resize(std::max(levels_.size(), level_of(r) + 1));
    Level& level = levels_[level_of(r)];
    level.largest_radius = std::max(level.largest_radius, r);
    ++level.population;
  }
  for (Level& level : levels_) {
    if (level.population == 0) continue;
    const double side = 2 * reach * level.largest_radius * (1 + rounding_margin);
    for (int axis = 0; axis < box.dimensions; ++axis) {
      level.cells[axis] = static_cast<std::int64_t>(std::clamp(box.length[axis] / side, 1.0, most_cells));
      level.cells_per_length[axis] = static_cast<double>(level.cells[axis]) / box.length[axis];
    }
    level.heads.assign(std::bit_ceil(4 * level.population), -1);
  }
  spheres_.reserve(radius.size());
}

std::vector<std::vector<std::int32_t>> SphereGrid::ids_by_level(std::span<const double> radius) const {
  std::vector<std::vector<std::int32_t>> ids(levels_.size());
  for (std::size_t i = 0; i < radius.size(); ++i)
    ids[level_of(radius[i])].push_back(static_cast<std::int32_t>(i));
  std::erase_if(ids, [](const auto& level) { return level.empty(); });
  return ids;
}

void SphereGrid::sort_by_cell(std::vector<std::int32_t>& ids, std::span<const Vec3> position,
                              double radius) const {
  // A counting sort by row of cells, or by group of rows if they outnumber the spheres.
  const Level& level = levels_[level_of(radius)];
  const auto columns = static_cast<double>(level.cells[1]);
  const double rows = columns * static_cast<double>(level.cells[2]);
  const double groups = std::min(rows, static_cast<double>(ids.size()));
  std::vector<std::uint32_t> group(ids.size());
  std::vector<std::uint32_t> start(static_cast<std::size_t>(groups) + 2);
  for (std::size_t k = 0; k < ids.size(); ++k) {
    const Vec3 at = position[ids[k]];
    const double row =
        static_cast<double>(level.cell(2, at.z)) * columns + static_cast<double>(level.cell(1, at.y));
    group[k] = static_cast<std::uint32_t>(row * (groups / rows));
    ++start[group[k] + 1];
  }
  std::partial_sum(start.begin(), start.end(), start.begin());
  std::vector<std::int32_t> sorted(ids.size());
  for (std::size_t k = 0; k < ids.size(); ++k) sorted[start[group[k]]++] = ids[k];
  ids = std::move(sorted);
}

void SphereGrid::add(std::int32_t id, Vec3 position, double radius) {
  Level& level = levels_[level_of(radius)];
  const auto slot = static_cast<std::int32_t>(spheres_.size());
  spheres_.push_back({position, radius, id, std::exchange(level.heads[level.bucket(position)], slot)});
}

}  // namespace carom
