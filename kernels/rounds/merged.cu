// The kernels for many small runs at once: a block or a cluster for each, with its run in shared memory.

#define CAROM_ANY_MEMORY

#include "shared_memory_team.cuh"

namespace carom::cuda {
namespace {

/// A larger cluster loses at its barriers what shared memory gains.
constexpr int largest_shared_cluster = 8;

template <Model M>
__device__ Job<M>& copy_of(const Job<>& job) {
  __shared__ uint4 words[sizeof job / sizeof(uint4)];
  static_assert(sizeof words == sizeof(Job<M>) && sizeof words == sizeof job);
  // The mailbox is used again and again, so its copy in a cache may be another job's.
  for (unsigned word = threadIdx.x; word < std::size(words); word += blockDim.x)
    words[word] = __ldcv(reinterpret_cast<const uint4*>(&job) + word);
  __syncthreads();
  return *reinterpret_cast<Job<M>*>(words);
}

template <Model M>
__global__ void __launch_bounds__(merged_threads, 1)
    merged_jobs(Mailbox* mailboxes, const __grid_constant__ MailboxNumbers numbers) {
  Mailbox& mailbox = mailboxes[numbers[blockIdx.x]];
  // A pass reads each particle once, so it leaves them in main memory.
  using Own = std::conditional_t<std::is_same_v<M, PassModel>, M, InBlock<M>>;
  Job<Own>& job = copy_of<Own>(mailbox.job);
  if constexpr (is_in_shared_memory<Own>) {
    if (threadIdx.x == 0) lay_out_block(job.world);
  }
  SharedMemoryTeam<Own, BlockBarrier> team(job.world, {});
  team.run(job);
  team.hand_over(&mailbox.report, &mailbox.done);
}

template <Model M>
__global__ void __launch_bounds__(merged_threads, 1) cluster_job([[maybe_unused]] Mailbox* mailbox) {
#if __CUDA_ARCH__ >= 900
  const Job<InCluster<M>>& job = copy_of<InCluster<M>>(mailbox->job);
  SharedMemoryTeam<InCluster<M>, ClusterBarrier> team(job.world, {});
  // No block may be reached before it runs.
  team.sync();
  team.run(job);
  team.hand_over(&mailbox->report, &mailbox->done);
#endif
}

}  // namespace

MergedKernel merged_kernel_for(const Job<>& job) {
  return choose_model<Place::merged>(job,
                                     []<Model M>(M /*model*/) -> MergedKernel { return merged_jobs<M>; });
}

int shared_bytes_for(int particles) { return block_bytes_for(particles); }

std::optional<ClusterKernel> cluster_kernel_for(const Job<>& job) {
  // Lists are built past the last anchor.
  const int slots = job.world.particles.count + ListLanes::count;
  if (job.task != Task::run_epochs || slots > largest_shared_cluster * cluster_tile) return std::nullopt;
  const Features needed = job.world.rules.features;
  return Models::choose<Place::cluster>(needed, [&]<Model M>(M /*model*/) -> std::optional<ClusterKernel> {
    if (!M::features().covers(needed)) return std::nullopt;
    return ClusterKernel{reinterpret_cast<const void*>(cluster_job<M>), block_bytes_for(cluster_tile),
                         blocks_for(slots, cluster_tile)};
  });
}

}  // namespace carom::cuda
