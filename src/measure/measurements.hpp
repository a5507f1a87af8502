#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "carom/config.hpp"
#include "carom/measure/statistics.hpp"
#include "carom/measure/table.hpp"
#include "engine/engine.hpp"

namespace carom {

struct StageKind;

/// A result for a stage's summary.
struct Scalar {
  std::string name;
  Estimate estimate;
  /// Only the chemical potentials of a mixture have one.
  std::string species{};

  bool operator==(const Scalar&) const = default;
};

/// Every name that a `Scalar` can have, in the order of a summary.
std::vector<const char*> scalar_names();

/// Throws `InputError` if a stage asks for a measurement that cannot be made. It looks only at what earlier
/// stages do not change, so the run's first system serves for every stage.
void check_measurements(const Config& config, std::size_t stage, const System& system);

/// About how many bytes of device memory a stage's measurements take.
std::size_t measurement_bytes(const MeasureConfig& config, std::size_t particles);

/// The measurements of one stage. Results have the same bits on every engine, device and thread count.
///
///     while (measurements.next_time() <= end) {
///       engine.run({.time = measurements.next_time()});
///       measurements.sample(engine);
///     }
class Measurements {
 public:
  /// `system` is the one at the stage's start. Before a `restore`, only its box, radii, masses, species and
  /// interactions need be that: what follows from its velocities is part of the saved state.
  Measurements(const StageConfig& stage, const System& system, std::shared_ptr<Device> device);
  /// For a stage whose kind is known, and from `start_time` on.
  Measurements(const StageConfig& stage, const StageKind& kind, const System& system,
               std::shared_ptr<Device> device, double start_time);
  Measurements(Measurements&&) noexcept;
  Measurements& operator=(Measurements&&) noexcept;
  ~Measurements();

  /// The stage's time at which a sample is next due: 0 at first, and `never` if there is none. No schedule
  /// depends on the stage's length.
  [[nodiscard]] double next_time() const;
  /// Of all measurements together.
  [[nodiscard]] std::int64_t samples_taken() const;

  /// Takes the samples that are due at the engine's time, if any. The engine must be on the same device.
  void sample(Engine& engine);
  /// As that, for the same particles at another moment. Measurements that need a running engine must not be
  /// asked for.
  /// `origins` is as in `State`.
  void sample(const System& system, double time, std::span<const std::uint32_t> origins = {});

  /// For what the engine itself sums: the first before it is made, and the second before each `save`.
  void prepare(EngineOptions& options) const;
  void collect(Engine& engine);

  /// What `crystal` finds for each mobile particle; nothing if it is not asked for.
  [[nodiscard]] std::vector<Property> properties(const Snapshot& snapshot);
  [[nodiscard]] std::vector<Property> properties(const System& system);

  /// The results so far. What has not been measured is left out, and without a steady state so are the
  /// errors.
  [[nodiscard]] std::vector<Table> tables() const;
  [[nodiscard]] std::vector<Scalar> scalars() const;
  /// What the user should know about the results so far, such as a range cut down to fit the box.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// All accumulated state. `restore` takes it on any device, and throws `InputError` if it does not fit.
  [[nodiscard]] std::vector<std::uint64_t> save() const;
  void restore(std::span<const std::uint64_t> words);

 private:
  class Set;
  std::unique_ptr<Set> set_;
};

}  // namespace carom
