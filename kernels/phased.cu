// The host as a team of one, which launches a kernel for each phase. For large systems.

#include <algorithm>
#include <cstring>
#include <cub/device/device_scan.cuh>
#include <vector>

#include "block_group.cuh"
#include "gpu.cuh"

namespace carom::cuda {
namespace {

using rounds::Epoch;
using rounds::World;

constexpr int threads = 128;
constexpr int largest_tile = 1024;
using Group = BlockGroup<threads>;

template <class Phase>
__global__ void __launch_bounds__(threads)
    each_kernel(const __grid_constant__ World world, int count, const Phase phase) {
  if (const int index = static_cast<int>(blockIdx.x) * threads + Group::lane(); index < count)
    phase(world, index);
}

template <class Phase>
__global__ void __launch_bounds__(threads)
    sum_kernel(const __grid_constant__ World world, int count, const Phase phase, Counter* counters) {
  Sums<Phase::width> sums{};
  const int stride = static_cast<int>(gridDim.x) * threads;
  for (int index = static_cast<int>(blockIdx.x) * threads + Group::lane(); index < count; index += stride)
    phase(world, index, sums);
  Group::add_up(sums, counters);
}

template <int Blocks>
__global__ void __launch_bounds__(threads, Blocks)
    plan_kernel(const __grid_constant__ World world, const Epoch epoch, int tile_size) {
  __shared__ int unsure[largest_tile];
  __shared__ int searchers[largest_tile];
  __shared__ int sizes[3];
  if (threadIdx.x < 3) sizes[threadIdx.x] = 0;
  __syncthreads();
  Group group;
  const int first = static_cast<int>(blockIdx.x) * tile_size;
  rounds::plan_tile(group, world, epoch,
                    {first,
                     lesser(first + tile_size, world.particles.count),
                     {unsure, sizes},
                     {searchers, sizes + 1},
                     {world.lists + first, sizes + 2}});
  if (threadIdx.x == 0) world.claimants[blockIdx.x] = sizes[2];
}

/// The act kernel posts the plan phase's signals as it starts, so the host has the next launch queued by its
/// end.
struct Post {
  Signals signals;
  int number = 0;
};

template <int Blocks>
__global__ void __launch_bounds__(threads, Blocks)
    act_kernel(const __grid_constant__ World world, const Epoch epoch, int tile_size, Post* post,
               int number) {
  if (blockIdx.x == 0 && threadIdx.x == threads - 1) {
    post->signals = world.ledger->signals;
    __threadfence_system();
    store_shared(&post->number, number);
  }
  Group group;
  const int* slots = world.lists + std::ptrdiff_t{tile_size} * blockIdx.x;
  const int count = world.claimants[blockIdx.x];
  for (int index = Group::lane(); index < count; index += threads)
    rounds::act(group, world, epoch, slots[index]);
}

int knob(const char* name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

class PhasedRunner final : public Runner {
 public:
  using Writer = rounds::RowWriter;

  explicit PhasedRunner(const Context& context) : context_(context) {}

  Ledger run(const Job& job) override {
    profile_ = job.world.profile;
    calls_ = {};
    tile_size_ = knob("TILE", 512);
    plan_blocks_ = knob("PB", 6);
    act_blocks_ = knob("AB", 6);
    perform(*this, job);
    check(cudaMemcpyAsync(&host_->report, job.world.ledger, sizeof(Ledger), cudaMemcpyDeviceToHost,
                          context_.stream),
          "fetching a report");
    context_.backend.zero(job.world.ledger, sizeof(Ledger));
    context_.wait("running a job");

    Ledger report = host_->report;
    report.calls = calls_;
    for (; timers_used_ > 0; --timers_used_) {
      const Timer& timer = timers_[timers_used_ - 1];
      report.nanoseconds[static_cast<int>(timer.work)] +=
          std::llround(1e9 * seconds_between(timer.start, timer.end));
    }
    return report;
  }

  void sync() const {}

  void bill(Work work) {
    work_ = work;
    ++calls_[static_cast<int>(work)];
  }

  template <class T>
  T read(const T* value) {
    check(cudaMemcpyAsync(&host_->report, value, sizeof(T), cudaMemcpyDeviceToHost, context_.stream),
          "reading a value");
    context_.backend.count_download(sizeof(T));
    context_.wait("running a phase");
    T copy;
    std::memcpy(static_cast<void*>(&copy), static_cast<const void*>(&host_->report), sizeof copy);
    return copy;
  }

  template <class Phase>
  void each(const World& world, int count, const Phase& phase) {
    launch(each_kernel<Phase>, blocks_for(count, threads), world, count, phase);
  }

  template <class Phase>
  void sum(const World& world, int count, const Phase& phase, Counter* counters) {
    // A block's reduction is dear when it is wide, so then each thread takes several items first.
    const int limit = context_.properties.multiProcessorCount * (Phase::width > 2 ? 8 : 64);
    launch(sum_kernel<Phase>, std::clamp(blocks_for(count, threads), 1, limit), world, count, phase,
           counters);
  }

  void scan(const int* sizes, int* starts, int count) {
    std::size_t bytes = 0;
    check(cub::DeviceScan::ExclusiveSum(nullptr, bytes, sizes, starts, count), "sizing a scan");
    if (bytes > scratch_.size()) scratch_ = Buffer<std::byte>(context_.backend, 2 * bytes);
    timed([&] {
      return cub::DeviceScan::ExclusiveSum(scratch_.data(), bytes, sizes, starts, count, context_.stream);
    });
  }

  void plan(const World& world, const Epoch& epoch) {
    launch(plan_blocks_ == 4   ? plan_kernel<4>
           : plan_blocks_ == 6 ? plan_kernel<6>
                               : plan_kernel<8>,
           blocks_for(world.particles.count, tile_size_), world, epoch, tile_size_);
  }

  Signals act(const World& world, const Epoch& epoch) {
    Post& post = host_->post;
    launch(act_blocks_ == 4   ? act_kernel<4>
           : act_blocks_ == 6 ? act_kernel<6>
                              : act_kernel<8>,
           blocks_for(world.particles.count, tile_size_), world, epoch, tile_size_, &post, ++posts_);
    const Stopwatch stopwatch;
    for (unsigned spins = 1; std::atomic_ref(post.number).load(std::memory_order_acquire) != posts_;
         ++spins) {
      // A kernel that fails never posts.
      const cudaError_t status = spins % (1U << 20) == 0 ? cudaStreamQuery(context_.stream) : cudaSuccess;
      if (status != cudaErrorNotReady) check(status, "running a round");
    }
    context_.backend.waiting_seconds += stopwatch.seconds();
    context_.backend.count_download(sizeof post);
    return post.signals;
  }

 private:
  struct HostMemory {
    Ledger report;
    Post post;
  };
  struct Timer {
    Event start = make_event();
    Event end = make_event();
    Work work = Work::output;
  };

  template <class Kernel, class... Arguments>
  void launch(Kernel kernel, int blocks, const Arguments&... arguments) {
    timed([&] {
      kernel<<<blocks, threads, 0, context_.stream>>>(arguments...);
      return cudaGetLastError();
    });
  }

  template <class Launch>
  void timed(Launch launch) {
    if (!profile_) return check(launch(), "launching a phase");
    if (timers_used_ == timers_.size()) timers_.emplace_back();
    Timer& timer = timers_[timers_used_++];
    timer.work = work_;
    check(cudaEventRecord(timer.start.get(), context_.stream), "starting a timer");
    check(launch(), "launching a phase");
    check(cudaEventRecord(timer.end.get(), context_.stream), "stopping a timer");
  }

  Context context_;
  Pinned<HostMemory> host_ = make_pinned<HostMemory>();
  Buffer<std::byte> scratch_;
  int tile_size_ = 0;
  int plan_blocks_ = 0;
  int act_blocks_ = 0;
  int posts_ = 0;

  bool profile_ = false;
  Work work_ = Work::output;
  std::array<std::int64_t, work_count> calls_{};
  std::vector<Timer> timers_;
  std::size_t timers_used_ = 0;
};

}  // namespace

std::unique_ptr<Runner> phased_runner(const Context& context) {
  return std::make_unique<PhasedRunner>(context);
}

}  // namespace carom::cuda
