#include "sweep/sweep.hpp"

#include <fmt/format.h>

#include "cli/console.hpp"
#include "cli/run_flags.hpp"
#include "report/pages.hpp"
#include "simulation/stage_plan.hpp"

namespace carom::cli {

int sweep_command(const Parse& parse) {
  // Not the empty text, which a script gives by mistake when its variable is unset.
  constexpr const char* unshared = "none";
  RunFlags flags;
  std::string task = unshared;
  std::vector<Option> all =
      flags.options_with_output("The folder for the results; by default the config's name");
  all.push_back({"--task", "Do one share of the members, for a job array", &task, "I/COUNT"});
  parse(all);

  sweep::restart_without_thread_binding();
  const auto share = task == unshared ? std::nullopt : std::optional(sweep::Share::parse(task));
  RunOptions run_options = flags.run_options();
  run_options.stop = &stop_on_signals();
  run_options.progress = show_progress;
  std::optional<sweep::SweepResult> result;
  try {
    result = sweep::run_sweep(flags.load_config(), share, run_options);
  } catch (const SetupStopped&) {
    log(LogLevel::warning, "stopped during set-up, before any member ran");
    return exit_stopped;
  }
  if (!result) return exit_done;

  clear_progress();
  const auto [members, finished, failed] = result->counts;
  if (flags.json) {
    fmt::print("{}", result->tables.json);
  } else {
    fmt::print("{}\n{} of {} members finished: {:.3g} collisions in {:.2f} s, {:.3g} a second, on {}\n",
               report::sweep_text(result->tables.json, result->folder), finished, members,
               static_cast<double>(result->effort.collisions), result->effort.seconds, result->effort.rate(),
               result->effort.device);
    fmt::print("Results are in {}\n", (result->folder / "results.csv").string());
  }
  if (failed > 0) log_error(fmt::format("{} of {} members failed", failed, members));
  if (finished + failed < members) {
    log(LogLevel::warning,
        "stopped early; run the same command with --continue to finish, and to get the averaged curves");
    return exit_stopped;
  }
  return failed > 0 ? exit_failed : exit_done;
}

}  // namespace carom::cli
