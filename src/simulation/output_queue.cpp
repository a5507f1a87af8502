#include "simulation/output_queue.hpp"

#include "carom/errors.hpp"

namespace carom {
namespace {

using namespace std::chrono_literals;

constexpr auto commit_interval = 1s;
/// A run this young has little to lose, and a sweep of short runs would spend its time waiting for the disk.
constexpr auto youth = 30s;
constexpr std::size_t most_queued_jobs = 1024;

/// The system's failures name the file already, and HDF5's do not.
RunError naming_file(const RunError& error, const JournaledFile& file) {
  const std::string name = file.path().string();
  if (std::string_view(error.what()).find(name) != std::string_view::npos) return error;
  return RunError("cannot add to " + name + ": " + error.what());
}

}  // namespace

OutputQueue::OutputQueue(JournaledFile& file, const ResultHeader& header, bool threaded) try
    : file_(file),
      durable_from_(Clock::now() + (file.blank() ? youth : 0s)),
      writer_(file, header),
      commit_due_(Clock::now() + (threaded ? 0s : commit_interval)) {
  if (threaded) thread_ = std::thread([this] { work(); });
} catch (const RunError& error) {
  throw naming_file(error, file);
}

OutputQueue::~OutputQueue() {
  try {
    if (has_posted_) commit();
  } catch (const std::exception&) {
    // The run is already failing, for this reason or an earlier one.
  }
  if (!thread_.joinable()) return;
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
  if (!thread_.joinable()) {
    if (!failure_) failure_ = perform(job);
    if (failure_) std::rethrow_exception(failure_);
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
  post([this](ResultWriter&) { commit_now(); });
  std::unique_lock held(mutex_);
  changed_.wait(held, [&] { return failure_ || jobs_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
  has_posted_ = false;
}

void OutputQueue::commit_now() {
  writer_.commit(durable());
  has_news_ = false;
  commit_due_ = Clock::now() + commit_interval;
}

std::exception_ptr OutputQueue::perform(const Job& job) {
  try {
    if (job) {
      has_news_ = true;
      job(writer_);
    }
    if (has_news_ && Clock::now() >= commit_due_ && !file_.has_readers()) commit_now();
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
