#pragma once

// A block or a cluster that has a run to itself keeps the run's busiest arrays in its shared memory for the
// length of a job. They lie at addresses that the compiler knows, so reading one takes no pointer.

#include "engine/job.hpp"
#include "job_kernels.cuh"
#include "shared_lists.cuh"

namespace carom {
namespace cuda {

/// The same model, with its busy arrays in shared memory.
template <Model M>
struct InBlock : M {};
template <Model M>
struct InCluster : M {};

/// Where each item begins in a particle's record, in the order of `Busy`. The record is an odd number of
/// 16-byte words long, which spreads each item over all the banks.
inline constexpr std::array<int, 5> record_layout{0, 64, 96, 128, 144};
inline constexpr int record_bytes = record_layout.back();
static_assert(sizeof(Flight) + sizeof(rounds::Sketch) + sizeof(rounds::Agenda) + sizeof(rounds::Anchor) ==
              record_bytes);
constexpr int offset_in_record(Busy which) {
  return record_layout[static_cast<int>(std::min(which, Busy::dues))];
}

/// A block's due words and three worklists follow its records, with a gap since lists are built past the last
/// anchor. In a lone block the worklists are also the scratch.
CAROM_HD constexpr int dues_offset(int particles) { return (particles + ListLanes::count) * record_bytes; }
CAROM_HD constexpr int worklists_offset(int particles) {
  return dues_offset(particles) + particles * static_cast<int>(sizeof(int));
}
constexpr int block_bytes_for(int particles) {
  return worklists_offset(particles) + 3 * particles * static_cast<int>(sizeof(int));
}

__device__ inline std::byte* block_memory() {
  extern __shared__ uint4 memory[];
  return reinterpret_cast<std::byte*>(memory);
}

/// If it `IsSpread`, each block of the cluster has a tile of it.
template <class Item, int Offset, bool IsSpread, int Stride = record_bytes>
struct InRecords {
  Item* in_main_memory;

  __device__ Item* operator+(int slot) const {
#if __CUDA_ARCH__ >= 900
    if constexpr (IsSpread) {
      const auto own = static_cast<unsigned>(slot);
      return static_cast<Item*>(__cluster_map_shared_rank(
          block_memory() + (own % cluster_tile * Stride + Offset), own / cluster_tile));
    }
#endif
    return reinterpret_cast<Item*>(block_memory() + (slot * Stride + Offset));
  }
  __device__ Item& operator[](int slot) const { return *(*this + slot); }
};

template <class Item>
struct alignas(Item*) AfterRecords {
  int offset;

  __device__ operator Item*() const { return reinterpret_cast<Item*>(block_memory() + offset); }
};

struct alignas(RoundWords*) BlockWords {
  __device__ RoundWords* operator->() const {
    __shared__ alignas(RoundWords) std::byte words[sizeof(RoundWords)];
    return reinterpret_cast<RoundWords*>(words);
  }
};

/// Copies a tile's items to the records, or back.
template <class Item, int Offset, bool IsSpread>
__device__ void copy_records(InRecords<Item, Offset, IsSpread> array, rounds::Share tile, bool is_back) {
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

template <Model M>
__device__ void lay_out_block(rounds::World<InBlock<M>>& world) {
  world.dues.offset = dues_offset(world.particles.count);
  world.scratch.offset = worklists_offset(world.particles.count);
}

}  // namespace cuda

template <Model M, Busy Which, class Item>
struct BusyArrayOf<cuda::InBlock<M>, Which, Item> {
  using Type =
      std::conditional_t<Which == Busy::words, cuda::BlockWords,
                         std::conditional_t<(Which > Busy::anchors), cuda::AfterRecords<Item>,
                                            cuda::InRecords<Item, cuda::offset_in_record(Which), false>>>;
};

template <Model M, Busy Which, class Item>
struct BusyArrayOf<cuda::InCluster<M>, Which, Item> {
  using Type = std::conditional_t<
      (Which > Busy::dues), Item*,
      std::conditional_t<Which == Busy::dues,
                         cuda::InRecords<Item, cuda::dues_offset(cuda::cluster_tile), true, sizeof(int)>,
                         cuda::InRecords<Item, cuda::offset_in_record(Which), true>>>;
};

}  // namespace carom
