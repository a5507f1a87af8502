#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "io/result_writer.hpp"

namespace carom {

/// Does a run's writing in order, behind its back, and commits what is new about once a second.
class OutputQueue {
 public:
  using Job = std::function<void(ResultWriter&)>;

  /// Small enough to drain within seconds of a signal. One job is taken whatever its size.
  static constexpr std::size_t most_queued_bytes = 256 << 20;

  /// Unless it is `threaded`, jobs wait until a commit is due, and then share a thread with those of other
  /// runs. So does a new file's layout, which lets a sweep's members start at once.
  OutputQueue(JournaledFile& file, const ResultHeader& header, bool threaded);
  /// Commits what it still can, so that a run which fails keeps what it had made.
  ~OutputQueue();

  /// `bytes` is the memory that the job holds: this waits while too much is queued. It and `commit` throw the
  /// failure of any earlier job.
  void post(Job job, std::size_t bytes = 0);
  /// Finishes every job, and commits.
  void commit();
  /// Whether commits wait for the disk.
  [[nodiscard]] bool durable() const;

 private:
  using Clock = std::chrono::steady_clock;

  void work();
  /// Does the jobs that wait, for a queue without a thread.
  void catch_up(bool commits);
  /// Does the job, if there is one, and commits if that is due. Returns the failure, if any.
  std::exception_ptr perform(const Job& job);

  JournaledFile& file_;
  const bool is_threaded_;
  const Clock::time_point durable_from_;
  /// Until there is a writer.
  ResultHeader header_;
  std::optional<ResultWriter> writer_;
  Clock::time_point commit_due_;
  /// The first two are the writing thread's, and the last is the posting thread's.
  bool is_commit_wanted_ = false;
  bool has_news_ = false;
  bool has_posted_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  /// A job stays here until it is done.
  std::deque<std::pair<Job, std::size_t>> jobs_;
  std::size_t queued_bytes_ = 0;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace carom
