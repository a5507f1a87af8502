#pragma once

// The kernels of `rounds` for large systems: one for each phase.

#include "block_group.cuh"
#include "gpu.cuh"

namespace carom::cuda::phased {

using rounds::Epoch;
using rounds::World;

inline constexpr int threads = 128;
/// Searching and acting need 128 registers a thread; with fewer they spill, and lose more than occupancy
/// gains.
inline constexpr int resident_blocks = 4;
inline constexpr int resident_draft_blocks = 6;
inline constexpr int triage_threads = 256;
inline constexpr int tile_size = 1024;
using Group = BlockGroup<threads>;

template <class Phase>
__global__ void __launch_bounds__(threads)
    each_kernel(const __grid_constant__ World world, int count, const Phase phase) {
  if (const int index = static_cast<int>(blockIdx.x) * threads + Group::lane(); index < count)
    phase(world, index);
}

template <class Phase>
__global__ void __launch_bounds__(threads)
    sum_kernel(const __grid_constant__ World world, int count, const Phase phase, Counter* counters) {
  Sums<Phase::width> sums{};
  const int stride = static_cast<int>(gridDim.x) * threads;
  for (int index = static_cast<int>(blockIdx.x) * threads + Group::lane(); index < count; index += stride)
    phase(world, index, sums);
  Group::add_up(sums, counters);
}

/// The lists of one round, shared by all blocks.
struct Lists {
  rounds::Worklist searchers;
  /// The searchers for which a draft will not do.
  rounds::Worklist hard;
  rounds::Worklist claimants;
};

inline Lists lists_of(const World& world, int round) {
  return {{world.lists, &world.ledger->searchers[round % 2]},
          {world.lists + 2 * std::ptrdiff_t{world.particles.count}, &world.ledger->hard[round % 2]},
          {world.lists + world.particles.count, &world.ledger->claimants[round % 2]}};
}

__global__ void __launch_bounds__(triage_threads)
    triage_kernel(const __grid_constant__ World world, const Epoch epoch, const Lists lists) {
  __shared__ int slots[3][tile_size];
  __shared__ int sizes[3];
  __shared__ int starts[2];
  await_previous_phase();
  if (threadIdx.x < 3) sizes[threadIdx.x] = 0;
  __syncthreads();
  BlockGroup<triage_threads> group;
  const int first = static_cast<int>(blockIdx.x) * tile_size;
  rounds::triage_tile(group, world, epoch,
                      {first,
                       lesser(first + tile_size, world.particles.count),
                       {slots[2], sizes + 2},
                       {slots[0], sizes},
                       {slots[1], sizes + 1}});
  // A tile's slots stay together in the shared lists, so neighbouring threads read neighbouring memory.
  if (threadIdx.x < 2 && sizes[threadIdx.x] > 0) {
    starts[threadIdx.x] =
        atomicAdd(threadIdx.x == 0 ? lists.searchers.size : lists.claimants.size, sizes[threadIdx.x]);
  }
  __syncthreads();
  for (int index = group.lane(); index < sizes[0]; index += triage_threads)
    lists.searchers.slots[starts[0] + index] = slots[0][index];
  for (int index = group.lane(); index < sizes[1]; index += triage_threads)
    lists.claimants.slots[starts[1] + index] = slots[1][index];
}

/// All the threads of a kernel as one group. They never wait for each other, so no lane idles at a barrier.
struct GridGroup : Group {
  static constexpr bool drafts = true;

  /// How many threads the GPU runs at once.
  int resident_lanes;

  __device__ static int lane() { return static_cast<int>(blockIdx.x * threads + threadIdx.x); }
  __device__ static int lanes() { return static_cast<int>(gridDim.x * threads); }
  __device__ static void push(const rounds::Worklist& list, int slot) { list.slots[take(list.size)] = slot; }
  [[nodiscard]] __device__ int lane_bits_per_search(int searchers) const {
    return spare_lane_bits(lesser(resident_lanes, lanes()), searchers);
  }
};

template <int LaneBits>
struct DraftGroup : GridGroup {
  __device__ static int lane_bits_per_search(int /*searchers*/) { return LaneBits; }
};

template <int LaneBits>
__global__ void __launch_bounds__(threads, resident_draft_blocks)
    draft_kernel(const __grid_constant__ World world, const Epoch epoch, const Lists lists) {
  await_previous_phase();
  DraftGroup<LaneBits> group{};
  rounds::draft_all(group, world, epoch, lists.searchers.slots, *lists.searchers.size, lists.claimants,
                    lists.hard);
}

__global__ void __launch_bounds__(threads, resident_blocks)
    search_kernel(const __grid_constant__ World world, const Epoch epoch, const rounds::Worklist searchers,
                  const rounds::Worklist claimants, int resident_lanes) {
  await_previous_phase();
  GridGroup group{{}, resident_lanes};
  rounds::search_all(group, world, epoch, searchers.slots, *searchers.size, claimants);
}

/// What the plan phase found. The act kernel posts it as it starts, so the next launches are queued by its
/// end.
struct Post {
  Signals signals;
  int searchers = 0;
  int hard = 0;
  int claimants = 0;
  int number = 0;
};

__global__ void __launch_bounds__(threads, resident_blocks)
    act_kernel(const __grid_constant__ World world, const Epoch epoch, const Lists lists, const Lists next,
               Post* post, int number) {
  await_previous_phase();
  const int count = *lists.claimants.size;
  if (blockIdx.x == 0) {
    if (threadIdx.x != 0) return;
    const Signals& signals = world.ledger->signals;
    post->signals = {signals.exit, count > 0 ? epoch.round : 0, signals.logged};
    post->searchers = *lists.searchers.size;
    post->hard = *lists.hard.size;
    post->claimants = count;
    __threadfence_system();
    store_shared(&post->number, number);
    *next.searchers.size = 0;
    *next.hard.size = 0;
    *next.claimants.size = 0;
    return;
  }
  GridGroup group{};
  for (int index = GridGroup::lane() - threads; index < count; index += GridGroup::lanes() - threads)
    rounds::act(group, world, epoch, lists.claimants.slots[index]);
}

}  // namespace carom::cuda::phased
