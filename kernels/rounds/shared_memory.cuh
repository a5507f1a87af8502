#pragma once

// A block or a cluster that has a run to itself keeps the job, and the run's busiest arrays, in its shared
// memory. They lie at addresses that the compiler knows, so reading one takes no pointer.

#include "engine/rounds/flat/act.hpp"
#include "job_kernels.cuh"
#include "kernel_team.cuh"

namespace carom {
namespace cuda {

/// The same model, with its busy arrays in shared memory.
template <Model M>
struct InBlock : M {};
template <Model M>
struct InCluster : M {};

/// What comes first in a block's memory.
struct Head {
  /// A cluster's are those of its first block.
  RoundWords words;
  Job<> job;
  std::array<Round, 2> rounds_in_turn;
  /// Where the searchers, the claimants and the suspects begin.
  std::array<int, 3> list_offsets;
  int suspect_capacity;
};

/// Where each item begins in a particle's record, in the order of `Busy`. The due word takes the half of the
/// claim that shared memory has no use for. The record is an odd number of 16-byte words long, which spreads
/// each item over all the banks.
inline constexpr std::array<int, 5> record_layout{0, 64, 96, 128, 96 + 20};
inline constexpr int record_bytes = 144;
static_assert(sizeof(Flight) + sizeof(rounds::Sketch) + sizeof(rounds::Agenda) + sizeof(rounds::Anchor) ==
              record_bytes);
static_assert(offsetof(rounds::Agenda, claim) == 16);

/// The searchers, the claimants and the suspects follow the records, with a gap since lists are built past
/// the last anchor. In a lone block they are also the scratch.
CAROM_HD constexpr int worklists_offset(int particles) {
  return static_cast<int>(sizeof(Head)) + (particles + ListLanes::count) * record_bytes;
}
CAROM_HD constexpr int suspects_offset(int particles) {
  return worklists_offset(particles) +
         (particles + 3) / 4 * 4 * int{sizeof(rounds::flat::Searcher) + sizeof(int)};
}

/// All that the driver and a kernel's own variables take of shared memory lies below this address.
inline constexpr unsigned first_free_address = 1536;

/// What a block takes of shared memory, with room for so many suspects.
constexpr int block_bytes_for(int particles, int suspects) {
  return int{first_free_address} + suspects_offset(particles) + suspects * int{sizeof(rounds::flat::Suspect)};
}

/// Hopper reads a special register to find a variable in shared memory. A literal address spares it that, but
/// does not tell the blocks of a cluster apart.
template <bool IsSpread>
__device__ std::byte* block_memory() {
  extern __shared__ uint4 memory[];
  return IsSpread ? reinterpret_cast<std::byte*>(memory)
                  : static_cast<std::byte*>(__cvta_shared_to_generic(first_free_address));
}

/// If `IsSpread`, the address in that block of the cluster.
template <class Item, bool IsSpread>
__device__ Item* address_in([[maybe_unused]] unsigned block, int offset) {
  std::byte* address = block_memory<IsSpread>() + offset;
#if __CUDA_ARCH__ >= 900
  if constexpr (IsSpread) return static_cast<Item*>(__cluster_map_shared_rank(address, block));
#endif
  return reinterpret_cast<Item*>(address);
}

/// If it `IsSpread`, each block of the cluster has a tile of it.
template <class Item, Busy Which, bool IsSpread>
struct InRecords {
  static constexpr int offset = sizeof(Head) + record_layout[static_cast<int>(Which)];
  Item* in_main_memory;

  __device__ Item* operator+(int slot) const {
    const auto own = static_cast<unsigned>(slot);
    return address_in<Item, IsSpread>(own / cluster_tile,
                                      (IsSpread ? own % cluster_tile : slot) * record_bytes + offset);
  }
  __device__ Item* in_own_block(int slot) const {
    const int place = IsSpread ? static_cast<int>(static_cast<unsigned>(slot) % cluster_tile) : slot;
    return reinterpret_cast<Item*>(block_memory<IsSpread>() + (place * record_bytes + offset));
  }
  __device__ Item& operator[](int slot) const { return *(*this + slot); }
};

struct alignas(int*) AfterRecords {
  int offset;

