// Many small runs on one GPU. Each run's thread posts its jobs here; one dispatcher launches all that are
// waiting as a single kernel with a block each, and wakes each thread as soon as its own block is done.

#define CAROM_ANY_MEMORY

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

#include "resident_team.cuh"
#include "runners.cuh"
#include "shared_arrays.cuh"

namespace carom::cuda {
namespace {

constexpr int merged_threads = 256;
/// A launch holds its stream until its slowest job ends. GPUs run up to 128 kernels at once.
constexpr int stream_count = 96;

/// Where a job and its result pass between the host and a block.
struct Mailbox {
  Job<> job;
  JobCounters report;
  int shared_bytes = 0;
  int done = 0;
};
using Mailboxes = std::array<Mailbox, most_merged_jobs>;
using MailboxNumbers = std::array<std::uint16_t, most_merged_jobs>;
using MergedKernel = void (*)(Mailbox* mailboxes, MailboxNumbers numbers);

template <Model M>
__global__ void __launch_bounds__(merged_threads, merged_jobs_per_multiprocessor)
    merged_jobs(Mailbox* mailboxes, const __grid_constant__ MailboxNumbers numbers) {
  Mailbox& mailbox = mailboxes[numbers[blockIdx.x]];
  __shared__ uint4 words[sizeof(Job<M>) / sizeof(uint4)];
  static_assert(sizeof words == sizeof(Job<M>));
  // The mailbox is used again and again, so its copy in a cache may be another job's.
  for (unsigned word = threadIdx.x; word < std::size(words); word += merged_threads) {
    words[word] = __ldcv(reinterpret_cast<const uint4*>(&mailbox.job) + word);
  }
  __syncthreads();
  extern __shared__ __align__(alignof(Flight)) std::byte memory[];
  auto& job = *reinterpret_cast<Job<M>*>(words);
  const SharedArrays arrays(job, memory, __ldcv(&mailbox.shared_bytes));
  ResidentTeam<M, merged_threads, Worklists::in_scratch> team(job, {Scope::block, nullptr});
  perform(team, job);
  arrays.write_back();
  team.hand_over(&mailbox.report);
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) store_shared(&mailbox.done, 1);
}

/// Lets blocks have as much shared memory as leaves room for their number, and returns how much that is.
int allow_shared_memory(int gpu, MergedKernel kernel) {
  const cudaDeviceProp& properties = properties_of(gpu);
  cudaFuncAttributes own{};
  check(cudaFuncGetAttributes(&own, kernel), "sizing a kernel");
  // The rest is left to the cache, which holds the neighbour lists and the log.
  constexpr std::size_t most = 96 << 10;
  const std::size_t each = properties.sharedMemPerMultiprocessor / merged_jobs_per_multiprocessor;
  const auto bytes =
      static_cast<int>(std::min(each, most) - properties.reservedSharedMemPerBlock - own.sharedSizeBytes);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
        "allowing shared memory");
  return bytes;
}

/// Tens of thousands of jobs a second pass through its one thread, so that never waits for a lock.
class Dispatcher {
 public:
  Dispatcher(int gpu, MergedKernel kernel)
      : gpu_(gpu),
        kernel_(kernel),
        shared_bytes_(allow_shared_memory(gpu, kernel)),
        free_mailboxes_(most_merged_jobs),
        lanes_(stream_count) {
    std::iota(free_mailboxes_.rbegin(), free_mailboxes_.rend(), 0);
    for (Lane& lane : lanes_) lane.stream = make_stream();
    thread_ = std::jthread([this](const std::stop_token& stop) { dispatch(stop); });
  }

  JobCounters run(const Job<>& job) {
    const int number = take_mailbox();
    Mailbox& mailbox = (*mailboxes_)[number];
    mailbox.job = job;
    mailbox.shared_bytes = shared_bytes_for(job.world.particles.count, shared_bytes_);
    mailbox.done = 0;
    std::atomic<Status>& status = statuses_[number];
    add_work();
    status = Status::posted;
    for (Status seen = status; seen == Status::posted || seen == Status::running; seen = status)
      status.wait(seen);
    const bool failed = status == Status::failed;
    const JobCounters report = mailbox.report;
    give_mailbox_back(number);
    if (failed) throw RunError(failure_);
    return report;
  }

 private:
  enum class Status { answered, posted, running, failed };
  struct Lane {
    Stream stream;
    std::vector<int> running;
  };

  int take_mailbox() {
    std::unique_lock lock(mutex_);
    mailbox_freed_.wait(lock, [&] { return !free_mailboxes_.empty(); });
    const int number = free_mailboxes_.back();
    free_mailboxes_.pop_back();
    return number;
  }

