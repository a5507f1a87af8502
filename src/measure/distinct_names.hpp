#pragma once

#include <map>
#include <string>
#include <vector>

namespace carom {

/// Names that are made from users' text can coincide. The first keeps its name, and later ones get "_2", "_3"
/// and so on, skipping those that are in use.
inline std::vector<std::string> distinct_names(std::vector<std::string> names) {
  // The last number tried for each name; 0 before its first turn.
  std::map<std::string, int> numbers;
  for (const std::string& name : names) numbers[name] = 0;
  for (std::string& name : names) {
    int& number = numbers[name];
    if (++number == 1) continue;
    while (!numbers.emplace(name + '_' + std::to_string(number), 1).second) ++number;
    name += '_' + std::to_string(number);
  }
  return names;
}

}  // namespace carom
