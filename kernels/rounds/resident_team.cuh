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
    clear_worklists();
    __syncthreads();
  }

  __device__ void plan(const rounds::World<M>& world, const rounds::Epoch& epoch) {
    Group group;
    const rounds::Share share = this->own_tile();
    // The first tile passes the log's length on, so it must not be one of several empty ones.
    if (share.last > share.first)
      rounds::plan_tile(group, world, epoch,
                        {share.first, share.last, worklist(0), worklist(1), worklist(2)});
    claimant_count_ = *worklist(2).size;
    this->barrier_.arrive();
    parties_ = {};
    if (claimant_count_ <= few_claimants && Group::lane() < claimant_count_)
      parties_ = rounds::Parties::of(world, worklist(2).slots[Group::lane()]);
    this->barrier_.wait();
  }

  __device__ Signals act(const rounds::World<M>& world, const rounds::Epoch& epoch) {
    Group group;
    // The last thread is the least likely to have a claimant.
    if (Group::lane() == Group::lanes() - 1) shared().signals = world.words->signals;
    const rounds::Worklist claimants = worklist(2);
    const int count = claimant_count_;
    clear_worklists();
    for (int index = Group::lane(); index < count; index += Group::lanes()) {
      if (count > few_claimants) {
        if (!rounds::holds_itself(world, epoch, claimants.slots[index])) continue;
        parties_ = rounds::Parties::of(world, claimants.slots[index]);
      }
      rounds::act(group, world, epoch, parties_);
    }
    this->sync();
    return shared().signals;
  }

  __device__ void bill(Work work) const {
    // An epoch whose log is full ends after a plan phase.
    if (work == Work::lists) clear_worklists();
    KernelTeam<M, TeamBarrier, Threads>::bill(work);
  }

 private:
  using Group = BlockGroup<Threads>;
  static constexpr int worklist_capacity = 2048;
  /// Up to this many are read while the block waits for the claims. With more, the losers' reads cost too
  /// much. A model with features has no registers to keep them in.
  static constexpr int few_claimants = M::features().bits == 0 ? 96 : 0;

  struct Shared {
    int worklists[3][worklist_capacity];
    int sizes[3];
    /// Here, or in `World::scratch`.
    int* worklist_starts[3];
    Signals signals;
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

  __device__ static rounds::Worklist worklist(int which) {
    return {shared().worklist_starts[which], shared().sizes + which};
  }

  /// Must follow a barrier, and precede one.
  __device__ static void clear_worklists() {
    if (threadIdx.x < 3) shared().sizes[threadIdx.x] = 0;
  }

  int claimant_count_ = 0;
  /// This thread's, if the block has few.
  rounds::Parties parties_;
};

}  // namespace carom::cuda
