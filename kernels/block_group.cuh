#pragma once

// A thread block as a `rounds::TileGroup`.

#include <cooperative_groups.h>

#include "engine/rounds/epoch.hpp"

namespace carom::cuda {

inline constexpr int warp_size = 32;

__device__ inline std::uint64_t nanoseconds() {
  std::uint64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

/// Lanes that would idle share a list instead, which shortens a round when there are few searchers.
__device__ inline int spare_lane_bits(int lanes, int searchers) {
  const int bits = greater(0, lesser(5, __clz(searchers) - __clz(lanes)));
  return bits > 0 && searchers > lanes >> bits ? bits - 1 : bits;
}

/// Every lane gets it.
__device__ inline std::uint64_t sum_of_warp(std::uint64_t value) {
#if __CUDA_ARCH__ >= 800
  // In three parts that cannot overflow, with one instruction each.
  std::uint64_t sum = 0;
#pragma unroll
  for (int shift = 0; shift < 64; shift += 22)
    sum += std::uint64_t{__reduce_add_sync(~0U, static_cast<unsigned>(value >> shift) & 0x3FFFFF)} << shift;
  return sum;
#else
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
#endif
}

__device__ inline std::uint64_t* block_totals() {
  __shared__ std::uint64_t totals[warp_size];
  return totals;
}

/// With 0 `Threads`, a block may have any number of whole warps.
template <int Threads = 0>
struct BlockGroup {
  /// A round in one kernel lasts as long as its slowest search, which drafts do not shorten.
  static constexpr bool drafts = false;
  static constexpr Write writes = Write::alone;
  static constexpr int lanes_in_step = warp_size;

  __device__ static int lane() { return static_cast<int>(threadIdx.x); }
  __device__ static int lanes() { return Threads > 0 ? Threads : static_cast<int>(blockDim.x); }
  __device__ static void sync() { __syncthreads(); }
  __device__ static std::uint64_t ticks() { return clock64(); }
  __device__ static void push(const rounds::Worklist& list, int slot) {
    list.slots[atomicAdd(list.size, 1)] = slot;
  }
  template <Model M>
  __device__ static void look_ahead(const rounds::World<M>& /*world*/, const int* /*slots*/, int /*index*/,
                                    int /*count*/) {}

  /// One atomic serves all the lanes that ask together.
  __device__ static int take(int* counter) {
    const auto asking = cooperative_groups::coalesced_threads();
    const int first = asking.thread_rank() == 0 ? atomicAdd(counter, static_cast<int>(asking.size())) : 0;
    return asking.shfl(first, 0) + static_cast<int>(asking.thread_rank());
  }

  __device__ static int lane_bits_per_search(int searchers) { return spare_lane_bits(lanes(), searchers); }

  template <Model M>
  __device__ static Encounter earliest(const Particles<M>& particles, int slot, Encounter event,
                                       int lane_bits) {
    __syncwarp();
    if (lane_bits == 0) return event;
    // The upper half of the time nearly always singles one event out, which several lanes may hold.
    const auto upper = static_cast<unsigned>(ordered(event.time) >> 32);
    unsigned least = upper;
#pragma unroll
    for (int bit = 0; bit < 5; ++bit) {
      const unsigned other = __shfl_xor_sync(~0U, least, bit < lane_bits ? 1 << bit : 0);
      least = lesser(least, other);
    }
    const unsigned first_lane = threadIdx.x % warp_size >> lane_bits << lane_bits;
    const unsigned holder = first_lane + lowest_bit(__ballot_sync(~0U, upper == least) >> first_lane);
    const Encounter likely{__shfl_sync(~0U, event.time, holder),
                           {__shfl_sync(~0U, event.partner.code, holder)}};
    if (__all_sync(
            ~0U, upper != least || (event.time == likely.time && event.partner.code == likely.partner.code)))
      return likely;

    for (int distance = (1 << lane_bits) / 2; distance > 0; distance /= 2) {
      const Encounter other{__shfl_xor_sync(~0U, event.time, distance),
                            {__shfl_xor_sync(~0U, event.partner.code, distance)}};
      if (particles.before(slot, other, slot, event)) event = other;
    }
    return event;
  }

  __device__ static rounds::TwoEarliest joined(rounds::TwoEarliest times, int lane_bits) {
    for (int distance = (1 << lane_bits) / 2; distance > 0; distance /= 2) {
      times.join({__shfl_xor_sync(~0U, times.first, distance), __shfl_xor_sync(~0U, times.second, distance),
                  __shfl_xor_sync(~0U, times.partner, distance),
                  __shfl_xor_sync(~0U, times.suspects, distance)});
    }
    return times;
  }

  /// When many lanes share a list, each has only an entry or two, and should not work through four. Nor
  /// should five or six take two batches.
  template <Model M>
  __device__ static rounds::Filtered filter(const rounds::World<M>& world, const rounds::Self& self,
                                            rounds::ListShare& list, int first, int count) {
    // Only the leanest models gain enough for the time that this takes to compile.
    if constexpr (M::features().has(Feature::solo_events))
      return rounds::filter<rounds::usual_batch>(world, self, list, first, count);
    else {
      const unsigned present = __activemask();
      const auto fits = [&](int batch) { return __all_sync(present, count <= batch); };
      if (fits(2)) return rounds::filter<2>(world, self, list, first, count);
      if (fits(3)) return rounds::filter<3>(world, self, list, first, count);
      if (fits(4) || !fits(6)) return rounds::filter<4>(world, self, list, first, count);
      return rounds::filter<6>(world, self, list, first, count);
    }
  }

  /// Calls `visit(index, word)` for the words from `first` to `last` that `wanted` picks.
  template <class Wanted, class Visit>
  __device__ static void for_each_wanted(const std::uint32_t* words, int first, int last, Wanted wanted,
                                         Visit visit) {
    constexpr int batch = 8;
    for (first += lane(); first < last; first += batch * lanes()) {
      // All of a batch are on their way at once.
      std::array<std::uint32_t, batch> read{};
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (first + k * lanes() < last) read[k] = fetch(words + first + k * lanes());
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (first + k * lanes() < last && wanted(read[k])) visit(first + k * lanes(), read[k]);
      }
    }
  }

  template <class Visit>
  __device__ static void for_each_due(const std::uint32_t* dues, const rounds::Tile& tile,
                                      std::uint32_t limit, Visit visit) {
    for_each_wanted(
        dues, tile.first, tile.last, [&](std::uint32_t state) { return state <= limit; }, visit);
  }

  /// Adds every thread's sums to the counters, with one atomic a block and counter.
  template <std::size_t Width>
  __device__ static void add_up(const std::array<std::uint64_t, Width>& sums, Counter* counters) {
    static_assert(Width <= warp_size);
    const unsigned lane = threadIdx.x % warp_size;
    // Lane k of each warp takes the warp's sum number k.
    std::uint64_t own = 0;
#pragma unroll
    for (std::size_t k = 0; k < Width; ++k) {
      const std::uint64_t sum = __any_sync(~0U, sums[k] != 0) ? sum_of_warp(sums[k]) : 0;
      if (lane == k) own = sum;
    }
    std::uint64_t* totals = block_totals();
    if (threadIdx.x < Width) totals[lane] = 0;
    __syncthreads();
    if (own != 0) atomic_add(totals + lane, own);
    __syncthreads();
    if (threadIdx.x < Width) counters[lane].add(totals[lane]);
  }
};

}  // namespace carom::cuda
