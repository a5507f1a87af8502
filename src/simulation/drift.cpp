#include "simulation/drift.hpp"

#include <numeric>

#include "simulation/particles.hpp"
#include "simulation/scales.hpp"

namespace carom {
namespace {

/// The engine's sums are good to about 1e-13. A thermal share below this one is not taken by subtraction.
constexpr double least_thermal_share = 1e-7;

Tensor scaled_square(double factor, Vec3 a) {
  const Vec3 b = factor * a;
  return {a.x * b.x, a.y * b.y, a.z * b.z, a.x * b.y, a.x * b.z, a.y * b.z};
}

void add_to(Tensor& sum, double factor, const Tensor& term) {
  for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += factor * term[k];
}

double total(std::span<const double> mass) { return std::accumulate(mass.begin(), mass.end(), 0.0); }

/// The sum of m v (x) v about the centre of mass.
Tensor thermal_tensor(std::span<const Vec3> velocity, std::span<const double> mass) {
  // The rounding of a fast drift may itself exceed the thermal speed.
  const Vec3 drift = mean_velocity(velocity, mass);
  const Vec3 rest = mean_velocity(velocity, mass, drift);
  Tensor sum{};
  for (std::size_t i = 0; i < velocity.size(); ++i) {
    add_to(sum, 1, scaled_square(mass[i], (velocity[i] - drift) - rest));
  }
  return sum;
}

}  // namespace

Vec3 mean_velocity(std::span<const Vec3> velocity, std::span<const double> mass, Vec3 frame) {
  Vec3 momentum;
  for (std::size_t i = 0; i < velocity.size(); ++i) momentum = momentum + mass[i] * (velocity[i] - frame);
  return (1 / total(mass)) * momentum;
}

double temperature_of(const System& start, const Physics& physics, std::span<const Vec3> velocity,
                      std::span<const double> mass, double kinetic_energy) {
  const double freedom = degrees_of_freedom(start, physics);
  if (!conserves_momentum(start, physics)) return 2 * kinetic_energy / freedom;
  const Vec3 drift = mean_velocity(velocity, mass);
  const double of_drift = total(mass) * dot(drift, drift);
  // A difference is accurate only while the drift is the smaller part.
  return (of_drift < kinetic_energy ? 2 * kinetic_energy - of_drift : trace(thermal_tensor(velocity, mass))) /
         freedom;
}

Drift::Drift(StageLedger& ledger, const System& start, const Physics& physics)
    : ledger_(ledger),
      start_(start),
      freedom_(conserves_momentum(start, physics) && !physics.has_flow()
                   ? degrees_of_freedom(start, physics) /
                         (start.box.dimensions * static_cast<double>(start.size()))
                   : 1),
      mass_(total(start.mass)) {}

Tensor Drift::carried_in(double duration) const {
  return scaled_square(mass_ * duration, ledger_.drift->velocity);
}

void Drift::begin(std::span<const Vec3> velocity, const Progress& progress) {
  if (freedom_ == 1) return;
  DriftLedger& drift = ledger_.drift.emplace();
  drift.velocity = mean_velocity(velocity, start_.mass);
  drift.carried = carried_in(progress.lap_start_time);
  drift.last_lap_compressibility = progress.last_lap_compressibility;
  drift.thermal_at_mark = trace(thermal_tensor(velocity, start_.mass));
  for (BlockMark& mark : ledger_.marks) add_to(mark.integrals.kinetic, -1, carried_in(mark.time));
}

void Drift::end_lap(const LapEnd& lap) {
  if (!ledger_.drift) return;
  DriftLedger& drift = *ledger_.drift;
  const Tensor carried = carried_in(lap.duration);
  add_to(drift.carried, 1, carried);
  double thermal = trace(lap.integrals.kinetic) - trace(carried);
  if (thermal < least_thermal_share * trace(carried)) thermal = drift.thermal_at_mark * lap.duration;
  drift.last_lap_compressibility = thermal > 0 ? 1 + freedom_ * trace(lap.integrals.virial) / thermal : 0;
  drift.velocity = lap.velocity_factor * drift.velocity;
}

std::optional<Tensor> Drift::swamped_tensor(Engine& engine) const {
  const double of_drift = trace(carried_in(1));
  if (2 * engine.totals().kinetic_energy - of_drift >= least_thermal_share * of_drift) return std::nullopt;
  const Snapshot snapshot = engine.snapshot();
  return thermal_tensor(download(snapshot, snapshot.velocity), masses_in(snapshot, start_));
}

void Drift::end_block(Engine& engine) {
  if (!ledger_.drift) return;
  const std::optional<Tensor> tensor = swamped_tensor(engine);
  ledger_.drift->thermal_at_mark =
      tensor ? trace(*tensor) : 2 * engine.totals().kinetic_energy - trace(carried_in(1));
}

Integrals Drift::thermal_integrals(Engine& engine) const {
  Integrals integrals = engine.totals().integrals;
  if (!ledger_.drift) return integrals;
  const Progress& progress = engine.progress();
  const std::optional<Tensor> tensor = swamped_tensor(engine);
  if (!tensor) {
    add_to(integrals.kinetic, -1, ledger_.drift->carried);
    add_to(integrals.kinetic, -1, carried_in(progress.clock - progress.lap_length));
    return integrals;
  }
  // The geometric mean of a block's two ends is its exact mean both at constant energy and by Haff's law.
  const BlockMark& last = ledger_.marks.back();
  integrals.kinetic = last.integrals.kinetic;
  if (const double now = trace(*tensor); now > 0) {
    add_to(integrals.kinetic, (progress.time - last.time) * std::sqrt(ledger_.drift->thermal_at_mark / now),
           *tensor);
  }
  return integrals;
}

}  // namespace carom
