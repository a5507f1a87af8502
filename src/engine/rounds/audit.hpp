#pragma once

// Neighbour lists allow for only the inner part of the displacement limit. Two particles that are not in each
// other's lists can meet only if they stray far and towards each other, which is much rarer than that either
// strays. So the rounds ignore such pairs, and the audit ends the epoch before the first of their contacts:
// up to there it was exact.

#include "engine/rounds/team.hpp"

namespace carom::rounds {

template <Model M>
CAROM_HD int* strays_of(const World<M>& world) {
  return world.scratch;
}
template <Model M>
CAROM_HD std::array<int, 2>* pairs_of(const World<M>& world) {
  return reinterpret_cast<std::array<int, 2>*>(world.scratch + world.particles.count);
}

/// Completes each particle's excursion with its latest flight, and lists those that went beyond the half
/// skin.
struct ListStrays {
  Epoch epoch;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int slot) const {
    const Sketch sketch = fetch(world.sketches + slot);
    const Anchor anchor = fetch(world.anchors + slot);
    const float end = greater(elapsed(world, epoch, epoch.end), sketch.time);
    const UpperBound excursion = greater(excursion_at(world, epoch, sketch, anchor, sketch.time),
                                         excursion_at(world, epoch, sketch, anchor, end));
    if (excursion > anchor.excursion) world.anchors[slot].excursion = excursion;
    if (value_of(greater(excursion, anchor.excursion)) > world.frame.half_skin)
      strays_of(world)[atomic_add(&world.counters->strays, 1)] = slot;
  }
};

/// The first contact between any two coexisting flights of two particles.
template <Model M>
CAROM_COLD double first_contact_of_paths(const World<M>& world, double start, int a_slot, int b_slot) {
  const typename M::Pair pair = world.pair_in(world.outermost_shell(a_slot, b_slot),
                                              world.particles.body(a_slot), world.particles.body(b_slot));
  Flight later = fetch(world.particles.flights + a_slot);
  Flight earlier = fetch(world.particles.flights + b_slot);
  double first = never;
  for (double until = never;;) {
    if (later.time < earlier.time) {
      std::swap(later, earlier);
      std::swap(a_slot, b_slot);
    }
    const Approach approach = approach_of(world.rules, later, a_slot, earlier, b_slot);
    const double began = later.time;
    const int previous = later.previous;
    // The flight before arrives while the contact is worked out.
    if (previous >= 0) later = fetch(world.log.flights + previous);
    const double time = pair.next_event(world.rules, approach, image_at(world.rules, approach, start));
    if (time <= until) first = lesser(first, time);
    if (previous < 0) return first;
    until = began;
  }
}

template <Model M>
CAROM_HD void audit_pair(const World<M>& world, const Epoch& epoch, int a_slot, int b_slot) {
  const double time = first_contact_of_paths(world, epoch.start, a_slot, b_slot);
  if (time <= epoch.end) atomic_min(&world.counters->missed, ordered(greater(time, just_after(epoch.start))));
}

/// No less than how far a particle went from its anchor.
CAROM_HD float strayed(const FloatFrame& frame, const Anchor& anchor) {
  return lesser(value_of(anchor.excursion), frame.displacement_limit) + frame.margin;
}

/// A particle that went beyond the half skin.
struct Stray {
  int slot;
  Anchor anchor;

  template <Model M>
  CAROM_HD static Stray numbered(const World<M>& world, int index) {
    const int slot = strays_of(world)[index];
    return {slot, fetch(world.anchors + slot)};
  }

  /// It reaches all that the stray `may_have_met`.
  [[nodiscard]] CAROM_HD ListOwner widest(const FloatFrame& frame, const Epoch& epoch) const {
    return ListOwner::of(epoch, slot, anchor, 2 * strayed(frame, anchor));
  }

  /// Whether another is beyond its list, yet near enough. Of a pair, the one that went further answers.
  template <Model M>
  [[nodiscard]] CAROM_HD bool may_have_met(const World<M>& world, const Epoch& epoch,
                                           const Anchor& other) const {
    const auto reaches = [&](float gap) {
      return ListOwner::of(epoch, slot, anchor, gap).reaches(world, other);
    };
    const float own = strayed(world.frame, anchor);
    // Without the margin that lists have, so that a pair which rounding put in only one list counts too.
    return !reaches(2 * world.frame.half_skin) && reaches(own + lesser(own, strayed(world.frame, other)));
  }
};

/// Lists the particles that each stray may have met. `Side` squared threads share a stray.
template <int Side>
struct ListPairs {
  Epoch epoch;
  /// Pairs beyond this many are audited on the spot.
  int capacity;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int index) const {
    const Stray stray = Stray::numbered(world, index / (Side * Side));
    for_each_chosen<Side>(
        world, epoch, stray.widest(world.frame, epoch), index % (Side * Side),
        [&](const Anchor& other) { return stray.may_have_met(world, epoch, other); },
        [&](int other) { add(world, stray.slot, other); });
  }

  template <Model M>
  CAROM_HD void add(const World<M>& world, int slot, int other) const {
    const std::uint64_t pair = atomic_add(&world.counters->stray_pairs, std::uint64_t{1});
    if (pair >= static_cast<std::uint64_t>(capacity)) return audit_pair(world, epoch, slot, other);
    pairs_of(world)[pair] = {slot, other};
  }
};

/// The same pairs, found without the cells: a thread tries a run of slots against one stray.
struct ListPairsOfAll {
  static constexpr int run = 32;
  ListPairs<1> pairs;
  int strays;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int index) const {
    const Stray stray = Stray::numbered(world, index % strays);
    const ListOwner widest = stray.widest(world.frame, pairs.epoch);
    const int first = index / strays * run;
    for_each_chosen_of(
        world, stray.slot, first, lesser(first + run, world.particles.count),
        [&](const Anchor& other) { return widest.reaches(world, other); },
        [&](int other) {
          if (stray.may_have_met(world, pairs.epoch, fetch(world.anchors + other)))
            pairs.add(world, stray.slot, other);
        });
  }
};

/// A thread to each pair, since the walks are long, and a stray's would follow one another.
struct AuditPairs {
  Epoch epoch;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int pair) const {
    if (static_cast<std::uint64_t>(pair) < world.counters->stray_pairs)
      audit_pair(world, epoch, pairs_of(world)[pair][0], pairs_of(world)[pair][1]);
  }
};

/// When the first contact that the lists missed took place, or `never`.
CAROM_TEAM_CODE
template <Model M, Team<M> T>
CAROM_HD double first_missed_contact(T& team, const World<M>& world, const Epoch& epoch) {
  if (world.frame.half_skin >= world.frame.displacement_limit) return never;
  team.each(world, world.particles.count, ListStrays{epoch});
  const int strays = team.read(&world.counters->strays);
  if (strays == 0) return never;
  const int capacity = 8 * lesser(strays, world.particles.count / 8);
  if (team.tries_all_pairs()) {
    const int runs = (world.particles.count + ListPairsOfAll::run - 1) / ListPairsOfAll::run;
    team.each(world, runs * strays, ListPairsOfAll{{epoch, capacity}, strays});
  } else if (2 * strays <= team.lanes()) {
    team.each(world, 16 * strays, ListPairs<4>{epoch, capacity});
  } else {
    team.each(world, strays, ListPairs<1>{epoch, capacity});
  }
  team.each(world, capacity, AuditPairs{epoch});
  return from_ordered(team.read(&world.counters->missed));
}

}  // namespace carom::rounds
