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

}  // namespace carom::cuda
