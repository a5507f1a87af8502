#pragma once

#include "io/checkpoint.hpp"
#include "measure/thermal_motion.hpp"

namespace carom {

/// Takes the mean flow out of a stage's integral of m v (x) v. Its state is the ledger's `drift` and `heat`.
///
/// A drift that the particles keep is taken off exactly. The components that any other flow has are sampled,
/// at times that no output setting moves.
class HeatAccount {
 public:
  /// The first three must outlive it.
  HeatAccount(StageLedger& ledger, const StageKind& kind, const System& start, Device& device);

  /// Opens the account at the engine's time. `velocity` is that of the centre of mass then, and `interval`
  /// the usual one between samples.
  void begin(Engine& engine, Vec3 velocity, double interval);

  /// When `sample` is next due; `never` if nothing is sampled.
  [[nodiscard]] double next_time() const { return is_sampled_ ? ledger_.heat.next_time : never; }
  void sample(Engine& engine);

  /// Whether `integrals` and `end_block` are sure to need the engine's sums alone, and none of its particles.
  [[nodiscard]] bool needs_only_sums() const;
  /// The engine's integrals, with `kinetic` about the flow.
  [[nodiscard]] Integrals integrals(Engine& engine);
  /// Call it when the ledger has gained a mark.
  void end_block(Engine& engine);

 private:
  Tensor heat_now(Engine& engine);
  /// Twice the kinetic energy about the drift; nothing if the drift swamps it in the engine's sums.
  [[nodiscard]] std::optional<double> twice_heat(Engine& engine) const;

  StageLedger& ledger_;
  const StageKind& kind_;
  const System& start_;
  Device& device_;
  bool is_sampled_;
  double mass_;
  /// Both are made when they are first needed.
  std::optional<measure::Subject> subject_;
  std::optional<measure::ThermalMotion> motion_;
};

}  // namespace carom
