#pragma once

#include "carom/simulation.hpp"
#include "cli/command.hpp"

namespace carom::cli {

/// The arguments that `run`, `sweep`, `bench` and `check` share.
struct RunFlags {
  std::string config;
  std::vector<std::string> overrides;
  std::string output;
  bool force = false;
  bool resume = false;
  bool json = false;
  /// Empty unless given.
  std::string engine;
  std::string device = "auto";
  int threads = 0;
  int steps_per_launch = 0;

  /// CONFIG, --set, --json, --engine, --device, --threads and --steps-per-launch.
  std::vector<Option> options(bool config_required = true);
  /// Those, and --output, --force and --continue.
  std::vector<Option> options_with_output(const std::string& output_help);

  /// The config with its overrides. Logs its warnings.
  [[nodiscard]] Config load_config() const;
  /// With `log` set, and no stop flag or progress display. Throws `InputError` for flags that conflict.
  [[nodiscard]] RunOptions run_options() const;
};

}  // namespace carom::cli
