#include "carom/device.hpp"

#include <algorithm>
#include <array>

namespace carom {

void* Device::allocate(std::size_t bytes) {
  void* memory = allocate_zeroed(bytes);
  ++allocations_;
  held_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  return memory;
}

void Device::release(void* memory, std::size_t bytes) noexcept {
  deallocate(memory);
  held_bytes_ -= bytes;
}

void Device::upload(void* to, const void* from, std::size_t bytes) {
  copy_in({to, from, bytes});
  count_upload(bytes);
}

void Device::download(std::span<const Copy> copies) {
  copy_out(copies);
  for (const Copy& copy : copies) count_download(copy.bytes);
}

void Device::download(void* to, const void* from, std::size_t bytes) {
  download(std::array{Copy{to, from, bytes}});
}

void Device::count_upload(std::size_t bytes) {
  if (!is_gpu()) return;
  ++transfers_.to_device.count;
  transfers_.to_device.bytes += static_cast<std::int64_t>(bytes);
}

void Device::count_download(std::size_t bytes) {
  if (!is_gpu()) return;
  ++transfers_.to_host.count;
  transfers_.to_host.bytes += static_cast<std::int64_t>(bytes);
}

}  // namespace carom
