#include "sweep/dispatcher.hpp"

#include <fmt/format.h>

namespace carom::sweep {
namespace {

/// Tables are rewritten while a long sweep runs, so that it can be watched, but never often enough to slow
/// it.
constexpr double seconds_between_tables = 30;
constexpr double work_per_table_time = 50;

}  // namespace

Dispatcher::Dispatcher(const std::vector<Batch>& batches, Folder& folder, const RunOptions& options,
                       Effort effort)
    : batches_(batches),
      folder_(folder),
      options_(options),
      taken_(batches.size()),
      effort_(std::move(effort)),
      tables_due_(seconds_between_tables) {
  for (const Batch& batch : batches) counts_.members += batch.size();
}

double Dispatcher::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

std::optional<std::size_t> Dispatcher::take(std::size_t batch) {
  const std::lock_guard lock(mutex_);
  const bool stopping = failure_ || (options_.stop != nullptr && *options_.stop);
  if (stopping || taken_[batch] == batches_[batch].size()) return std::nullopt;
  return batches_[batch][taken_[batch]++];
}

void Dispatcher::finish(const MemberResult& result) {
  const std::lock_guard lock(mutex_);
  effort_.collisions += result.new_collisions;
  if (result.status == Status::finished) ++counts_.finished;
  if (result.status == Status::failed) {
    ++counts_.failed;
    if (options_.log)
      options_.log(LogLevel::warning, fmt::format("{} failed: {}", result.file, result.error));
  }
  try {
    folder_.record(result);
    effort_.seconds = seconds();
    if (effort_.seconds >= tables_due_) {
      folder_.write_tables(effort_);
      tables_due_ =
          seconds() + std::max(seconds_between_tables, work_per_table_time * (seconds() - effort_.seconds));
    }
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  show_progress();
}

void Dispatcher::advance(double members, std::int64_t collisions) {
  const std::lock_guard lock(mutex_);
  running_members_ += members;
  running_collisions_ += collisions;
  if (members > 0) show_progress();
}

void Dispatcher::show_progress() {
  if (!options_.progress) return;
  const std::size_t ended = counts_.finished + counts_.failed;
  RunProgress progress;
  progress.stage = "sweep";
  progress.fraction = (static_cast<double>(ended) + running_members_) / static_cast<double>(counts_.members);
  progress.collisions = effort_.collisions + running_collisions_;
  progress.seconds = seconds();
  options_.progress(progress);
}

SweepResult Dispatcher::close() {
  if (failure_) std::rethrow_exception(failure_);
  return {options_.output, counts_, effort_, folder_.write_tables(effort_)};
}

}  // namespace carom::sweep