  void give_mailbox_back(int number) {
    const std::lock_guard lock(mutex_);
    free_mailboxes_.push_back(number);
    mailbox_freed_.notify_one();
  }

  void add_work() {
    if (unanswered_++ == 0) unanswered_.notify_one();
  }

  void answer(int number, Status status) {
    --unanswered_;
    statuses_[number] = status;
    statuses_[number].notify_one();
  }

  void dispatch(const std::stop_token& stop) {
    const std::stop_callback waking(stop, [this] { add_work(); });
    const auto goes_on = [&] {
      unanswered_.wait(0);
      return !stop.stop_requested();
    };
    try {
      check(cudaSetDevice(gpu_), "selecting the GPU");
      for (Stopwatch unchecked; goes_on();) {
        collect();
        launch();
        // A kernel that fails never says that it is done.
        if (unchecked.seconds() < 0.1) continue;
        const cudaError_t status = cudaStreamQuery(lanes_[0].stream.get());
        if (status != cudaErrorNotReady) check(status, "running jobs");
        unchecked.restart();
      }
    } catch (const RunError& error) {
      failure_ = error.what();
    }
    while (goes_on()) {
      for (int number = 0; number < most_merged_jobs; ++number) {
        if (const Status status = statuses_[number]; status == Status::posted || status == Status::running)
          answer(number, Status::failed);
      }
    }
  }

  void collect() {
    for (Lane& lane : lanes_) {
      std::erase_if(lane.running, [&](int number) {
        if (std::atomic_ref((*mailboxes_)[number].done).load(std::memory_order_acquire) == 0) return false;
        answer(number, Status::answered);
        return true;
      });
    }
  }

  void launch() {
    // A launch would wait for the jobs that its stream still has.
    for (int tries = 0; !lanes_[next_lane_].running.empty(); next_lane_ = (next_lane_ + 1) % stream_count) {
      if (++tries > stream_count) return;
    }
    Lane& lane = lanes_[next_lane_];
    int bytes = 0;
    for (int number = 0; number < most_merged_jobs; ++number) {
      if (statuses_[number] != Status::posted) continue;
      statuses_[number] = Status::running;
      lane.running.push_back(number);
      bytes = std::max(bytes, (*mailboxes_)[number].shared_bytes);
    }
    if (lane.running.empty()) return std::this_thread::yield();
    MailboxNumbers numbers{};
    std::ranges::copy(lane.running, numbers.begin());
    kernel_<<<lane.running.size(), merged_threads, bytes, lane.stream.get()>>>(mailboxes_->data(), numbers);
    check(cudaGetLastError(), "launching jobs");
  }

  int gpu_;
  MergedKernel kernel_;
  /// The most that a block may have.
  int shared_bytes_;
  Pinned<Mailboxes> mailboxes_ = make_pinned<Mailboxes>();
  std::mutex mutex_;
  std::condition_variable mailbox_freed_;
  std::vector<int> free_mailboxes_;
  std::array<std::atomic<Status>, most_merged_jobs> statuses_{};
  std::atomic<int> unanswered_ = 0;
  /// Set once, before any status says `failed`.
  std::string failure_;
  /// Only the dispatcher's thread uses these.
  std::vector<Lane> lanes_;
  int next_lane_ = 0;
  std::jthread thread_;
};

/// The GPU's dispatcher for a kernel, which lives as long as some run uses it.
std::shared_ptr<Dispatcher> dispatcher_of(int gpu, MergedKernel kernel) {
  static std::mutex mutex;
  static std::map<int, std::map<MergedKernel, std::weak_ptr<Dispatcher>>> known;
  const std::lock_guard lock(mutex);
  std::shared_ptr<Dispatcher> dispatcher = known[gpu][kernel].lock();
  if (!dispatcher) known[gpu][kernel] = dispatcher = std::make_shared<Dispatcher>(gpu, kernel);
  return dispatcher;
}

class MergedRunner final : public Runner {
 public:
  explicit MergedRunner(const Context& context) : context_(context) {}

  JobCounters run(const Job<>& job) override {
    const MergedKernel kernel = Models::choose(
        job.world.rules.features, []<Model M>(M /*model*/) -> MergedKernel { return merged_jobs<M>; });
    std::shared_ptr<Dispatcher>& dispatcher = dispatchers_[kernel];
    if (!dispatcher) {
      activate(context_.backend);
      dispatcher = dispatcher_of(context_.gpu, kernel);
    }
    context_.backend.count_upload(sizeof job);
    return dispatcher->run(job);
  }

 private:
  Context context_;
  std::map<MergedKernel, std::shared_ptr<Dispatcher>> dispatchers_;
};

}  // namespace

std::unique_ptr<Runner> merged_runner(const Context& context) {
  return std::make_unique<MergedRunner>(context);
}

}  // namespace carom::cuda
