#pragma once

#include <algorithm>

namespace carom::cpu {

/// Takes threads away while they mostly wait for each other. When other programs hold some of the cores, a
/// barrier costs a time slice, and a team is tens of times slower than one thread.
class ThreadGovernor {
 public:
  [[nodiscard]] int threads(int most) const { return std::max(most >> halvings_, 1); }

  /// A job took `seconds` on `used` threads, which between them worked for `busy_seconds`.
  void learn(int used, double seconds, double busy_seconds) {
    seconds_ += seconds;
    busy_seconds_ += busy_seconds;
    if (seconds_ < shortest_verdict) return;
    if (used > 1 && busy_seconds_ < std::max(least_speedup, used / 4.0) * seconds_) {
      ++halvings_;
      probation_ = patience * seconds_;
    } else if (halvings_ > 0 && (probation_ -= seconds_) <= 0) {
      --halvings_;
    }
    seconds_ = 0;
    busy_seconds_ = 0;
  }

 private:
  static constexpr double shortest_verdict = 0.02;
  static constexpr double least_speedup = 1.2;
  /// More threads are tried again after this many times what the last failure cost.
  static constexpr double patience = 30;

  int halvings_ = 0;
  double probation_ = 0;
  double seconds_ = 0;
  double busy_seconds_ = 0;
};

}  // namespace carom::cpu
