#pragma once

#include <span>

#include "carom/engine.hpp"
#include "io/checkpoint.hpp"

// Where momentum is conserved, the motion of the centre of mass is no heat, and reported values leave it out.

namespace carom {

/// The velocity of the centre of mass, less `frame`.
Vec3 mean_velocity(std::span<const Vec3> velocity, std::span<const double> mass, Vec3 frame = {});

/// The kT to report in a stage that began with `start`, for particles whose whole kinetic energy is
/// `kinetic_energy`.
double temperature_of(const System& start, const Physics& physics, std::span<const Vec3> velocity,
                      std::span<const double> mass, double kinetic_energy);

/// Takes the centre of mass out of a stage's integrals. Its state is the ledger's `drift`, which stays empty
/// where momentum is not conserved, and where the box deforms: such a stage starts without drift.
class Drift {
 public:
  /// `ledger` and `start` must outlive it.
  Drift(StageLedger& ledger, const System& start, const Physics& physics);

  /// Opens the account, as if the centre of mass had moved like this since the stage began.
  void begin(std::span<const Vec3> velocity, const Progress& progress);
  void end_lap(const LapEnd& lap);
  /// Call it when the ledger has gained a mark.
  void end_block(Engine& engine);

  /// The engine's integrals, with `kinetic` in the frame of the centre of mass.
  [[nodiscard]] Integrals thermal_integrals(Engine& engine) const;

 private:
  /// The sum of m v (x) v about the centre of mass, from the particles, if the drift swamps it in the sums.
  [[nodiscard]] std::optional<Tensor> swamped_tensor(Engine& engine) const;
  /// M V (x) V, times a duration.
  [[nodiscard]] Tensor carried_in(double duration) const;

  StageLedger& ledger_;
  const System& start_;
  /// The share of the coordinates that are degrees of freedom.
  double freedom_;
  double mass_;
};

}  // namespace carom
