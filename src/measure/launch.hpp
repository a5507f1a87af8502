#pragma once

#include <vector>

#include "carom/device.hpp"
#include "measure/gpu.hpp"

namespace carom::measure {

/// Fewer items than this are done sooner by one thread than threads can be woken.
inline constexpr std::size_t fewest_parallel_items = 1024;

/// Calls work(item) for every item, on the device.
template <class Work>
void for_each([[maybe_unused]] Device& device, std::size_t items, const Work& work) {
#if CAROM_HAS_CUDA
  if (device.is_gpu()) return gpu::for_each(device, items, work);
#endif
#pragma omp parallel for num_threads(device.threads()) if (items >= fewest_parallel_items)
  for (std::size_t item = 0; item < items; ++item) work(item);
}

/// Integer sums over items, made on the device.
class Reduction {
 public:
  Reduction(Device& device, std::size_t slots)
      : device_(&device), slots_(slots), on_gpu_(device, device.is_gpu() ? slots : 0) {}

  /// Calls work(item, sums) for every item, and returns the sums.
  template <class Work>
  std::vector<std::int64_t> operator()(std::size_t items, const Work& work) {
#if CAROM_HAS_CUDA
    if (device_->is_gpu()) {
      on_gpu_.zero();
      gpu::tally(*device_, items, work, on_gpu_.data(), slots_);
      return on_gpu_.download();
    }
#endif
    std::vector<std::int64_t> total(slots_);
#pragma omp parallel num_threads(device_->threads()) if (items >= fewest_parallel_items)
    {
      ThreadSums sums{std::vector<std::int64_t>(slots_)};
#pragma omp for schedule(dynamic, 256) nowait
      for (std::size_t item = 0; item < items; ++item) work(item, sums);
#pragma omp critical(carom_tally)
      for (std::size_t slot = 0; slot < slots_; ++slot) total[slot] += sums.slots[slot];
    }
    return total;
  }

 private:
  struct ThreadSums {
    std::vector<std::int64_t> slots;
    void add(int slot, std::int64_t value) { slots[slot] += value; }
  };

  Device* device_;
  std::size_t slots_;
  Buffer<std::int64_t> on_gpu_;
};

}  // namespace carom::measure
