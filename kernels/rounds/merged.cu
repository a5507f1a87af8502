// The kernel for many small runs at once: a block for each, with its run in shared memory.

#define CAROM_ANY_MEMORY

#include "job_kernels.cuh"

#include "in_block.cuh"
#include "kernel_team.cuh"

namespace carom::cuda {
namespace {

template <Model M>
class BlockTeam : public KernelTeam<M, BlockBarrier> {
 public:
  __device__ explicit BlockTeam(const rounds::World<M>& world) : KernelTeam<M, BlockBarrier>(world, {}) {}

  /// As a call, the rounds have all the registers to themselves.
  __device__ __noinline__ static rounds::Finish run_rounds(const rounds::World<M>& world, rounds::Epoch epoch,
                                                           int enough) {
    __builtin_assume(__isShared(&world));
    BlockTeam team(world);
    return rounds::run_rounds(team, world, epoch, enough);
  }

  __device__ void plan(const rounds::World<M>& world, const rounds::Epoch& epoch) {
    Group group;
    const rounds::Worklist claimants = worklist(world, 2);
    rounds::plan_tile(group, world, epoch,
                      {0, world.particles.count, worklist(world, 0), worklist(world, 1), claimants});
    claimant_count_ = *claimants.size;
    __syncthreads();
  }

  __device__ Signals act(const rounds::World<M>& world, const rounds::Epoch& epoch) {
    Group group;
    const Signals signals = world.words->signals;
    clear_worklists();
    for (int index = Group::lane(); index < claimant_count_; index += Group::lanes()) {
      // The claims are near, so it can afford to be sure before it reads the parties.
      const int slot = worklist(world, 2).slots[index];
      if (rounds::has_won(world, epoch, slot, fetch(&world.agendas[slot].plan)))
        rounds::act(group, world, epoch, rounds::Parties::of(world, slot));
    }
    __syncthreads();
    return signals;
  }

  __device__ void bill(Work work) const {
    if (work == Work::lists) clear_worklists();
    KernelTeam<M, BlockBarrier>::bill(work);
  }

 private:
  using Group = BlockGroup<>;

  __device__ static int* sizes() {
    __shared__ int of_lists[3];
    return of_lists;
  }
  __device__ static rounds::Worklist worklist(const rounds::World<M>& world, int which) {
    return {world.scratch + which * world.particles.count, sizes() + which};
  }
  /// Must follow a barrier, and precede one.
  __device__ static void clear_worklists() {
    if (threadIdx.x < 3) sizes()[threadIdx.x] = 0;
  }

  int claimant_count_ = 0;
};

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
  constexpr bool is_pass = std::is_same_v<M, PassModel>;
  using Own = std::conditional_t<is_pass, M, InBlock<M>>;
  Job<Own>& job = copy_of<Own>(mailbox.job);
  if constexpr (!is_pass) enter_block(job.world);
  __syncthreads();
  BlockTeam<Own> team(job.world);
  team.open_bill();
  perform(team, job);
  if constexpr (!is_pass) leave_block(job.world);
  team.hand_over(&mailbox.report, &mailbox.done);
}

}  // namespace

MergedKernel merged_kernel_for(const Job<>& job) {
  return choose_model<Place::merged>(job,
                                     []<Model M>(M /*model*/) -> MergedKernel { return merged_jobs<M>; });
}

int shared_bytes_for(int particles) { return block_bytes_for(particles); }

}  // namespace carom::cuda
