// Carom shares a process, its threads and its GPUs with other runs and other libraries.

#include <cuda_runtime.h>

#include <optional>

#include "carom/errors.hpp"
#include "engine/engine.hpp"
#include "engine/store/memory.hpp"
#include "support/gpu.hpp"

namespace carom::testing {
namespace {

/// Spheres in a row, which move towards each other in pairs.
State row_of_spheres() {
  constexpr int count = 64;
  System system;
  system.box.length = {2.0 * count, 5, 5};
  for (int k = 0; k < count; ++k) {
    system.position.push_back({2.0 * k + 1, 2.5, 2.5});
    system.velocity.push_back({(k % 2 == 0 ? 1 : -1) * (1 + 0.01 * k), 0, 0});
  }
  system.radius.assign(count, 0.5);
  system.mass.assign(count, 1);
  return begin_stage(system, {}, 1, 0);
}

Engine engine_that_has_run(const DeviceRequest& request, EngineKind kind) {
  EngineOptions options;
  options.kind = kind;
  options.steps_per_launch = 1;
  Engine engine(row_of_spheres(), open_device(request, 0), options);
  engine.run({.time = 2});
  return engine;
}

TEST(GpuSharing, FreeingLeavesTheThreadsGpuAndItsCaptureAlone) {
  CAROM_NEEDS_GPU();
  // With one GPU, only the capture is put to the test.
  const std::string last = "cuda:" + std::to_string(gpu_count() - 1);
  for (const auto& [shared, kind] :
       {std::pair{false, EngineKind::rounds}, {true, EngineKind::rounds}, {false, EngineKind::argmin}}) {
    std::optional<Engine> engine = engine_that_has_run({last, 1, shared}, kind);
    cudaStream_t stream = nullptr;
    void* word = nullptr;
    ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
    ASSERT_EQ(cudaMalloc(&word, 4), cudaSuccess);
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    EXPECT_EQ(cudaMemsetAsync(word, 0, 4, stream), cudaSuccess);

    engine.reset();

    int current = -1;
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaGetDevice(&current), cudaSuccess);
    EXPECT_EQ(current, 0);
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess) << shared << static_cast<int>(kind);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
    EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
    EXPECT_EQ(cudaFree(word), cudaSuccess);
  }
}

TEST(GpuSharing, AFailureIsNotLeftForTheThreadsNextRun) {
  CAROM_NEEDS_GPU();
  const std::shared_ptr<Device> device = open_device({"cuda"}, 0);
  EXPECT_THROW(Buffer<std::byte>(*device, std::size_t{1} << 46), RunError);
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
  EXPECT_GT(engine_that_has_run({"cuda"}, EngineKind::argmin).progress().counts.collisions, 0);
}

/// A compiler that takes `fetch` to read no memory drops the first store, which the second overwrites.
template <class T>
__global__ void store_and_fetch(T* record, T first, T second, T* seen) {
  *record = first;
  const T between = fetch(record);
  *record = second;
  seen[1] = fetch(record);
  seen[0] = between;
}

template <class T>
std::vector<T> fetched(T first, T second) {
  const std::shared_ptr<Device> device = open_device({"cuda"}, 0);
  const Buffer<T> memory(*device, std::vector<T>(3));
  store_and_fetch<<<1, 1>>>(memory.data() + 2, first, second, memory.data());
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  return memory.download(2);
}

TEST(GpuSharing, FetchSeesTheStoresBeforeIt) {
  CAROM_NEEDS_GPU();
  EXPECT_EQ(fetched(1, 2), (std::vector{1, 2}));
  EXPECT_EQ(fetched(1.0, 2.0), (std::vector{1.0, 2.0}));
  const std::vector<int4> wide = fetched(int4{1, 1, 1, 1}, int4{2, 2, 2, 2});
  EXPECT_EQ(wide[0].w, 1);
  EXPECT_EQ(wide[1].w, 2);
}

}  // namespace
}  // namespace carom::testing
