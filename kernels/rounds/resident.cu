#include <algorithm>

#include "resident_team.cuh"
#include "runners.cuh"

namespace carom::cuda {
namespace {

/// A round lasts as long as its slowest warp. With more threads than these, registers spill, and warps wait
/// for each other's instructions. The lesser number serves while it gives every particle a thread.
constexpr int few_threads = 256;
constexpr int many_threads = 384;
/// Blocks take at least this many particles.
constexpr int smallest_tile = 32;
constexpr int largest_cluster = 16;

template <int Threads>
__global__ void __launch_bounds__(Threads, 1)
    resident_job(const __grid_constant__ Job<CAROM_MODEL> job, Scope scope, unsigned* barrier_word,
                 JobCounters* report) {
  ResidentTeam<CAROM_MODEL, Threads> team(job, {scope, barrier_word});
  perform(team, job);
  team.hand_over(report);
}

class ResidentRunner final : public Runner {
 public:
  explicit ResidentRunner(const Context& context) : context_(context) {
    if (context.properties.clusterLaunch == 0 || !built_for_hopper(resident_job<many_threads>)) return;
    for (const auto kernel : {resident_job<many_threads>, resident_job<few_threads>}) {
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
            "allowing large clusters");
    }
    // Either kernel fills a multiprocessor's registers with one block.
    const cudaLaunchConfig_t config{dim3(largest_cluster), dim3(many_threads), 0, context.stream, nullptr, 0};
    check(cudaOccupancyMaxPotentialClusterSize(&cluster_limit_, resident_job<many_threads>, &config),
          "sizing a cluster");
  }

  JobCounters run(const Job<>& job) override {
    const Range range(job.task == Task::run_epochs ? "epochs" : "output");
    int blocks = std::min(job.blocks > 0 ? job.blocks : blocks_for(job.world.particles.count, smallest_tile),
                          context_.properties.multiProcessorCount);
    if (context_.multiprocessors > 0) blocks = std::min(blocks, context_.multiprocessors);
    const Scope scope = blocks == 1 ? Scope::block : blocks <= cluster_limit_ ? Scope::cluster : Scope::grid;
    cudaLaunchAttribute attribute{};
    if (scope == Scope::cluster) {
      attribute.id = cudaLaunchAttributeClusterDimension;
      attribute.val.clusterDim = {static_cast<unsigned>(blocks), 1, 1};
    } else {
      attribute.id = cudaLaunchAttributeCooperative;
      attribute.val.cooperative = scope == Scope::grid ? 1 : 0;
    }
    const bool small = job.world.particles.count <= few_threads * blocks;
    const cudaLaunchConfig_t config{
        dim3(blocks), dim3(small ? few_threads : many_threads), 0, context_.stream, &attribute, 1};
    check(cudaLaunchKernelEx(&config, small ? resident_job<few_threads> : resident_job<many_threads>,
                             for_model<CAROM_MODEL>(job), scope, barrier_word_.data(), report_.get()),
          "launching a job");
    context_.wait("running a job");
    return *report_;
  }

 private:
  Context context_;
  int cluster_limit_ = 0;
  Buffer<unsigned> barrier_word_{context_.backend, 1};
  Pinned<JobCounters> report_ = make_pinned<JobCounters>();
};

}  // namespace

template <>
std::unique_ptr<Runner> resident_runner<CAROM_MODEL>(const Context& context) {
  return std::make_unique<ResidentRunner>(context);
}

}  // namespace carom::cuda
