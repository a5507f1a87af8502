// Many small runs on one GPU. Each run's thread posts its jobs here; one dispatcher launches all that are
// waiting as a single kernel with a block each, and wakes each thread as soon as its own block is done.

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

#include "resident_team.cuh"
#include "runners.cuh"

namespace carom::cuda {
namespace {

constexpr int threads = 256;
/// A launch holds its stream until its slowest job ends. GPUs run up to 128 kernels at once.
constexpr int stream_count = 96;

using ModelJob = Job<CAROM_MODEL>;

/// Where a job and its result pass between the host and a block.
struct Mailbox {
  ModelJob job;
  JobCounters report;
  int done = 0;
};
using Mailboxes = std::array<Mailbox, most_merged_jobs>;
using MailboxNumbers = std::array<std::uint16_t, most_merged_jobs>;

__global__ void __launch_bounds__(threads, merged_jobs_per_multiprocessor)
    merged_jobs(Mailbox* mailboxes, const __grid_constant__ MailboxNumbers numbers) {
  Mailbox& mailbox = mailboxes[numbers[blockIdx.x]];
  __shared__ uint4 words[sizeof(ModelJob) / sizeof(uint4)];
  static_assert(sizeof words == sizeof(ModelJob));
  // The mailbox is used again and again, so its copy in a cache may be another job's.
  for (unsigned word = threadIdx.x; word < std::size(words); word += threads) {
    words[word] = __ldcv(reinterpret_cast<const uint4*>(&mailbox.job) + word);
  }
  __syncthreads();
  const auto& job = *reinterpret_cast<const ModelJob*>(words);
  ResidentTeam<CAROM_MODEL, threads> team(job, {Scope::block, nullptr});
  perform(team, job);
  team.hand_over(&mailbox.report);
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) store_shared(&mailbox.done, 1);
}

class Dispatcher {
 public:
  explicit Dispatcher(int gpu) : gpu_(gpu), free_mailboxes_(most_merged_jobs), lanes_(stream_count) {
    std::iota(free_mailboxes_.begin(), free_mailboxes_.end(), 0);
    for (Lane& lane : lanes_) lane.stream = make_stream();
    thread_ = std::jthread([this](const std::stop_token& stop) { dispatch(stop); });
  }

  JobCounters run(const Job<>& job) {
    std::unique_lock lock(mutex_);
    mailbox_freed_.wait(lock, [&] { return !free_mailboxes_.empty(); });
    const int number = free_mailboxes_.back();
    free_mailboxes_.pop_back();
    Mailbox& mailbox = (*mailboxes_)[number];
    mailbox.job = for_model<CAROM_MODEL>(job);
    mailbox.done = 0;
    waiting_.push_back(number);
    posted_.notify_one();
    finished_[number].wait(lock, [&] { return answered_[number] || !failure_.empty(); });
    answered_[number] = false;
    free_mailboxes_.push_back(number);
    mailbox_freed_.notify_one();
    if (!failure_.empty()) throw RunError(failure_);
    return mailbox.report;
  }

 private:
  struct Lane {
    Stream stream;
    std::vector<int> running;
  };

  void dispatch(const std::stop_token& stop) {
    try {
      check(cudaSetDevice(gpu_), "selecting the GPU");
      for (Stopwatch unchecked; !stop.stop_requested();) {
        collect();
        launch(stop);
        // A kernel that fails never says that it is done.
        if (unchecked.seconds() < 0.1) continue;
        const cudaError_t status = cudaStreamQuery(lanes_[0].stream.get());
        if (status != cudaErrorNotReady) check(status, "running jobs");
        unchecked.restart();
      }
    } catch (const RunError& error) {
      const std::lock_guard lock(mutex_);
      failure_ = error.what();
      for (std::condition_variable& finished : finished_) finished.notify_all();
    }
  }

  void collect() {
    for (Lane& lane : lanes_) {
      std::erase_if(lane.running, [&](int number) {
        if (std::atomic_ref((*mailboxes_)[number].done).load(std::memory_order_acquire) == 0) return false;
        {
          const std::lock_guard lock(mutex_);
          answered_[number] = true;
        }
        finished_[number].notify_one();
        return true;
      });
    }
  }

  void launch(const std::stop_token& stop) {
    const auto is_free = [](const Lane& lane) { return lane.running.empty(); };
    const auto lane = std::ranges::find_if(lanes_, is_free);
    if (lane == lanes_.end()) return;
    {
      std::unique_lock lock(mutex_);
      if (std::ranges::all_of(lanes_, is_free)) posted_.wait(lock, stop, [&] { return !waiting_.empty(); });
      lane->running.swap(waiting_);
    }
    if (lane->running.empty()) return std::this_thread::yield();
    MailboxNumbers numbers{};
    std::ranges::copy(lane->running, numbers.begin());
    merged_jobs<<<lane->running.size(), threads, 0, lane->stream.get()>>>(mailboxes_->data(), numbers);
    check(cudaGetLastError(), "launching jobs");
  }

  int gpu_;
  Pinned<Mailboxes> mailboxes_ = make_pinned<Mailboxes>();
  std::mutex mutex_;
  std::condition_variable mailbox_freed_;
  std::condition_variable_any posted_;
  std::array<std::condition_variable, most_merged_jobs> finished_;
  std::array<bool, most_merged_jobs> answered_{};
  std::vector<int> free_mailboxes_;
  std::vector<int> waiting_;
  std::string failure_;
  /// Only the dispatcher's thread uses these.
  std::vector<Lane> lanes_;
  std::jthread thread_;
};

/// The GPU's dispatcher, which lives as long as some run uses it.
std::shared_ptr<Dispatcher> dispatcher_of(int gpu) {
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<Dispatcher>> known;
  const std::lock_guard lock(mutex);
  std::shared_ptr<Dispatcher> dispatcher = known[gpu].lock();
  if (!dispatcher) known[gpu] = dispatcher = std::make_shared<Dispatcher>(gpu);
  return dispatcher;
}

class MergedRunner final : public Runner {
 public:
  explicit MergedRunner(const Context& context)
      : context_(context), dispatcher_(dispatcher_of(context.gpu)) {}

  JobCounters run(const Job<>& job) override {
    // The job goes to another stream, so what this run has queued on its own must be done first.
    context_.wait("preparing a job");
    context_.backend.count_upload(sizeof job);
    return dispatcher_->run(job);
  }

 private:
  Context context_;
  std::shared_ptr<Dispatcher> dispatcher_;
};

}  // namespace

template <>
std::unique_ptr<Runner> merged_runner<CAROM_MODEL>(const Context& context) {
  return std::make_unique<MergedRunner>(context);
}

}  // namespace carom::cuda
