#pragma once

// How the horizon moves from round to round, and when an epoch's rounds are over.

#include "engine/rounds/world.hpp"

namespace carom::rounds {

/// How the rounds of an epoch came out.
struct Finish {
  Key end;
  int entries = 0;
  bool strayed = false;
  bool filled = false;
  /// The epoch as they left it.
  int rounds = 0;
  std::uint32_t salt = 0;
};

/// All that one round hands to the next.
struct Pace {
  Epoch epoch;
  double step = 0;
  /// The horizon stops once so many events have fired.
  int enough = 0;
  /// As in `Finish`.
  int entries = 0;
  bool strayed = false;
  bool filled = false;
  bool is_over = false;

  [[nodiscard]] CAROM_HD Pace next_round() const {
    Pace next = *this;
    next.epoch.horizon = lesser(just_after(epoch.horizon + step), epoch.end);
    ++next.epoch.round;
    next.epoch.salt = epoch.salt * 1664525 + 1013904223;
    return next;
  }

  /// Given what this round's plan phase found.
  template <Model M>
  [[nodiscard]] CAROM_HD Pace after(const World<M>& world, const Signals& signals) const {
    Pace next = *this;
    double& end = next.epoch.end;
    if (from_ordered(signals.exit) < end) {
      end = from_ordered(signals.exit);
      next.strayed = true;
    }
    const bool busy = signals.busy_round == epoch.round;
    next.entries = signals.logged;
    next.is_over = !busy && epoch.horizon >= end;
    if (next.is_over) return next;
    // Nothing is due for long stretches in a very dilute system, so the horizon speeds up.
    next.step = busy ? world.step : 2 * step;
    // Stopping the horizon while the log has room for the stragglers wastes nothing.
    const std::int64_t fired = signals.logged - entries;
    if (signals.logged + 4 * fired > world.log.capacity && epoch.horizon < end) {
      end = epoch.horizon;
      next.filled = true;
    }
    if (signals.logged >= enough && epoch.horizon < end) {
      end = epoch.horizon;
      next.strayed = false;
    }
    return next.next_round();
  }

  [[nodiscard]] CAROM_HD Finish finish() const {
    return {{epoch.end, 0}, entries, strayed, filled, epoch.round, epoch.salt};
  }
};

}  // namespace carom::rounds
