#pragma once

#include "carom/simulation.hpp"
#include "setup/build_system.hpp"

namespace carom {

/// Such as "1.5 GB".
std::string size_text(double bytes);

/// About how many bytes a run holds at its peak.
struct MemoryNeeds {
  std::size_t device = 0;
  /// Beside the device's share, even if the device is the CPU.
  std::size_t host = 0;
};

MemoryNeeds memory_needs(const Config& config, const SystemOutline& outline, const EngineOptions& options);

/// Throws `InputError`, with the need and what is free, if the run does not fit.
void require_memory(const Config& config, const SystemOutline& outline, const Device& device,
                    const EngineOptions& options);

/// About how many bytes a run stores.
struct DiskNeeds {
  double frames = 0;
  double frame_bytes = 0;
  double log_bytes = 0;
  /// Two are kept, and a third is written beside them.
  double checkpoint_bytes = 0;
  /// False if a stage's length cannot be foreseen, and its frames and log are missing from the above.
  bool complete = true;

  [[nodiscard]] double total() const { return frames * frame_bytes + log_bytes + 3 * checkpoint_bytes; }
};

DiskNeeds disk_needs(const Config& config, const SystemOutline& outline);

/// The host's memory that the program takes beside `memory_needs`: its code, and what may wait for a slow
/// disk.
std::size_t process_bytes(const DiskNeeds& disk);

/// A warning if the output's disk has less room than that; else empty.
std::string disk_shortage(const DiskNeeds& needs, const std::filesystem::path& output);

/// A warning for each measurement whose schedule is so dense that its stage could hardly finish.
std::vector<std::string> schedule_warnings(const Config& config, const SystemOutline& outline);

}  // namespace carom
