#pragma once

// All the threads of one kernel as a `rounds::Team`. The kernel stays resident for a whole job, so a round
// costs two barriers instead of two launches, and the host is not asked between epochs.

#include <cub/block/block_scan.cuh>

#include "block_group.cuh"
#include "engine/job.hpp"
#include "engine/rounds/shares.hpp"
#include "shared_lists.cuh"
#include "team_barrier.cuh"

namespace carom::cuda {

/// Where a block keeps its worklists: in shared memory of its own while they fit, or in `World::scratch`.
enum class Worklists { own, in_scratch };

template <Model M, int Threads, Worklists Where = Worklists::own>
class ResidentTeam {
 public:
  __device__ ResidentTeam(const Job<M>& job, TeamBarrier barrier) : world_(job.world), barrier_(barrier) {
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
  __device__ void each(const rounds::World<M>& world, int count, const Phase& phase) const {
    const Share share = share_of(count);
    for (int index = share.first + Group::lane(); index < share.last; index += Threads) phase(world, index);
    sync();
  }

  template <class Phase>
  __device__ void sum(const rounds::World<M>& world, int count, const Phase& phase, Counter* counters) const {
    const Share share = share_of(count);
    Sums<Phase::width> sums{};
    for (int index = share.first + Group::lane(); index < share.last; index += Threads)
      phase(world, index, sums);
    Group::add_up(sums, counters);
    sync();
  }

  template <class Phase>
  __device__ void each_list(const rounds::World<M>& world, const Phase& phase) const {
    const Share tile = shared().tile;
    for (int slot = tile.first + Group::lane() / ListLanes::count; slot < tile.last;
         slot += Threads / ListLanes::count)
      phase(world, slot, ListLanes{});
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

  __device__ void build_lists(const rounds::World<M>& world, const rounds::Epoch& epoch) const {
    const Share tile = shared().tile;
    Sums<1> entries{};
    if ((tile.last - tile.first) * ListLanes::count <= Threads) {
      if (const int slot = tile.first + Group::lane() / ListLanes::count; slot < tile.last) {
        const rounds::ListSize size = fill_list_together(world, epoch, slot);
        if (Group::lane() % ListLanes::count == 0) rounds::open_agenda(world, epoch, slot, size, entries);
      }
    } else {
      for (int slot = tile.first + Group::lane(); slot < tile.last; slot += Threads)
        rounds::BuildList{epoch}(world, slot, entries);
    }
    Group::add_up(entries, &world.counters->list_entries);
    sync();
  }

  __device__ void plan(const rounds::World<M>& world, const rounds::Epoch& epoch) {
    Group group;
    const Share share = shared().tile;
    // The first tile passes the log's length on, so it must not be one of several empty ones.
    if (share.last > share.first)
      rounds::plan_tile(group, world, epoch,
                        {share.first, share.last, worklist(0), worklist(1), worklist(2)});
    claimant_count_ = *worklist(2).size;
    barrier_.arrive();
    parties_ = {};
    if (claimant_count_ <= few_claimants && Group::lane() < claimant_count_)
      parties_ = rounds::Parties::of(world, worklist(2).slots[Group::lane()]);
    barrier_.wait();
  }

  __device__ Signals act(const rounds::World<M>& world, const rounds::Epoch& epoch) {
    Group group;
    // The last thread is the least likely to have a claimant.
    if (threadIdx.x == Threads - 1) shared().signals = world.counters->signals;
    const rounds::Worklist claimants = worklist(2);
    const int count = claimant_count_;
    clear_worklists();
    for (int index = Group::lane(); index < count; index += Threads) {
      if (count > few_claimants) {
        if (!may_have_won(world, epoch, claimants.slots[index])) continue;
        parties_ = rounds::Parties::of(world, claimants.slots[index]);
      }
      rounds::act(group, world, epoch, parties_);
    }
    sync();
    return shared().signals;
  }

  __device__ void bill(Work work) const {
    if (work == Work::lists) clear_worklists();
    if (!world_.profile || !leads()) return;
    settle_bill();
    shared().work = work;
    ++world_.counters->calls[static_cast<int>(work)];
  }

  /// Moves the counters to the host's memory, and leaves zeros.
  __device__ void hand_over(JobCounters* report) const {
    if (rank() != 0) return;
    if (world_.profile && leads()) settle_bill();
    __syncthreads();
    auto* from = reinterpret_cast<uint4*>(world_.counters);
    for (unsigned word = threadIdx.x; word < sizeof(JobCounters) / sizeof(uint4); word += Threads) {
      reinterpret_cast<uint4*>(report)[word] = from[word];
      from[word] = {};
    }
  }

 private:
  using Group = BlockGroup<Threads>;
  static constexpr int worklist_capacity = Where == Worklists::own ? 2048 : 1;
  /// Up to this many are read while the block waits for the claims. With more, the losers' reads cost too
  /// much. A model with features has no registers to keep them in, and a block alone no wait to hide.
  static constexpr int few_claimants = M::features().bits == 0 && Where == Worklists::own ? 96 : 0;

  using Share = rounds::Share;
  struct Shared {
    int worklists[3][worklist_capacity];
    int sizes[3];
    /// The block's slots, and where its worklists are: here, or in `World::scratch`.
    Share tile;
    int* worklist_starts[3];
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
      shared().worklist_starts[which] = tile.last - tile.first <= worklist_capacity
                                            ? shared().worklists[which]
                                            : world_.scratch + std::ptrdiff_t{which} * count + tile.first;
    }
  }

  /// A block alone has its claims near, so it can afford to be sure before it reads the parties.
  __device__ static bool may_have_won(const rounds::World<M>& world, const rounds::Epoch& epoch, int slot) {
    if constexpr (Where == Worklists::own) return rounds::holds_itself(world, epoch, slot);
    return rounds::has_won(world, epoch, slot, fetch(&world.agendas[slot].plan));
  }

  __device__ static rounds::Worklist worklist(int which) {
    return {shared().worklist_starts[which], shared().sizes + which};
  }

  /// Must follow a barrier, and precede one.
  __device__ static void clear_worklists() {
    if (threadIdx.x < 3) shared().sizes[threadIdx.x] = 0;
  }

  __device__ void settle_bill() const {
    const std::uint64_t now = nanoseconds();
    world_.counters->nanoseconds[static_cast<int>(shared().work)] +=
        static_cast<std::int64_t>(now - shared().billed_until);
    shared().billed_until = now;
  }

  const rounds::World<M>& world_;
  TeamBarrier barrier_;
  int claimant_count_ = 0;
  /// This thread's, if the block has few.
  rounds::Parties parties_;
};

}  // namespace carom::cuda
