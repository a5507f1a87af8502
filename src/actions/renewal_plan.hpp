#pragma once

#include "actions/renewal_phases.hpp"

namespace carom {

/// The host's share of a stage's time steps, which the engines and the oracle have in common.
class RenewalPlan {
 public:
  explicit RenewalPlan(const State& state);

  /// What `renewal::Step` points to.
  std::vector<renewal::Rule> rules_by_species;
  std::vector<double> fall_times;

  /// Makes one renewal, whose arrays are given. `sum_noise(step)` and `renew(step)` visit every particle, and
  /// return the sums of `add_noise` and `renew`.
  template <class SumNoise, class Renew>
  void take(renewal::Step step, Progress& progress, SumNoise sum_noise, Renew renew) const {
    const double twice_energy = total_mass_ * progress.lap_start_speed * progress.lap_start_speed;
    step.number = progress.renewal.count++;
    if (is_split_) {
      // Simpson's rule. With the whole drift at the start, impulses would fall short of the force behind
      // them.
      step.is_midway = step.number % 2 == 1;
      step.drift_share = step.is_midway ? 4.0 / 3 : 1.0 / 3;
    }
    step.per_energy = quanta_in(twice_energy + twice_gain_);
    if (recoils_ != std::array<bool, 3>{}) {
      step.per_momentum = quanta_in(std::sqrt(total_mass_ * twice_gain_));
      const std::array<std::int64_t, 3> momentum = sum_noise(step);
      for (int axis = 0; axis < 3; ++axis)
        if (recoils_[axis])
          step.recoil[axis] = static_cast<double>(momentum[axis]) / step.per_momentum / total_mass_;
    }
    const double gained = static_cast<double>(renew(step)) / step.per_energy;
    progress.finished.energy_put_in += gained;
    progress.lap_start_speed = std::sqrt(std::max(twice_energy + 2 * gained, 0.0) / total_mass_);
  }

 private:
  /// For a sum of this order. They leave room for a thousand times as much.
  static double quanta_in(double size) { return size > 0 ? power_of_two_below(0x1p52 / size) : 1; }

  bool is_split_;
  double total_mass_ = 0;
  /// About twice the energy that a step gives to particles at rest.
  double twice_gain_ = 0;
  std::array<bool, 3> recoils_{};
};

}  // namespace carom
