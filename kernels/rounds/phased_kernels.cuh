#pragma once

// The kernels of `rounds` for large systems: one for each phase. They do the work of `rounds::plan_tile` in
// three steps with lists that all blocks share, so that drafts run with more threads than exact searches have
// registers for.

#include "host_team.cuh"
#include "selection.cuh"
#include "shared_lists.cuh"

namespace carom::cuda {
// Each model has its own copy of these.
namespace {

using rounds::Epoch;

inline constexpr int resident_draft_blocks = 6;
inline constexpr int triage_threads = 256;
inline constexpr int tile_size = 1024;

inline constexpr int lists_per_block = threads / ListLanes::count;

template <class Phase>
__global__ void __launch_bounds__(threads)
    list_kernel(const __grid_constant__ World world, const Phase phase) {
  const int slot = static_cast<int>(blockIdx.x) * lists_per_block + Group::lane() / ListLanes::count;
  if (slot < world.particles.count) phase(world, slot, ListLanes{});
}

/// The worklists of one round, shared by all blocks.
struct Lists {
  int* searchers;
  /// Those of each searcher's draft.
  std::uint32_t* suspects;
  int* hard;
  Workload* sizes;
};

inline Lists lists_of(const World& world, int round) {
  const std::ptrdiff_t count = world.particles.count;
  return {world.scratch, reinterpret_cast<std::uint32_t*>(world.scratch + count), world.scratch + 2 * count,
          &world.counters->workloads[round % 2]};
}

/// Hits and kicks take a long path of their own, so their claimants are listed for warps of their own.
__device__ inline void list_if_solo(const World& world, const Lists& lists, int slot) {
  if (world.rules.uses(Feature::solo_events) && rounds::is_solo(world.agendas[slot].plan))
    world.solo_claimants[Group::take(&lists.sizes->solos)] = slot;
}

__global__ void __launch_bounds__(triage_threads)
    triage_kernel(const __grid_constant__ World world, const Epoch epoch, const Lists lists) {
  __shared__ Selection<triage_threads, tile_size> searchers;
  __shared__ Selection<triage_threads, tile_size> unsure;
  __shared__ int start;
  searchers.clear();
  unsure.clear();
  __syncthreads();
  await_previous_phase();
  if (blockIdx.x == 0 && threadIdx.x == 0) world.words->signals.logged = world.words->logged;
  const int first = static_cast<int>(blockIdx.x) * tile_size;
  const std::uint32_t limit = rounds::due_word(world, epoch, epoch.horizon);
  BlockGroup<triage_threads>::for_each_wanted(
      world.dues, first, lesser(first + tile_size, world.particles.count),
      [&](std::uint32_t state) { return state <= limit; },
      [&](int slot, std::uint32_t state) {
        (rounds::due::needs_search(state) ? searchers : unsure).add(slot - first);
      });
  bool busy = false;
  for (int index = threadIdx.x, count = unsure.close(); index < count; index += triage_threads) {
    const int slot = first + unsure[index];
    const rounds::Next next =
        rounds::triage<true>(world, epoch, slot, fetch(world.dues + slot), fetch(&world.agendas[slot].plan));
    if (next == rounds::Next::search) searchers.add(slot - first);
    if (next == rounds::Next::act) list_if_solo(world, lists, slot);
    busy = busy || next == rounds::Next::act;
  }
  const int count = searchers.close();
  if (threadIdx.x == 0 && count > 0) start = atomicAdd(&lists.sizes->searchers, count);
  if (__syncthreads_or(busy) && threadIdx.x == 0) world.words->signals.busy_round = epoch.round;
  for (int index = threadIdx.x; index < count; index += triage_threads)
    lists.searchers[start + index] = first + searchers[index];
}

/// Stands for the list of claimants, whom the act kernel finds by their due words.
struct Claimants {
  const World& world;
  const Lists& lists;
  int round;
  /// Triage has nearly always said so, which spares the word a store from every warp.
  bool known;

