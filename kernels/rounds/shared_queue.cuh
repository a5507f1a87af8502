#pragma once

// One run's work on a GPU that it shares. Sleeping and waking cost a thread more than a small copy or pass
// does, so whatever needs no answer waits here, and goes with the next thing that needs one.

#include "dispatcher.cuh"

namespace carom::cuda {

class SharedQueue {
 public:
  explicit SharedQueue(int gpu) : dispatcher_(Dispatcher::of(gpu)) {}

  /// These two may return before anything is done.
  void upload(Copy copy);
  void start(const Job<>& pass, const BlockShape& shape);

  void download(std::span<const Copy> copies);
  JobCounters run(const Job<>& job, const BlockShape& shape);
  /// For a job that `launch` starts by itself, from its mailbox.
  JobCounters await(const Job<>& job, const std::function<void(Mailbox&)>& launch);
  /// Waits until all is done.
  void finish();

  /// As in `Dispatcher`.
  [[nodiscard]] int crowd() const { return dispatcher_->crowd(); }

 private:
  std::shared_ptr<Dispatcher> dispatcher_;
  Prelude waiting_;
};

}  // namespace carom::cuda
