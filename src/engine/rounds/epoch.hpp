#pragma once

// The engine's loop over epochs and rounds, written once for every back end. team.hpp says what runs it.

#include "engine/rounds/act.hpp"
#include "engine/rounds/audit.hpp"
#include "engine/rounds/close.hpp"
#include "engine/rounds/keep_captures.hpp"

namespace carom::rounds {

/// The radii change by at most this share in an epoch, since lists and sketches take them at their largest.
inline constexpr double growth_per_epoch = 1.0 / 256;

template <Model M>
CAROM_HD Epoch open_epoch(const World<M>& world, double now, double until, std::uint32_t salt) {
  const Rules<M>& rules = world.rules;
  double end = until;
  if (rules.uses(Feature::growth))
    end = lesser(
        end, just_after(now + growth_per_epoch * rules.scale(now) / std::fabs(rules.physics.growth_rate)));
  const bool is_driven = rules.uses(Feature::deformation) || rules.uses(Feature::surfaces);
  if (is_driven) end = lesser(end, just_after(now + world.longest_epoch));
  const double radius_step =
      world.frame.radius_step * greater(rules.scale(now), rules.scale(end)) * world.frame.units_per_length;
  const double least_step =
      world.frame.radius_step * lesser(rules.scale(now), rules.scale(end)) * world.frame.units_per_length;
  const auto share_at = [&](double time) {
    return is_driven ? static_cast<float>(time * world.frame.laps_per_time - 1) : 0;
  };
  return {now,
          now,
          end,
          static_cast<float>(radius_step),
          0,
          salt,
          has_shells<M> ? static_cast<float>(least_step) : 0,
          share_at(now),
          share_at(0.5 * (now + end))};
}

/// The horizon stops once `enough` events have fired.
CAROM_TEAM_CODE
template <Model M, Team<M> T>
CAROM_HD Finish run_rounds(T& team, const World<M>& world, const Epoch& epoch, int enough) {
  team.set(Pace{epoch, world.step, enough}.next_round());
  for (;;) {
    const Pace& pace = team.pace();
    team.bill(Work::plan);
    team.plan(world, pace.epoch);

    // Nothing more can fire, so the epoch ends at the first event that is still waiting.
    if (pace.entries >= world.log.capacity || pace.epoch.round == last_round) {
      team.bill(Work::output);
      const Key pending = first_pending(team, world);
      const Signals signals = team.read(&world.words->signals);
      const Key horizon{lesser(pace.epoch.horizon, from_ordered(signals.exit)), 0};
      return {pending < horizon ? pending : horizon,
              signals.logged,
              false,
              true,
              pace.epoch.round,
              pace.epoch.salt};
    }

    team.bill(Work::act);
    team.act(world, pace.epoch);
    if (team.pace().is_over) return team.pace().finish();
  }
}

struct Report {
  double clock;
  RoundsCounts counts;
  int marks_passed;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int /*index*/) const {
    world.counters->clock = clock;
    world.counters->counts = counts;
    world.counters->marks_passed = marks_passed;
  }
};

/// The counts of events in `JobCounters`, and its `overflowed` word, which follows them.
struct EventTotals {
  Counter collisions;
  Counter wall_hits;
  Counter kicks;
  Counter step_events;
  std::uint64_t overflowed;
};
static_assert(offsetof(JobCounters, overflowed) == offsetof(JobCounters, tally) +
                                                       tallied::collisions * sizeof(Counter) +
                                                       offsetof(EventTotals, overflowed));

/// How far a job's epochs have come.
struct Course {
  double now = 0;
  /// Of the job's budget.
  std::int64_t collisions_left = 0;
  std::int64_t events_left = 0;
  std::uint32_t salt = 0;
  RoundsCounts counts{};
  bool overflowed = false;
};

/// Goes on until a time, and returns whether it got there or used the budget up.
CAROM_TEAM_CODE
template <Model M, Team<M> T>
CAROM_HD bool run_epochs(T& team, const World<M>& world, const Budget& budget, double until, Course& course) {
  const int particles = world.particles.count;
  auto& [now, collisions_left, events_left, salt, counts, overflowed] = course;
  bool spent = false;
  while (!spent && !overflowed && counts.epochs < world.epoch_limit) {
    const Budget left{until, collisions_left, events_left};
    Epoch epoch = open_epoch(world, now, until, salt);
    team.bill(Work::lists);
    // A run in shared memory leaves no anchors behind.
    if (!is_in_shared_memory<M> && world.has_lists && counts.epochs == 0) {
      team.each(world, particles, ReopenAgenda{epoch});
    } else {
      team.each(world, particles, CountCells{epoch});
      team.scan(world.cell_sizes, world.cell_starts, world.cell_count + 1);
      team.each(world, particles, Scatter{epoch});
      team.build_lists(world, epoch);
      if constexpr (has_shells<M>) team.each_list(world, OpenShells{});
    }

    // Events beyond the budget would only be undone. Some of those before it will be too.
    const auto wanted =
        static_cast<int>(lesser<std::int64_t>(lesser(left.collisions, left.events), world.log.capacity));
    const int enough = wanted + wanted / 16 + particles / 16 + 16;
    Finish finish;
    if constexpr (requires { T::run_rounds(world, epoch, enough); }) {
      finish = T::run_rounds(world, epoch, enough);
    } else {
      finish = run_rounds(team, world, epoch, enough);
    }
    const int entries = lesser(finish.entries, world.log.capacity);
    team.bill(Work::output);
    epoch.end = finish.end.time;
    if (const Key missed{first_missed_contact(team, world, epoch), 0}; missed < finish.end) {
      counts.forfeited += static_cast<std::int64_t>(entries * (epoch.end - missed.time) / (epoch.end - now));
      finish.end = missed;
    }
    std::int64_t available = -1;
    if (entries >= lesser(left.collisions, left.events)) {
      BudgetCut<M, T> cut(team, world, left, entries);
      finish.end = cut.before(now, finish.end);
      available = cut.available();
    }
    team.sum(world, greater(entries, particles), Close{finish.end, entries}, world.counters->tally.data());
    if constexpr (checks_invariants) team.each(world, particles, AssertNothingMissed{finish.end.time});

    const EventTotals totals =
        team.read(reinterpret_cast<const EventTotals*>(&world.counters->tally[tallied::collisions]));
    collisions_left = budget.collisions - totals.collisions.value();
    events_left = budget.events - totals.collisions.value() - totals.wall_hits.value() -
                  totals.kicks.value() - (has_shells<M> ? totals.step_events.value() : 0);
    overflowed = totals.overflowed != 0;
    counts.strayed_epochs += finish.strayed && !finish.filled && !overflowed ? 1 : 0;
    counts.filled_epochs += finish.filled ? 1 : 0;
    if (available >= 0) counts.surplus += available - (left.events - events_left);
    counts.fired += entries;
    counts.rounds += finish.rounds;
    ++counts.epochs;
    now = finish.end.time;
    salt = finish.salt;
    spent = now >= until || collisions_left == 0 || events_left == 0;
    // Lists that overflowed are incomplete, but then nothing has changed.
    if constexpr (has_shells<M>) overflowed = overflowed || !keep_captures(team, world);
  }
  return spent;
}

}  // namespace carom::rounds
