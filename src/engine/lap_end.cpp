#include "engine/lap_end.hpp"

#include "engine/bulk_motion.hpp"
#include "engine/dead_ends.hpp"

namespace carom {
namespace {

/// The box at `end`, with a lap that is no longer than its deformation allows.
LapChange change_of_lap(const Rules<>& rules, double end, double wanted_length, const Rescaling& rescaling,
                        Vec3 stretching) {
  Box box = rules.box;
  Edges edges = rules.edges_at(end);
  box.length = edges.length;
  const double length = std::min(wanted_length, longest_driven_lap(box, rules.physics, stretching));
  // The tilt then keeps as near to 0 as it can throughout the lap.
  const double folds = folds_of(edges, rules.physics.shear_rate, length / 2);
  edges.tilt.xy = std::fma(-folds, edges.length.x, edges.tilt.xy);
  box.tilt = edges.tilt;
  return {end, length, rescaling, box, rates_of(edges, stretching, rules.physics.shear_rate), folds};
}

/// Sets what the next lap's rules are made from.
void carry_over(const Rules<>& rules, const LapChange& change, Progress& progress) {
  progress.lap_length = change.next_length;
  progress.clock = change.next_length;
  progress.lap_start_time = rules.lap_start_time + (change.end - rules.lap_length);
  progress.lap_start_scale = rules.scale(change.end);
  for (int wall = 0; wall < wall_count; ++wall) {
    const double phase = wall_phase(rules, wall, change.end);
    progress.wall_phases[wall] = phase - std::floor(phase);
  }
  if (!rules.physics.has_flow()) return;
  progress.lap_start_edges = change.box.edges();
  progress.stretching = change.edge_rates.length;
}

}  // namespace

void end_lap(Rules<>& rules, const StageKind& kind, const BodyStatistics& statistics, const Observation& seen,
             LapParticles& particles, Progress& progress) {
  const Totals& totals = seen.totals;
  const double end = progress.clock;
  NextLap next{std::sqrt(2 * totals.kinetic_energy / statistics.total_mass),
               std::sqrt(2 * totals.rotational_energy / statistics.total_mass), progress.stretching};
  const EndingLap lap{rules, kind, statistics, totals, seen.lap, particles};
  Actions due;
  for (const Action* action : actions_of(rules.physics)) {
    if (end >= window_end(rules, action->windows(rules.physics, progress))) due.add(action);
    action->add_up(lap, progress);
    action->end_lap(lap, next, progress);
  }
  const double length = next_lap_length(progress.lap_length, end - progress.lap_length, progress.lap_events,
                                        lap_event_limit(rules.physics, progress, statistics.count));
  const LapChange change = change_of_lap(rules, end, std::min(length, longest_lap(rules.box, next.speed)),
                                         next.rescaling, next.stretching);
  particles.restart_clocks(change);

  judge_lap(rules, kind, statistics, seen, change, next.speed, progress);
  progress.frozen = BulkMotion(rules, statistics, totals).is_frozen(kind, change.next_length) ? 1 : 0;
  carry_over(rules, change, progress);
  progress.time = progress.lap_start_time;
  progress.lap_start_speed = next.speed;
  progress.lap_start_rim_speed = next.rim_speed;
  ++progress.laps;
  progress.lap_events_allowed = next.events_allowed;
  progress.lap_events = progress.lap_collisions = 0;
  progress.lap_sums = progress.lap_remainders = {};
  progress.by_volume = totals.by_volume;
  progress.finished = totals.integrals;
  progress.finished.energy_put_in += next.energy_put_in;
  enter_lap(rules, progress);
  for (const Action* action : due) particles.act(*action);
}

}  // namespace carom
