#pragma once

#include "block_group.cuh"

namespace carom::cuda {

/// As `rounds::ListLanes`, of neighbouring threads in a warp.
struct ListLanes {
  static constexpr int count = 8;
  int index;

  __device__ ListLanes() : index(static_cast<int>(threadIdx.x) % count) {}

  /// Where they begin in their warp, and a bit for each.
  [[nodiscard]] __device__ int first() const { return static_cast<int>(threadIdx.x) % warp_size - index; }
  [[nodiscard]] __device__ unsigned members() const { return ((1U << count) - 1) << first(); }

  __device__ void sync() const { __syncwarp(members()); }
  [[nodiscard]] __device__ int sum(int value) const {
    for (int distance = count / 2; distance > 0; distance /= 2)
      value += __shfl_xor_sync(members(), value, distance);
    return value;
  }
  /// A bit for each lane that says yes.
  [[nodiscard]] __device__ unsigned ballot(bool vote) const {
    return (__ballot_sync(members(), vote) & members()) >> first();
  }
};

/// As `rounds::fill_list`, on `ListLanes`, for a block that has threads to spare.
template <Model M>
__device__ rounds::ListSize fill_list_together(const rounds::World<M>& world, const rounds::Epoch& epoch,
                                               int slot) {
  const ListLanes lanes;
  const rounds::ListOwner owner = rounds::owner_of_list(world, epoch, slot);
  const rounds::NeighbourList list = world.list(slot);
  rounds::ListSize size;
  rounds::for_slots_within<1>(world, epoch, {owner.position}, owner.reach, 0, [&](int first, int last) {
    for (; first < last; first += ListLanes::count) {
      const int other = first + lanes.index;
      const bool near = owner.reaches(world, fetch(world.anchors + other)) && other < last && other != slot;
      const unsigned chosen = lanes.ballot(near);
      const int place = size.length + __popc(chosen & ((1U << lanes.index) - 1));
      if (near && place < list.capacity) list.entries[place] = other;
      size.length += __popc(chosen);
      if (first < slot) size.lower = size.length;
    }
  });
  return size;
}

}  // namespace carom::cuda
