#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "carom/summary.hpp"
#include "dynamics/state.hpp"
#include "engine/stage_kind.hpp"
#include "io/disk_file.hpp"

namespace carom {

inline constexpr std::uint64_t checkpoint_format = 2;

/// The integrals at one boundary between the blocks over which a stage is averaged.
struct BlockMark {
  double time = 0;
  /// The factor by which the output's lengths are smaller than the engine's.
  double shrinkage = 1;
  Integrals integrals;
  /// If the box deforms or has a piston.
  Vec3 length{};
  VolumeIntegrals by_volume{};
};

/// The motion of the centre of mass, along the axes that keep their momentum.
struct DriftLedger {
  /// At the stage's start.
  Vec3 velocity;
  double thermal_at_mark = 0;
};

/// Samples of the sum of m v (x) v about the mean flow.
struct HeatSamples {
  double first_interval = 0;
  double next_time = 0;
  /// The latest one, and the time integral up to it.
  double time = 0;
  Tensor latest{};
  Tensor integral{};
};

/// What tells whether a stage can still reach its end.
struct Prospects {
  /// At the start of the stretch that is being watched. Halts are swaps, tests of `stop`, frames and samples.
  double time = 0;
  EventCounts counts{};
  std::int64_t halts = 0;
  /// The most solid particles that a test of `stop` has found, and the number of tests up to then.
  std::int64_t most_solid = 0;
  std::int64_t tests_at_record = 0;
};

/// Counts the changes to the rules by which a stage runs and is averaged. simulation/corrections.hpp takes a
/// stored stage from one to the next.
inline constexpr std::int64_t rules_revision = 1;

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
  /// `block_length` apart. The first is at 0, unless the averages have begun anew.
  std::vector<BlockMark> marks;
  /// Empty if no axis keeps its momentum, and in checkpoints of format 1.
  std::optional<DriftLedger> drift{};
  /// The sum of those terms of `start_energy` that are negative.
  double start_binding = 0;
  Prospects prospects{};
  /// How often the stage's `stop` has been tested, and nonzero once it has been met.
  std::int64_t stop_tests = 0;
  std::int64_t has_met_stop = 0;
  /// 0 if the stage began in a program that did not add up the energy put in and dissipated.
  std::int64_t has_energy_budget = 0;
  StartFlow start_flow{};
  HeatSamples heat{};
  std::int64_t revision = 0;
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
  /// As at the start of the stage.
  Swings swings{};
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
