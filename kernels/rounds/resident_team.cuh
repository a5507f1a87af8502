#pragma once

// All the threads of one kernel as a team. The kernel stays resident for a whole job, so a round costs two
// barriers instead of two launches, and the host is not asked between epochs.

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "block_group.cuh"
#include "carom/rounds/shares.hpp"
#include "engine/job.hpp"
#include "shared_rows.cuh"
#include "team_barrier.cuh"

namespace carom::cuda {

template <int Threads>
class ResidentTeam {
 public:
  __device__ ResidentTeam(const Job& job, TeamBarrier barrier) : world_(job.world), barrier_(barrier) {
    if (threadIdx.x == 0) lay_out_tile();
    __syncthreads();
    if (world_.profile && leads()) shared().billed_until = nanoseconds();
    if (threadIdx.x == 0) shared().work = Work::output;
  }

  [[nodiscard]] __device__ int lanes() const {
    return Threads * (barrier_.scope() == Scope::block ? 1 : static_cast<int>(gridDim.x));
  }

  __device__ void sync() const {
    barrier_.arrive();
    barrier_.wait();
  }

  template <class T>
  __device__ static T read(const T* value) {
    return *value;
  }

  template <class Phase>
  __device__ void each(const rounds::World& world, int count, const Phase& phase) const {
    const Share share = share_of(count);
    for (int index = share.first + Group::lane(); index < share.last; index += Threads) phase(world, index);
    sync();
  }

  template <class Phase>
  __device__ void sum(const rounds::World& world, int count, const Phase& phase, Counter* counters) const {
    const Share share = share_of(count);
    Sums<Phase::width> sums{};
    for (int index = share.first + Group::lane(); index < share.last; index += Threads)
      phase(world, index, sums);
    Group::add_up(sums, counters);
    sync();
  }

  /// Each block adds up all that precedes its share, which is cheaper than a second barrier.
  __device__ void scan(const int* sizes, int* starts, int count) const {
    using BlockScan = cub::BlockScan<int, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename BlockScan::TempStorage scratch;
    const Share share = share_of(count);
    int part = 0;
#pragma unroll 8
    for (int index = Group::lane(); index < share.first; index += Threads) part += sizes[index];
    int total = 0;
    BlockScan(scratch).ExclusiveSum(part, part, total);
    for (int first = share.first; first < share.last; first += Threads) {
      const int index = first + Group::lane();
      int start = 0;
      int added = 0;
      __syncthreads();
      BlockScan(scratch).ExclusiveSum(index < share.last ? sizes[index] : 0, start, added);
      if (index < share.last) starts[index] = total + start;
      total += added;
    }
    sync();
  }

  __device__ void build_rows(const rounds::World& world, const rounds::Epoch& epoch) const {
    const Share tile = shared().tile;
    Sums<1> entries{};
    if ((tile.last - tile.first) * lanes_per_row <= Threads) {
      if (const int slot = tile.first + Group::lane() / lanes_per_row; slot < tile.last) {
        const rounds::RowSize size = fill_row_together(world, epoch, slot);
        if (Group::lane() % lanes_per_row == 0) rounds::open_agenda(world, epoch, slot, size, entries);
      }
    } else {
      for (int slot = tile.first + Group::lane(); slot < tile.last; slot += Threads)
        rounds::BuildRow{epoch}(world, slot, entries);
    }
    Group::add_up(entries, &world.ledger->row_entries);
    sync();
  }

  __device__ void plan(const rounds::World& world, const rounds::Epoch& epoch) {
    Group group;
    const Share share = shared().tile;
    // The first tile passes the log's length on, so it must not be one of several empty ones.
    if (share.last > share.first)
      rounds::plan_tile(group, world, epoch, {share.first, share.last, list(0), list(1), list(2)});
    claimant_count_ = *list(2).size;
    barrier_.arrive();
    claimant_ = {};
    if (claimant_count_ <= few_claimants && Group::lane() < claimant_count_)
      claimant_ = rounds::Claimant::at(world, list(2).slots[Group::lane()]);
    barrier_.wait();
  }

