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
/// Searching and acting need 128 registers a thread; with fewer they spill, and lose more than occupancy
/// gains.
constexpr int resident_blocks = 4;
/// Short-lived blocks sweep the lists in order, which keeps their reads close together.
constexpr int waves = 6;
constexpr int triage_threads = 256;
constexpr int tile_size = 1024;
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

/// The lists of one round, shared by all blocks.
struct Lists {
  rounds::Worklist searchers;
  rounds::Worklist claimants;
};

Lists lists_of(const World& world, int round) {
  return {{world.lists, &world.ledger->searchers[round % 2]},
          {world.lists + world.particles.count, &world.ledger->claimants[round % 2]}};
}

__global__ void __launch_bounds__(triage_threads)
    triage_kernel(const __grid_constant__ World world, const Epoch epoch, const Lists lists) {
  __shared__ int slots[3][tile_size];
  __shared__ int sizes[3];
  __shared__ int starts[2];
  if (threadIdx.x < 3) sizes[threadIdx.x] = 0;
  __syncthreads();
  BlockGroup<triage_threads> group;
  const int first = static_cast<int>(blockIdx.x) * tile_size;
  rounds::triage_tile(group, world, epoch,
                      {first,
                       lesser(first + tile_size, world.particles.count),
                       {slots[2], sizes + 2},
                       {slots[0], sizes},
                       {slots[1], sizes + 1}});
  // A tile's slots stay together in the shared lists, so neighbouring threads read neighbouring memory.
  if (threadIdx.x < 2 && sizes[threadIdx.x] > 0) {
    starts[threadIdx.x] =
        atomicAdd(threadIdx.x == 0 ? lists.searchers.size : lists.claimants.size, sizes[threadIdx.x]);
  }
  __syncthreads();
  for (int index = group.lane(); index < sizes[0]; index += triage_threads)
    lists.searchers.slots[starts[0] + index] = slots[0][index];
  for (int index = group.lane(); index < sizes[1]; index += triage_threads)
    lists.claimants.slots[starts[1] + index] = slots[1][index];
}

/// All the threads of a kernel as one group. They never wait for each other, so no lane idles at a barrier.
struct GridGroup : Group {
  /// How many threads the GPU runs at once.
  int resident_lanes;

  __device__ static int lane() { return static_cast<int>(blockIdx.x * threads + threadIdx.x); }
  __device__ static int lanes() { return static_cast<int>(gridDim.x * threads); }
  __device__ static void push(const rounds::Worklist& list, int slot) { list.slots[take(list.size)] = slot; }
  [[nodiscard]] __device__ int lane_bits_per_search(int searchers) const {
    return spare_lane_bits(lesser(resident_lanes, lanes()), searchers);
  }
};

__global__ void __launch_bounds__(threads, resident_blocks)
    search_kernel(const __grid_constant__ World world, const Epoch epoch, const Lists lists,
                  int resident_lanes) {
  GridGroup group{{}, resident_lanes};
  rounds::search_all(group, world, epoch, lists.searchers.slots, *lists.searchers.size, lists.claimants);
}

/// What the plan phase found. The act kernel posts it as it starts, so the next launches are queued by its
/// end.
struct Post {
  Signals signals;
  int searchers = 0;
  int number = 0;
};

__global__ void __launch_bounds__(threads, resident_blocks)
    act_kernel(const __grid_constant__ World world, const Epoch epoch, const Lists lists, const Lists next,
               Post* post, int number) {
  const int count = *lists.claimants.size;
  if (blockIdx.x == 0) {
    if (threadIdx.x != 0) return;
    const Signals& signals = world.ledger->signals;
    post->signals = {signals.exit, count > 0 ? epoch.round : 0, signals.logged};
    post->searchers = *lists.searchers.size;
    __threadfence_system();
    store_shared(&post->number, number);
    *next.searchers.size = 0;
    *next.claimants.size = 0;
    return;
  }
  Group group;
  for (int index = GridGroup::lane() - threads; index < count; index += GridGroup::lanes() - threads) {
    rounds::act(group, world, epoch, lists.claimants.slots[index]);
  }
}

class PhasedRunner final : public Runner {
 public:
  using Writer = rounds::RowWriter;

  explicit PhasedRunner(const Context& context) : context_(context) {}

  Ledger run(const Job& job) override {
    profile_ = job.world.profile;
    calls_ = {};
    searches_ = 0;
    perform(*this, job);
    check(cudaMemcpyAsync(&host_->report, job.world.ledger, sizeof(Ledger), cudaMemcpyDeviceToHost,
                          context_.stream),
          "fetching a report");
    context_.backend.zero(job.world.ledger, sizeof(Ledger));
    context_.wait("running a job");

    Ledger report = host_->report;
    report.calls = calls_;
    report.searches = searches_;
    for (; timers_used_ > 0; --timers_used_) {
      const Timer& timer = timers_[timers_used_ - 1];
      const std::int64_t nanoseconds = std::llround(1e9 * seconds_between(timer.start, timer.end));
      report.nanoseconds[static_cast<int>(timer.work)] += nanoseconds;
      if (timer.work == Work::plan)
        (timer.triages ? report.triage_ticks : report.search_ticks) += nanoseconds;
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
    const Lists lists = lists_of(world, epoch.round);
    timed(
        [&] {
          triage_kernel<<<blocks_for(world.particles.count, tile_size), triage_threads, 0, context_.stream>>>(
              world, epoch, lists);
          return cudaGetLastError();
        },
        true);
    const int resident = context_.properties.multiProcessorCount * resident_blocks;
    launch(search_kernel, resident * waves, world, epoch, lists, resident * threads);
  }

  Signals act(const World& world, const Epoch& epoch) {
    Post& post = host_->post;
    launch(act_kernel, context_.properties.multiProcessorCount * resident_blocks * waves, world, epoch,
           lists_of(world, epoch.round), lists_of(world, epoch.round + 1), &post, ++posts_);
    const Stopwatch stopwatch;
    for (unsigned spins = 1; std::atomic_ref(post.number).load(std::memory_order_acquire) != posts_;
         ++spins) {
      // A kernel that fails never posts.
      const cudaError_t status = spins % (1U << 20) == 0 ? cudaStreamQuery(context_.stream) : cudaSuccess;
      if (status != cudaErrorNotReady) check(status, "running a round");
    }
    context_.backend.waiting_seconds += stopwatch.seconds();
    context_.backend.count_download(sizeof post);
    searches_ += post.searchers;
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
    bool triages = false;
  };

  template <class Kernel, class... Arguments>
  void launch(Kernel kernel, int blocks, const Arguments&... arguments) {
    timed([&] {
      kernel<<<blocks, threads, 0, context_.stream>>>(arguments...);
      return cudaGetLastError();
    });
  }

  template <class Launch>
  void timed(Launch launch, bool triages = false) {
    constexpr std::array names{"rows", "search", "act", "output"};
    const Range range(triages ? "triage" : names[static_cast<int>(work_)]);
    if (!profile_) return check(launch(), "launching a phase");
    if (timers_used_ == timers_.size()) timers_.emplace_back();
    Timer& timer = timers_[timers_used_++];
    timer.work = work_;
    timer.triages = triages;
    check(cudaEventRecord(timer.start.get(), context_.stream), "starting a timer");
    check(launch(), "launching a phase");
    check(cudaEventRecord(timer.end.get(), context_.stream), "stopping a timer");
  }

  Context context_;
  Pinned<HostMemory> host_ = make_pinned<HostMemory>();
  Buffer<std::byte> scratch_;

  std::uint64_t searches_ = 0;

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
