#pragma once

// A block or a cluster as a `rounds::Team`, on a run that is in its shared memory.

#include "kernel_team.cuh"
#include "shared_memory.cuh"

namespace carom::cuda {

template <Model M, class Barrier>
class SharedMemoryTeam : public KernelTeam<M, Barrier> {
 public:
  __device__ SharedMemoryTeam(const rounds::World<M>& world, Barrier barrier)
      : KernelTeam<M, Barrier>(world, barrier) {}

  /// Does a whole job.
  __device__ void run(const Job<M>& job) {
    if (!is_lone && threadIdx.x == 0) this->own_tile() = own_slots(job.world);
    if constexpr (is_in_shared_memory<M>) copy_records(job.world, own_slots(job.world), false);
    this->sync();
    this->open_bill();
    perform(*this, job);
    if constexpr (is_in_shared_memory<M>) copy_records(job.world, own_slots(job.world), true);
    this->sync();
  }

  /// As a call, the rounds have all the registers to themselves.
  __device__ __noinline__ static rounds::Finish run_rounds(const rounds::World<M>& world, rounds::Epoch epoch,
                                                           int enough) {
    __builtin_assume(__isShared(&world));
    SharedMemoryTeam team(world, {});
    return rounds::run_rounds(team, world, epoch, enough);
  }

  __device__ void plan(const rounds::World<M>& world, const rounds::Epoch& epoch) {
    Group group;
    rounds::plan_tile(group, world, epoch, work_tile(world));
    if (!is_lone) this->sync();
  }

  __device__ void act(const rounds::World<M>& world, const rounds::Epoch& epoch) {
    Group group;
    this->prepare_next_round(world);
    const rounds::Worklist claimants = work_tile(world).claimants;
    // Hits and kicks take a long path of their own, so the later warps fire them, beside the collisions.
    const int pair_lanes = world.rules.uses(Feature::solo_events)
                               ? (Group::lanes() / warp_size + 1) / 2 * warp_size
                               : Group::lanes();
    const bool takes_solos = Group::lane() >= pair_lanes;
    for (int index = Group::lane() - (takes_solos ? pair_lanes : 0); index < *claimants.size;
         index += takes_solos ? Group::lanes() - pair_lanes : pair_lanes) {
      const int slot = claimants.slots[index];
      const rounds::Plan plan = fetch(&world.agendas[slot].plan);
      // The claims are near, so it can afford to be sure before it reads the parties.
      if (!rounds::has_won(world, epoch, slot, plan)) continue;
      if (world.rules.may_use(Feature::solo_events) && rounds::is_solo(plan)) {
        if (takes_solos) rounds::act_alone(group, world, epoch, slot, plan.event());
      } else if (!takes_solos) {
        rounds::act<false>(group, world, epoch, rounds::Parties::of(world, slot));
      }
    }
    __syncthreads();
    this->begin_next_round();
    this->sync();
  }

 private:
  using Group = BlockGroup<>;
  using KernelTeam<M, Barrier>::round;
  static constexpr bool is_lone = std::is_same_v<Barrier, BlockBarrier>;

  __device__ static rounds::Share own_slots(const rounds::World<M>& world) {
    const int count = world.particles.count;
    if (is_lone) return {0, count};
    return {lesser(Barrier::rank() * cluster_tile, count),
            lesser((Barrier::rank() + 1) * cluster_tile, count)};
  }

  __device__ static rounds::Tile work_tile(const rounds::World<M>& world) {
    const auto list = [&](int which) -> rounds::Worklist {
      return {is_lone ? world.scratch + which * world.particles.count
                      : reinterpret_cast<int*>(block_memory() + worklists_offset(cluster_tile)) +
                            which * cluster_tile,
              &round().worklist_sizes[which]};
    };
    const rounds::Share slots = own_slots(world);
    return {slots.first, slots.last, list(0), list(1), list(2)};
  }
};

}  // namespace carom::cuda
