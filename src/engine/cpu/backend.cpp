// The CPU as a device: host memory, and OpenMP threads that run the same phases as a GPU.

#include "engine/backend.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "carom/errors.hpp"
#include "engine/argmin/step.hpp"
#include "engine/cpu/host_memory.hpp"
#include "engine/cpu/kernels.hpp"
#include "engine/cpu/thread_governor.hpp"
#include "engine/stopwatch.hpp"

namespace carom {
namespace {

/// With fewer particles than this to a thread, barriers cost more than the thread gains.
constexpr int fewest_particles_per_thread = 500;

int default_threads() {
  static const int quota = cpu::core_quota();
  return std::min(omp_get_max_threads(), quota);
}

double perform_share(const Job<>& job, int thread, int threads) {
  return choose_model<Place::cpu>(
      job, [&]<Model M>(M /*model*/) { return cpu::perform_share(for_model<M>(job), thread, threads); });
}

class CpuStepLauncher final : public StepLauncher {
 public:
  CpuStepLauncher(int steps_per_launch, int threads)
      : steps_(steps_per_launch > 0 ? steps_per_launch : 1024), threads_(threads) {}

  void start(const argmin::World<>& world, double now) override {
    world_ = world;
    for (int id = 0; id < world.particles.count; ++id)
      world.arrays.moved[id] = argmin::motion_at(world.rules, world.particles.flights[id], now);
  }

  void predict(int first, int count, double now) override {
    const Stopwatch stopwatch;
#pragma omp parallel for num_threads(threads_) if (world_.particles.count >= 2 * fewest_particles_per_thread)
    for (int target = first; target < first + count; ++target) cpu::predict(world_, target, now);
    seconds[static_cast<int>(StepPhase::predict)] += stopwatch.seconds();
  }

  double launch() override {
    for (int step = 0; step < steps_ && world_.arrays.control->status != argmin::stopped; ++step)
      cpu::step(world_, *this);
    return world_.arrays.control->status;
  }

  void commit(int entries) override { cpu::commit(world_, entries); }

 private:
  argmin::World<> world_;
  int steps_;
  int threads_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(int threads, std::string why_not_gpu)
      : threads_(threads > 0 ? threads : default_threads()), why_not_gpu_(std::move(why_not_gpu)) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] std::string hardware() const override {
    static const std::string model = cpu::status_field("/proc/cpuinfo", "model name");
    return model;
  }
  [[nodiscard]] std::string why_not_gpu() const override { return why_not_gpu_; }
  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] int threads() const override { return threads_; }
  [[nodiscard]] std::size_t free_bytes() const override { return cpu::available_memory(); }
  void zero(void* memory, std::size_t bytes) override { std::memset(memory, 0, bytes); }

  JobCounters run(const Job<>& job) override {
    // Threads beyond the cores would spin at barriers while the others wait for a core.
    const int useful =
        std::min({threads_, omp_get_num_procs(), job.world.particles.count / fewest_particles_per_thread});
    const int threads = job.blocks > 0 ? job.blocks : governor_.threads(useful);
    const Stopwatch stopwatch;
    double busy_seconds = 0;
    if (threads > 1) {
#pragma omp parallel num_threads(threads) reduction(+ : busy_seconds)
      busy_seconds = perform_share(job, omp_get_thread_num(), omp_get_num_threads());
    } else {
      busy_seconds = perform_share(job, 0, 1);
    }
    if (job.blocks <= 0) governor_.learn(threads, stopwatch.seconds(), busy_seconds);
    return std::exchange(*job.world.counters, {});
  }

  std::unique_ptr<StepLauncher> step_launcher(const EngineOptions& options, Features /*features*/) override {
    return std::make_unique<CpuStepLauncher>(options.steps_per_launch, threads_);
  }

  [[nodiscard]] bool passes_marks() const override { return true; }

  [[nodiscard]] TuningTargets tuning_targets(int /*particles*/) const override {
    return {0.025, 65, 2, 0.03};
  }

 private:
  void* allocate_zeroed(std::size_t bytes) override {
    // Large arrays get huge pages, since neighbours in space are pages apart.
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    const std::size_t alignment = bytes >= huge_page ? huge_page : alignof(JobCounters);
    const std::size_t whole_bytes = (bytes + alignment - 1) / alignment * alignment;
    void* memory = std::aligned_alloc(alignment, whole_bytes);
    if (memory == nullptr)
      throw RunError(fmt::format("out of memory: {} bytes could not be allocated", bytes));
    if (bytes >= huge_page) madvise(memory, whole_bytes, MADV_HUGEPAGE);
    return std::memset(memory, 0, bytes);
  }
  void deallocate(void* memory) noexcept override { std::free(memory); }
  void copy_in(const Copy& copy) override { std::memcpy(copy.to, copy.from, copy.bytes); }
  void copy_out(std::span<const Copy> copies) override {
    for (const Copy& copy : copies) copy_in(copy);
  }

  int threads_;
  std::string why_not_gpu_;
  cpu::ThreadGovernor governor_;
};

}  // namespace

std::shared_ptr<Backend> open_cpu(int threads, std::string why_not_gpu) {
  return std::make_shared<CpuBackend>(threads, std::move(why_not_gpu));
}

}  // namespace carom
