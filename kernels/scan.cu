// CUB's scan is slow to compile, so all who need it call this one.

#include <cub/device/device_scan.cuh>

#include "cuda_device.cuh"

namespace carom::cuda {

cudaError_t exclusive_sum(Device& device, const std::uint32_t* values, std::uint32_t* sums, int count,
                          Buffer<std::byte>& scratch) {
  const cudaStream_t stream = activate(device);
  std::size_t bytes = 0;
  check(cub::DeviceScan::ExclusiveSum(nullptr, bytes, values, sums, count, stream), "sizing a scan");
  if (bytes > scratch.size()) scratch = Buffer<std::byte>(device, 2 * bytes);
  return cub::DeviceScan::ExclusiveSum(scratch.data(), bytes, values, sums, count, stream);
}

}  // namespace carom::cuda
