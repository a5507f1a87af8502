#pragma once

// A block or a cluster as a `rounds::Team`, on a run that is in its shared memory. Its rounds are flat.

#include "coarse_lists.cuh"
#include "shared_memory.cuh"

namespace carom::cuda {

/// Looking whether to time a step costs a twentieth of a round, so the rounds are also built without.
template <Model M, class Barrier, bool MayTime = true,
          class Memory = BlockMemory<M, std::is_same_v<Barrier, ClusterBarrier>>>
class SharedMemoryTeam : public KernelTeam<M, Barrier, 0, Memory> {
 public:
  __device__ SharedMemoryTeam() : Base(own_world(), {}) {}

  /// Does the job in a mailbox.
  __device__ static void run(Mailbox& mailbox) {
    Memory::load(mailbox.job);
    const Job<M>& job = Memory::job();
    SharedMemoryTeam team;
    if (!is_lone && threadIdx.x == 0) Base::own_tile() = own_slots();
    // No block of a cluster may be reached before it runs.
    team.sync();
    copy_records(job.world, own_slots(), false);
    team.sync();
    team.open_bill();
    perform(team, job);
    copy_records(job.world, own_slots(), true);
    team.sync();
    team.hand_over(&mailbox.report, &mailbox.done);
  }

  /// As a call, the rounds have all the registers to themselves.
  __device__ __noinline__ static rounds::Finish run_rounds(const rounds::World<M>& /*world*/,
                                                           rounds::Epoch epoch, int enough) {
    if constexpr (MayTime && is_lean) {
      if (!own_world().profile)
        return SharedMemoryTeam<M, Barrier, false>::run_rounds(own_world(), epoch, enough);
    }
    SharedMemoryTeam team;
    return rounds::run_rounds(team, own_world(), epoch, enough);
  }

  __device__ static bool tries_all_pairs() {
    constexpr int most_particles = 400;
    return is_lone && own_world().particles.count <= most_particles;
  }

  __device__ void build_lists(const rounds::World<M>& world, const rounds::Epoch& epoch) const {
    if constexpr (is_lone) {
      if (suits_coarse_lists(world)) return build_lists_coarsely(world, epoch);
    }
    Base::build_lists(world, epoch);
  }

  /// There are too few threads to share each list.
  template <class Phase>
  __device__ void each_list(const rounds::World<M>& world, const Phase& phase) const {
    for (int slot = own_slots().first + lane(); slot < own_slots().last; slot += threads())
      phase(world, slot, rounds::ListLanes{});
    this->sync();
  }

  __device__ void bill(Work work) const {
    if constexpr (MayTime) Base::bill(work);
  }

  __device__ void plan(const rounds::World<M>& world, const rounds::Epoch& epoch) {
    const int& searchers = *lists().searchers.size;
    split_time(nullptr, &JobCounters::triage_ticks);
    for (int slot = own_slots().first + lane(); slot < own_slots().last; slot += threads())
      rounds::flat::open_search(world, epoch, lists(), slot);
    __syncthreads();
    split_time(&JobCounters::triage_ticks, &JobCounters::search_ticks);

    filter_lists(world, epoch, searchers);
    if (Barrier::rank() == 0 && is_last()) world.words->signals.logged = world.words->logged;
    __syncthreads();

    // The suspects go to the last warps, beside the likeliest partners in the first.
    for (int index = threads() - 1 - lane(); index < lists().suspect_count(); index += threads())
      rounds::flat::try_suspect(world, epoch, lists(), index);
    int index = lane();
    do {
      Encounter best;
      if (index < searchers) best = rounds::flat::try_likeliest(world, epoch, lists(), index);
      __syncthreads();
      if (index < searchers) rounds::flat::settle(world, epoch, lists(), index, best);
      index += threads();
    } while (index - lane() < searchers);
    __syncthreads();

    if (is_last() && *lists().claimants.size > 0) store_shared(&world.words->signals.busy_round, epoch.round);
    if (!is_lone) this->sync();
    split_time(&JobCounters::search_ticks, nullptr);
    if (is_timing()) atomic_add(&world.counters->searches, static_cast<std::uint64_t>(searchers));
  }

