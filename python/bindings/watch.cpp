#include "watch.hpp"

#include <algorithm>
#include <future>
#include <mutex>

namespace carom::python {

struct Watch::Shared {
  std::atomic<bool> stop = false;
  std::mutex mutex;
  std::vector<std::pair<LogLevel, std::string>> messages;
  std::vector<RunProgress> progress;
};

nb::object to_text(std::string_view text) {
  PyObject* const decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

Watch::Watch(nb::handle tick, std::size_t runs) : tick_(tick), shared_(std::make_shared<Shared>()) {
  shared_->progress.resize(runs);
}

RunOptions Watch::hook(RunOptions options, std::size_t run) const {
  options.stop = &shared_->stop;
  options.log = [shared = shared_](LogLevel level, const std::string& message) {
    const std::scoped_lock held(shared->mutex);
    shared->messages.emplace_back(level, message);
  };
  options.progress = [shared = shared_, run](const RunProgress& progress) {
    const std::scoped_lock held(shared->mutex);
    shared->progress[run] = progress;
  };
  return options;
}

void Watch::report(bool is_over) const {
  decltype(Shared::messages) messages;
  RunProgress all;
  {
    const std::scoped_lock held(shared_->mutex);
    messages.swap(shared_->messages);
    const auto runs = static_cast<double>(shared_->progress.size());
    for (const RunProgress& one : shared_->progress) {
      if (all.stage.empty()) all.stage = one.stage;
      all.fraction += one.fraction / runs;
      all.time += one.time / runs;
      all.collisions += one.collisions;
      all.seconds = std::max(all.seconds, one.seconds);
    }
  }
  if (is_over && messages.empty()) return;
  nb::list texts;
  for (const auto& [level, text] : messages)
    texts.append(nb::make_tuple(level == LogLevel::warning, to_text(text)));
  if (is_over || all.stage.empty()) {
    tick_(texts, nb::none());
  } else {
    tick_(texts, nb::make_tuple(to_text(all.stage), all.fraction, all.time, all.collisions, all.seconds));
  }
}

void Watch::run(const std::function<void()>& work) const {
  std::future<void> done = std::async(std::launch::async, work);
  const auto ends_soon = [&] {
    const nb::gil_scoped_release unlocked;
    return done.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
  };
  try {
    while (!ends_soon()) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      report(false);
    }
  } catch (...) {
    shared_->stop = true;
    while (!ends_soon()) continue;
    throw;
  }
  report(true);
  done.get();
}

}  // namespace carom::python
