#include "cuda_device.cuh"
#include "engine/foreign_work.hpp"

namespace carom {

void wait_for_foreign_work(Device& gpu) {
  const std::lock_guard lock(cuda::capture_mutex);
  cuda::activate(gpu);
  cuda::check(cudaDeviceSynchronize(), "waiting for other libraries' work");
}

}  // namespace carom
