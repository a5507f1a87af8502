#pragma once

// All the blocks of one kernel as a `rounds::Team`, on arrays in main memory.

#include "kernel_team.cuh"

namespace carom::cuda {

template <Model M, int Threads>
class ResidentTeam : public KernelTeam<M, TeamBarrier, Threads> {
 public:
  __device__ ResidentTeam(const rounds::World<M>& world, TeamBarrier barrier)
      : KernelTeam<M, TeamBarrier, Threads>(world, barrier) {
    if (threadIdx.x == 0) lay_out_tile(world);
    __syncthreads();
  }

  /// The phases take a copy of the epoch, which then stays in registers.
  __device__ void plan(const rounds::World<M>& world, rounds::Epoch epoch) {
    Group group;
    const rounds::Share share = this->own_tile();
    // The first tile passes the log's length on, so it must not be one of several empty ones.
    if (share.last > share.first)
      rounds::plan_tile(group, world, epoch,
                        {share.first, share.last, worklist(0), worklist(1), worklist(2)});
    const int count = *worklist(2).size;
    this->barrier_.arrive();
    parties_ = {};
    if (count <= few_claimants && Group::lane() < count)
      parties_ = rounds::Parties::of(world, worklist(2).slots[Group::lane()]);
    this->barrier_.wait();
  }

  __device__ void act(const rounds::World<M>& world, rounds::Epoch epoch) {
    Group group;
    this->prepare_next_round(world);
    const rounds::Worklist claimants = worklist(2);
    const int count = *claimants.size;
    for (int index = Group::lane(); index < count; index += Group::lanes()) {
      if (count > few_claimants) {
        if (!rounds::holds_itself(world, epoch, claimants.slots[index])) continue;
        parties_ = rounds::Parties::of(world, claimants.slots[index]);
      }
      rounds::act(group, world, epoch, parties_);
    }
    __syncthreads();
    this->begin_next_round();
    this->sync();
  }

 private:
  using Group = BlockGroup<Threads>;
  static constexpr int worklist_capacity = 2048;
  /// Up to this many are read while the block waits for the claims. With more, the losers' reads cost too
  /// much. A model with hits and kicks has no registers to keep them in.
  static constexpr int few_claimants = M::features().has(Feature::solo_events) ? 0 : 96;

  struct Shared {
    int worklists[3][worklist_capacity];
    /// Here, or in `World::scratch`.
    int* worklist_starts[3];
  };

  __device__ static Shared& shared() {
    __shared__ alignas(Shared) std::byte memory[sizeof(Shared)];
    return *reinterpret_cast<Shared*>(memory);
  }

  __device__ void lay_out_tile(const rounds::World<M>& world) const {
    const int count = world.particles.count;
    const rounds::Share tile = this->own_tile() =
        rounds::share_of_work(world, TeamBarrier::rank(), TeamBarrier::size());
    for (int which = 0; which < 3; ++which) {
      shared().worklist_starts[which] = tile.last - tile.first <= worklist_capacity
                                            ? shared().worklists[which]
                                            : world.scratch + std::ptrdiff_t{which} * count + tile.first;
    }
  }

  __device__ rounds::Worklist worklist(int which) const {
    return {shared().worklist_starts[which], &this->round().worklist_sizes[which]};
  }

  /// This thread's, if the block has few.
  rounds::Parties parties_;
};

}  // namespace carom::cuda
