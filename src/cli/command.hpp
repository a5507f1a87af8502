#pragma once

#include <memory>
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

/// A subcommand. To add one, derive from this in a file of its own and list its factory in main.cpp.
class Command {
 public:
  virtual ~Command() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;
  /// The targets are members of the command.
  virtual std::vector<Option> options() = 0;
  /// Returns the exit status. An `InputError` exits with 2, and any other exception with 1.
  virtual int run() = 0;
};

std::unique_ptr<Command> run_command();
std::unique_ptr<Command> sweep_command();
std::unique_ptr<Command> bench_command();
std::unique_ptr<Command> check_command();
std::unique_ptr<Command> info_command();
std::unique_ptr<Command> analyse_command();
std::unique_ptr<Command> export_command();
std::unique_ptr<Command> report_command();

}  // namespace carom::cli