  __device__ operator int*() const { return address_in<int, false>(0, offset); }
};

template <bool IsSpread>
struct alignas(RoundWords*) InHead {
  __device__ RoundWords* operator->() const { return address_in<RoundWords, IsSpread>(0, 0); }
};

/// Copies a tile's items to the records, or back.
template <class Item, Busy Which, bool IsSpread>
__device__ void copy_records(InRecords<Item, Which, IsSpread> array, rounds::Share tile, bool is_back) {
  constexpr int words = sizeof(Item) / sizeof(uint4);
  for (auto word = tile.first * words + static_cast<int>(threadIdx.x); word < tile.last * words;
       word += static_cast<int>(blockDim.x)) {
    uint4& near = reinterpret_cast<uint4*>(array + word / words)[word % words];
    uint4& far = reinterpret_cast<uint4*>(array.in_main_memory)[word];
    is_back ? far = near : near = far;
  }
}

/// Brings in what a job of epochs starts from, or writes back what outlives it. The team must meet before and
/// after.
template <Model M>
__device__ void copy_records(const rounds::World<M>& world, rounds::Share tile, bool is_back) {
  copy_records(world.particles.flights, tile, is_back);
  // A job that only keeps the captures goes through the last lists.
  if constexpr (has_shells<M>) copy_records(world.agendas, tile, is_back);
}

/// The mailbox is used again and again, so its copy in a cache may be another job's.
__device__ inline void copy_job(const Job<>& from, void* to) {
  for (unsigned word = threadIdx.x; word < sizeof from / sizeof(uint4); word += blockDim.x)
    static_cast<uint4*>(to)[word] = __ldcv(reinterpret_cast<const uint4*>(&from) + word);
  __syncthreads();
}

/// One block's memory.
template <Model M, bool IsSpread>
struct BlockMemory {
  static_assert(sizeof(Job<M>) == sizeof(Job<>));

  __device__ static Head& head() { return *reinterpret_cast<Head*>(block_memory<IsSpread>()); }
  __device__ static Job<M>& job() { return reinterpret_cast<Job<M>&>(head().job); }
  __device__ static Round* rounds_in_turn() { return head().rounds_in_turn.data(); }

  __device__ static rounds::flat::Lists lists() {
    return {list<rounds::flat::Searcher>(0), list<int>(1), list<rounds::flat::Suspect>(2),
            head().suspect_capacity};
  }

  /// The suspects get all the room that the launch has left.
  __device__ static void load(const Job<>& posted) {
    const auto begin = static_cast<unsigned>(__cvta_generic_to_shared(block_memory<true>()));
    if (!IsSpread && begin > first_free_address) __trap();
    copy_job(posted, &head().job);
    if (threadIdx.x != 0) return;
    unsigned bytes = 0;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    if constexpr (!IsSpread) {
      bytes -= first_free_address - begin;
      job().world.scratch.offset = worklists_offset(tile());
    }
    const int searchers = worklists_offset(tile());
    head().list_offsets = {searchers, searchers + tile() * int{sizeof(rounds::flat::Searcher)},
                           suspects_offset(tile())};
    head().suspect_capacity =
        static_cast<int>((bytes - suspects_offset(tile())) / sizeof(rounds::flat::Suspect));
  }

 private:
  template <class Item>
  __device__ static rounds::flat::List<Item> list(int which) {
    return {reinterpret_cast<Item*>(block_memory<IsSpread>() + head().list_offsets[which]),
            &rounds_in_turn()->worklist_sizes[which]};
  }

  __device__ static int tile() { return IsSpread ? cluster_tile : job().world.particles.count; }
};

}  // namespace cuda

template <Model M>
inline constexpr int rounds::slot_bits<cuda::InBlock<M>> = std::bit_width(unsigned{
    cuda::most_particles_in_a_block});

template <Model M, Busy Which, class Item>
struct BusyArrayOf<cuda::InBlock<M>, Which, Item> {
  using Type = std::conditional_t<
      Which == Busy::words, cuda::InHead<false>,
      std::conditional_t<Which == Busy::scratch, cuda::AfterRecords, cuda::InRecords<Item, Which, false>>>;
};

template <Model M, Busy Which, class Item>
struct BusyArrayOf<cuda::InCluster<M>, Which, Item> {
  using Type = std::conditional_t<
      Which == Busy::words, cuda::InHead<true>,
      std::conditional_t<Which == Busy::scratch, Item*, cuda::InRecords<Item, Which, true>>>;
};

}  // namespace carom
