#pragma once

// `stop.at_rest`: when a poured bed has settled, and what it then measures.

#include "actions/declarations.hpp"
#include "carom/summary.hpp"
#include "carom/system.hpp"

namespace carom {

struct Scales;
struct Snapshot;

struct RestLedger {
  /// The first of the latest tests in a row that found the grains slow.
  double slow_since = never;
  /// The least mean square speed so far, to a factor of two, and its time. 0 before the first test.
  double calmest = 0;
  double calmest_time = 0;
  /// The grains' mean depth at `slow_since`.
  double slow_depth = 0;
};

constexpr auto sections_of(const RestLedger*) {
  return std::tuple{Section("slow_since", &RestLedger::slow_since), Section("calmest", &RestLedger::calmest),
                    Section("calmest_time", &RestLedger::calmest_time),
                    Section("slow_depth", &RestLedger::slow_depth)};
}

/// The default `contact_time` of a stage that waits for rest.
double resting_contact_time(Vec3 gravity, const Scales& scales);

class RestTest {
 public:
  enum class Verdict { moving, at_rest, never_at_rest };

  /// `damping_rate` is that of a solvent, or 0.
  RestTest(const System& start, Vec3 gravity, double damping_rate, double contact_time);

  /// The default time between tests.
  [[nodiscard]] double interval() const { return fall_time_ / 4; }
  /// Whether the default contact time has been cut far below its usual value.
  [[nodiscard]] bool starts_hot() const { return starts_hot_; }
  Verdict test(const Snapshot& snapshot, double time, RestLedger& ledger) const;

 private:
  Vec3 down_;
  /// sqrt(diameter / g).
  double fall_time_;
  double greatest_square_speed_;
  /// Of a free grain in the solvent.
  double sinking_speed_;
  double patience_;
  bool starts_hot_;
};

/// Sets the bed's height and packing fraction, if gravity is normal to a floor and no particle is fixed.
void describe_bed(const System& system, Vec3 gravity, StageSummary& summary);

}  // namespace carom
