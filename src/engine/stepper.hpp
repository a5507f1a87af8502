#pragma once

#include <memory>
#include <optional>

#include "engine/backend.hpp"
#include "engine/body_statistics.hpp"
#include "engine/engine.hpp"

namespace carom {

/// One way to find the events of a lap: all that differs between the engines.
class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  struct Stride {
    /// Holds the tally, and the clock that was reached.
    JobCounters counters;
    /// Whether the counters hold an observation at that clock.
    bool observed = false;
    /// The counters at the marks that it passed, each with its observation. Valid until the next stride.
    std::span<const JobCounters> at_marks{};
  };

  /// Readies it for a stage of as many particles as it was made for. The table outlives the stage.
  virtual void begin_stage(const State& state, const ShellTable& table, const BodyStatistics& statistics,
                           const EngineOptions& options) = 0;
  /// Goes some way from `now` towards the end of the budget: a fraction of a second's work. `lap_change` is
  /// as in `Job`. `marks` are readings of the clock, in order: it passes them with a report, or else stops
  /// there.
  virtual Stride advance(const Store<>& store, double now, Budget budget, std::span<const double> marks,
                         const std::optional<LapChange>& lap_change) = 0;
  /// With `Feature::shells`.
  [[nodiscard]] virtual std::vector<Capture> captures() const = 0;
  /// Every flight has been rewritten.
  virtual void lap_started() = 0;
  /// `output_seconds` went on jobs other than the stepper's own.
  [[nodiscard]] virtual Profile profile(double output_seconds, std::int64_t output_calls) const = 0;
};

/// What an engine needs besides its `Storage`.
struct Needs {
  int log_capacity = 0;
  std::size_t own_bytes = 0;
};

/// With shells, `neighbours` is how many others are in a particle's range.
Needs rounds_needs(std::size_t particles, const Tuning& tuning, std::optional<double> neighbours);
std::unique_ptr<Stepper> rounds_stepper(Backend& backend, std::size_t particles);

Needs argmin_needs(std::size_t particles, std::optional<double> neighbours);
std::unique_ptr<Stepper> argmin_stepper(Backend& backend, std::size_t particles);

}  // namespace carom
