#include "simulation/scribe.hpp"

#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "base/of_this_process.hpp"

namespace carom {
namespace {

class Scribe {
 public:
  void write(const std::function<void()>& work, bool opens) {
    std::packaged_task<void()> task(std::cref(work));
    std::future<void> done = task.get_future();
    std::unique_lock lock(mutex_);
    if (!is_writing_) {
      std::thread(&Scribe::serve, this).detach();
      is_writing_ = true;
    }
    (opens ? openings_ : others_).push_back(std::move(task));
    lock.unlock();
    done.get();
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    while (!others_.empty() || !openings_.empty()) {
      auto& tasks = others_.empty() ? openings_ : others_;
      std::packaged_task<void()> task = std::move(tasks.front());
      tasks.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
    is_writing_ = false;
  }

  std::mutex mutex_;
  std::deque<std::packaged_task<void()>> openings_;
  std::deque<std::packaged_task<void()>> others_;
  bool is_writing_ = false;
};

}  // namespace

void write_in_turn(const std::function<void()>& work, bool opens) {
  of_this_process<Scribe>().write(work, opens);
}

}  // namespace carom
