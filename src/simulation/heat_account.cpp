#include "simulation/heat_account.hpp"

#include "engine/mobile_momentum.hpp"

namespace carom {
namespace {

/// The engine's sums are good to about 1e-13. A thermal share below this one is not taken by subtraction.
constexpr double least_thermal_share = 1e-7;
constexpr double samples_per_block = 8;

/// The integral of the samples up to a time at which the sum is `now`, by the trapezoidal rule.
Tensor integral_until(const HeatSamples& samples, double time, const Tensor& now) {
  Tensor integral = samples.integral;
  for (int k = 0; k < 6; ++k) integral[k] += (time - samples.time) * (samples.latest[k] + now[k]) / 2;
  return integral;
}

}  // namespace

HeatAccount::HeatAccount(StageLedger& ledger, const StageKind& kind, const System& start, Device& device)
    : ledger_(ledger),
      kind_(kind),
      start_(start),
      device_(device),
      is_sampled_(measure::needs_heat_samples(kind, start.box.dimensions)),
      mass_(mobile_momentum(start).mass) {}

Tensor HeatAccount::heat_now(Engine& engine) {
  if (!motion_) motion_.emplace(subject_.emplace(mobile_part(start_), device_, kind_));
  return motion_->of(engine.snapshot()).tensor;
}

void HeatAccount::begin(Engine& engine, Vec3 velocity, double interval) {
  const double now = engine.progress().time;
  ledger_.drift.reset();
  if (const Vec3 drift = kind_.drift_of(velocity - now * kind_.fall);
      !kind_.deforms && kind_.drift_of({1, 1, 1}) != Vec3{}) {
    ledger_.drift = DriftLedger{drift};
    end_block(engine);
  }
  if (is_sampled_) ledger_.heat = {interval, now + interval / 16, now, heat_now(engine)};
}

void HeatAccount::sample(Engine& engine) {
  HeatSamples& samples = ledger_.heat;
  const double now = engine.progress().time;
  const Tensor heat = heat_now(engine);
  // Samples start close together, to follow a quick change, and thin out as blocks grow. Doubling keeps them
  // out of step with the stage's periods.
  double interval = samples.first_interval / 16;
  const double wanted = std::min((now - ledger_.marks[0].time) / 4,
                                 std::max(samples.first_interval, ledger_.block_length / samples_per_block));
  // The two are often equal but for rounding, which must not decide.
  while (2 * interval <= 1.000001 * wanted) interval *= 2;
  samples = {samples.first_interval, now + interval, now, heat, integral_until(samples, now, heat)};
}

std::optional<double> HeatAccount::twice_heat(Engine& engine) const {
  const Vec3 drift = ledger_.drift->velocity + engine.progress().time * kind_.fall;
  const double of_drift = mass_ * dot(drift, drift);
  const double rest = 2 * engine.totals().kinetic_energy - of_drift;
  return rest >= least_thermal_share * of_drift ? std::optional(rest) : std::nullopt;
}

bool HeatAccount::needs_only_sums() const {
  if (is_sampled_ || !ledger_.drift) return !is_sampled_;
  // A drift of mere rounding cannot come to swamp heat that stays as it is.
  const auto& [drift, heat] = *ledger_.drift;
  return !kind_.exchanges_energy() && !kind_.holds_temperature && !kind_.changes_density &&
         kind_.fall == Vec3{} && mass_ * dot(drift, drift) < 1e-20 * heat;
}

void HeatAccount::end_block(Engine& engine) {
  if (!ledger_.drift) return;
  const std::optional<double> heat = twice_heat(engine);
  ledger_.drift->thermal_at_mark = heat ? *heat : trace(heat_now(engine));
}

Integrals HeatAccount::integrals(Engine& engine) {
  const double now = engine.progress().time;
  Integrals integrals = engine.totals().integrals;
  if (ledger_.drift && !ledger_.marks.empty() && !twice_heat(engine)) {
    // The geometric mean of a block's two ends is its exact mean both at constant energy and by Haff's law.
    const BlockMark& last = ledger_.marks.back();
    const Tensor heat = heat_now(engine);
    const double weight =
        trace(heat) > 0 ? (now - last.time) * std::sqrt(ledger_.drift->thermal_at_mark / trace(heat)) : 0;
    for (int k = 0; k < 6; ++k) integrals.kinetic[k] = last.integrals.kinetic[k] + weight * heat[k];
  } else if (ledger_.drift) {
    const Tensor carried = measure::carried_by_drift(kind_, mass_, ledger_.drift->velocity, now);
    for (int k = 0; k < 6; ++k) integrals.kinetic[k] -= carried[k];
  }
  if (!is_sampled_) return integrals;
  // This last look is not kept, so the samples do not depend on where the stage ends or is reported.
  const Tensor sampled =
      integral_until(ledger_.heat, now, now > ledger_.heat.time ? heat_now(engine) : Tensor{});
  for (int k = 0; k < 6; ++k) {
    if (kind_.is_sampled(tensor_axes[k][0], tensor_axes[k][1])) integrals.kinetic[k] = sampled[k];
  }
  return integrals;
}

}  // namespace carom
