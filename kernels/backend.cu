// A GPU as a device: its memory, its stream, and the choice of how to run a job.

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "rounds/shared_queue.cuh"

namespace carom {
namespace cuda {
namespace {

/// Above this many particles to a multiprocessor, occupancy matters more than launches do.
constexpr int most_resident_particles = 2048;

struct Census {
  int count = 0;
  cudaError_t status = forget(cudaGetDeviceCount(&count));
};

const Census& census() {
  static const Census taken;
  return taken;
}

__global__ void do_nothing() {}

class CudaBackend final : public Backend {
 public:
  CudaBackend(int gpu, const DeviceRequest& request)
      : gpu_(gpu),
        shared_(request.shared),
        stream_(open_stream(gpu)),
        context_{*this, gpu, properties_of(gpu), stream_.get(), request.multiprocessors} {}

  [[nodiscard]] std::string name() const override { return "cuda:" + std::to_string(gpu_); }
  [[nodiscard]] std::string hardware() const override { return context_.properties.name; }
  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] int threads() const override { return 1; }

  [[nodiscard]] std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaStreamSynchronize(activate()), "releasing memory");
    check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    if (!has_pool()) return free;
    return free + pool_bytes(cudaMemPoolAttrReservedMemCurrent) - pool_bytes(cudaMemPoolAttrUsedMemCurrent);
  }

  void zero(void* memory, std::size_t bytes) override {
    check(cudaMemsetAsync(memory, 0, bytes, activate()), "clearing memory");
  }

  JobCounters run(const Job<>& job) override {
    count_download(sizeof(JobCounters));
    RunnerMaker* const maker = maker_for(job);
    std::unique_ptr<Runner>& runner = runners_[maker];
    if (!shared_ || !runner) activate();
    if (shared_ && !queue_) context_.shared_queue = (queue_ = std::make_unique<SharedQueue>(gpu_)).get();
    if (!runner) runner = maker(context_);
    if (shared_) drain();
    return runner->run(job);
  }

  std::unique_ptr<StepLauncher> step_launcher(const EngineOptions& options, Features features) override {
    activate();
    return argmin_launcher(context_, options, features);
  }

  [[nodiscard]] bool passes_marks() const override { return shared_; }

  [[nodiscard]] TuningTargets tuning_targets(int particles) const override {
    if (shared_ || particles <= most_particles_in_one_block) return {0.03, 40, 2.5, 0.02, 2, false};
    if (!resident(particles)) return {0.03, 32, 3, 0.05, 3};
    // With few particles a round takes as long as its slowest thread, so longer lists cost little.
    if (particles < 20'000) return {0.03, 200, 4, 0.02, 3};
    if (particles > 150'000) return {0.018, 35, 3, 0.02, 3};
    return {0.022, particles < 60'000 ? 100.0 : 55.0, 3, 0.02, 3};
  }

  cudaStream_t activate() const {
    if (queue_) queue_->finish();
    check(cudaSetDevice(gpu_), "selecting the GPU");
    may_be_busy_ = true;
    return stream_.get();
  }
  [[nodiscard]] const Context& context() const { return context_; }

 private:
  static Stream open_stream(int gpu) {
    check(cudaSetDevice(gpu), "starting the GPU");
    return make_stream();
  }

  /// The dispatcher works on other streams, so what is queued on this one must be done first.
  void drain() {
    if (!may_be_busy_) return;
    activate();
    context_.wait("preparing a job");
    may_be_busy_ = false;
  }

  /// Some virtual GPUs have none.
  [[nodiscard]] bool has_pool() const { return context_.properties.memoryPoolsSupported != 0; }

  [[nodiscard]] std::uint64_t pool_bytes(cudaMemPoolAttr which) const {
    cudaMemPool_t pool = nullptr;
    std::uint64_t bytes = 0;
    check(cudaDeviceGetDefaultMemPool(&pool, gpu_), "opening the memory pool");
    check(cudaMemPoolGetAttribute(pool, which, &bytes), "asking the memory pool");
    return bytes;
  }

  [[nodiscard]] bool resident(std::int64_t particles) const {
    return particles <= std::int64_t{most_resident_particles} * context_.properties.multiProcessorCount;
  }

  [[nodiscard]] RunnerMaker* maker_for(const Job<>& job) const {
    if (shared_) return sharing_runner;
    // A pass has few barriers, so it gains from occupancy at a third of the size.
    const std::int64_t weight = std::int64_t{job.world.particles.count} * (job.task == Task::pass ? 3 : 1);
    const bool is_phased = job.blocks < 0 || (job.blocks == 0 && !resident(weight));
    if (!is_phased) return lone_runner;
    return choose_model<Place::phased>(job,
                                       []<Model M>(M /*model*/) -> RunnerMaker* { return phased_runner<M>; });
  }

  // Stream-ordered allocation does not wait for the kernels of other runs, as cudaFree would.
  void* allocate_zeroed(std::size_t bytes) override {
    void* memory = nullptr;
    const cudaStream_t stream = activate();
    check(has_pool() ? cudaMallocAsync(&memory, bytes, stream) : cudaMalloc(&memory, bytes),
          "allocating memory");
    zero(memory, bytes);
    return memory;
  }
  void deallocate(void* memory) noexcept override {
    try {
      if (queue_) queue_->finish();
    } catch (const RunError&) {
      // The run's next job fails in the same way.
    }
    tidy_up(gpu_, [&] {
      if (!has_pool()) return cudaFree(memory);
      const cudaError_t status = cudaFreeAsync(memory, stream_.get());
      // Until its stream is waited for, freed memory is lost to other streams. Runs that share a GPU are
      // small.
      return status != cudaSuccess || shared_ ? status : cudaStreamSynchronize(stream_.get());
    });
  }
  void copy_in(const Copy& copy) override {
    if (!suits_queue({&copy, 1})) return copy_on_stream({&copy, 1});
    drain();
    queue_->upload(copy);
  }
  void copy_out(std::span<const Copy> copies) override {
    if (!suits_queue(copies)) return copy_on_stream(copies);
    drain();
    queue_->download(copies);
  }
  [[nodiscard]] bool suits_queue(std::span<const Copy> copies) const {
    const auto is_small = [](const Copy& copy) { return copy.bytes <= 4 * Dispatcher::parcel_bytes; };
    return queue_ && std::ranges::all_of(copies, is_small);
  }
  void copy_on_stream(std::span<const Copy> copies) {
    for (const auto& [to, from, bytes] : copies)
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, activate()), "copying");
    context_.wait("copying");
  }

  int gpu_;
  bool shared_;
  /// Whether the stream has been handed out since the last job.
  mutable bool may_be_busy_ = false;
  Stream stream_;
  Context context_;
  /// As in `Context`. Either it or the stream has work, never both.
  std::unique_ptr<SharedQueue> queue_;
  std::map<RunnerMaker*, std::unique_ptr<Runner>> runners_;
};

}  // namespace

