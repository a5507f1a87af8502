#pragma once

#include "engine/engine.hpp"

#include "measure/subject.hpp"

namespace carom::measure {

/// The motion of the particles about their mean flow, at one moment.
struct Heat {
  /// On the device.
  const Vec3* velocity = nullptr;
  /// The sum of m v (x) v.
  Tensor tensor{};
};

/// What to fit at each moment. The members are as in `StageKind`.
struct FittedFlow {
  Flow shape = Flow::none;
  Axes components{};
  int coordinate = 0;
};

/// Takes the mean flow off the velocities of a snapshot.
///
/// A drift is the centre of mass's. Any other flow is fitted anew at each moment, so it may start up, die
/// away or swing: a straight line through each run of layers that holds enough particles, or in a uniform
/// flow that sorts them, each species' mean. Of a `Flow::general` only the drift is taken off.
class ThermalMotion {
 public:
  /// `subject` must outlive it. By default the flow is that of its kind.
  explicit ThermalMotion(const Subject& subject);
  ThermalMotion(const Subject& subject, const FittedFlow& flow);
  ~ThermalMotion();

  /// Valid until the next call.
  Heat of(const Snapshot& snapshot);

 private:
  class Passes;
  std::unique_ptr<Passes> passes_;
};

/// The share of a particle's own motion that goes into the fit, on average.
double mean_leverage(const Subject& subject);

/// kT from the sum of m v (x) v about the flow; NaN if the flow cannot be told from heat.
double temperature_of(const StageKind& kind, const Tensor& heat);

/// The same for particles on the host.
double temperature_of(const StageKind& kind, const System& system);

/// The time integral of M V (x) V, for a centre of mass that keeps its momentum and begins at `velocity`.
Tensor carried_by_drift(const StageKind& kind, double mass, Vec3 velocity, double duration);

/// Whether any component of the kinetic tensor has to be sampled.
bool needs_heat_samples(const StageKind& kind, int dimensions);

}  // namespace carom::measure
