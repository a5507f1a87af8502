#pragma once

// The loops of a `rounds::Team` that is made of a kernel's blocks: all but the two phases of a round. The
// kernel stays for a whole job, so a round costs barriers instead of launches, and the host is not asked
// between epochs.

#include "block_group.cuh"
#include "engine/job.hpp"
#include "engine/rounds/shares.hpp"
#include "shared_lists.cuh"
#include "team_barrier.cuh"

namespace carom::cuda {

struct Scanned {
  int before;
  int total;
};

/// The sums of a value over the block's threads before this one, and over all.
__device__ inline Scanned scan_block(int value) {
  __shared__ int of_warps[warp_size];
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  int through = value;
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    const int earlier = __shfl_up_sync(~0U, through, distance);
    if (lane >= distance) through += earlier;
  }
  __syncthreads();
  if (lane == warp_size - 1) of_warps[warp] = through;
  __syncthreads();
  Scanned scanned{through - value, 0};
  for (unsigned other = 0; other < blockDim.x / warp_size; ++other) {
    scanned.before += other < warp ? of_warps[other] : 0;
    scanned.total += of_warps[other];
  }
  return scanned;
}

/// What a block's threads share of a round. In shared memory it takes none of their registers.
struct Round {
  rounds::Pace pace;
  /// Those of a `rounds::Tile`, or of `rounds::flat::Lists`.
  std::array<int, 3> worklist_sizes{};
};

/// The memory of a team that keeps no more in shared memory than this round and the next.
struct RoundsAlone {
  __device__ static Round* rounds_in_turn() {
    __shared__ alignas(Round) std::byte two[2 * sizeof(Round)];
    return reinterpret_cast<Round*>(two);
  }
};

/// `Threads` is as for `BlockGroup`.
template <Model M, class Barrier, int Threads = 0, class Memory = RoundsAlone>
class KernelTeam {
 public:
  __device__ KernelTeam(const rounds::World<M>& world, Barrier barrier) : world_(world), barrier_(barrier) {}

  __device__ void open_bill() const {
    if (world_.profile && leads()) bill_so_far() = {nanoseconds(), Work::output};
  }

  __device__ void set(const rounds::Pace& pace) const {
    if (keeps_pace()) round() = {pace};
    __syncthreads();
  }
  [[nodiscard]] __device__ const rounds::Pace& pace() const { return round().pace; }

