#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace carom {

/// How a file was read, for the log and for `info` and `check`. The texts leave the file's name to the
/// caller.
struct Account {
  struct Column {
    /// As in the file, cut short and without control characters.
    std::string name;
    /// Such as "radius", "x, y, z" or "not used".
    std::string use;
  };
  std::vector<Column> columns;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;

  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) {
    warnings.push_back(fmt::format(format, std::forward<Args>(args)...));
  }
};

}  // namespace carom
