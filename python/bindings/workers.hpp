#pragma once

#include <functional>
#include <span>

namespace carom::python {

/// Runs each task on a thread of its own, and waits for all. None may throw. The threads wait a second for
/// another call, since starting hundreds takes as long as a short stage.
void run_at_once(std::span<const std::function<void()>> tasks);

}  // namespace carom::python
