#pragma once

#include <unordered_set>

#include "simulation/stage_run.hpp"

namespace carom {

/// All that a `Simulation` holds. How it begins is in simulation_start.cpp.
class Simulation::Parts {
 public:
  /// Without `given`, the config's own system is set up. Nothing is written before a stage begins, unless a
  /// result is taken up.
  Parts(Config config, RunOptions options, std::optional<System> given);
  /// A copy, with no result file.
  explicit Parts(Parts& original);

  [[nodiscard]] const Run& run() const { return run_; }
  [[nodiscard]] bool has_next_stage() const { return ended_ < run_.config.stages.size(); }
  const Moment& present();
  std::string digest();

  StageResult run_next();
  /// `keys` gives the stage's keys as TOML.
  StageResult run_added(std::string_view keys, const Setting* shared_keys);
  void set_system(System system);
  void reseed(std::uint64_t number);
  void set_options(RunOptions options);
  void flush();
  void flush_result();

 private:
  void start(std::optional<System> given);
  void resume(Checkpoint checkpoint);
  /// Logs them, unless the open stage had ended before: then it stays as it was stored.
  void tell_of(const Corrections& corrections);
  void use_device(std::shared_ptr<Device> device);
  /// Also refuses a run that does not fit it, and logs it.
  void choose_device(const SystemOutline& outline);

  /// Refuses the config's next stage if the present particles do not allow it.
  void check_next() const;
  /// Opens the config's next stage. It writes nothing.
  void open_next();
  /// Stores what the opening of that stage has changed.
  void store_opening(bool is_added);
  StageResult go_on(const std::atomic<bool>* stop, bool may_hold_checkpoint);
  /// Ends an open stage where it stands.
  void cut_short();

  Run run_;
  /// How many stages have ended. The one after them may be open.
  std::size_t ended_ = 0;
  /// Of the stages that have begun.
  std::unordered_set<std::string> names_;
  /// The digest, and the particles of an open stage, are empty until they are asked for.
  Moment present_;
  /// Whether the velocities are still those that set-up drew. The first stage settles their scale.
  bool has_drawn_velocities_ = false;
  /// Whether the particles are not those that set-up checked the config's stages against.
  bool was_replaced_ = false;
  std::optional<StageRun> stage_;
};

}  // namespace carom
