// The kernels for many small runs at once: a block or a cluster for each, with its run in shared memory.

#define CAROM_ANY_MEMORY

#include "shared_memory_team.cuh"

namespace carom::cuda {
namespace {

/// A larger cluster loses at its barriers what shared memory gains.
constexpr int largest_shared_cluster = 8;

/// The threads on one multiprocessor. With more, registers spill.
template <Model M>
constexpr int threads_of = M::features().has(Feature::surfaces) ? 384 : 512;

template <Model M>
__global__ void __launch_bounds__(threads_of<M>, 1)
    merged_jobs(Mailbox* mailboxes, const __grid_constant__ MailboxNumbers numbers) {
  SharedMemoryTeam<InBlock<M>, BlockBarrier>::run(mailboxes[numbers[blockIdx.x]]);
}

/// A pass reads each particle once, so it leaves them in main memory.
template <>
__global__ void __launch_bounds__(threads_of<PassModel>,
                                  1) merged_jobs<PassModel>(Mailbox* mailboxes,
                                                            const __grid_constant__ MailboxNumbers numbers) {
  Mailbox& mailbox = mailboxes[numbers[blockIdx.x]];
  __shared__ uint4 words[sizeof(Job<>) / sizeof(uint4)];
  copy_job(mailbox.job, words);
  const auto& job = *reinterpret_cast<const Job<PassModel>*>(words);
  KernelTeam<PassModel, BlockBarrier> team(job.world, {});
  team.open_bill();
  perform(team, job);
  team.hand_over(job.may_report_late ? nullptr : &mailbox.report, &mailbox.done);
}

template <Model M>
__global__ void __launch_bounds__(threads_of<M>, 1) cluster_job([[maybe_unused]] Mailbox* mailbox) {
#if __CUDA_ARCH__ >= 900
  SharedMemoryTeam<InCluster<M>, ClusterBarrier>::run(*mailbox);
#endif
}

}  // namespace

BlockKernel block_kernel_for(const Job<>& job) {
  const int particles = job.world.particles.count;
  return choose_model<Place::merged>(job, [&]<Model M>(M /*model*/) -> BlockKernel {
    return {merged_jobs<M>, threads_of<M>, block_bytes_for(particles, particles / 2 + 32),
            block_bytes_for(particles, particles + 32), block_bytes_for(particles, 4 * particles + 32)};
  });
}

std::optional<ClusterKernel> cluster_kernel_for(const Job<>& job) {
  // Lists are built past the last anchor.
  const int slots = job.world.particles.count + ListLanes::count;
  if (job.task != Task::run_epochs || slots > largest_shared_cluster * cluster_tile) return std::nullopt;
  const Features needed = job.world.rules.features;
  return Models::choose<Place::cluster>(needed, [&]<Model M>(M /*model*/) -> std::optional<ClusterKernel> {
    if (!M::features().covers(needed)) return std::nullopt;
    return ClusterKernel{reinterpret_cast<const void*>(cluster_job<M>), threads_of<M>,
                         block_bytes_for(cluster_tile, 3 * cluster_tile / 2),
                         blocks_for(slots, cluster_tile)};
  });
}

}  // namespace carom::cuda
