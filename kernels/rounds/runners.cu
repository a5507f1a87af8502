// Which kernel does a whole job, and on how many threads.

#include <algorithm>
#include <map>
#include <optional>

#include "shared_queue.cuh"

namespace carom::cuda {
namespace {

/// Resident blocks take at least this many particles.
constexpr int smallest_tile = 32;
constexpr int largest_cluster = 16;

/// What a GPU allows a kernel.
struct Room {
  /// Of shared memory, for each block.
  int static_bytes = 0;
  /// How many clusters of 2 blocks run at once, of 3 blocks, and so on.
  std::vector<int> clusters;
};

cudaLaunchAttribute cluster_of(int blocks) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {static_cast<unsigned>(blocks), 1, 1};
  return attribute;
}

/// `threads` is 0 for a kernel that has no clusters. `bytes` are those of its dynamic shared memory.
Room find_room(const cudaDeviceProp& properties, const void* kernel, int threads, std::size_t bytes) {
  cudaFuncAttributes own{};
  check(cudaFuncGetAttributes(&own, kernel), "loading a kernel");
  Room room{static_cast<int>(own.sharedSizeBytes + properties.reservedSharedMemPerBlock), {}};
  const std::size_t most_bytes = properties.sharedMemPerBlockOptin - own.sharedSizeBytes;
  if (threads == 0 || bytes > 0) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(most_bytes)),
          "allowing shared memory");
  }
  if (threads == 0 || bytes > most_bytes || properties.clusterLaunch == 0 || !built_for_hopper(kernel))
    return room;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
        "allowing large clusters");
  cudaLaunchConfig_t config{dim3(largest_cluster), dim3(threads), bytes, nullptr, nullptr, 0};
  int widest = 0;
  check(cudaOccupancyMaxPotentialClusterSize(&widest, kernel, &config), "sizing a cluster");
  for (int blocks = 2; blocks <= widest; ++blocks) {
    cudaLaunchAttribute attribute = cluster_of(blocks);
    config = {dim3(blocks), dim3(threads), bytes, nullptr, &attribute, 1};
    check(cudaOccupancyMaxActiveClusters(&room.clusters.emplace_back(), kernel, &config), "sizing a cluster");
  }
  return room;
}

class KernelRunner : public Runner {
 protected:
  explicit KernelRunner(const Context& context) : context_(context) {}

  /// Nothing if the run does not fit into a block's shared memory. `runs` share the GPU.
  std::optional<BlockShape> block_shape(const Job<>& job, int runs) {
    if (job.world.particles.count > most_particles_in_a_block) return std::nullopt;
    const BlockKernel kernel = block_kernel_for(job);
    const auto room = static_cast<int>(context_.properties.sharedMemPerMultiprocessor);
    const int fitting = room / kernel.least_bytes;
    if (fitting == 0) return std::nullopt;
    const int sharers =
        std::min({fitting, blocks_for(runs, multiprocessors()), most_blocks_on_a_multiprocessor});
    // What blocks leave of a multiprocessor's memory is its cache. It is dealt out in units of up to 256
    // bytes.
    const int bytes =
        std::min(sharers == 1 ? kernel.most_bytes : kernel.usual_bytes, room / sharers / 256 * 256);
    const int static_bytes = room_of(reinterpret_cast<const void*>(kernel.function), 0).static_bytes;
    return BlockShape{kernel.function, kernel.threads / sharers / 32 * 32,
                      job.task == Task::pass ? 0 : bytes - static_bytes};
  }

  /// The most blocks that each of so many resident kernels can have at once.
  int blocks_for_each(const Job<>& job, int runs) {
    const auto [kernel, threads] = resident_kernel_for(job, 1);
    const std::vector<int>& clusters = room_of(kernel, threads).clusters;
    if (clusters.empty()) return std::clamp(multiprocessors() / runs, 1, largest_cluster);
    return 1 +
           static_cast<int>(std::ranges::count_if(clusters, [&](int at_once) { return at_once >= runs; }));
  }

  /// Nothing if the run does not fit into a cluster's shared memory.
  std::optional<ClusterKernel> cluster_for(const Job<>& job) {
    const std::optional<ClusterKernel> kernel = cluster_kernel_for(job);
    if (!kernel || kernel->blocks < 2) return std::nullopt;
    const Room& room = room_of(kernel->function, kernel->threads, kernel->bytes);
    return kernel->blocks <= 1 + std::ssize(room.clusters) ? kernel : std::nullopt;
  }

  void launch_cluster(const ClusterKernel& kernel, Mailbox* mailbox) const {
    cudaLaunchAttribute attribute = cluster_of(kernel.blocks);
    const cudaLaunchConfig_t config{
        dim3(kernel.blocks), dim3(kernel.threads), static_cast<std::size_t>(kernel.bytes),
        context_.stream,     &attribute,           1};
    void* argument = &mailbox;
    check(cudaLaunchKernelExC(&config, kernel.function, &argument), "launching a job");
  }

