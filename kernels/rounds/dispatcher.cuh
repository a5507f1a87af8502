#pragma once

// Many small runs on one GPU. Each run's thread posts its jobs here and sleeps. One thread launches all that
// are waiting as a single kernel with a block each, and wakes each run as soon as its own job is done.

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "job_kernels.cuh"

namespace carom::cuda {

/// Jobs of one shape can share a launch.
struct BlockShape {
  MergedKernel kernel = nullptr;
  int threads = 0;
  int bytes = 0;

  bool operator==(const BlockShape&) const = default;
  void launch(Mailbox* mailboxes, std::span<const int> jobs, cudaStream_t stream) const;
};

/// What is done for a run just before the thing that it waits for: uploads, and then a pass.
struct Prelude {
  Copies uploads;
  /// What they read.
  std::vector<std::byte> parcel;
  std::optional<Job<>> pass;
  BlockShape pass_shape;
};

/// A hundred thousand jobs a second pass through its one thread, so that never waits for a lock.
class Dispatcher {
 public:
  /// The GPU's, which lives as long as some run uses it.
  static std::shared_ptr<Dispatcher> of(int gpu);
  explicit Dispatcher(int gpu);

  JobCounters run(const Prelude& prelude, const Job<>& job, const BlockShape& shape);
  /// For a job that `launch` starts by itself, from its mailbox.
  JobCounters await(const Job<>& job, const std::function<void(Mailbox&)>& launch);
  /// The driver takes its own copies one at a time, and these go together.
  void download(const Prelude& prelude, const Copies& copies);
  /// Each mailbox has a parcel, for copies or for the reports at a job's marks.
  static constexpr std::size_t parcel_bytes = 65536;
  static_assert(most_marks * sizeof(JobCounters) <= parcel_bytes);
  /// The most jobs that have lately been under way at once.
  [[nodiscard]] int crowd() const { return crowd_; }

 private:
  enum class Status { answered, posted, running, awaited, failed };
  struct Lane {
    Stream stream = make_stream();
    std::vector<int> running;
  };

  JobCounters post(Status first, const std::function<void(int number)>& prepare,
                   const std::function<void(int number)>& collect);
  void lay_out(int number, const Prelude& prelude);
  JobCounters post_job(Status first, const Job<>& job, const std::function<void(int number)>& start);
  void add_work();
  void answer(int number, Status status);
  bool answer_if_done(int number);
  void dispatch(const std::stop_token& stop);
  void launch();
  void launch_preludes(const Lane& lane);

  int gpu_;
  using Mailboxes = std::array<Mailbox, most_merged_jobs>;
  Pinned<Mailboxes> mailboxes_ = make_pinned<Mailboxes>();
  Pinned<Mailboxes> preludes_ = make_pinned<Mailboxes>();
  using Parcels = std::array<std::array<std::byte, parcel_bytes>, most_merged_jobs>;
  Pinned<Parcels> parcels_ = make_pinned<Parcels>();
  std::mutex mutex_;
  std::condition_variable mailbox_freed_;
  std::vector<int> free_mailboxes_;
  std::array<std::atomic<Status>, most_merged_jobs> statuses_{};
  std::array<BlockShape, most_merged_jobs> shapes_{};
  /// Without a kernel where the prelude has no pass.
  std::array<BlockShape, most_merged_jobs> pass_shapes_{};
  std::atomic<int> unanswered_ = 0;
  std::atomic<int> crowd_ = 1;
  /// Set once, before any status says `failed`.
  std::string failure_;
  /// Only the dispatcher's thread uses these.
  std::vector<Lane> lanes_;
  int next_lane_ = 0;
  std::jthread thread_;
};

}  // namespace carom::cuda
