#include <fmt/format.h>

#include <cstdio>

#include "bench/benchmark.hpp"
#include "carom/errors.hpp"
#include "cli/console.hpp"
#include "cli/run_flags.hpp"

namespace carom::cli {

int bench_command(const Parse& parse) {
  RunFlags flags;
  int repeats = 3;
  bool waits = false;
  std::vector<Option> all = flags.options(false);
  all.push_back({"--repeat", "How often to run the stage; by default 3", &repeats, "N"});
  all.push_back({"--wait", "Set the config up, then wait for stdin to close before timing it", &waits});
  parse(all);

  const RunOptions run_options = flags.run_options();
  const auto print = [&](const auto& results) {
    fmt::print("{}", flags.json ? bench::to_json(results) : bench::to_text(results));
  };
  if (flags.config.empty()) {
    if (waits) throw InputError("--wait needs a config");
    print(bench::ladder(flags.overrides, run_options, flags.engine.empty(), repeats));
  } else {
    const bench::Course course(flags.load_config(), run_options);
    if (waits) {
      log(LogLevel::info, "waiting for stdin to close");
      while (std::getchar() != EOF) {
      }
    }
    print(bench::measure(course, run_options, repeats));
  }
  return exit_done;
}

}  // namespace carom::cli
