#pragma once

#include <nanobind/nanobind.h>

#include <memory>

#include "carom/simulation.hpp"

namespace carom::python {

namespace nb = nanobind;

/// Does one call's work on a thread of its own, while the caller waits without the GIL. Only the caller ever
/// touches Python. OpenMP's threads end with the work, so the process can be forked between calls.
class Watch {
 public:
  /// `tick(messages, progress)` is called now and then, and at the end if messages are left. `runs` is the
  /// number of simulations whose progress is added up.
  explicit Watch(nb::handle tick, std::size_t runs = 1);

  /// The options with this call's stop flag and callbacks, which stay valid after it.
  [[nodiscard]] RunOptions hook(RunOptions options, std::size_t run = 0) const;

  /// Passes on what `work` throws. If a signal handler or `tick` raises an exception, this sets the stop
  /// flag, waits for `work` to end, and passes that on instead.
  void run(const std::function<void()>& work) const;

 private:
  struct Shared;
  void report(bool is_over) const;

  nb::handle tick_;
  std::shared_ptr<Shared> shared_;
};

/// A message may quote a file that is not UTF-8.
nb::object to_text(std::string_view text);

}  // namespace carom::python
