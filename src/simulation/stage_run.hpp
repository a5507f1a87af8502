#pragma once

#include "engine/stopwatch.hpp"
#include "io/result_reader.hpp"
#include "measure/measurements.hpp"
#include "simulation/corrections.hpp"
#include "simulation/heat_account.hpp"
#include "simulation/prospects.hpp"
#include "simulation/result_file.hpp"
#include "simulation/stage_end.hpp"
#include "simulation/stage_plan.hpp"
#include "simulation/thermodynamics.hpp"

namespace carom {

/// What the stages of one run share.
struct Run {
  Config config;
  RunOptions options;
  /// Of the stages that have ended, and of an open one as far as it was last reported.
  Summary summary;
  /// Of the stages' random numbers: the config's, or `seed_for_start`.
  std::uint64_t seed = 0;
  /// Sums over the stages that have ended.
  double earlier_time = 0;
  std::int64_t earlier_collisions = 0;
  Handovers handovers;
  std::shared_ptr<Device> device;
  /// Each stage restarts it, which keeps its memory and tuning.
  std::optional<Engine> engine;
  std::optional<ResultFile> file;
};

/// The particles at one moment, and the digest of their flights.
struct Moment {
  std::shared_ptr<const System> system;
  std::string digest;
};

/// One stage: its schedules, measurements and checkpoints.
class StageRun {
 public:
  /// How far `go_on` came.
  struct Report {
    StageResult result;
    /// Set if the stage has ended.
    std::optional<Moment> end;
    /// Why it fell short; empty if it did not.
    std::string failure;
  };

  /// Both write nothing. `index` is the stage's in the config.
  StageRun(Run& run, std::size_t index, const std::shared_ptr<const System>& start);
  StageRun(Run& run, std::size_t index, std::shared_ptr<const System> start, const Checkpoint& checkpoint,
           const Corrections& corrections);
  StageRun(const StageRun&) = delete;
  StageRun& operator=(const StageRun&) = delete;

  /// Runs until the stage ends or `stop` is set, and puts it into the run's summary and file. A stop leaves a
  /// checkpoint. So does the end of the last stage, at once unless `may_hold_checkpoint`.
  Report go_on(const std::atomic<bool>* stop, bool may_hold_checkpoint);
  [[nodiscard]] bool is_at_end() const { return end_reached().has_value(); }
  /// For a stage that ended under earlier rules: it keeps this summary, its stored tables and its checkpoint.
  void keep_as_stored(StageSummary summary) { as_stored_ = std::move(summary); }
  /// Moves the stage's end, in the config too, to the present moment.
  void cut_short();

  /// Puts the stage as it stands into the run's summary.
  StageResult report_so_far();
  /// Stores that, with a checkpoint.
  StageResult save_progress();
  /// All but its config and summary.
  [[nodiscard]] Checkpoint checkpoint(State state) const;
  [[nodiscard]] Moment present();
  [[nodiscard]] const std::shared_ptr<const System>& start() const { return start_; }

 private:
  /// `saved` is the state of the measurements, or null at the start.
  StageRun(Run& run, std::size_t index, std::shared_ptr<const System> start, const State& state,
           StageLedger ledger, const std::vector<std::uint64_t>* saved);

  /// From the present moment on.
  void begin_averages();

  /// The outcome, if the stage is at its end.
  [[nodiscard]] std::optional<Outcome> end_reached() const;
  [[nodiscard]] Outlook outlook() const { return {stage_, kind_, *start_, stop_, engine_.progress()}; }
  [[nodiscard]] double next_frame_time() const;
  [[nodiscard]] double shrinkage() const;
  [[nodiscard]] BlockMark mark();
  [[nodiscard]] double seconds() const;
  [[nodiscard]] bool logs_events() const { return stage_.collision_log && run_.file; }

  void close_block();
  /// Whether blocks may be waypoints, and need not be stops.
  [[nodiscard]] bool may_pass_blocks() const;
  void take_samples();
  Outcome advance();
  void warn_if_endless();
  void show_progress() const;
  /// Nothing, and no change, if `stop` is set before the searches among the last particles are over.
  std::optional<Report> finish(Outcome outcome, const std::atomic<bool>* stop, bool may_hold_checkpoint);

  /// `system` is what the stage has led to.
  void hand_over(const System& system);

  void store_snapshot();
  void store_last_frame(const System& system, std::vector<Property> properties);
  /// `frame` holds what differs from `start_`: see `changes_in`. The properties of the measurements are
  /// added.
  void store_frame(System frame, std::vector<Property> properties = {});
  void store_events();
  /// As far as the stage has come, without the values that need the particles.
  StageResult results(const Totals& totals, double run_seconds);
  /// Sets the values that need the particles.
  void describe(const System& system, StageSummary& summary) const;
  void enter_in_summary(const StageSummary& summary);

  Run& run_;
  const std::size_t index_;
  const StageConfig stage_;
  /// Its box, radii, masses and species are those at the stage's start. Queued frames share it.
  const std::shared_ptr<const System> start_;
  const Physics physics_;
  Stop stop_;
  StageLedger ledger_;
  const StageKind kind_;
  const OpenShares open_;
  HeatAccount heat_;
  Measurements measurements_;
  Engine& engine_;
  StopTest stop_test_;
  FreeEnergy free_energy_;
  /// Why the stage cannot end, once that is known.
  std::string dead_end_;
  std::optional<StageSummary> as_stored_;
  bool has_warned_ = false;
  /// Set while `go_on` runs; the time before that is in the ledger.
  std::optional<Stopwatch> running_;
};

}  // namespace carom