  __device__ Signals act(const rounds::World& world, const rounds::Epoch& epoch) {
    Group group;
    // The last thread is the least likely to have a claimant.
    if (threadIdx.x == Threads - 1) shared().signals = world.ledger->signals;
    const rounds::Worklist claimants = list(2);
    const int count = claimant_count_;
    forget_lists();
    for (int index = Group::lane(); index < count; index += Threads) {
      if (count > few_claimants) {
        if (!rounds::holds_itself(world, epoch, claimants.slots[index])) continue;
        claimant_ = rounds::Claimant::at(world, claimants.slots[index]);
      }
      rounds::act(group, world, epoch, claimant_);
    }
    sync();
    return shared().signals;
  }

  __device__ void bill(Work work) const {
    if (work == Work::rows) forget_lists();
    if (!world_.profile || !leads()) return;
    settle_bill();
    shared().work = work;
    ++world_.ledger->calls[static_cast<int>(work)];
  }

  /// Moves the ledger to the host's memory, and leaves zeros.
  __device__ void hand_over(Ledger* report) const {
    if (rank() != 0) return;
    if (world_.profile && leads()) settle_bill();
    __syncthreads();
    auto* from = reinterpret_cast<uint4*>(world_.ledger);
    for (unsigned word = threadIdx.x; word < sizeof(Ledger) / sizeof(uint4); word += Threads) {
      reinterpret_cast<uint4*>(report)[word] = from[word];
      from[word] = {};
    }
  }

 private:
  using Group = BlockGroup<Threads>;
  static constexpr int list_capacity = 2048;
  /// Up to this many are read while the block waits for the claims. With more, the losers' reads cost too
  /// much. The general build has no registers to keep them in.
  static constexpr int few_claimants = lean_build ? 96 : 0;

  using Share = rounds::Share;
  struct Shared {
    int lists[3][list_capacity];
    int sizes[3];
    /// The block's slots, and where its lists are: here, or in main memory if they are too long.
    Share tile;
    int* list_starts[3];
    Signals signals;
    Work work;
    std::uint64_t billed_until;
  };

  __device__ static Shared& shared() {
    __shared__ alignas(Shared) std::byte memory[sizeof(Shared)];
    return *reinterpret_cast<Shared*>(memory);
  }

  [[nodiscard]] __device__ int rank() const {
    return barrier_.scope() == Scope::block ? 0 : static_cast<int>(blockIdx.x);
  }
  [[nodiscard]] __device__ bool leads() const { return rank() == 0 && threadIdx.x == 0; }

  [[nodiscard]] __device__ Share share_of(int count) const {
    const int size =
        barrier_.scope() == Scope::block ? count : static_cast<int>((count + gridDim.x - 1) / gridDim.x);
    return {lesser(rank() * size, count), lesser(rank() * size + size, count)};
  }

  __device__ void lay_out_tile() const {
    const int count = world_.particles.count;
    const Share tile = shared().tile = rounds::share_of_work(world_, rank(), lanes() / Threads);
    for (int which = 0; which < 3; ++which) {
      shared().list_starts[which] = tile.last - tile.first <= list_capacity
                                        ? shared().lists[which]
                                        : world_.lists + std::ptrdiff_t{which} * count + tile.first;
    }
  }

  __device__ static rounds::Worklist list(int which) {
    return {shared().list_starts[which], shared().sizes + which};
  }

  /// Must follow a barrier, and precede one.
  __device__ static void forget_lists() {
    if (threadIdx.x < 3) shared().sizes[threadIdx.x] = 0;
  }

  __device__ void settle_bill() const {
    const std::uint64_t now = nanoseconds();
    world_.ledger->nanoseconds[static_cast<int>(shared().work)] +=
        static_cast<std::int64_t>(now - shared().billed_until);
    shared().billed_until = now;
  }

  const rounds::World& world_;
  TeamBarrier barrier_;
  int claimant_count_ = 0;
  /// This thread's, if the block has few.
  rounds::Claimant claimant_;
};

}  // namespace carom::cuda
