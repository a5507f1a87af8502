#pragma once

// What the files of the CUDA back end share.

#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <memory>
#include <type_traits>

#include "cuda_device.cuh"
#include "engine/backend.hpp"
#include "engine/stopwatch.hpp"

namespace carom::cuda {

template <auto Destroy>
struct Destroyer {
  int gpu = current_gpu();

  template <class T>
  void operator()(T* handle) const noexcept {
    tidy_up(gpu, [&] { return Destroy(handle); });
  }
};

using Stream = std::unique_ptr<CUstream_st, Destroyer<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, Destroyer<cudaEventDestroy>>;
/// Host memory that kernels can write to.
template <class T>
using Pinned = std::unique_ptr<T, Destroyer<cudaFreeHost>>;

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Stream(stream);
}

inline Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "creating an event");
  return Event(event);
}

inline double seconds_between(const Event& start, const Event& end) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "reading a timer");
  return 1e-3 * milliseconds;
}

template <class T>
Pinned<T> make_pinned() {
  static_assert(std::is_trivially_destructible_v<T>);
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, sizeof(T), cudaHostAllocMapped | cudaHostAllocPortable),
        "pinning host memory");
  return Pinned<T>(new (memory) T{});
}

/// Names what is launched during its lifetime, for a profiler's timeline.
struct Range {
  explicit Range(const char* name) { nvtxRangePushA(name); }
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range() { nvtxRangePop(); }
};

inline int blocks_for(int items, int per_block) { return (items + per_block - 1) / per_block; }

/// Whether the code that this GPU runs has Hopper's features. A build's older PTX lacks them on any GPU.
template <class Kernel>
bool built_for_hopper(Kernel kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  return attributes.ptxVersion >= 90;
}

/// On Hopper a phase is launched while the one before it runs, and waits for it here.
__device__ inline void await_previous_phase() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

/// If `overlaps`, the launch need not wait for the kernel before it, and must `await_previous_phase`.
template <class Kernel, class... Arguments>
cudaError_t launch_after(bool overlaps, cudaStream_t stream, Kernel kernel, int blocks, int threads,
                         const Arguments&... arguments) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(blocks), dim3(threads), 0, stream, &attribute, overlaps ? 1U : 0U};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

const cudaDeviceProp& properties_of(int gpu);

class SharedQueue;

/// One GPU as one run sees it.
struct Context {
  Backend& backend;
  int gpu;
  const cudaDeviceProp& properties;
  cudaStream_t stream;
  /// As in `DeviceRequest`.
  int multiprocessors;
  /// Once the run has had a job on a GPU that it shares.
  SharedQueue* shared_queue = nullptr;

  void wait(const char* doing) const {
    const Stopwatch stopwatch;
    check(cudaStreamSynchronize(stream), doing);
    backend.waiting_seconds += stopwatch.seconds();
  }
};

std::unique_ptr<StepLauncher> argmin_launcher(const Context& context, const EngineOptions& options,
                                              Features features);

}  // namespace carom::cuda
