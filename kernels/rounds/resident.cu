// The resident kernel of the model CAROM_MODEL.

#include "job_kernels.cuh"
#include "resident_team.cuh"

namespace carom::cuda {
namespace {

/// A round lasts as long as its slowest warp. With more threads than these, registers spill, and warps wait
/// for each other's instructions. The lesser number serves while it gives every particle a thread, and for
/// every model with features, which needs the registers more.
constexpr int few_threads = 256;
constexpr int many_threads =
    std::is_same_v<CAROM_MODEL, PassModel> || CAROM_MODEL::features().bits == 0 ? 384 : few_threads;

template <int Threads>
__global__ void __launch_bounds__(Threads, 1)
    resident_job(const __grid_constant__ Job<CAROM_MODEL> job, Scope scope, unsigned* barrier_word,
                 JobCounters* report, int* done) {
  ResidentTeam<CAROM_MODEL, Threads> team(job.world, {scope, barrier_word});
  team.open_bill();
  perform(team, job);
  team.hand_over(report, done);
}

}  // namespace

template <>
ResidentKernel resident_kernel<CAROM_MODEL>(int tile) {
  if (tile <= few_threads) return {reinterpret_cast<const void*>(resident_job<few_threads>), few_threads};
  return {reinterpret_cast<const void*>(resident_job<many_threads>), many_threads};
}

}  // namespace carom::cuda
