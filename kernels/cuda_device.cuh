#pragma once

#include <cuda_runtime.h>

#include <mutex>
#include <string>
#include <thread>

#include "carom/device.hpp"
#include "carom/errors.hpp"

namespace carom::cuda {

/// CUDA keeps a thread's last failure, and its next launch, perhaps for another run, would report it again.
inline cudaError_t forget(cudaError_t status) {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return status;
}

inline void check(cudaError_t status, const char* doing) {
  if (forget(status) != cudaSuccess)
    throw RunError(std::string("GPU error while ") + doing + ": " + cudaGetErrorString(status));
}

inline int current_gpu() {
  int gpu = 0;
  forget(cudaGetDevice(&gpu));
  return gpu;
}

/// Frees something on a GPU. That can happen at any moment of a caller's own work, as in Python's garbage
/// collection, so it leaves the thread's current GPU and its capture of a graph as they are.
template <class Free>
void tidy_up(int gpu, const Free& free) noexcept {
  const auto relaxed = [&] {
    if (forget(cudaSetDevice(gpu)) != cudaSuccess) return;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    forget(cudaThreadExchangeStreamCaptureMode(&mode));
    // A failure here repeats one that has been reported.
    forget(free());
    forget(cudaThreadExchangeStreamCaptureMode(&mode));
  };
  // To change GPUs and back would start the first one up, with its memory, though nobody may want it.
  current_gpu() == gpu ? relaxed() : std::thread(relaxed).join();
}

/// Held while Carom captures a graph, and while it waits for a whole GPU, which would spoil the capture.
inline std::mutex capture_mutex;

/// Makes the GPU behind `device` current on this thread, and returns the stream that its work goes to.
cudaStream_t activate(Device& device);

const cudaDeviceProp& properties(Device& device);

/// Queues a prefix sum, which may be in place. `scratch` grows as needed.
cudaError_t exclusive_sum(Device& device, const std::uint32_t* values, std::uint32_t* sums, int count,
                          Buffer<std::byte>& scratch);

}  // namespace carom::cuda
