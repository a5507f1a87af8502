#include "simulation/output_queue.hpp"

#include <utility>

#include "carom/errors.hpp"
#include "simulation/scribe.hpp"

namespace carom {
namespace {

using namespace std::chrono_literals;

constexpr auto commit_interval = 1s;
/// A run this young has little to lose, and a sweep of short runs would spend its time waiting for the disk.
constexpr auto youth = 30s;
constexpr std::size_t most_queued_jobs = 1024;
constexpr std::size_t most_waiting_bytes = 1 << 20;

/// The system's failures name the file already, and HDF5's do not.
RunError naming_file(const RunError& error, const JournaledFile& file) {
  const std::string name = file.path().string();
  if (std::string_view(error.what()).find(name) != std::string_view::npos) return error;
  return RunError("cannot add to " + name + ": " + error.what());
}

}  // namespace

OutputQueue::OutputQueue(JournaledFile& file, const ResultHeader& header, bool threaded) try
    : file_(file),
      is_threaded_(threaded),
      durable_from_(Clock::now() + (file.blank() ? youth : 0s)),
      header_(threaded || !file.blank() ? ResultHeader{} : header),
      commit_due_(Clock::now() + (threaded ? 0s : commit_interval)) {
  if (threaded || !file.blank()) writer_.emplace(file, header);
  if (threaded) thread_ = std::thread([this] { work(); });
} catch (const RunError& error) {
  throw naming_file(error, file);
}

OutputQueue::~OutputQueue() {
  try {
    if (has_posted_) commit();
    if (!is_threaded_ && writer_) write_in_turn([this] { writer_.reset(); }, false);
  } catch (const std::exception&) {
    // The run is already failing, for this reason or an earlier one.
  }
  if (!is_threaded_) return;
  {
    const std::scoped_lock held(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

bool OutputQueue::durable() const { return Clock::now() >= durable_from_; }

void OutputQueue::post(Job job, std::size_t bytes) {
  has_posted_ = true;
  if (!is_threaded_) {
    // A first frame is often the last, and the stage's own commit then follows at once.
    if (!writer_ && queued_bytes_ == 0) commit_due_ = Clock::now() + commit_interval;
    jobs_.emplace_back(std::move(job), bytes);
    queued_bytes_ += bytes;
    if (queued_bytes_ > most_waiting_bytes || Clock::now() >= commit_due_) catch_up(false);
    return;
  }
  std::unique_lock held(mutex_);
  changed_.wait(held, [&] {
    return failure_ || jobs_.empty() ||
           (queued_bytes_ + bytes <= most_queued_bytes && jobs_.size() < most_queued_jobs);
  });
  if (failure_) std::rethrow_exception(failure_);
  jobs_.emplace_back(std::move(job), bytes);
  queued_bytes_ += bytes;
  changed_.notify_all();
}

void OutputQueue::commit() {
  if (!is_threaded_) {
    catch_up(true);
  } else {
    post([this](ResultWriter&) { is_commit_wanted_ = true; });
    std::unique_lock held(mutex_);
    changed_.wait(held, [&] { return failure_ || jobs_.empty(); });
    if (failure_) std::rethrow_exception(failure_);
  }
  has_posted_ = false;
}

void OutputQueue::catch_up(bool commits) {
  const auto jobs = std::exchange(jobs_, {});
  queued_bytes_ = 0;
  const Job all = [&](ResultWriter& writer) {
    for (const auto& [job, bytes] : jobs) job(writer);
    is_commit_wanted_ = commits;
  };
  if (!failure_) failure_ = perform(all);
  if (failure_) std::rethrow_exception(failure_);
}

std::exception_ptr OutputQueue::perform(const Job& job) {
  try {
    bool commits = false;
    const auto write = [&] {
      if (!writer_) writer_.emplace(file_, std::exchange(header_, {}));
      if (job) job(*writer_);
      has_news_ = has_news_ || job;
      commits = std::exchange(is_commit_wanted_, false) ||
                (has_news_ && Clock::now() >= commit_due_ && !file_.has_readers());
      if (commits) writer_->flush();
    };
    is_threaded_ ? write() : write_in_turn(write, !writer_);
    if (commits) {
      file_.commit(durable());
      has_news_ = false;
      commit_due_ = Clock::now() + commit_interval;
    }
  } catch (const RunError& error) {
    return std::make_exception_ptr(naming_file(error, file_));
  } catch (const std::exception&) {
    return std::current_exception();
  }
  return nullptr;
}

void OutputQueue::work() {
  std::unique_lock held(mutex_);
  while (!failure_) {
    changed_.wait_for(held, commit_interval, [&] { return closing_ || !jobs_.empty(); });
    if (closing_) return;
    const Job job = jobs_.empty() ? nullptr : std::move(jobs_.front().first);
    held.unlock();
    const std::exception_ptr failure = perform(job);
    held.lock();
    failure_ = failure;
    if (job) {
      queued_bytes_ -= jobs_.front().second;
      jobs_.pop_front();
    }
    changed_.notify_all();
  }
}

}  // namespace carom
