#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace carom::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_refused = 2;
inline constexpr int exit_stopped = 3;

/// One argument of a command. Commands describe theirs as data, so that only main.cpp compiles the parser.
struct Option {
  /// "--output" or "-o,--output"; without dashes, a positional argument.
  std::string names;
  std::string help;
  /// A bool is a flag, an int must be positive, and a vector takes one value each time the option is given.
  std::variant<bool*, int*, std::string*, std::vector<std::string>*> target;
  /// What the help calls the value, such as "FILE".
  std::string value_name = {};
  bool required = false;
  /// Whether a vector also takes the words that follow its value.
  bool takes_several = false;
};

/// Reads the command line into the options' targets. It throws if the line is wrong, or asks for help.
using Parse = std::function<void(const std::vector<Option>&)>;

// Each subcommand calls `parse` first, and returns the exit status. An `InputError` exits with 2, and any
// other exception with 1. To add one, write it in a file of its own and list it in main.cpp.

int run_command(const Parse& parse);
int sweep_command(const Parse& parse);
int bench_command(const Parse& parse);
int check_command(const Parse& parse);
int info_command(const Parse& parse);
int analyse_command(const Parse& parse);
int export_command(const Parse& parse);
int report_command(const Parse& parse);

}  // namespace carom::cli
