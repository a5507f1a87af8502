#include "setup/insertion_grid.hpp"

#include <bit>
#include <numeric>
#include <utility>

#include "base/interruption.hpp"

namespace carom {

InsertionGrid::InsertionGrid(const Box& box, std::span<const double> radius, double reach)
    : box_(box),
      reach_(reach),
      largest_radius_(radius.empty() ? 0 : *std::max_element(radius.begin(), radius.end())) {
  for (const auto [population, largest_radius] : census_of(radius)) {
    SizeClass& sized = classes_.emplace_back();
    sized.largest_radius = largest_radius;
    sized.population = population;
    if (population == 0) continue;
    const double side = 2 * reach * sized.largest_radius * (1 + rounding_margin);
    for (int axis = 0; axis < box.dimensions; ++axis) {
      sized.cells[axis] = static_cast<std::int64_t>(std::clamp(box.length[axis] / side, 1.0, most_cells));
      sized.cells_per_length[axis] = static_cast<double>(sized.cells[axis]) / box.length[axis];
    }
    sized.heads = interruptible_copies<std::int32_t>(std::bit_ceil(4 * sized.population), -1);
  }
  spheres_.reserve(radius.size());
}

std::vector<std::vector<std::int32_t>> InsertionGrid::ids_by_class(std::span<const double> radius) const {
  std::vector<std::vector<std::int32_t>> ids(classes_.size());
  for (std::size_t index = 0; index < ids.size(); ++index) ids[index].reserve(classes_[index].population);
  for (std::size_t i = 0; i < radius.size(); ++i) {
    allow_interruption(i);
    ids[class_of(radius[i])].push_back(static_cast<std::int32_t>(i));
  }
  std::erase_if(ids, [](const auto& sized) { return sized.empty(); });
  return ids;
}

void InsertionGrid::sort_by_cell(std::vector<std::int32_t>& ids, std::span<const Vec3> position,
                                 double radius) const {
  // A counting sort by row of cells, or by group of rows if they outnumber the spheres.
  const SizeClass& sized = classes_[class_of(radius)];
  const auto columns = static_cast<double>(sized.cells[1]);
  const double rows = columns * static_cast<double>(sized.cells[2]);
  const double groups = std::min(rows, static_cast<double>(ids.size()));
  auto group = interruptible_copies<std::uint32_t>(ids.size(), 0);
  std::vector<std::uint32_t> start(static_cast<std::size_t>(groups) + 2);
  for (std::size_t k = 0; k < ids.size(); ++k) {
    allow_interruption(k);
    const Vec3 at = position[ids[k]];
    const double row =
        static_cast<double>(sized.cell(2, at.z)) * columns + static_cast<double>(sized.cell(1, at.y));
    group[k] = static_cast<std::uint32_t>(row * (groups / rows));
    ++start[group[k] + 1];
  }
  std::partial_sum(start.begin(), start.end(), start.begin());
  auto sorted = interruptible_copies<std::int32_t>(ids.size(), 0);
  for (std::size_t k = 0; k < ids.size(); ++k) {
    allow_interruption(k);
    sorted[start[group[k]]++] = ids[k];
  }
  ids = std::move(sorted);
}

void InsertionGrid::add(Vec3 position, double radius, std::uint32_t id) {
  SizeClass& sized = classes_[class_of(radius)];
  const auto slot = static_cast<std::int32_t>(spheres_.size());
  spheres_.push_back({position, radius, std::exchange(sized.heads[sized.bucket(position)], slot), id});
}

void InsertionGrid::remove_last() {
  const Sphere& last = spheres_.back();
  SizeClass& sized = classes_[class_of(last.radius)];
  sized.heads[sized.bucket(last.position)] = last.previous;
  spheres_.pop_back();
}

}  // namespace carom
