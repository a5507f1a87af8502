#pragma once

#include <optional>

#include "carom/simulation.hpp"
#include "engine/stopwatch.hpp"
#include "io/checkpoint.hpp"
#include "simulation/output_queue.hpp"

namespace carom {

/// A run's result and its checkpoints. Nothing is written before `create` or `reopen`.
class ResultFile {
 public:
  /// `config` and `summary` are the run's own, and must outlive this.
  ResultFile(const Config& config, const Summary& summary, const std::filesystem::path& path);
  ~ResultFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool is_open() const { return queue_.has_value(); }
  [[nodiscard]] std::int64_t stored_frames() const { return stored_frames_; }

  /// The checkpoint to go on from; nothing if the run starts from its beginning. Throws `InputError` if
  /// the result may not be written.
  std::optional<Checkpoint> find_checkpoint(const RunOptions& options);
  /// Replaces what was there.
  void create(const System& system, const RunOptions& options);
  /// Takes the result back to that checkpoint, whose stage is the last in the summary.
  void reopen(const System& system, const RunOptions& options, const StageLedger& ledger,
              std::vector<Table> tables);

  void post(OutputQueue::Job job, std::size_t bytes = 0) { queue_->post(std::move(job), bytes); }
  /// For a job that appends one frame.
  void post_frame(OutputQueue::Job job, std::size_t bytes);
  /// Stores the config, of whose stages the first `unchanged` are as before. The run is then unfinished.
  void store_config(std::size_t unchanged);
  /// Stores the last stage of the summary, with its tables.
  void store_results(std::vector<Table> tables);

  [[nodiscard]] bool checkpoint_is_due() const;
  /// Whether there are few stages, or the last checkpoint took a small part of the time since.
  [[nodiscard]] bool checkpoint_is_cheap() const;
  /// Takes a checkpoint of `stage` that lacks only its config and summary. It waits for `flush`, since a loop
  /// of short stages would spend its time on checkpoints.
  void hold_checkpoint(Checkpoint checkpoint, std::size_t stage);
  void commit() { queue_->commit(); }
  /// Commits the result, and writes the checkpoint that waits.
  void flush();

 private:
  void open_queue(const System& system, const RunOptions& options);
  [[nodiscard]] OutputQueue::Job results_job(std::vector<Table> tables) const;

  const Config& config_;
  const Summary& summary_;
  const std::filesystem::path path_;
  const CheckpointFiles checkpoints_;
  bool latest_is_unusable_ = false;
  std::size_t stored_stages_ = 0;
  std::int64_t stored_frames_ = 0;
  Stopwatch since_checkpoint_;
  double checkpoint_seconds_ = 0;
  std::optional<std::pair<Checkpoint, std::size_t>> held_;
  std::optional<JournaledFile> file_;
  std::optional<OutputQueue> queue_;
};

}  // namespace carom
