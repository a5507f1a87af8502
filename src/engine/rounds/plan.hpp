#pragma once

// The first phase of a round. Flights are read-only: particles search, and claim those they plan to meet.

#include "engine/rounds/draft.hpp"
#include "engine/rounds/triage.hpp"

namespace carom::rounds {

/// Calls `visit(index, lane, lane_bits, leads)` for each of the searchers, on each lane that shares its
/// neighbour list. One of them leads. Lanes that move in step with these and are left over repeat the last
/// slot.
template <Model M, Group<M> G, class Visit>
CAROM_HD void for_each_searcher(G& group, const World<M>& world, const int* searchers, int count,
                                Visit visit) {
  if (count == 0) return;
  const int lane_bits = group.lane_bits_per_search(count);
  const int lane = group.lane() & ((1 << lane_bits) - 1);
  const int place = group.lane() % G::lanes_in_step >> lane_bits;
  for (int index = group.lane() >> lane_bits; index - place < count; index += group.lanes() >> lane_bits) {
    group.look_ahead(world, searchers, index, count);
    visit(lesser(index, count - 1), lane, lane_bits, lane == 0 && index < count);
  }
}

/// Searches for each of the searchers, and adds those that then make a claim to `claimants`.
template <Model M, Group<M> G, class Claimants>
CAROM_HD void search_all(G& group, const World<M>& world, const Epoch& epoch, const int* searchers, int count,
                         const Claimants& claimants) {
  for_each_searcher(group, world, searchers, count, [&](int index, int lane, int lane_bits, bool leads) {
    const int slot = searchers[index];
    const Encounter event =
        group.earliest(world.particles, slot, search<G>(world, epoch, slot, lane, lane_bits), lane_bits);
    if (leads && adopt(world, epoch, slot, Plan::exact(event, epoch.round)) == Next::act)
      group.push(claimants, slot);
  });
}

/// Drafts a tile's plans, unless a sample shows that the sketches settle few, as near jamming. For a group of
/// one lane. Returns how many searchers it has dealt with.
template <Model M, TileGroup<M> G>
CAROM_HD int draft_tile(G& group, const World<M>& world, const Epoch& epoch, const Tile& tile) {
  constexpr int sample = 16;
  const Worklist& hard = tile.unsure;
  *hard.size = 0;
  int done = 0;
  int suspicious = 0;
  for (int count = lesser(sample, *tile.searchers.size); count > 0 && 2 * suspicious <= done;
       count = *tile.searchers.size - done) {
    const int* searchers = tile.searchers.slots + done;
    for_each_searcher(
        group, world, searchers, count, [&](int index, int lane, int lane_bits, bool /*leads*/) {
          const int slot = searchers[index];
          const Draft made = draft(group, world, epoch, slot, lane, lane_bits);
          if (made.plan.is_refuted()) return group.push(hard, slot);
          suspicious += made.suspects != 0 ? 1 : 0;
          if (adopt(world, epoch, slot, made.suspects != 0 ? vetted(world, epoch, slot, made) : made.plan) ==
              Next::act)
            group.push(tile.claimants, slot);
        });
    done += count;
  }
  for (int index = 0; index < *hard.size; ++index) tile.searchers.slots[--done] = hard.slots[index];
  return done;
}

/// For profiles. Starts are subtracted from the sums and ends added, so that no clock reading takes up a
/// register. Either may be null.
template <class G>
CAROM_HD void split_plan_time(const G& group, JobCounters& counters, std::uint64_t JobCounters::*ended,
                              std::uint64_t JobCounters::*started) {
  const std::uint64_t now = group.ticks();
  if (ended != nullptr) atomic_add(&(counters.*ended), now);
  if (started != nullptr) atomic_add(&(counters.*started), 0 - now);
}

/// The whole plan phase of one tile.
template <Model M, TileGroup<M> G>
CAROM_HD void plan_tile(G& group, const World<M>& world, const Epoch& epoch, const Tile& tile) {
  const auto pass = [&](std::uint64_t JobCounters::*ended, std::uint64_t JobCounters::*started) {
    if (world.profile && group.lane() == 0) split_plan_time(group, *world.counters, ended, started);
  };
  pass(nullptr, &JobCounters::triage_ticks);
  triage_tile(group, world, epoch, tile);
  pass(&JobCounters::triage_ticks, &JobCounters::search_ticks);
  const int searchers = *tile.searchers.size;
  int drafted = 0;
  if constexpr (G::drafts) drafted = may_draft(world) ? draft_tile(group, world, epoch, tile) : 0;
  search_all(group, world, epoch, tile.searchers.slots + drafted, searchers - drafted, tile.claimants);
  group.sync();

  pass(&JobCounters::search_ticks, nullptr);
  if (group.lane() != group.lanes() - 1) return;
  if (*tile.claimants.size > 0) store_shared(&world.words->signals.busy_round, epoch.round);
  if (world.profile) atomic_add(&world.counters->searches, static_cast<std::uint64_t>(*tile.searchers.size));
}

}  // namespace carom::rounds
