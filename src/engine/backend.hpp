#pragma once

// The one interface between the engines' host code and the processors that do the work.

#include <array>
#include <memory>

#include "engine/argmin/world.hpp"
#include "engine/engine.hpp"
#include "engine/job.hpp"

namespace carom {

/// What `rounds` should aim for on a back end, at a given size. None of it changes the trajectory.
struct TuningTargets {
  /// The share of fired events that it pays to undo for the sake of fewer rounds.
  double undone_share = 0.07;
  /// What a search costs besides its list, in list entries.
  double search_overhead = 30;
  /// What opening and closing an epoch costs a particle, in searches.
  double epoch_overhead = 2.5;
  /// How long a job should last.
  double job_seconds = 0.03;
  /// The most by which `undone_share` is multiplied where epochs have few events, as in a gas.
  double most_gas_factor = 1;
  /// Whether a job leaves its anchors in memory for the next.
  bool may_keep_lists = true;
};

enum class StepPhase { select, copy, move, collide, predict };
inline constexpr int step_phase_count = 5;
inline constexpr std::array<const char*, step_phase_count> step_phase_names{"select", "copy", "move",
                                                                            "collide", "predict"};

/// Launches the steps of the `argmin` engine.
class StepLauncher {
 public:
  StepLauncher() = default;
  StepLauncher(const StepLauncher&) = delete;
  StepLauncher& operator=(const StepLauncher&) = delete;
  virtual ~StepLauncher() = default;

  /// Takes the world of a new lap, and brings every particle to `now` in scratch.
  virtual void start(const argmin::World<>& world, double now) = 0;
  /// Predicts for `count` particles from `first` on.
  virtual void predict(int first, int count, double now) = 0;
  /// Launches one batch of steps, waits for it, and returns `Control::status`.
  virtual double launch() = 0;
  /// Adds so many entries of the log to the counters, which the next job reports.
  virtual void commit(int entries) = 0;

  /// Filled if the world is profiled.
  std::array<double, step_phase_count> seconds{};
  std::array<std::int64_t, step_phase_count> calls{};
};

class Backend : public Device {
 public:
  /// Performs a job, and returns its counters; those in the device's memory are zero again.
  virtual JobCounters run(const Job<>& job) = 0;
  virtual std::unique_ptr<StepLauncher> step_launcher(const EngineOptions& options, Features features) = 0;
  /// Whether its jobs may have `Marks`.
  [[nodiscard]] virtual bool passes_marks() const = 0;
  [[nodiscard]] virtual TuningTargets tuning_targets(int particles) const = 0;

  /// Time that the host has spent waiting for the device.
  double waiting_seconds = 0;
};

std::shared_ptr<Backend> open_cpu(int threads, std::string why_not_gpu = {});
std::shared_ptr<Backend> open_gpu(int index, const DeviceRequest& request);
/// The driver's reason, when `gpu_count` is 0.
std::string why_no_gpu();

}  // namespace carom
