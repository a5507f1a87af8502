#include "sweep/dispatcher.hpp"

#include <fmt/format.h>

#include "simulation/stage_plan.hpp"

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

std::optional<std::size_t> Dispatcher::take(std::size_t batch) {
  const std::lock_guard lock(mutex_);
  const bool stopping = failure_ || is_set(options_.stop);
  if (stopping || taken_[batch] == batches_[batch].size()) return std::nullopt;
  return batches_[batch][taken_[batch]++];
}

void Dispatcher::finish(const MemberResult& result) {
  const std::lock_guard lock(mutex_);
  effort_.collisions += result.new_collisions;
  if (result.status == Status::finished) ++counts_.finished;
  if (result.status == Status::failed) {
    ++counts_.failed;
    log_to(options_, LogLevel::warning, fmt::format("{} failed: {}", result.file, result.error));
  }
  try {
    folder_.record(result);
    effort_.seconds = clock_.seconds();
    if (effort_.seconds >= tables_due_) {
      folder_.write_tables(effort_);
      tables_due_ = clock_.seconds() + std::max(seconds_between_tables,
                                                work_per_table_time * (clock_.seconds() - effort_.seconds));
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
  options_.progress(
      {.stage = "sweep",
       .fraction = (static_cast<double>(ended) + running_members_) / static_cast<double>(counts_.members),
       .collisions = effort_.collisions + running_collisions_,
       .seconds = clock_.seconds()});
}

SweepResult Dispatcher::close() {
  if (failure_) std::rethrow_exception(failure_);
  return {options_.output, counts_, effort_, folder_.write_tables(effort_)};
}

}  // namespace carom::sweep
