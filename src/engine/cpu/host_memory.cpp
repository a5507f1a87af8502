#include "engine/cpu/host_memory.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <sstream>
#include <vector>

namespace carom::cpu {
namespace {

namespace fs = std::filesystem;

/// Where one version of control groups keeps its figures.
struct GroupFiles {
  const char* controller;
  const char* limit;
  const char* usage;
  /// Before the names of the fields in memory.stat.
  std::string prefix;
};

std::size_t number_in(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); }

/// The folders of this process's control group and of those above it, any of which may hold a limit. The
/// first version of control groups has a tree for each controller, and the second has one, named "".
std::vector<fs::path> group_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      folders.push_back(root / "sys/fs/cgroup" / controller / group);
      if (group.empty()) break;
    }
  }
  return folders;
}

std::size_t room_in_groups(const fs::path& root, const GroupFiles& files) {
  std::size_t room = std::numeric_limits<std::size_t>::max();
  for (const fs::path& folder : group_folders(root, files.controller)) {
    // Without a limit the file is missing, says "max", or holds nearly 2^63.
    const std::size_t limit = number_in(status_field(folder / files.limit, ""));
    if (limit == 0 || limit >> 62 != 0) continue;
    // Cached files count as used, but are dropped when memory is needed.
    const std::size_t cache = number_in(status_field(folder / "memory.stat", files.prefix + "active_file")) +
                              number_in(status_field(folder / "memory.stat", files.prefix + "inactive_file"));
    const std::size_t usage = number_in(status_field(folder / files.usage, ""));
    room = std::min(room, limit - std::min(limit, usage - std::min(usage, cache)));
  }
  return room;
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
  return std::min(
      {1024 * number_in(status_field(root / "proc/meminfo", "MemAvailable")),
       room_in_groups(root, {"memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}),
       room_in_groups(root, {"", "memory.max", "memory.current", ""})});
}

int core_quota(const fs::path& root) {
  double cores = std::numeric_limits<int>::max();
  // The processor time that a group may take in each period, then the period. No limit reads "max" or -1.
  const auto heed = [&](const std::string& times) {
    double quota = 0;
    double period = 0;
    if (std::istringstream(times) >> quota >> period && quota > 0)
      cores = std::min(cores, std::ceil(quota / period));
  };
  for (const fs::path& folder : group_folders(root, "")) heed(status_field(folder / "cpu.max", ""));
  for (const fs::path& folder : group_folders(root, "cpu"))
    heed(status_field(folder / "cpu.cfs_quota_us", "") + " " +
         status_field(folder / "cpu.cfs_period_us", ""));
  return static_cast<int>(cores);
}

}  // namespace carom::cpu
