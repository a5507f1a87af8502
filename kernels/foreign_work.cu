#include "carom/errors.hpp"
#include "cuda_device.cuh"
#include "engine/foreign_work.hpp"

namespace carom {

void wait_for_foreign_work(Device& gpu) noexcept {
  try {
    cuda::activate(gpu);
    static_cast<void>(cudaDeviceSynchronize());
  } catch (const RunError&) {
    // A GPU that has failed, or has been shut down, runs nothing any more.
  }
}

}  // namespace carom
