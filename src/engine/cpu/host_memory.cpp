#include "engine/cpu/host_memory.hpp"

#include <algorithm>
#include <fstream>
#include <limits>

namespace carom::cpu {
namespace {

namespace fs = std::filesystem;

/// Where one version of control groups keeps its figures.
struct GroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  /// Before the names of the fields in memory.stat.
  std::string prefix;
};

std::size_t number_in(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); }

/// The least room in a group and in those above it, any of which may hold the limit.
std::size_t room_in_groups(const fs::path& root, const GroupFiles& files, fs::path group) {
  std::size_t room = std::numeric_limits<std::size_t>::max();
  for (;; group = group.parent_path()) {
    const fs::path folder = root / files.mount / group;
    // Without a limit the file is missing, or says "max".
    if (const std::size_t limit = number_in(status_field(folder / files.limit, "")); limit > 0) {
      // Cached files count as used, but are dropped when memory is needed.
      const std::size_t cache =
          number_in(status_field(folder / "memory.stat", files.prefix + "active_file")) +
          number_in(status_field(folder / "memory.stat", files.prefix + "inactive_file"));
      const std::size_t usage = number_in(status_field(folder / files.usage, ""));
      room = std::min(room, limit - std::min(limit, usage - std::min(usage, cache)));
    }
    if (group.empty()) return room;
  }
}

}  // namespace

std::string status_field(const fs::path& file, std::string_view name) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(name)) return line.erase(0, line.find_first_not_of(" \t:", name.size()));
  }
  return "";
}

std::size_t available_memory(const fs::path& root) {
  const GroupFiles first_version{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                                 "total_"};
  const GroupFiles second_version{"sys/fs/cgroup", "memory.max", "memory.current", ""};
  std::size_t room = 1024 * number_in(status_field(root / "proc/meminfo", "MemAvailable"));
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (!controllers.empty() && controllers != "memory") continue;
    room = std::min(room, room_in_groups(root, controllers.empty() ? second_version : first_version,
                                         fs::path(group).relative_path()));
  }
  return room;
}

}  // namespace carom::cpu