  void launch_resident(const Job<>& job, int most_blocks, JobCounters* report, int* done) {
    const int particles = job.world.particles.count;
    const int blocks =
        std::min(job.blocks > 0 ? job.blocks : blocks_for(particles, smallest_tile), most_blocks);
    const auto [kernel, threads] = resident_kernel_for(job, blocks);
    Scope scope = blocks == 1                                                   ? Scope::block
                  : blocks <= 1 + std::ssize(room_of(kernel, threads).clusters) ? Scope::cluster
                                                                                : Scope::grid;
    cudaLaunchAttribute attribute = cluster_of(blocks);
    if (scope != Scope::cluster) {
      attribute.id = cudaLaunchAttributeCooperative;
      attribute.val.cooperative = scope == Scope::grid ? 1 : 0;
    }
    const cudaLaunchConfig_t config{dim3(blocks), dim3(threads), 0, context_.stream, &attribute, 1};
    unsigned* word = barrier_word_.data();
    std::array<void*, 5> arguments{const_cast<Job<>*>(&job), &scope, &word, &report, &done};
    check(cudaLaunchKernelExC(&config, kernel, arguments.data()), "launching a job");
  }

  [[nodiscard]] int multiprocessors() const { return context_.properties.multiProcessorCount; }

  Context context_;

 private:
  static ResidentKernel resident_kernel_for(const Job<>& job, int blocks) {
    const int tile = blocks_for(job.world.particles.count, blocks);
    return choose_model<Place::resident>(job, [&]<Model M>(M /*model*/) { return resident_kernel<M>(tile); });
  }

  /// Asking the driver takes long, so all runs share the answers.
  const Room& room_of(const void* kernel, int threads, std::size_t bytes = 0) {
    static std::mutex mutex;
    static std::map<std::pair<int, const void*>, Room> known;
    const Room*& room = rooms_[kernel];
    if (room != nullptr) return *room;
    const std::lock_guard lock(mutex);
    const std::pair key(context_.gpu, kernel);
    check(cudaSetDevice(context_.gpu), "selecting the GPU");
    if (!known.contains(key)) known[key] = find_room(context_.properties, kernel, threads, bytes);
    return *(room = &known[key]);
  }

  std::map<const void*, const Room*> rooms_;
  Buffer<unsigned> barrier_word_{context_.backend, 1};
};

class LoneRunner final : public KernelRunner {
 public:
  explicit LoneRunner(const Context& context) : KernelRunner(context) {}

  JobCounters run(const Job<>& job) override {
    const Range range(job.task == Task::run_epochs ? "epochs" : "output");
    const bool is_small = job.blocks == 0 && job.world.particles.count <= most_particles_in_one_block;
    if (const auto shape = is_small ? block_shape(job, 1) : std::nullopt) {
      mailbox_->job = job;
      // There is one mailbox, so the next job could not be made ready meanwhile.
      mailbox_->job.may_report_late = false;
      shape->launch(mailbox_.get(), std::array{0}, context_.stream);
    } else {
      const int allowed = context_.multiprocessors > 0 ? context_.multiprocessors : multiprocessors();
      launch_resident(job, std::min(allowed, multiprocessors()),
                      job.may_report_late ? nullptr : &mailbox_->report, nullptr);
      if (job.may_report_late) return {};
    }
    context_.wait("running a job");
    return mailbox_->report;
  }

 private:
  Pinned<Mailbox> mailbox_ = make_pinned<Mailbox>();
};

/// It follows the number of runs, so the last members of a sweep take over what the others have left.
class SharingRunner final : public KernelRunner {
 public:
  explicit SharingRunner(const Context& context) : KernelRunner(context), queue_(*context.shared_queue) {}

  JobCounters run(const Job<>& job) override {
    context_.backend.count_upload(sizeof job);
    const int runs = queue_.crowd();
    const bool is_small = job.world.particles.count <= most_particles_in_one_block;
    if (const auto shape = is_small || 4 * runs > multiprocessors() ? block_shape(job, runs) : std::nullopt) {
      if (!job.may_report_late) return queue_.run(job, *shape);
      queue_.start(job, *shape);
      return {};
    }
    check(cudaSetDevice(context_.gpu), "selecting the GPU");
    const int blocks =
        job.blocks > 0 ? std::min(job.blocks, blocks_for_each(job, runs)) : blocks_for_each(job, runs);
    const std::optional<ClusterKernel> cluster = cluster_for(job);
    const bool stays_in_main_memory = !cluster || outruns(*cluster, blocks, runs);
    return queue_.await(job, [&](Mailbox& mailbox) {
      if (stays_in_main_memory) return launch_resident(mailbox.job, blocks, &mailbox.report, &mailbox.done);
      launch_cluster(*cluster, &mailbox);
    });
  }

 private:
  /// Whether main memory is the quicker: with half as many blocks again as a cluster has, or with one or two
  /// for each of so many runs that they fill the GPU.
  [[nodiscard]] bool outruns(const ClusterKernel& cluster, int blocks, int runs) const {
    const bool fills = 8 * runs * blocks >= 7 * std::min(multiprocessors(), most_kernels_at_once);
    return 2 * blocks > 3 * cluster.blocks || (fills && blocks <= 2 && blocks < cluster.blocks);
  }

  SharedQueue& queue_;
};

}  // namespace

std::unique_ptr<Runner> lone_runner(const Context& context) { return std::make_unique<LoneRunner>(context); }
std::unique_ptr<Runner> sharing_runner(const Context& context) {
  return std::make_unique<SharingRunner>(context);
}

}  // namespace carom::cuda
