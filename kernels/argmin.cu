// Launches the steps of `argmin`: as a CUDA graph of its phases, or for a small system as one kernel.

#include <algorithm>
#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>
#include <vector>

#include "argmin_loop.cuh"
#include "gpu.cuh"

namespace carom::cuda {
namespace {

using Graph = std::unique_ptr<CUgraph_st, Destroyer<cudaGraphDestroy>>;
using GraphExec = std::unique_ptr<CUgraphExec_st, Destroyer<cudaGraphExecDestroy>>;

constexpr int usual_graph_steps = 128;
/// A longer graph gains nothing, and is slow to build.
constexpr int most_graph_steps = 1024;
/// Beyond this, one multiprocessor is slower than the launches that it saves.
constexpr int most_particles_in_block = 1536;

template <Model M>
class ArgminLauncher final : public StepLauncher {
 public:
  ArgminLauncher(const Context& context, const EngineOptions& options)
      : context_(context),
        steps_per_launch_(options.steps_per_launch),
        may_stay_in_block_(options.steps_per_launch != 1 && options.tuning.blocks >= 0),
        most_blocks_(2 * context.properties.multiProcessorCount),
        partials_(context.backend, most_blocks_ * phase_threads / warp_size),
        arrivals_(context.backend, partials_.size()) {}

  void start(const argmin::World<>& world, double now) override {
    world_ = std::bit_cast<argmin::World<M>>(world);
    const int count = world.particles.count;
    place_all<M>
        <<<blocks_for(count, phase_threads), phase_threads, 0, activate(context_.backend)>>>(world_, now);
    check(cudaGetLastError(), "placing the particles");

    constexpr std::size_t static_bytes = 8192;
    const std::size_t loop_bytes = count * loop_bytes_per_particle;
    in_one_block_ = may_stay_in_block_ && count <= most_particles_in_block &&
                    loop_bytes + static_bytes <= context_.properties.sharedMemPerBlockOptin;
    if (!in_one_block_) return capture();
    const auto allowed = static_cast<int>(context_.properties.sharedMemPerBlockOptin - static_bytes);
    check(cudaFuncSetAttribute(loop_kernel<M>, cudaFuncAttributeMaxDynamicSharedMemorySize, allowed),
          "reserving shared memory");
  }

  void predict(int first, int count, double now) override {
    const Stopwatch stopwatch;
    predict_run<M><<<most_blocks_, phase_threads, 0, activate(context_.backend)>>>(
        world_, {nullptr, first, count}, now, meeting());
    check(cudaGetLastError(), "launching the first predictions");
    context_.wait("making the first predictions");
    seconds[static_cast<int>(StepPhase::predict)] += stopwatch.seconds();
  }

  double launch() override {
    const Range range("steps");
    if (in_one_block_) {
      const int steps = steps_per_launch_ > 0 ? steps_per_launch_ : std::numeric_limits<int>::max();
      loop_kernel<M><<<1, loop_threads, world_.particles.count * loop_bytes_per_particle, context_.stream>>>(
          world_, steps, report_.get());
      check(cudaGetLastError(), "launching steps");
    } else {
      check(cudaGraphLaunch(graph_.get(), context_.stream), "launching steps");
    }
    context_.wait("running steps");
    context_.backend.count_download(sizeof report_->status);
    if (world_.profile) bill();
    return report_->status;
  }

  void commit(int entries) override {
    // Records and the stress profile are no part of the lean model.
    using Full = std::conditional_t<has_shells<M>, M, DrivenModel>;
    commit_kernel<Full><<<entries / phase_threads + 1, phase_threads, 0, activate(context_.backend)>>>(
        std::bit_cast<argmin::World<Full>>(world_), entries);
    check(cudaGetLastError(), "adding up the log");
  }

 private:
  struct Timer {
    Event start = make_event();
    Event end = make_event();
    StepPhase phase = StepPhase::select;
  };

  [[nodiscard]] Meeting meeting() const { return {partials_.data(), arrivals_.data()}; }

  cudaError_t select(void* scratch, std::size_t& bytes) const {
    argmin::Control* control = world_.arrays.control;
#if CUB_VERSION >= 200800
    return cub::DeviceReduce::ArgMin(scratch, bytes, world_.arrays.times, &control->selected_time,
                                     &control->selected, world_.particles.count, context_.stream);
#else
    auto* selected = reinterpret_cast<cub::KeyValuePair<int, double>*>(&control->selected);
    return cub::DeviceReduce::ArgMin(scratch, bytes, world_.arrays.times, selected, world_.particles.count,
                                     context_.stream);
#endif
  }

