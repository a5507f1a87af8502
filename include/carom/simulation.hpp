#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <string>

#include "carom/config.hpp"
#include "carom/engine.hpp"
#include "carom/summary.hpp"

namespace carom {

/// What to do if the output exists.
enum class IfExists { refuse, overwrite, resume };

enum class LogLevel { info, warning };

/// Where a run stands, for a progress display.
struct RunProgress {
  std::string stage;
  /// Of the stage, from 0 to 1.
  double fraction = 0;
  double time = 0;
  std::int64_t collisions = 0;
  /// Wall-clock time spent in the stage.
  double seconds = 0;
};

/// How to run. None of it changes the trajectory or the averages.
struct RunOptions {
  /// The result file; empty takes the config's.
  std::filesystem::path output;
  IfExists if_exists = IfExists::refuse;
  EngineOptions engine;
  /// With `shared` set the run also writes its result without a thread of its own.
  DeviceRequest device;
  /// Set the flag, from any thread or a signal handler, and the run writes a checkpoint and returns.
  const std::atomic<bool>* stop = nullptr;
  /// Both are called on the thread that runs. Without them the run is silent.
  std::function<void(LogLevel, const std::string&)> log;
  std::function<void(const RunProgress&)> progress;
};

/// Runs every stage, and writes the result and its checkpoints. Any number of threads may call this at once,
/// each with its own output; a run keeps one file open.
///
/// Throws `InputError` before anything is written, or `RunError` with what was stored left readable.
Summary simulate(const Config& config, const RunOptions& options = {});

}  // namespace carom
