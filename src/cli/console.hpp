#pragma once

#include <atomic>
#include <string>

#include "carom/simulation.hpp"

namespace carom::cli {

/// One line on stderr. Any thread may call these.
void log(LogLevel level, const std::string& message);
void log_error(const std::string& message);

/// Draws a bar on a terminal, and otherwise logs a line now and then.
void show_progress(const RunProgress& progress);
/// Removes the bar, before results are printed.
void clear_progress();

/// Catches SIGINT, SIGTERM and SIGUSR1 from now on, and returns the flag that they set.
const std::atomic<bool>& stop_on_signals();

}  // namespace carom::cli