  /// Records a phase whose launch may overlap the phase before it.
  template <class Kernel, class... Arguments>
  void follow(Kernel kernel, int blocks, const Arguments&... arguments) const {
    const bool overlaps = !world_.profile && built_for_hopper(kernel);
    check(launch_after(overlaps, context_.stream, kernel, blocks, phase_threads, arguments...),
          "recording a phase");
  }

  /// The kernels take the lap's rules by value, so each lap needs a graph of its own.
  void capture() {
    std::size_t bytes = 0;
    check(select(nullptr, bytes), "sizing the argmin");
    if (bytes > scratch_.size()) scratch_ = Buffer<std::byte>(context_.backend, bytes);
    const cudaStream_t stream = context_.stream;
    const int blocks = blocks_for(world_.particles.count, phase_threads);
    const int predict_blocks = std::min(4 * blocks, most_blocks_);
    const int steps =
        steps_per_launch_ > 0 ? std::min(steps_per_launch_, most_graph_steps) : usual_graph_steps;
    timers_.clear();
    if (world_.profile) timers_.resize(4 * static_cast<std::size_t>(steps) + 1);
    auto timer = timers_.begin();
    const auto add = [&](StepPhase phase, const auto& enqueue) {
      if (world_.profile)
        check(cudaEventRecordWithFlags(timer->start.get(), stream, cudaEventRecordExternal),
              "adding a timer");
      const Range range(step_phase_names[static_cast<int>(phase)]);
      enqueue();
      check(cudaGetLastError(), "recording a step");
      if (!world_.profile) return;
      check(cudaEventRecordWithFlags(timer->end.get(), stream, cudaEventRecordExternal), "adding a timer");
      timer++->phase = phase;
    };

    const std::lock_guard lock(capture_mutex);
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "recording steps");
    for (int step = 0; step < steps; ++step) {
      add(StepPhase::select, [&] { check(select(scratch_.data(), bytes), "recording the argmin"); });
      add(StepPhase::move, [&] { follow(move_kernel<M>, blocks, world_); });
      add(StepPhase::collide, [&] { follow(collide_kernel<M>, blocks + 1, world_); });
      add(StepPhase::predict, [&] { follow(predict_kernel<M>, predict_blocks, world_, meeting()); });
    }
    add(StepPhase::copy, [&] {
      check(cudaMemcpyAsync(&report_->status, &world_.arrays.control->status, sizeof(double),
                            cudaMemcpyDeviceToHost, stream),
            "recording the copy");
    });
    cudaGraph_t recorded = nullptr;
    check(cudaStreamEndCapture(stream, &recorded), "recording steps");
    const Graph graph(recorded);
    cudaGraphExec_t built = nullptr;
    check(cudaGraphInstantiate(&built, graph.get()), "building the graph");
    graph_.reset(built);
  }

  void bill() {
    for (const Timer& timer : timers_) {
      seconds[static_cast<int>(timer.phase)] += seconds_between(timer.start, timer.end);
      ++calls[static_cast<int>(timer.phase)];
    }
    if (!in_one_block_) return;
    for (int phase = 0; phase < step_phase_count; ++phase) {
      seconds[phase] += 1e-9 * static_cast<double>(report_->nanoseconds[phase]);
      calls[phase] += phase == static_cast<int>(StepPhase::copy) ? 1 : report_->steps;
    }
  }

  Context context_;
  int steps_per_launch_;
  bool may_stay_in_block_;
  int most_blocks_;
  Buffer<Encounter> partials_;
  Buffer<unsigned> arrivals_;
  Buffer<std::byte> scratch_;
  Pinned<StepReport> report_ = make_pinned<StepReport>();
  argmin::World<M> world_;
  bool in_one_block_ = false;
  std::vector<Timer> timers_;
  GraphExec graph_;
};

}  // namespace

std::unique_ptr<StepLauncher> argmin_launcher(const Context& context, const EngineOptions& options,
                                              Features features) {
  return Models::choose<Place::gpu_argmin>(features,
                                           [&]<Model M>(M /*model*/) -> std::unique_ptr<StepLauncher> {
                                             return std::make_unique<ArgminLauncher<M>>(context, options);
                                           });
}

}  // namespace carom::cuda
