#include "workers.hpp"

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "base/of_this_process.hpp"

namespace carom::python {
namespace {

class Workers {
 public:
  std::future<void> start(const std::function<void()>& work) {
    std::packaged_task<void()> task(work);
    std::future<void> done = task.get_future();
    std::unique_lock lock(mutex_);
    if (tasks_.size() >= idle_) {
      std::thread(&Workers::serve, this).detach();
      ++idle_;
    }
    tasks_.push_back(std::move(task));
    lock.unlock();
    has_task_.notify_one();
    return done;
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    while (has_task_.wait_for(lock, std::chrono::seconds(1), [this] { return !tasks_.empty(); })) {
      std::packaged_task<void()> task = std::move(tasks_.back());
      tasks_.pop_back();
      --idle_;
      lock.unlock();
      task();
      lock.lock();
      ++idle_;
    }
    --idle_;
  }

  std::mutex mutex_;
  std::condition_variable has_task_;
  std::vector<std::packaged_task<void()>> tasks_;
  /// The threads without a task. There are never more tasks waiting.
  std::size_t idle_ = 0;
};

}  // namespace

void run_at_once(std::span<const std::function<void()>> tasks) {
  // Even if a thread cannot be started, those that were still use the caller's variables.
  struct Started : std::vector<std::future<void>> {
    ~Started() {
      for (const std::future<void>& done : *this) done.wait();
    }
  } started;
  started.reserve(tasks.size());
  for (const std::function<void()>& task : tasks) started.push_back(of_this_process<Workers>().start(task));
}

}  // namespace carom::python
