#pragma once

// The engine's loop, written once for every back end.
//
// A team runs it: all the threads of a kernel or of an OpenMP region in step, or one host thread that
// launches a kernel for each phase. Each of these calls ends in a barrier:
//
//   each(world, n, phase)            phase(world, i) for i below n
//   sum(world, n, phase, counters)   phase(world, i, sums), and the sums are added to the counters
//   scan(sizes, starts, n)           an exclusive prefix sum
//   build_rows(world, epoch)         `BuildRow`, or the like, summed into the ledger
//   plan(world, epoch)               `plan_tile` for every tile
//   act(world, epoch)                `act` for every claimant; returns the signals of the plan phase
//   sync()
//
// `read(pointer)` gives every thread a value from the device's memory, `lanes()` is how many threads run at
// once, and `bill(work)` names what the time from then on is spent on.

#include "carom/rounds/act.hpp"
#include "carom/rounds/audit.hpp"
#include "carom/rounds/close.hpp"

namespace carom::rounds {

/// The radii grow by at most this share in an epoch, since rows and sketches take them at their largest.
inline constexpr double growth_per_epoch = 1.0 / 256;

CAROM_HD Epoch open_epoch(const World& world, double now, double until, std::uint32_t salt) {
  const Rules& rules = world.rules;
  double end = until;
  if (rules.physics.growth_rate > 0) {
    end = lesser(end, just_after(now + growth_per_epoch * rules.scale(now) / rules.physics.growth_rate));
  }
  const double radius_step = world.survey.radius_step * rules.scale(end) * world.survey.units_per_length;
  return {now, now, end, static_cast<float>(radius_step), 0, salt};
}

/// How the rounds of an epoch came out.
struct Finish {
  Key end;
  int entries = 0;
  bool strayed = false;
  bool filled = false;
};

CAROM_TEAM_CODE
template <class Team>
CAROM_HD Finish run_rounds(Team& team, const World& world, Epoch& epoch) {
  Finish finish;
  double step = world.step;
  for (;;) {
    epoch.horizon = lesser(just_after(epoch.horizon + step), epoch.end);
    ++epoch.round;
    epoch.salt = epoch.salt * 1664525 + 1013904223;
    team.bill(Work::plan);
    team.plan(world, epoch);

    if (finish.entries >= world.log.capacity || epoch.round == last_round) {
      team.bill(Work::output);
      const Key pending = first_pending(team, world);
      const Signals signals = team.read(&world.ledger->signals);
      const Key horizon{lesser(epoch.horizon, from_ordered(signals.exit)), 0};
      return {pending < horizon ? pending : horizon, signals.logged, false, true};
    }

    team.bill(Work::act);
    const Signals signals = team.act(world, epoch);
    if (from_ordered(signals.exit) < epoch.end) {
      epoch.end = from_ordered(signals.exit);
      finish.strayed = true;
    }
    const bool busy = signals.busy_round == epoch.round;
    const std::int64_t fired = signals.logged - finish.entries;
    finish.entries = signals.logged;
    if (!busy && epoch.horizon >= epoch.end) {
      finish.end = {epoch.end, 0};
      return finish;
    }
    step = busy ? world.step : 2 * step;
    // Stopping the horizon while the log has room for the stragglers wastes nothing.
    if (signals.logged + 4 * fired > world.log.capacity && epoch.horizon < epoch.end) {
      epoch.end = epoch.horizon;
      finish.filled = true;
    }
  }
}

struct Report {
  double clock;
  RoundsCounts counts;

  CAROM_HD void operator()(const World& world, int /*index*/) const {
    world.ledger->clock = clock;
    world.ledger->counts = counts;
  }
};

/// The ledger's counts of events, and its `overflowed` word, which follows them.
struct Standing {
  Counter collisions;
  Counter wall_hits;
  Counter kicks;
  std::uint64_t overflowed;
};
static_assert(offsetof(Ledger, overflowed) == offsetof(Ledger, tally) +
                                                  tallied::collisions * sizeof(Counter) +
                                                  offsetof(Standing, overflowed));

/// Where a run of epochs stopped, and whether that was the end of its budget.
struct Arrival {
  double clock = 0;
  bool spent = false;
};

CAROM_TEAM_CODE
template <class Team>
CAROM_HD Arrival run_epochs(Team& team, const World& world, double now, const Budget& budget) {
  const int particles = world.particles.count;
  RoundsCounts counts;
  Budget left = budget;
  std::uint32_t salt = world.salt;
  bool spent = false;
  for (bool overflowed = false; !spent && !overflowed && counts.epochs < world.epoch_limit;) {
    Epoch epoch = open_epoch(world, now, budget.until, salt);
    team.bill(Work::rows);
    team.each(world, particles, CountCells{epoch});
    team.scan(world.cell_sizes, world.cell_starts, world.cell_count + 1);
    team.each(world, particles, Scatter{epoch});
    team.build_rows(world, epoch);

    Finish finish = run_rounds(team, world, epoch);
    const int entries = lesser(finish.entries, world.log.capacity);
    team.bill(Work::output);
    epoch.end = finish.end.time;
    if (const Key missed{first_missed_contact(team, world, epoch), 0}; missed < finish.end) {
      counts.forfeited += static_cast<std::int64_t>(entries * (epoch.end - missed.time) / (epoch.end - now));
      finish.end = missed;
    }
    if (entries >= lesser(left.collisions, left.events)) {
      finish.end = BudgetCut<Team>(team, world, left, entries).before(now, finish.end);
    }
    team.sum(world, greater(entries, particles), Close{finish.end, entries}, world.ledger->tally.data());

    const Standing standing =
        team.read(reinterpret_cast<const Standing*>(&world.ledger->tally[tallied::collisions]));
    const std::int64_t events_left =
        budget.events - standing.collisions.value() - standing.wall_hits.value() - standing.kicks.value();
    overflowed = standing.overflowed != 0;
    if (finish.strayed && !finish.filled && !overflowed) {
      ++counts.strayed_epochs;
      counts.strayed_events += left.events - events_left;
    }
    counts.filled_epochs += finish.filled ? 1 : 0;
    counts.fired += entries;
    counts.rounds += epoch.round;
    ++counts.epochs;
    left = {budget.until, budget.collisions - standing.collisions.value(), events_left};
    now = finish.end.time;
    salt = epoch.salt;
    spent = now >= budget.until || left.collisions == 0 || left.events == 0;
  }
  team.each(world, 1, Report{now, counts});
  return {now, spent};
}

}  // namespace carom::rounds
