#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <span>

#include "carom/errors.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"

namespace carom::cli {
namespace {

struct Listing {
  const char* name;
  int (*run)(const Parse&);
  const char* description;
};

/// In the order of the help.
constexpr Listing listings[] = {
    {"run", run_command, "Run a config, and write its result"},
    {"sweep", sweep_command, "Run every combination of the config's swept values, times its replicas"},
    {"bench", bench_command, "Time the phases of a config's last stage, or with no config a ladder of sizes"},
    {"check", check_command, "Validate a config, and show its system and the memory and disk that it needs"},
    {"info", info_command, "Show what a result, a start file or a size table holds"},
    {"analyse", analyse_command, "Measure the frames of a result or a start file"},
    {"export", export_command, "Write frames, a measurement or the collision log as text"},
    {"report", report_command, "Make one self-contained HTML page of a run, a sweep or a benchmark"},
};

CLI::Option* add(CLI::App& app, const Option& option, bool& flag) {
  return app.add_flag(option.names, flag, option.help);
}

CLI::Option* add(CLI::App& app, const Option& option, int& number) {
  return app.add_option(option.names, number, option.help)
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
}

CLI::Option* add(CLI::App& app, const Option& option, std::string& text) {
  return app.add_option(option.names, text, option.help);
}

CLI::Option* add(CLI::App& app, const Option& option, std::vector<std::string>& texts) {
  return app.add_option(option.names, texts, option.help)->allow_extra_args(option.takes_several);
}

int dispatch(int count, char** words) {
  CLI::App app("Exact parallel event-driven dynamics of hard spheres and disks", "carom");
  app.set_version_flag("--version", "carom " CAROM_VERSION);
  app.require_subcommand(0, 1);
  for (const Listing& listing : listings) app.add_subcommand(listing.name, listing.description);
  try {
    for (const std::string_view word : std::span(words, count).subspan(1)) {
      const Listing* chosen = std::ranges::find(listings, word, &Listing::name);
      if (chosen == std::end(listings)) continue;
      return chosen->run([&](const std::vector<Option>& options) {
        CLI::App& parser = *app.get_subcommand(chosen->name);
        for (const Option& option : options) {
          std::visit([&](auto* target) { return add(parser, option, *target); }, option.target)
              ->type_name(option.value_name)
              ->required(option.required);
        }
        app.parse(count, words);
      });
    }
    app.parse(count, words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_done : exit_refused;
  }
  std::fputs(app.help().c_str(), stderr);
  return exit_refused;
}

}  // namespace
}  // namespace carom::cli

int main(int count, char** words) {
  using namespace carom::cli;
  // A file size limit should fail a write, with a message, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = dispatch(count, words);
    if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot print");
    return status;
  } catch (const carom::InputError& error) {
    log_error(error.what());
    return exit_refused;
  } catch (const std::bad_alloc&) {
    log_error("out of memory");
  } catch (const std::exception& error) {
    log_error(error.what());
  }
  return exit_failed;
}
