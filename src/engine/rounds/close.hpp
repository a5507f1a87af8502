#pragma once

// The end of an epoch: finding the key before which everything is final, and undoing the rest.

#include "engine/rounds/team.hpp"

namespace carom::rounds {

// The first pending key is found in two passes, a word each. The counters hold the words' complements, so
// that zero stands for none.

struct ForgetPending {
  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int word) const {
    world.counters->pending[word] = 0;
  }
};

struct FindPendingTime {
  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int slot) const {
    atomic_max(world.counters->pending.data(), ~ordered(world.agendas[slot].plan.time));
  }
};

struct FindPendingRank {
  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int slot) const {
    const Plan plan = world.agendas[slot].plan;
    if (ordered(plan.time) != ~world.counters->pending[0]) return;
    atomic_max(&world.counters->pending[1],
               ~world.particles.rank(slot, plan.is_draft() ? Partner{} : plan.partner));
  }
};

/// The earliest event that is still planned or orphaned. Straight after a plan phase, all before it are
/// final.
CAROM_TEAM_CODE
template <Model M, Team<M> T>
CAROM_HD Key first_pending(T& team, const World<M>& world) {
  team.each(world, 2, ForgetPending{});
  team.each(world, world.particles.count, FindPendingTime{});
  team.each(world, world.particles.count, FindPendingRank{});
  const auto words = team.read(&world.counters->pending);
  return {from_ordered(~words[0]), ~words[1]};
}

/// Counts the collisions, and the events of all kinds, that come before a key.
struct CountBefore {
  static constexpr int width = 2;
  Key key;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int entry, Sums<width>& counts) const {
    const LogEntry event = world.log.entries[entry];
    if (!world.particles.before(event.slot, {event.time, event.partner}, key)) return;
    counts[0] += world.log.is_collision(entry, event.partner) ? 1 : 0;
    ++counts[1];
  }
};

/// Finds the earliest logged event from a time on, as `FindPendingTime` does for plans.
struct FindLoggedTime {
  double from;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int entry) const {
    const double time = world.log.entries[entry].time;
    if (time >= from) atomic_max(world.counters->pending.data(), ~ordered(time));
  }
};

/// Finds where the log uses up a budget, by bisection: it happens once a stop or lap, and needs no memory.
template <Model M, Team<M> T>
class BudgetCut {
 public:
  CAROM_HD BudgetCut(T& team, const World<M>& world, const Budget& budget, int entries)
      : team_(team), world_(world), budget_(budget), entries_(entries) {}

  /// The key just after the event that uses up the budget, or `end` if that comes first.
  CAROM_TEAM_CODE
  CAROM_HD Key before(double start, Key end) {
    counted_ = team_.read(&world_.counters->probe);
    team_.sync();
    const bool is_spent = spent_before(end);
    available_ = events_;
    if (!is_spent) return end;

    // The time sought is at least `low` and below `high`. So many events come before each.
    std::uint64_t low = ordered(start);
    std::uint64_t high = ordered(end.time) + 1;
    std::int64_t before_low = 0;
    std::int64_t before_high = entries_ + 2;
    while (high - low > 1 && before_high - before_low > 1) {
      const std::uint64_t middle = low + (high - low) / 2;
      const bool spent = spent_before({from_ordered(middle), 0});
      (spent ? high : low) = middle;
      (spent ? before_high : before_low) = events_;
    }
    // Without a tie, any rank above the event's own will do.
    constexpr std::uint64_t top_rank = std::uint64_t{1} << 62;
    if (before_high - before_low == 1) return {first_logged_from(from_ordered(low)), top_rank};

    const double time = from_ordered(low);
    low = 0;
    high = top_rank;
    while (high - low > 1) {
      const std::uint64_t middle = low + (high - low) / 2;
      (spent_before({time, middle}) ? high : low) = middle;
    }
    return {time, high};
  }

  /// How many events came before the `end` that `before` was given.
  [[nodiscard]] CAROM_HD std::int64_t available() const { return available_; }

 private:
  CAROM_TEAM_CODE
  CAROM_HD double first_logged_from(double time) {
    team_.each(world_, 1, ForgetPending{});
    team_.each(world_, entries_, FindLoggedTime{time});
    return from_ordered(~team_.read(world_.counters->pending.data()));
  }

  CAROM_TEAM_CODE
  CAROM_HD bool spent_before(Key key) {
    team_.sum(world_, entries_, CountBefore{key}, world_.counters->probe.data());
    const auto counted = team_.read(&world_.counters->probe);
    team_.sync();
    const std::int64_t collisions = counted[0].value() - counted_[0].value();
    events_ = counted[1].value() - counted_[1].value();
    counted_ = counted;
    return collisions >= budget_.collisions || events_ >= budget_.events;
  }

  T& team_;
  const World<M>& world_;
  Budget budget_;
  int entries_;
  std::array<Counter, 2> counted_{};
  std::int64_t events_ = 0;
  std::int64_t available_ = 0;
};

/// Commits log entry i, and takes particle i back to the flight it had at `end`.
struct Close {
  static constexpr int width = Commit::width;
  Key end;
  int entries;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int index, EventSums& tally) const {
    if (index < entries) Commit{end}(world, index, tally);
    if (index >= world.particles.count) return;
    int restored = -1;
    for (const Flight* flight = world.particles.flights + index;
         flight->previous >= 0 && !world.particles.before(index, {flight->time, flight->partner}, end);
         flight = world.log.flights + restored) {
      restored = flight->previous;
      restore_shell(world, index, *flight);
      restore_after_solo(world, index, *flight);
    }
    if (restored >= 0)
      world.particles.put(index, world.log.mover(restored, {}, SideSet::of_pairs), Write::alone,
                          SideSet::of_pairs);
  }
};

/// Checks what the whole algorithm promises, straight after `Close`: no event before `end` is left undone.
struct AssertNothingMissed {
  double end;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int slot) const {
    const Flight own = world.particles.flights[slot];
    CAROM_ASSERT(own.time <= end);
    CAROM_ASSERT(!world.rules.uses(Feature::solo_events) ||
                 with_solo_events(world, slot, {}, 0, end).time >= end);
    for (int index = 0; index < world.agendas[slot].list_length; ++index) {
      const int& other = world.list(slot).entries[index];
      const Approach approach = approach_of(world.rules, own, slot, world.particles.flights[other], other);
      const auto pair =
          world.pair_in(shell_at(world, &other), world.particles.body(slot), world.particles.body(other));
      CAROM_ASSERT(pair.next_event(world.rules, approach, image_at(world.rules, approach, end)) >= end);
    }
  }
};

}  // namespace carom::rounds
