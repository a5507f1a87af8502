#include <algorithm>

#include "gpu.cuh"
#include "resident_team.cuh"

namespace carom::cuda {
namespace {

constexpr int threads = 512;
constexpr int largest_cluster = 16;

__global__ void __launch_bounds__(threads, 1)
    resident_job(const __grid_constant__ Job job, Scope scope, Ledger* report) {
  ResidentTeam<threads> team(job, scope);
  perform(team, job);
  team.hand_over(report);
}

class ResidentRunner final : public Runner {
 public:
  explicit ResidentRunner(const Context& context) : context_(context) {
    if (context.properties.clusterLaunch == 0 || !built_for_hopper(resident_job)) return;
    check(cudaFuncSetAttribute(resident_job, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
          "allowing large clusters");
    const cudaLaunchConfig_t config{dim3(largest_cluster), dim3(threads), 0, context.stream, nullptr, 0};
    check(cudaOccupancyMaxPotentialClusterSize(&cluster_limit_, resident_job, &config), "sizing a cluster");
  }

  Ledger run(const Job& job) override {
    const Range range(job.task == Task::run_epochs ? "epochs" : "output");
    const int blocks = std::min(job.blocks > 0 ? job.blocks : usual_blocks(job.world.particles.count),
                                context_.properties.multiProcessorCount);
    const Scope scope = blocks == 1 ? Scope::block : blocks <= cluster_limit_ ? Scope::cluster : Scope::grid;
    cudaLaunchAttribute attribute{};
    if (scope == Scope::cluster) {
      attribute.id = cudaLaunchAttributeClusterDimension;
      attribute.val.clusterDim = {static_cast<unsigned>(blocks), 1, 1};
    } else {
      attribute.id = cudaLaunchAttributeCooperative;
      attribute.val.cooperative = scope == Scope::grid ? 1 : 0;
    }
    const cudaLaunchConfig_t config{dim3(blocks), dim3(threads), 0, context_.stream, &attribute, 1};
    check(cudaLaunchKernelEx(&config, resident_job, job, scope, report_.get()), "launching a job");
    context_.wait("running a job");
    return *report_;
  }

 private:
  /// A few hundred particles gain more from one block's cheap barriers than from further lanes.
  [[nodiscard]] static int usual_blocks(int particles) {
    return particles <= 300 ? 1 : blocks_for(particles, 48);
  }

  Context context_;
  int cluster_limit_ = 0;
  Pinned<Ledger> report_ = make_pinned<Ledger>();
};

}  // namespace

std::unique_ptr<Runner> resident_runner(const Context& context) {
  return std::make_unique<ResidentRunner>(context);
}

}  // namespace carom::cuda