const cudaDeviceProp& properties_of(int gpu) {
  static std::mutex mutex;
  static std::map<int, cudaDeviceProp> known;
  const std::lock_guard lock(mutex);
  if (!known.contains(gpu)) {
    cudaDeviceProp asked{};
    check(cudaGetDeviceProperties(&asked, gpu), "reading the GPU's properties");
    if (asked.memoryPoolsSupported != 0) {
      // Freed memory is kept up to this much, since handing it back stalls every stream.
      cudaMemPool_t pool = nullptr;
      std::uint64_t kept = asked.totalGlobalMem / 64;
      check(cudaDeviceGetDefaultMemPool(&pool, gpu), "opening the memory pool");
      check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), "sizing the memory pool");
    }
    known[gpu] = asked;
  }
  return known[gpu];
}

cudaStream_t activate(Device& device) { return dynamic_cast<CudaBackend&>(device).activate(); }
const cudaDeviceProp& properties(Device& device) {
  return dynamic_cast<CudaBackend&>(device).context().properties;
}

}  // namespace cuda

int gpu_count() { return cuda::census().status == cudaSuccess ? cuda::census().count : 0; }
std::string gpu_problem(int gpu) {
  static std::mutex mutex;
  static std::set<int> working;
  const std::lock_guard lock(mutex);
  if (working.contains(gpu)) return {};
  // A GPU may be listed and still unable to run this build's code, as with a driver that is older than its
  // PTX.
  cudaError_t status = cudaSetDevice(gpu);
  if (status == cudaSuccess)
    status = cudaLaunchKernel(cuda::do_nothing, dim3(1), dim3(1), nullptr, 0, nullptr);
  if (status == cudaSuccess) status = cudaStreamSynchronize(nullptr);
  if (cuda::forget(status) != cudaSuccess)
    return "GPU " + std::to_string(gpu) + " cannot run Carom's kernels: " + cudaGetErrorString(status);
  working.insert(gpu);
  return {};
}
std::string why_no_gpu() { return cudaGetErrorString(cuda::census().status); }
int gpu_shared_slots(int gpu) {
  return std::min(most_blocks_on_a_multiprocessor * cuda::properties_of(gpu).multiProcessorCount,
                  cuda::most_merged_jobs);
}
std::shared_ptr<Backend> open_gpu(int index, const DeviceRequest& request) {
  return std::make_shared<cuda::CudaBackend>(index, request);
}

}  // namespace carom
