#include <fmt/format.h>

#include "cli/console.hpp"
#include "cli/run_flags.hpp"
#include "cli/summary_text.hpp"
#include "simulation/output_path.hpp"

namespace carom::cli {

int run_command(const Parse& parse) {
  RunFlags flags;
  parse(flags.options_with_output("The result; by default the config's name with .h5md"));

  RunOptions run_options = flags.run_options();
  run_options.stop = &stop_on_signals();
  run_options.progress = show_progress;
  const Config config = flags.load_config();
  if (config.sweep) log(LogLevel::warning, "this is one run: only `carom sweep` uses [sweep]");
  if (flags.steps_per_launch > 0 && run_options.engine.kind != EngineKind::argmin) {
    log(LogLevel::warning, "--steps-per-launch has no effect without --engine argmin");
  }

  const Summary summary = simulate(config, run_options);
  clear_progress();
  const std::filesystem::path result = output_path(config, run_options);
  fmt::print("{}", flags.json ? to_json(summary) + "\n" : summary_text(summary, config, result));
  if (summary.finished) {
    log(LogLevel::info, "the result is in " + result.string());
    return exit_done;
  }
  log(LogLevel::warning, summary.stages.empty()
                             ? "stopped during set-up; nothing was written"
                             : "stopped early, with a checkpoint: run again with --continue to finish");
  return exit_stopped;
}

}  // namespace carom::cli