  __device__ Claimants(const World& own_world, const Epoch& epoch, const Lists& own_lists)
      : world(own_world),
        lists(own_lists),
        round(epoch.round),
        known(fetch(&world.words->signals.busy_round) == round) {}

  __device__ void add_pair() const {
    if (!known) world.words->signals.busy_round = round;
  }
  __device__ void add(int slot) const {
    add_pair();
    list_if_solo(world, lists, slot);
  }
};

/// The first blocks of a kernel as one group. They never wait for each other, so no lane idles at a barrier.
struct GridGroup : Group {
  static constexpr bool drafts = true;
  static constexpr Write writes = Write::paired;

  int blocks;
  /// How many threads the GPU runs at once.
  int resident_lanes;

  __device__ static int lane() { return static_cast<int>(blockIdx.x * threads + threadIdx.x); }
  [[nodiscard]] __device__ int lanes() const { return blocks * threads; }
  __device__ static void push(const Claimants& claimants, int slot) { claimants.add(slot); }
  [[nodiscard]] __device__ int lane_bits_per_search(int searchers) const {
    return spare_lane_bits(lesser(resident_lanes, lanes()), searchers);
  }
};

template <int LaneBits>
struct DraftGroup : GridGroup {
  __device__ static int lane_bits_per_search(int /*searchers*/) { return LaneBits; }
  __device__ static rounds::Filtered filter(const World& world, const rounds::Self& self,
                                            rounds::ListShare& list, int first, int count) {
    return rounds::filter<rounds::usual_batch>(world, self, list, first, count);
  }
};

/// One thread vets this many. More are shared among lanes, since the kernel lasts as long as its longest
/// walk.
inline constexpr int most_suspects = 2;

template <int LaneBits>
__global__ void __launch_bounds__(threads, resident_draft_blocks)
    draft_kernel(const __grid_constant__ World world, const Epoch epoch, const Lists lists) {
  await_previous_phase();
  DraftGroup<LaneBits> group{{{}, static_cast<int>(gridDim.x), 0}};
  const Claimants claimants(world, epoch, lists);
  rounds::for_each_searcher(
      group, world, lists.searchers, lists.sizes->searchers,
      [&](int index, int lane, int lane_bits, bool leads) {
        const int slot = lists.searchers[index];
        const rounds::Draft made = rounds::draft(group, world, epoch, slot, lane, lane_bits);
        if (!leads) return;
        const bool hard = made.plan.is_refuted() || __popc(made.suspects) > most_suspects;
        lists.suspects[index] = hard ? 0 : made.suspects;
        if (hard) {
          lists.hard[Group::take(&lists.sizes->hard)] = slot;
        } else if (made.suspects != 0) {
          // It waits for the vet kernel in the particle's own words.
          world.agendas[slot].plan = made.plan;
          world.dues[slot] = rounds::due_word(world, epoch, made.from);
        } else if (rounds::adopt(world, epoch, slot, made.plan) == rounds::Next::act) {
          claimants.add_pair();
        }
      });
}

/// The first `hard_blocks` search where a draft will not do. The others vet the drafts that have suspects.
__global__ void __launch_bounds__(threads, resident_blocks)
    vet_kernel(const __grid_constant__ World world, const Epoch epoch, const Lists lists, int hard_blocks) {
  await_previous_phase();
  const Claimants claimants(world, epoch, lists);
  const int block = static_cast<int>(blockIdx.x) - hard_blocks;
  if (block < 0) {
    GridGroup group{{}, hard_blocks, hard_blocks * threads};
    return rounds::search_all(group, world, epoch, lists.hard, lists.sizes->hard, claimants);
  }
  __shared__ Selection<threads, tile_size> suspicious;
  const int searchers = lists.sizes->searchers;
  const int blocks = static_cast<int>(gridDim.x) - hard_blocks;
  const int share = lesser(tile_size, searchers / blocks + 1);
  for (int first = block * share; first < searchers; first += blocks * share) {
    suspicious.clear();
    __syncthreads();
    Group::for_each_wanted(
        lists.suspects, first, lesser(first + share, searchers),
        [](std::uint32_t suspects) { return suspects != 0; },
        [&](int index, std::uint32_t /*suspects*/) { suspicious.add(index - first); });
    const int count = suspicious.close();
    if (threadIdx.x == 0 && count > 0) atomicAdd(&lists.sizes->vetted, count);
    for (int pick = Group::lane(); pick < count; pick += threads) {
      const int index = first + suspicious[pick];
      const int slot = lists.searchers[index];
      const rounds::Draft made{fetch(&world.agendas[slot].plan), lists.suspects[index],
                               rounds::clock_at(world, epoch, bits_as<float>(world.dues[slot]))};
      if (rounds::adopt(world, epoch, slot, rounds::vetted(world, epoch, slot, made)) == rounds::Next::act)
        claimants.add(slot);
    }
  }
}

__global__ void __launch_bounds__(threads, resident_blocks)
    search_kernel(const __grid_constant__ World world, const Epoch epoch, const Lists lists,
                  int resident_lanes) {
  await_previous_phase();
  GridGroup group{{}, static_cast<int>(gridDim.x), resident_lanes};
  rounds::search_all(group, world, epoch, lists.searchers, lists.sizes->searchers,
                     Claimants(world, epoch, lists));
}

/// What the plan phase found. The act kernel posts it as it starts, so the next launches are queued by its
/// end.
struct Post {
  Signals signals;
  Workload workload;
  int number = 0;
};

inline constexpr int largest_act_tile = 2048;

/// The first block posts, and the next `solo_blocks` fire hits and kicks. Each of the others picks the
/// winning pairs from a tile, so that its warps are full.
__global__ void __launch_bounds__(threads, resident_blocks)
    act_kernel(const __grid_constant__ World world, const Epoch epoch, int solo_blocks, int tile, Post* post,
               int number) {
  __shared__ Selection<threads, largest_act_tile> claimants;
  __shared__ Selection<threads, largest_act_tile> winners;
  claimants.clear();
  winners.clear();
  __syncthreads();
  await_previous_phase();
  if (blockIdx.x == 0) {
    if (threadIdx.x != 0) return;
    JobCounters& counters = *world.counters;
    post->signals = counters.words.signals;
    post->workload = counters.workloads[epoch.round % 2];
    counters.workloads[1 - epoch.round % 2] = {};
    __threadfence_system();
    return store_shared(&post->number, number);
  }
  GridGroup group{};
  const int block = static_cast<int>(blockIdx.x) - 1;
  if (world.rules.may_use(Feature::solo_events) && block < solo_blocks) {
    const int count = world.counters->workloads[epoch.round % 2].solos;
    for (int index = block * threads + Group::lane(); index < count; index += solo_blocks * threads) {
      const int slot = world.solo_claimants[index];
      if (rounds::holds_itself(world, epoch, slot))
        rounds::act_alone(group, world, epoch, slot, fetch(&world.agendas[slot].plan).event());
    }
    return;
  }
  const int first = (block - solo_blocks) * tile;
  const std::uint32_t limit = rounds::due_word(world, epoch, epoch.horizon);
  // Other blocks are acting already. They may notify a claimant, but they change only losers.
  Group::for_each_wanted(
      world.dues, first, lesser(first + tile, world.particles.count),
      [&](std::uint32_t state) { return state <= limit && !rounds::due::needs_search(state); },
      [&](int slot, std::uint32_t /*state*/) { claimants.add(slot - first); });
  for (int index = Group::lane(), count = claimants.close(); index < count; index += threads) {
    const int slot = first + claimants[index];
    const bool is_solo =
        world.rules.may_use(Feature::solo_events) && rounds::is_solo(fetch(&world.agendas[slot].plan));
    if (rounds::holds_itself(world, epoch, slot) && !is_solo) winners.add(slot - first);
  }
  for (int index = Group::lane(), count = winners.close(); index < count; index += threads)
    rounds::act<false>(group, world, epoch, rounds::Parties::of(world, first + winners[index]));
}

}  // namespace
}  // namespace carom::cuda
