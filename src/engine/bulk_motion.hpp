#pragma once

#include "dynamics/rules.hpp"
#include "engine/body_statistics.hpp"
#include "engine/engine.hpp"
#include "engine/stage_kind.hpp"

namespace carom {

/// The particles' motion, split into a drift that they all keep and the agitation on top of it.
class BulkMotion {
 public:
  BulkMotion(const Rules<>& rules, const BodyStatistics& statistics, const Totals& totals);

  /// The components of a velocity or acceleration along which the total momentum is left alone by collisions.
  static Vec3 shared_part(const Rules<>& rules, Vec3 vector);

  /// That part of gravity, unless a surface holds the particles back.
  static Vec3 common_acceleration(const Rules<>& rules);

  /// The drift, or 0 if it is too slow to shorten the epochs.
  [[nodiscard]] Vec3 drift_to_follow() const;
  /// Whether the agitation is dying out, and is already so slow that a lap of this length does next to
  /// nothing. Laps cannot grow further, since the drift or the range of a double limits them.
  [[nodiscard]] bool is_frozen(const StageKind& kind, double lap_length) const;

 private:
  const Rules<>& rules_;
  Vec3 drift_;
  /// The root-mean-square speed, with the drift and without it.
  double speed_;
  double agitation_;
};

}  // namespace carom