  __device__ void act(const rounds::World<M>& world, const rounds::Epoch& epoch) {
    Group group;
    this->prepare_next_round(world);
    // Hits and kicks take a long path of their own, so the later warps fire them, beside the collisions.
    const int pair_lanes =
        world.rules.uses(Feature::solo_events) ? (threads() / warp_size + 1) / 2 * warp_size : threads();
    const int& claimants = *lists().claimants.size;
    if (lane() < pair_lanes) {
      for (int index = lane(); index < claimants; index += pair_lanes)
        rounds::flat::act_on_pair(group, world, epoch, lists().claimants.items[index]);
    } else if constexpr (M::features().has(Feature::solo_events)) {
      for (int index = lane() - pair_lanes; index < claimants; index += threads() - pair_lanes)
        rounds::flat::act_if_solo(group, world, epoch, lists().claimants.items[index]);
    }
    __syncthreads();
    this->begin_next_round();
    this->sync();
  }

 private:
  using Base = KernelTeam<M, Barrier, 0, Memory>;
  using Base::threads;
  static constexpr bool is_lone = std::is_same_v<Barrier, BlockBarrier>;
  /// The rounds of a model with features are too long to gain from a second build.
  static constexpr bool is_lean = M::features().bits == 0;

  struct Group : BlockGroup<> {
    __device__ static int take(int* counter) {
      return is_lone ? atomic_increment(counter) : BlockGroup<>::take(counter);
    }
  };

  __device__ static int lane() { return Group::lane(); }
  /// The one that keeps the pace.
  __device__ static bool is_last() { return lane() == threads() - 1; }
  __device__ static const rounds::World<M>& own_world() { return Memory::job().world; }
  /// Each step finds them anew, so that nothing is carried from step to step in registers.
  __device__ static rounds::flat::Lists lists() {
    forget_memory();
    return Memory::lists();
  }

  __device__ static rounds::Share own_slots() {
    const int count = own_world().particles.count;
    if (is_lone) return {0, count};
    return {lesser(Barrier::rank() * cluster_tile, count),
            lesser((Barrier::rank() + 1) * cluster_tile, count)};
  }

  __device__ void build_lists_coarsely(const rounds::World<M>& world, const rounds::Epoch& epoch) const {
    // The sort is done with these.
    auto* positions = reinterpret_cast<unsigned*>(rounds::cells_of(world));
    for (int slot = lane(); slot < world.particles.count; slot += threads())
      positions[slot] = coarse_position(fetch(world.anchors + slot));
    __syncthreads();
    Sums<1> entries{};
    for (int slot = lane(); slot < world.particles.count; slot += threads())
      rounds::open_agenda(world, epoch, slot, fill_list_coarsely(world, epoch, slot, positions), entries);
    Group::add_up(entries, &world.counters->list_entries);
    __syncthreads();
  }

  /// Lanes that would idle share a list instead.
  __device__ static void filter_lists(const rounds::World<M>& world, const rounds::Epoch& epoch,
                                      int searchers) {
    int sharers = 1;
    // A division takes longer than a product with 2^16 over the divisor.
    int inverse = 1 << 16;
#pragma unroll
    for (const int more : {2, 3, 4, 8}) {
      if (searchers * more > threads()) continue;
      sharers = more;
      inverse = ((1 << 16) + more - 1) / more;
    }
    const int first = lane() * inverse >> 16;
    for (int index = first; index < searchers; index += threads())
      rounds::flat::filter_share(world, epoch, lists(), index, lane() - first * sharers, sharers);
  }

  __device__ static bool is_timing() { return MayTime && own_world().profile && lane() == 0; }
  __device__ static void split_time(std::uint64_t JobCounters::*ended, std::uint64_t JobCounters::*started) {
    if (is_timing()) rounds::split_plan_time(Group{}, *own_world().counters, ended, started);
  }
};

}  // namespace carom::cuda
