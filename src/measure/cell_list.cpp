#include "measure/cell_list.hpp"

#include <algorithm>
#include <numeric>

#include "measure/launch.hpp"

namespace carom::measure {
namespace {

Grid make_grid(const Box& box, std::size_t particles, double width) {
  const auto along = [&](int axis) { return std::max(1.0, std::floor(box.length[axis] / width)); };
  while (along(0) * along(1) * along(2) > static_cast<double>(particles)) width *= 1.05;
  Grid grid;
  grid.box = box;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    grid.cells[axis] = static_cast<int>(along(axis));
    grid.density[axis] = along(axis) / box.length[axis];
  }
  return grid;
}

void exclusive_scan([[maybe_unused]] Device& device, Buffer<std::uint32_t>& values,
                    [[maybe_unused]] Buffer<std::byte>& scratch) {
#if CAROM_HAS_CUDA
  if (device.is_gpu()) return gpu::exclusive_scan(device, values, scratch);
#endif
  std::exclusive_scan(values.data(), values.data() + values.size(), values.data(), 0U);
}

}  // namespace

CellList::CellList(const Subject& subject, double width)
    : subject_(&subject),
      grid_(make_grid(subject.box, subject.size, width)),
      starts_(*subject.device, static_cast<std::size_t>(grid_.index(0, 0, grid_.cells[2])) + 1),
      rank_(*subject.device, subject.size),
      sites_(*subject.device, subject.size) {}

Cells CellList::sort(const Snapshot& snapshot) {
  Device& device = *subject_->device;
  starts_.zero();
  for_each(device, snapshot.size, CountCells{grid_, snapshot.position, starts_.data(), rank_.data()});
  exclusive_scan(device, starts_, scratch_);
  for_each(device, snapshot.size,
           FillCells{grid_, snapshot.position, subject_->species.data(), starts_.data(), rank_.data(),
                     sites_.data()});
  return {grid_, starts_.data(), sites_.data()};
}

}  // namespace carom::measure
