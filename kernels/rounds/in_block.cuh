#pragma once

// A block that has a run to itself keeps the run's busiest arrays in its shared memory for the length of a
// job. They lie at addresses that the compiler knows, so reading one takes no pointer.

#include "engine/job.hpp"
#include "shared_lists.cuh"

namespace carom {
namespace cuda {

/// The same model, with its busy arrays in shared memory.
template <Model M>
struct InBlock : M {};

/// Where each item begins in a particle's record, in the order of `Busy`. The record is an odd number of
/// 16-byte words long, which spreads each item over all the banks.
inline constexpr std::array<int, 5> record_layout{0, 64, 96, 128, 144};
inline constexpr int record_bytes = record_layout.back();
static_assert(sizeof(Flight) + sizeof(rounds::Sketch) + sizeof(rounds::Agenda) + sizeof(rounds::Anchor) ==
              record_bytes);

/// The due words and the scratch follow the records, with a gap since lists are built past the last anchor.
CAROM_HD int dues_offset(int particles) { return (particles + ListLanes::count) * record_bytes; }
inline int block_bytes_for(int particles) {
  return dues_offset(particles) + particles * 4 * static_cast<int>(sizeof(int));
}

__device__ inline std::byte* block_memory() {
  extern __shared__ uint4 memory[];
  return reinterpret_cast<std::byte*>(memory);
}

template <class Item, int Offset>
struct InRecords {
  Item* in_main_memory;

  __device__ Item* operator+(int slot) const {
    return reinterpret_cast<Item*>(block_memory() + (slot * record_bytes + Offset));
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

/// Copies an array's items to the records, or back. The block must meet before and after.
template <class Item, int Offset>
__device__ void copy_records(InRecords<Item, Offset> array, int count, bool is_back) {
  constexpr int words = sizeof(Item) / sizeof(uint4);
  for (auto word = static_cast<int>(threadIdx.x); word < count * words;
       word += static_cast<int>(blockDim.x)) {
    uint4& near = reinterpret_cast<uint4*>(array + word / words)[word % words];
    uint4& far = reinterpret_cast<uint4*>(array.in_main_memory)[word];
    is_back ? far = near : near = far;
  }
}

/// Brings in what a job of epochs starts from. Every thread must call it.
template <Model M>
__device__ void enter_block(rounds::World<InBlock<M>>& world) {
  const int count = world.particles.count;
  copy_records(world.particles.flights, count, false);
  // A job that only keeps the captures goes through the last lists.
  if constexpr (has_shells<M>) copy_records(world.agendas, count, false);
  if (threadIdx.x == 0) {
    world.dues.offset = dues_offset(count);
    world.scratch.offset = world.dues.offset + count * static_cast<int>(sizeof(int));
  }
}

/// Writes back what outlives a job. It must follow a barrier.
template <Model M>
__device__ void leave_block(const rounds::World<InBlock<M>>& world) {
  copy_records(world.particles.flights, world.particles.count, true);
  if constexpr (has_shells<M>) copy_records(world.agendas, world.particles.count, true);
}

}  // namespace cuda

template <Model M, Busy Which, class Item>
struct BusyArrayOf<cuda::InBlock<M>, Which, Item> {
  static constexpr int offset = cuda::record_layout[std::min(static_cast<int>(Which), 4)];
  using Type = std::conditional_t<
      Which == Busy::words, cuda::BlockWords,
      std::conditional_t<(Which > Busy::anchors), cuda::AfterRecords<Item>, cuda::InRecords<Item, offset>>>;
};

}  // namespace carom
