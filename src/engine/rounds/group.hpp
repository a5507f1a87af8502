#pragma once

// What the phases of a round ask of the lanes that work on them together.

#include "engine/rounds/filter.hpp"

namespace carom::rounds {

/// A list of slots that the lanes of one group fill together.
struct Worklist {
  int* slots = nullptr;
  int* size = nullptr;
};

/// A run of slots that one group works on. The lists start empty.
struct Tile {
  int first = 0;
  int last = 0;
  /// Those that triage must look at more closely.
  Worklist unsure;
  Worklist searchers;
  Worklist claimants;
};

/// One CPU thread, or the threads of a GPU's block or grid, each of which is a lane.
template <class G, class M>
concept Group = requires(G group, const World<M>& world, int number, int* counter, ListShare share) {
  // Whether plans may be drafts, and how records are best written.
  { G::drafts } -> std::convertible_to<bool>;
  { G::writes } -> std::convertible_to<Write>;

  // This lane's number, how many there are, and how many of them run in lockstep.
  { group.lane() } -> std::same_as<int>;
  { group.lanes() } -> std::same_as<int>;
  { G::lanes_in_step } -> std::convertible_to<int>;

  // For so many searches, 2^this lanes share each list. The next two merge those lanes' results.
  { group.lane_bits_per_search(number) } -> std::same_as<int>;
  { group.earliest(world.particles, number, Encounter{}, number) } -> std::same_as<Encounter>;
  { group.joined(TwoEarliest{}, number) } -> std::same_as<TwoEarliest>;

  // `filter`, or a faster version of it; and a chance to fetch what the coming searches will read.
  { G::filter(world, Self{}, share, number, number) } -> std::same_as<Filtered>;
  group.look_ahead(world, counter, number, number);

  // A number from a counter that all groups share.
  { group.take(counter) } -> std::same_as<int>;
};

/// A group whose lanes can wait for each other, and so keep a tile's lists to themselves.
template <class G, class M>
concept TileGroup = Group<G, M> && requires(G group, const Tile& tile, const std::uint32_t* dues,
                                            void visit(int slot, std::uint32_t state)) {
  group.sync();
  group.push(tile.searchers, 0);
  // Visits the tile's slots whose due words are at most a limit.
  group.for_each_due(dues, tile, *dues, visit);
  // A clock for profiles.
  { group.ticks() } -> std::same_as<std::uint64_t>;
};

}  // namespace carom::rounds
