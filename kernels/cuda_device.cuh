#pragma once

#include <cuda_runtime.h>

#include <string>

#include "carom/device.hpp"
#include "carom/errors.hpp"

namespace carom::cuda {

inline void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess)
    throw RunError(std::string("GPU error while ") + doing + ": " + cudaGetErrorString(status));
}

/// Makes the GPU behind `device` current on this thread, and returns the stream that its work goes to.
cudaStream_t activate(Device& device);

const cudaDeviceProp& properties(Device& device);

/// Queues a prefix sum, which may be in place. `scratch` grows as needed.
cudaError_t exclusive_sum(Device& device, const std::uint32_t* values, std::uint32_t* sums, int count,
                          Buffer<std::byte>& scratch);

}  // namespace carom::cuda
