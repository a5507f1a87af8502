#pragma once

#include "measure/block_average.hpp"
#include "measure/launch.hpp"
#include "measure/observable.hpp"

namespace carom::measure {

/// The profiles of velocity and of stress.
class FlowProfile final : public Observable {
 public:
  enum class Kind : std::uint8_t { velocity, stress };

  /// `unit` is the stage's `sampling_unit`.
  FlowProfile(const Subject& subject, Kind kind, const Bins& bins, double shear_rate, double unit);

  /// A stress profile takes its collisions from the engine.
  void prepare(EngineOptions& options) const;
  void collect(Engine& engine);

  [[nodiscard]] Parts parts() const override { return {.totals = true, .heat = kind_ == Kind::stress}; }
  void sample(const Moment& moment) override;
  [[nodiscard]] Table table() const override;
  void transfer(Archive& archive) override;

 private:
  /// Where a slot of `SumFlow` is in the average.
  [[nodiscard]] std::size_t place(int bin, std::size_t label, int slot) const;
  [[nodiscard]] Vec3 mean_velocity(int bin) const;
  [[nodiscard]] std::vector<std::string> component_names() const;
  void add_velocities(Table& table) const;

  void add_stresses(Table& table) const;

  const Subject* subject_;
  Kind kind_;
  Bins bins_;
  std::vector<double> volumes_;
  double shear_rate_;
  double quantum_;
  std::vector<std::string> labels_;
  Reduction reduce_;
  /// The slots of `SumFlow`, the trace of the flux, and the stress, as [bin, label, slot]. For a stress,
  /// samples are weighted by the time since the last, and that time comes last.
  BlockAverage average_;
  double last_time_;
  /// Since then, in quanta.
  std::vector<std::int64_t> virial_;
};

}  // namespace carom::measure
