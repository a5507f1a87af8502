#pragma once

#include <algorithm>

#include "carom/engine.hpp"
#include "engine/backend.hpp"

namespace carom {

/// Steers the step, the leash, its cover and the length of a job by what the jobs so far have measured.
class Tuner {
 public:
  static constexpr double shortest_cover = 0.02;

  /// `spacing` is the distance between particles in mean diameters, and `free_time` a guess at the mean free
  /// time.
  Tuner(const Habits& habits, const Tuning& fixed, int dimensions, int particles, double spacing,
        double free_time);

  [[nodiscard]] double step() const { return free_time_ * (fixed_.step > 0 ? fixed_.step : step_); }
  /// In mean diameters.
  [[nodiscard]] double leash() const {
    return std::min(fixed_.leash > 0 ? fixed_.leash : cover_ / cover_share(), cover_limit_ / cover_share());
  }
  [[nodiscard]] double cover_share() const { return fixed_.cover > 0 ? fixed_.cover : cover_share_; }
  [[nodiscard]] int epoch_limit() const { return epoch_limit_; }

  /// Goes on with what it has learnt, in a stage whose times are longer by a factor.
  void begin_stage(const Tuning& fixed, double time_factor);
  /// Rows with this much cover are as long as memory allows.
  void limit_cover(double cover);

  /// `cover` is the one the job really had, `duration` the simulated time and `seconds` the real time it
  /// took.
  void learn(const Ledger& ledger, std::int64_t events, double cover, double duration, double seconds);

 private:
  /// Jobs since the last adjustment: a short one says too little.
  struct Window {
    RoundsCounts counts;
    std::int64_t events = 0;
    std::int64_t strays = 0;
    std::int64_t row_entries = 0;
    double duration = 0;
  };

  void adjust_step();
  void adjust_cover(double cover);
  void adjust_cover_share();

  Habits habits_;
  Tuning fixed_;
  int dimensions_;
  double particles_;
  double free_time_;
  double step_ = 0.2;
  double cover_;
  double cover_limit_ = never;
  double cover_share_ = 0.62;
  int epoch_limit_ = 1;
  Window window_;
};

}  // namespace carom
