#pragma once

#include "engine/rounds/pace.hpp"
#include "engine/rounds/shells.hpp"

namespace carom::rounds {

/// The threads that go through one neighbour list together; here, a single one. A GPU has several, so that
/// they read and write neighbouring words.
struct ListLanes {
  static constexpr int count = 1;
  int index = 0;

  CAROM_HD static void sync() {}
  CAROM_HD static int sum(int value) { return value; }
};

/// What runs the loop over epochs: all the threads of a kernel or of an OpenMP region in step, or one host
/// thread that launches a kernel for each phase. Every member of a team makes the same calls, and those that
/// do work end in a barrier.
template <class T, class M>
concept Team = requires(T team, const World<M>& world, const Epoch& epoch, int count, int* numbers,
                        Counter* counters) {
  // Calls phase(world, i) for i below the count.
  team.each(world, count, CountCells{epoch});
  // Calls phase(world, i, sums) likewise, and adds the `width` sums to the counters.
  team.sum(world, count, BuildList{epoch}, counters);
  // Calls phase(world, slot, lanes) for every slot, on each of its `ListLanes`.
  requires !has_shells<M> || requires { team.each_list(world, OpenShells{}); };
  // An exclusive prefix sum.
  team.scan(numbers, numbers, count);
  // `BuildList`, or a faster version of it, for every slot.
  team.build_lists(world, epoch);
  // The team keeps the pace, where all its members can read it at least cost.
  team.set(Pace{});
  { team.pace() } -> std::same_as<const Pace&>;
  // The two phases of a round. The second moves the pace on, by what the first found.
  team.plan(world, epoch);
  team.act(world, epoch);
  team.sync();

  // Gives every member a value from the device's memory.
  { team.read(numbers) } -> std::same_as<int>;
  // How many threads run at once.
  { team.lanes() } -> std::same_as<int>;
  // Whether its run is so small that trying every pair is quicker than walking the cells.
  { team.tries_all_pairs() } -> std::same_as<bool>;
  // Names what the time from here on is spent on.
  team.bill(Work::plan);
};

}  // namespace carom::rounds
