#pragma once

#include "block_group.cuh"

namespace carom::cuda {

inline constexpr int lanes_per_list = 8;

/// As `rounds::fill_list`, with `lanes_per_list` neighbouring threads, for a block that has threads to spare.
template <Model M>
__device__ rounds::ListSize fill_list_together(const rounds::World<M>& world, const rounds::Epoch& epoch,
                                               int slot) {
  const int lane = static_cast<int>(threadIdx.x) % lanes_per_list;
  const int first_lane = static_cast<int>(threadIdx.x) % warp_size - lane;
  const unsigned members = ((1U << lanes_per_list) - 1) << first_lane;
  const rounds::ListOwner owner = rounds::owner_of_list(world, epoch, slot);
  const rounds::NeighbourList list = world.list(slot);
  rounds::ListSize size;
  rounds::for_slots_within<1>(world, epoch, {owner.position}, owner.reach, 0, [&](int first, int last) {
    for (; first < last; first += lanes_per_list) {
      const int other = first + lane;
      const bool near = owner.reaches(world, fetch(world.anchors + other)) && other < last && other != slot;
      const unsigned chosen = (__ballot_sync(members, near) & members) >> first_lane;
      const int place = size.length + __popc(chosen & ((1U << lane) - 1));
      if (near && place < list.capacity) list.entries[place] = other;
      size.length += __popc(chosen);
      if (first < slot) size.lower = size.length;
    }
  });
  return size;
}

}  // namespace carom::cuda
