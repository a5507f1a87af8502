#pragma once

#include "carom/measure/measurements.hpp"
#include "io/checkpoint.hpp"
#include "io/result_reader.hpp"
#include "simulation/output_queue.hpp"
#include "simulation/stage_plan.hpp"

namespace carom {

/// What the stages of one run share.
struct Run {
  using Clock = std::chrono::steady_clock;

  const Config& config;
  const RunOptions& options;
  std::shared_ptr<Device> device;
  OutputQueue& output;
  CheckpointFiles checkpoints;
  /// Of the finished stages. The one after them is the one to run.
  Summary summary;
  std::int64_t stored_frames = 0;
  Clock::time_point last_checkpoint = Clock::now();
};

/// The checkpoint's particles, with the box and radii at the start of its stage.
System starting_system_of(const Checkpoint& checkpoint);

/// The checkpoint's moment, as a frame would show it.
StoredFrame frame_of(const Checkpoint& checkpoint);

/// One stage: its engine, schedules, measurements and checkpoints.
class StageRun {
 public:
  StageRun(Run& run, System start);
  /// Also takes the result back to where it stood at the checkpoint.
  StageRun(Run& run, System start, Checkpoint&& checkpoint);

  /// Adds the stage to the run's summary, and returns the particles at its end; or nothing, if it was asked
  /// to stop and has written a checkpoint. Throws `RunError`, with the last frame stored, if it falls short.
  std::optional<System> complete();

 private:
  StageRun(Run& run, System&& start, const State& state);

  /// The outcome, if the stage is at its end.
  [[nodiscard]] std::optional<Outcome> end_reached() const;
  [[nodiscard]] double next_frame_time() const;
  [[nodiscard]] double shrinkage() const;
  [[nodiscard]] BlockMark mark();
  [[nodiscard]] double seconds() const;

  void take_samples();
  Outcome advance();
  void rewind_result();
  void store_snapshot();
  /// `frame` holds what differs from `start_`: a box, unwrapped positions, velocities and perhaps radii.
  void store_frame(System frame);
  void store_events();
  /// The summary and the tables, as far as the stage has come.
  std::pair<StageSummary, std::vector<Table>> results(const Totals& totals, double run_seconds);
  [[nodiscard]] OutputQueue::Job results_job(Summary whole, std::vector<Table> tables) const;
  /// Borrows the state, which may be too large to copy.
  void write_checkpoint(State& state);
  /// The summary of the run so far, and the job that stores it with the tables.
  std::pair<Summary, OutputQueue::Job> results_so_far();
  /// Stores those, writes a checkpoint, and returns the summary.
  Summary save_progress();
  void show_progress() const;
  System finish(Outcome outcome);

  Run& run_;
  const std::size_t index_;
  const StageConfig& stage_;
  /// Its box, radii, masses and species are those at the stage's start. Queued frames share it.
  const std::shared_ptr<const System> start_;
  const Physics physics_;
  const Stop stop_;
  Engine engine_;
  Measurements measurements_;
  StageLedger ledger_;
  const Run::Clock::time_point began_ = Run::Clock::now();
};

}  // namespace carom
