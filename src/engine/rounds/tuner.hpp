#pragma once

#include <algorithm>

#include "engine/backend.hpp"
#include "engine/engine.hpp"

namespace carom {

/// Steers the step, the displacement limit, its half skin and the length of a job by what the jobs so far
/// have measured.
class Tuner {
 public:
  static constexpr double thinnest_half_skin = 0.02;

  /// `spacing` is the distance between particles and `range` that at which they interact, in mean diameters.
  /// `free_time` is a guess at the mean free time.
  Tuner(const TuningTargets& tuning_targets, const Tuning& fixed, int dimensions, int particles,
        double spacing, double free_time, double range = 1);

  [[nodiscard]] double step() const { return free_time_ * (fixed_.step > 0 ? fixed_.step : step_); }
  /// In mean diameters.
  [[nodiscard]] double displacement_limit() const {
    return std::min(fixed_.leash > 0 ? fixed_.leash : half_skin_ / skin_share(),
                    widest_half_skin_ / skin_share());
  }
  [[nodiscard]] double skin_share() const {
    return fixed_.cover > 0 ? fixed_.cover : is_keeping_ ? 1 : skin_share_;
  }
  [[nodiscard]] int epoch_limit() const { return is_keeping_ ? 1 : epoch_limit_; }
  /// Whether lists should serve from one job to the next, as they do where laps are far shorter than epochs
  /// could be.
  [[nodiscard]] bool keeps_lists() const { return may_keep_ && (is_keeping_ || fixed_.leash > 0); }
  /// Few epochs last longer. Where none reaches its displacement limit, two that halve a lap can become one.
  [[nodiscard]] double longest_epoch() const {
    return (has_room_ ? 2.2 : 1.6) * free_time_ * free_times_per_epoch_;
  }
  /// The time by which anchors lie ahead of their particles.
  [[nodiscard]] double lead() const;

  /// Goes on with what it has learnt, in a stage whose times are longer by a factor.
  void begin_stage(const Tuning& fixed, double time_factor);
  /// Says whether the coming jobs are of a kind whose lists can be kept.
  void allow_keeping(bool allowed);
  /// Neighbour lists with this much half skin are as long as memory allows.
  void limit_half_skin(double half_skin);

  /// `half_skin` is the one the job really had, `duration` the simulated time and `seconds` the real time it
  /// took.
  void learn(const JobCounters& counters, std::int64_t events, double half_skin, double duration,
             double seconds);

 private:
  /// Jobs since the last adjustment: a short one says too little.
  struct Window {
    RoundsCounts counts;
    std::int64_t events = 0;
    std::int64_t strays = 0;
    std::int64_t list_entries = 0;
    double duration = 0;
  };

  [[nodiscard]] double gas_factor() const;
  void adjust_step();
  void adjust_skin(double half_skin);
  void adjust_skin_share();
  void adjust_kept_skin(const RoundsCounts& counts, std::int64_t events);

  TuningTargets targets_;
  Tuning fixed_;
  int dimensions_;
  double particles_;
  double range_;
  double free_time_;
  double step_ = 0.2;
  double free_times_per_epoch_ = 2.5;
  double half_skin_;
  double widest_half_skin_ = never;
  double skin_share_ = 0.62;
  int epoch_limit_ = 1;
  bool has_room_ = false;
  /// How many in a row have ended with few events and hardly a stray.
  std::int64_t short_epochs_ = 0;
  /// After so many the skin gets thinner.
  std::int64_t patience_ = 12;
  bool may_keep_ = false;
  bool is_keeping_ = false;
  /// Kept lists get no thicker half skin than a first guess at the usual one. 0 once they have proved
  /// useless.
  double widest_kept_skin_;
  /// How many jobs the kept lists have served.
  int served_ = 0;
  Window window_;
};

}  // namespace carom
