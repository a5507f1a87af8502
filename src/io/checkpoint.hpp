#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "actions/free_energy.hpp"
#include "actions/stop.hpp"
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
  /// For drift velocities: the mean position of each species. It is infinite for one with no mobile
  /// particles.
  std::vector<Vec3> centres{};
  /// For the swim pressure: the sum of `Swimmer::work`.
  std::optional<double> swim_work{};
};

constexpr auto sections_of(const BlockMark*) {
  return std::tuple{Section("time", &BlockMark::time),           Section("shrinkage", &BlockMark::shrinkage),
                    Section("integrals", &BlockMark::integrals), Section("length", &BlockMark::length),
                    Section("by_volume", &BlockMark::by_volume), Section("centres", &BlockMark::centres),
                    Section("swim_work", &BlockMark::swim_work)};
}

/// The motion of the centre of mass, along the axes that keep their momentum.
struct DriftLedger {
  /// At the stage's start.
  Vec3 velocity;
  double thermal_at_mark = 0;
};

constexpr auto sections_of(const DriftLedger*) {
  return std::tuple{Section("velocity", &DriftLedger::velocity),
                    Section("thermal_at_mark", &DriftLedger::thermal_at_mark)};
}

/// Samples of the sum of m v (x) v about the mean flow.
struct HeatSamples {
  double first_interval = 0;
  double next_time = 0;
  /// The latest one, and the time integral up to it.
  double time = 0;
  Tensor latest{};
  Tensor integral{};
};

constexpr auto sections_of(const HeatSamples*) {
  return std::tuple{Section("first_interval", &HeatSamples::first_interval),
                    Section("next_time", &HeatSamples::next_time), Section("time", &HeatSamples::time),
                    Section("latest", &HeatSamples::latest), Section("integral", &HeatSamples::integral)};
}

/// What tells whether a stage can still reach its end.
struct Prospects {
  /// At the start of the stretch that is being watched. Halts are swaps, tests of `stop`, frames and samples.
  double time = 0;
  EventCounts counts{};
  std::int64_t halts = 0;
  SolidRecord solid{};
};

constexpr auto sections_of(const Prospects*) {
  return std::tuple{Section("time", &Prospects::time), Section("counts", &Prospects::counts),
                    Section("halts", &Prospects::halts), Sections(&Prospects::solid)};
}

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
  StopLedger stop{};
  /// 0 if the stage began in a program that did not add up the energy put in and dissipated.
  std::int64_t has_energy_budget = 0;
  StartFlow start_flow{};
  HeatSamples heat{};
  std::int64_t revision = 0;
  FreeEnergyLedger free_energy{};
  /// 0 if the averages began in a program that did not add up the energy by surface.
  std::int64_t has_wall_heat = 0;
};

constexpr auto sections_of(const StageLedger*) {
  return std::tuple{Section("note_seconds", &StageLedger::seconds),
                    Section("start_energy", &StageLedger::start_energy),
                    Section("next_frame", &StageLedger::next_frame),
                    Section("stored_frames", &StageLedger::stored_frames),
                    Section("stored_events", &StageLedger::stored_events),
                    Section("block_length", &StageLedger::block_length),
                    Section("marks", &StageLedger::marks),
                    Section("drift", &StageLedger::drift),
                    Section("start_binding", &StageLedger::start_binding),
                    Section("prospects", &StageLedger::prospects),
                    Sections(&StageLedger::stop),
                    Section("has_energy_budget", &StageLedger::has_energy_budget),

                    Section("start_flow", &StageLedger::start_flow),
                    Section("heat", &StageLedger::heat),
                    Section("note_revision", &StageLedger::revision),
                    Section("free_energy", &StageLedger::free_energy),
                    Section("note_has_wall_heat", &StageLedger::has_wall_heat)};
}

/// All that the rest of a run depends on. checkpoint_sections.hpp names its sections.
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
  /// As `idle_spins`, through a stage that is not active.
  std::vector<Vec3> idle_directions{};
  /// From the finished stages.
  Handovers handovers{};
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
