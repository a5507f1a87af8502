#include "measure/structure/cell_list.hpp"

#include <algorithm>
#include <numeric>

#include "measure/launch.hpp"

namespace carom::measure {
namespace {

double even_width(const Box& box, std::size_t particles) {
  const auto count = static_cast<double>(particles);
  double width = std::pow(box.volume() / count, 1.0 / box.dimensions);
  // A thin box has a whole cell along its short edges.
  const auto along = [&](int axis) { return std::max(1.0, std::floor(box.length[axis] / width)); };
  while (along(0) * along(1) * along(2) > count) width *= 1.05;
  return width;
}

void exclusive_scan([[maybe_unused]] Device& device, Buffer<std::uint32_t>& values,
                    [[maybe_unused]] Buffer<std::byte>& scratch) {
#if CAROM_HAS_CUDA
  if (device.is_gpu()) return gpu::exclusive_scan(device, values, scratch);
#endif
  std::exclusive_scan(values.data(), values.data() + values.size(), values.data(), 0U);
}

}  // namespace

CellList::CellList(const Subject& subject)
    : subject_(&subject),
      even_width_(even_width(subject.box, subject.size)),
      starts_(*subject.device, subject.size + CellGrid::segment + 1),
      rank_(*subject.device, subject.size),
      sites_(*subject.device, subject.size),
      crowded_pairs_(*subject.device, 1) {}

CellGrid CellList::count(const Snapshot& snapshot) {
  const CellGrid grid(snapshot.box, {width_, width_, width_}, subject_->size);
  starts_.zero();
  crowded_pairs_.zero();
  for_each(*subject_->device, snapshot.size,
           CountCells{grid, snapshot.position, starts_.data(), rank_.data(), crowded_pairs_.data()});
  return grid;
}

SortedSites CellList::sort(const Snapshot& snapshot, double width, double least_width) {
  const auto is_crowded = [&] { return crowded_pairs_.download().front() > 8 * snapshot.size; };
  width_ = std::max(width, even_width_);
  CellGrid grid = count(snapshot);
  while (width_ > least_width && is_crowded()) {
    width_ = std::max(width_ / 2, least_width);
    grid = count(snapshot);
  }
  Device& device = *subject_->device;
  exclusive_scan(device, starts_, scratch_);
  for_each(device, snapshot.size,
           FillCells{grid, snapshot.position, subject_->species.data(), snapshot.origins, starts_.data(),
                     rank_.data(), sites_.data()});
  return {grid, starts_.data(), sites_.data()};
}

}  // namespace carom::measure
