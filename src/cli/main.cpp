#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>

#include "carom/errors.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"

namespace carom::cli {
namespace {

/// In the order of the help.
constexpr std::array factories{
    run_command,  sweep_command,   bench_command,  check_command,
    info_command, analyse_command, export_command, report_command,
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
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto factory : factories) {
    Command& command = *commands.emplace_back(factory());
    CLI::App& parser = *app.add_subcommand(command.name(), command.description());
    for (const Option& option : command.options()) {
      std::visit([&](auto* target) { return add(parser, option, *target); }, option.target)
          ->type_name(option.value_name)
          ->required(option.required);
    }
  }
  try {
    app.parse(count, words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_done : exit_refused;
  }
  for (const auto& command : commands) {
    if (app.got_subcommand(command->name())) return command->run();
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
