#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "carom/state.hpp"
#include "carom/summary.hpp"
#include "io/disk_file.hpp"

namespace carom {

inline constexpr std::uint64_t checkpoint_format = 2;

/// The integrals at one boundary between the blocks over which a stage is averaged.
struct BlockMark {
  double time = 0;
  /// The factor by which the output's lengths are smaller than the engine's.
  double shrinkage = 1;
  Integrals integrals;
  /// If the volume changes other than by growth: the sides of the box, and `Totals::volume_integral`.
  Vec3 length{};
  double volume_integral = 0;
};

/// The motion of the centre of mass, where momentum is conserved.
struct DriftLedger {
  Vec3 velocity;
  Tensor carried{};
  double last_lap_compressibility = 0;
  double thermal_at_mark = 0;
};

/// How far a stage's output and averages have come.
struct StageLedger {
  double seconds = 0;
  double start_energy = 0;
  /// The index, in the stage's schedule, of the next frame.
  std::int64_t next_frame = 0;
  /// The result's frames, of every stage, and this stage's logged events.
  std::int64_t stored_frames = 0;
  std::int64_t stored_events = 0;
  double block_length = 0;
  /// At 0, `block_length`, twice that, and so on.
  std::vector<BlockMark> marks;
  /// Checkpoints of format 1 have none.
  std::optional<DriftLedger> drift{};
  /// The sum of those terms of `start_energy` that are negative.
  double start_binding = 0;
  /// At the end of the last block that had a collision. Kept only if there are step events.
  EventCounts at_last_collision{};
  /// How often the stage's `stop` has been tested, and nonzero once it has been met.
  std::int64_t stop_tests = 0;
  std::int64_t has_met_stop = 0;
  /// 0 if the stage began in a program that did not add up the energy put in and dissipated.
  std::int64_t has_energy_budget = 0;
};

/// All that the rest of a run depends on. checkpoint_sections.hpp lists what is stored of it.
struct Checkpoint {
  /// Resolved.
  std::string config;
  /// Of the finished stages. The one after them is running.
  Summary summary;
  StageLedger ledger;
  /// `Measurements::save`.
  std::vector<std::uint64_t> measurements;
  std::vector<std::string> species_names;
  std::vector<std::int32_t> species;
  State state;
  /// Those of the system, through a stage that is smooth and so leaves them alone.
  std::vector<Vec3> idle_spins;
};

/// Hands the checkpoint's bytes to `sink`, piece by piece.
void encode_checkpoint(const Checkpoint& checkpoint, const std::function<void(Bytes)>& sink);
/// Throws `RunError`, with the reason, for damaged bytes, and `InputError` for a newer format or for a
/// section that matters and is unknown.
Checkpoint decode_checkpoint(Bytes bytes, const std::string& name);

/// The checkpoint files of one result.
struct CheckpointFiles {
  explicit CheckpointFiles(const std::filesystem::path& result);

  /// Atomically; the latest becomes the previous one. With `durable`, waits for the disk.
  void write(const Checkpoint& checkpoint, bool durable) const;
  void remove() const;

  std::filesystem::path latest;
  std::filesystem::path previous;
  std::filesystem::path partial;
};

/// Throws as `decode_checkpoint` does, and `InputError` if the file cannot be read, which is no sign of
/// damage.
Checkpoint read_checkpoint(const std::filesystem::path& path);

}  // namespace carom
