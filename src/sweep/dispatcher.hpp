#pragma once

#include <exception>

#include "engine/stopwatch.hpp"
#include "sweep/folder.hpp"
#include "sweep/queue.hpp"
#include "sweep/sweep.hpp"

namespace carom::sweep {

/// Members of one size class, as indices into the plan's, largest first.
using Batch = std::vector<std::size_t>;

/// Hands out members, records their results and reports progress. There is one for all ranks.
class Dispatcher final : public Queue {
 public:
  /// Starts the clock. `effort` says where the work runs.
  Dispatcher(const std::vector<Batch>& batches, Folder& folder, const RunOptions& options, Effort effort);

  std::optional<std::size_t> take(std::size_t batch) override;
  void finish(const MemberResult& result) override;
  void advance(double members, std::int64_t collisions) override;

  /// Writes the final tables, once every worker is done. Throws if results could not be recorded.
  SweepResult close();

 private:
  void show_progress();

  const std::vector<Batch>& batches_;
  Folder& folder_;
  const RunOptions& options_;
  const Stopwatch clock_;

  std::mutex mutex_;
  std::vector<std::size_t> taken_;
  MemberCounts counts_;
  Effort effort_;
  double running_members_ = 0;
  std::int64_t running_collisions_ = 0;
  double tables_due_ = 0;
  std::exception_ptr failure_;
};

}  // namespace carom::sweep
