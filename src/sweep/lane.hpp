#pragma once

#include <string>

#include "engine/engine.hpp"

namespace carom::sweep {

/// Above this, a member keeps a whole GPU busy enough to run alone.
inline constexpr std::size_t largest_shared_member = 20'000;

/// Members of one size class that a process has to run.
struct Workload {
  std::size_t members = 0;
  std::size_t most_particles = 0;
  EngineKind engine = EngineKind::rounds;
};

/// What a process may use.
struct Resources {
  /// Empty if it may not use a GPU.
  std::string gpu;
  /// How many small members fit on that GPU at once.
  std::size_t gpu_slots = 0;
  bool cpu_allowed = true;
  std::size_t cores = 1;
  /// How many of the members fit in the host's memory at once.
  std::size_t members_in_memory = 1;
};

/// How a workload runs: this many members at once, each on such a device.
struct Lane {
  std::size_t width = 1;
  DeviceRequest device;
};

/// How many members of `each` bytes one rank may hold at once, if `sharers` ranks, numbered from 0, divide
/// `free_bytes`. Where there is no room for one each, the later ranks get none; the first always gets one.
std::size_t members_in_memory(std::size_t free_bytes, std::size_t each, int rank, int sharers);

/// The way that gives the most collisions a second.
Lane choose_lane(const Workload& workload, const Resources& resources);

}  // namespace carom::sweep
