#include "sweep/crew.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "base/interruption.hpp"
#include "engine/cpu/host_memory.hpp"
#include "io/leading.hpp"
#include "simulation/needs.hpp"
#include "simulation/stage_plan.hpp"
#include "sweep/averaging.hpp"

namespace carom::sweep {
namespace {

/// Results are written one at a time, and each takes at least this long. Members that start so far apart end
/// apart too, so the first ones' files are written while the GPU still works for the others.
constexpr std::chrono::milliseconds time_between_starts{2};

/// This process's part of the cores that it may run on, and of a control group's processor time; no more than
/// OMP_NUM_THREADS.
int own_cores(const Placement& placement) {
  return std::max(std::min({omp_get_num_procs() / placement.core_sharers,
                            cpu::core_quota() / placement.local_size, omp_get_max_threads()}),
                  1);
}

Resources find_resources(const RunOptions& options, const Placement& placement) {
  const DeviceRequest& request = options.device;
  Resources resources;
  resources.cores = static_cast<std::size_t>(request.threads > 0 ? request.threads : own_cores(placement));
  if (request.name == "cpu" || (request.name == "auto" && gpu_count() == 0)) return resources;

  resources.cpu_allowed = request.name == "auto";
  // Opening the named device refuses a wrong name, or a GPU that is not there.
  resources.gpu = resources.cpu_allowed ? "cuda" : open_device(request, 0)->name();
  const int gpu = request.name.starts_with("cuda:")
                      ? std::stoi(resources.gpu.substr(resources.gpu.find(':') + 1))
                      : placement.local_rank % gpu_count();
  if (const std::string problem = resources.cpu_allowed ? gpu_problem(gpu) : ""; !problem.empty()) {
    log_to(options, LogLevel::warning, "running on the CPU, because " + problem);
    resources.gpu.clear();
    return resources;
  }
  resources.gpu = fmt::format("cuda:{}", gpu);
  resources.gpu_slots = gpu_shared_slots(gpu);
  return resources;
}

/// The most that any of a batch's members needs.
MemoryNeeds greatest_needs(const Plan& plan, const Batch& batch, const EngineOptions& options) {
  MemoryNeeds most;
  const Point* previous = nullptr;
  for (const std::size_t member : batch) {
    const Point& point = plan.points[plan.members[member].point];
    if (&point == std::exchange(previous, &point)) continue;
    allow_interruption();
    const MemoryNeeds needs = memory_needs(point.config, point.outline, options);
    most = {std::max(most.device, needs.device), std::max(most.host, needs.host)};
  }
  return most;
}

}  // namespace

Crew::Crew(const Plan& plan, const std::vector<Batch>& batches, const RunOptions& options,
           const Placement& placement)
    : plan_(plan), options_(options), placement_(placement), device_(open_device({"cpu", 1, false}, 0)) {
  Resources resources = find_resources(options, placement);
  const std::size_t host_bytes = device_->free_bytes();
  // The ranks of a machine take its GPUs in turn, unless all were told the same one.
  const int gpus = resources.gpu.empty() || options.device.name.starts_with("cuda:") ? 1 : gpu_count();
  const int gpu_sharers = (placement.local_size - placement.local_rank % gpus + gpus - 1) / gpus;
  for (const Batch& batch : batches) {
    const Point& largest = plan.points[plan.members[batch.front()].point];
    const std::size_t particles = largest.outline.particles;
    const MemoryNeeds needs = greatest_needs(plan, batch, options.engine);
    const auto on_host = [&](std::size_t each) {
      return members_in_memory(host_bytes, each, placement.local_rank, placement.local_size);
    };
    resources.members_in_memory = on_host(needs.device + needs.host);
    // No rank starts more than its part at once, or the first to ask would leave the others idle.
    const std::size_t part = (batch.size() + placement.size - 1) / placement.size;
    Lane lane = choose_lane({part, particles, options.engine.kind}, resources);
    device_ = open_device({lane.device.name, 1, false}, particles);
    require_memory(largest.config, largest.outline, *device_, options.engine);
    lane.width = std::min(
        lane.width, device_->is_gpu() ? std::min(on_host(needs.host),
                                                 members_in_memory(device_->free_bytes(), needs.device,
                                                                   placement.local_rank / gpus, gpu_sharers))
                                      : resources.members_in_memory);
    // Without MPI nobody else would run its members.
    if (placement.size == 1) lane.width = std::max<std::size_t>(lane.width, 1);
    if (lane.width == 0) {
      log_to(options, LogLevel::warning,
             fmt::format(
                 "rank {} runs no members of {} particles: the other ranks of its machine fill the memory",
                 placement.rank, particles));
    }
    lanes_.push_back(lane);
  }
}

void Crew::work(Queue& queue) {
  for (std::size_t batch = 0; batch < lanes_.size(); ++batch) {
    const Lane& lane = lanes_[batch];
    if (placement_.rank == 0) {
      log_to(options_, LogLevel::info,
             fmt::format("running {} at a time on {}{}", lane.width, lane.device.name,
                         placement_.size > 1 ? " on rank 0" : ""));
    }
    std::atomic<bool> has_one_ended = false;
    std::vector<std::future<void>> workers(lane.width);
    for (auto& worker : workers) {
      worker = std::async(std::launch::async, [&] {
        while (const auto member = queue.take(batch)) {
          run(plan_.members[*member], lane, queue);
          has_one_ended = true;
        }
      });
      if (lane.device.shared && !has_one_ended && !is_set(options_.stop))
        std::this_thread::sleep_for(time_between_starts);
    }
    for (auto& worker : workers) worker.get();
  }
}

void Crew::run(const Member& member, const Lane& lane, Queue& queue) {
  const std::vector<StageConfig>& stages = plan_.points[member.point].config.stages;
  auto stage = stages.begin();
  double done = 0;
  RunProgress last;
  std::int64_t collisions = 0;

  RunOptions options = options_;
  options.device = lane.device;
  options.log = [&](LogLevel level, const std::string& message) {
    if (level == LogLevel::warning) warn(member, message);
  };
  options.progress = [&](const RunProgress& progress) {
    // Every stage counts alike. Set-up has none, and counts for nothing.
    const auto found = std::find_if(stage, stages.end(),
                                    [&](const StageConfig& each) { return each.name == progress.stage; });
    if (found == stages.end()) return;
    stage = found;
    const double now_done = (static_cast<double>(stage - stages.begin()) + progress.fraction) /
                            static_cast<double>(stages.size());
    // What a member had done before it was taken up again is no part of the present rate.
    if (last.stage.empty() && options_.if_exists == IfExists::resume) last = progress;
    const std::int64_t added = progress.collisions - (progress.stage == last.stage ? last.collisions : 0);
    queue.advance(now_done - done, added);
    done = now_done;
    collisions += added;
    last = progress;
  };
  const MemberResult result = run_member(plan_, member, options_.output, std::move(options));
  queue.advance(-done, -collisions);
  queue.finish(result);
}

void Crew::warn(const Member& member, const std::string& message) {
  // The scatter of the replicas will give the error bars that one of them lacks.
  if (std::cmp_greater_equal(plan_.config.sweep->replicas, fewest_for_scatter) &&
      message.find(fmt::format(": {}", too_short_words)) != std::string::npos)
    return;
  // Replicas tend to have the same trouble, and hundreds of copies would hide a failure.
  constexpr std::size_t most_shown = 5;
  const std::scoped_lock lock(troubles_mutex_);
  const std::size_t earlier = troubles_.size();
  if (earlier > most_shown || !troubles_.insert(trouble_of(message)).second) return;
  log_to(options_, LogLevel::warning,
         earlier < most_shown ? fmt::format("{}: {}", member.file, message)
                              : "there are more warnings: see sweep.json, or the report");
}

}  // namespace carom::sweep