  [[nodiscard]] __device__ int lanes() const { return threads() * barrier_.size(); }
  __device__ static bool tries_all_pairs() { return false; }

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
    for (int index = share.first + Group::lane(); index < share.last; index += threads()) phase(world, index);
    sync();
  }

  template <class Phase>
  __device__ void sum(const rounds::World<M>& world, int count, const Phase& phase, Counter* counters) const {
    const Share share = share_of(count);
    Sums<Phase::width> sums{};
    for (int index = share.first + Group::lane(); index < share.last; index += threads())
      phase(world, index, sums);
    Group::add_up(sums, counters);
    sync();
  }

  /// Each block adds up all that precedes its share, which is cheaper than a second barrier.
  __device__ void scan(const int* sizes, int* starts, int count) const {
    const Share share = share_of(count);
    int before = 0;
#pragma unroll 8
    for (int index = Group::lane(); index < share.first; index += threads()) before += sizes[index];
    int total = scan_block(before).total;
    for (int first = share.first; first < share.last; first += threads()) {
      const int index = first + Group::lane();
      const Scanned scanned = scan_block(index < share.last ? sizes[index] : 0);
      if (index < share.last) starts[index] = total + scanned.before;
      total += scanned.total;
    }
    sync();
  }

  template <class Phase>
  __device__ void each_list(const rounds::World<M>& world, const Phase& phase) const {
    const Share tile = tile_of(world);
    for (int slot = tile.first + Group::lane() / ListLanes::count; slot < tile.last;
         slot += threads() / ListLanes::count)
      phase(world, slot, ListLanes{});
    sync();
  }

  __device__ void build_lists(const rounds::World<M>& world, const rounds::Epoch& epoch) const {
    const Share tile = tile_of(world);
    Sums<1> entries{};
    if ((tile.last - tile.first) * ListLanes::count <= threads()) {
      if (const int slot = tile.first + Group::lane() / ListLanes::count; slot < tile.last) {
        const rounds::ListSize size = fill_list_together(world, epoch, slot);
        if (Group::lane() % ListLanes::count == 0) rounds::open_agenda(world, epoch, slot, size, entries);
      }
    } else {
      for (int slot = tile.first + Group::lane(); slot < tile.last; slot += threads())
        rounds::BuildList{epoch}(world, slot, entries);
    }
    Group::add_up(entries, &world.counters->list_entries);
    sync();
  }

  __device__ void bill(Work work) const {
    if (world_.profile && leads()) settle_bill(*world_.counters, work, 1);
  }

  /// Moves the counters to the host's memory and leaves zeros, and then sets `done`. Either may be null.
  __device__ void hand_over(JobCounters* report, int* done) const {
    if (barrier_.rank() != 0 || report == nullptr) return;
    if (world_.profile && leads()) settle_bill(*world_.counters, Work::output, 0);
    __syncthreads();
    auto* from = reinterpret_cast<uint4*>(world_.counters);
    for (unsigned word = threadIdx.x; word < sizeof(JobCounters) / sizeof(uint4); word += threads()) {
      reinterpret_cast<uint4*>(report)[word] = from[word];
      from[word] = {};
    }
    if (done == nullptr) return;
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0) store_shared(done, 1);
  }

 protected:
  using Share = rounds::Share;

  __device__ static int threads() { return Group::lanes(); }
  /// The slots that this block plans and acts for.
  [[nodiscard]] __device__ Share tile_of(const rounds::World<M>& world) const {
    if constexpr (std::is_same_v<Barrier, BlockBarrier>) {
      return {0, world.particles.count};
    } else {
      return own_tile();
    }
  }
  /// A team of several blocks must set it.
  __device__ static Share& own_tile() {
    __shared__ Share tile;
    return tile;
  }

  __device__ static Round& round() { return rounds_in_turn()[0]; }

  /// Readies the next round while the others act.
  __device__ static void prepare_next_round(const rounds::World<M>& world) {
    if (keeps_pace()) rounds_in_turn()[1] = {round().pace.after(world, world.words->signals)};
  }
  /// Must follow a barrier of the block, and precede one.
  __device__ static void begin_next_round() {
    auto* words = reinterpret_cast<int*>(rounds_in_turn());
    constexpr int size = sizeof(Round) / sizeof(int);
    static_assert(size <= warp_size);
    if (Group::lane() < size) words[Group::lane()] = words[size + Group::lane()];
  }

  const rounds::World<M>& world_;
  Barrier barrier_;

 private:
  using Group = BlockGroup<Threads>;
  __device__ static Round* rounds_in_turn() { return Memory::rounds_in_turn(); }
  /// The last thread is the least likely to have other work.
  __device__ static bool keeps_pace() { return Group::lane() == threads() - 1; }

  struct Bill {
    std::uint64_t until;
    Work work;
  };

  __device__ static Bill& bill_so_far() {
    __shared__ Bill bill;
    return bill;
  }
  [[nodiscard]] __device__ bool leads() const { return barrier_.rank() == 0 && threadIdx.x == 0; }

  [[nodiscard]] __device__ Share share_of(int count) const {
    const int size = (count + barrier_.size() - 1) / barrier_.size();
    return {lesser(barrier_.rank() * size, count), lesser(barrier_.rank() * size + size, count)};
  }

  __device__ __noinline__ static void settle_bill(JobCounters& counters, Work next, int calls) {
    const std::uint64_t now = nanoseconds();
    Bill& bill = bill_so_far();
    counters.nanoseconds[static_cast<int>(bill.work)] += static_cast<std::int64_t>(now - bill.until);
    counters.calls[static_cast<int>(next)] += calls;
    bill = {now, next};
  }
};

}  // namespace carom::cuda
