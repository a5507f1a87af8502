#pragma once

// The end of one lap and the start of the next, which the engines and the oracle share. All of it is part of
// the trajectory.

#include "engine/lap_sums.hpp"
#include "engine/stage_kind.hpp"
#include "engine/stage_rules.hpp"

namespace carom {

/// Whoever holds the particles.
class LapParticles {
 public:
  /// As a `Snapshot` has them.
  struct OnHost {
    Box box;
    std::vector<Vec3> position;
    std::vector<Vec3> velocity;
    std::vector<Body> bodies;
  };

  virtual OnHost on_host() = 0;
  virtual void restart_clocks(const LapChange& change) = 0;
  /// One of the action's windows has ended, and the next lap has begun.
  virtual void act(const Action& action) = 0;

 protected:
  ~LapParticles() = default;
};

struct EndingLap {
  const Rules<>& rules;
  const StageKind& kind;
  const BodyStatistics& statistics;
  const Totals& totals;
  /// Of this lap alone.
  const Integrals& integrals;
  LapParticles& particles;
};

/// What actions may change of the next lap.
struct NextLap {
  /// As in `Progress`.
  double speed;
  double rim_speed;
  Vec3 stretching;
  std::int64_t events_allowed = 0;
  Rescaling rescaling{};
  double energy_put_in = 0;
};

/// Runs the stage's actions, and takes the rules, the progress and the particles into the next lap.
void end_lap(Rules<>& rules, const StageKind& kind, const BodyStatistics& statistics, const Observation& seen,
             LapParticles& particles, Progress& progress);

}  // namespace carom
