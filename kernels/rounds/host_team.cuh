#pragma once

// The loops of a team that is the host alone, which launches a kernel for each. They are those of the model
// CAROM_MODEL.

#include <algorithm>
#include <cstring>
#include <vector>

#include "block_group.cuh"
#include "runners.cuh"

namespace carom::cuda {
// Each model has its own copy of these.
namespace {

using World = rounds::World<CAROM_MODEL>;

inline constexpr int threads = 128;
/// Searching and acting need 128 registers a thread; with fewer they spill, and lose more than occupancy
/// gains.
inline constexpr int resident_blocks = 4;
using Group = BlockGroup<threads>;

template <class Phase>
__global__ void __launch_bounds__(threads)
    each_kernel(const __grid_constant__ World world, int count, const Phase phase) {
  if (const int index = static_cast<int>(blockIdx.x) * threads + Group::lane(); index < count)
    phase(world, index);
}

template <class Phase>
__global__ void __launch_bounds__(threads)
    sum_kernel(const __grid_constant__ World world, int count, const Phase phase, Counter* counters) {
  Sums<Phase::width> sums{};
  const int stride = static_cast<int>(gridDim.x) * threads;
  for (int index = static_cast<int>(blockIdx.x) * threads + Group::lane(); index < count; index += stride)
    phase(world, index, sums);
  Group::add_up(sums, counters);
}

class HostTeam : public Runner {
 public:
  explicit HostTeam(const Context& context) : context_(context) {}

  static bool tries_all_pairs() { return false; }
  [[nodiscard]] int lanes() const {
    return context_.properties.multiProcessorCount * resident_blocks * threads;
  }
  void sync() const {}

  void bill(Work work) {
    work_ = work;
    ++calls_[static_cast<int>(work)];
  }

  template <class T>
  T read(const T* value) {
    check(cudaMemcpyAsync(report_.get(), value, sizeof(T), cudaMemcpyDeviceToHost, context_.stream),
          "reading a value");
    context_.backend.count_download(sizeof(T));
    context_.wait("running a phase");
    T copy;
    std::memcpy(static_cast<void*>(&copy), static_cast<const void*>(report_.get()), sizeof copy);
    return copy;
  }

  template <class Phase>
  void each(const World& world, int count, const Phase& phase) {
    launch(each_kernel<Phase>, std::max(blocks_for(count, threads), 1), world, count, phase);
  }

  template <class Phase>
  void sum(const World& world, int count, const Phase& phase, Counter* counters) {
    // A block's reduction is dear when it is wide, so then each thread takes several items first.
    const int limit = context_.properties.multiProcessorCount * (Phase::width > 2 ? 8 : 64);
    launch(sum_kernel<Phase>, std::clamp(blocks_for(count, threads), 1, limit), world, count, phase,
           counters);
  }

  void scan(const int* sizes, int* starts, int count) {
    timed([&] {
      return exclusive_sum(context_.backend, reinterpret_cast<const std::uint32_t*>(sizes),
                           reinterpret_cast<std::uint32_t*>(starts), count, scratch_);
    });
  }

 protected:
  template <class Team>
  JobCounters perform_as(Team& team, const Job<>& job) {
    profile_ = job.world.profile;
    calls_ = {};
    perform(team, for_model<CAROM_MODEL>(job));
    check(cudaMemcpyAsync(report_.get(), job.world.counters, sizeof(JobCounters), cudaMemcpyDeviceToHost,
                          context_.stream),
          "fetching a report");
    context_.backend.zero(job.world.counters, sizeof(JobCounters));
    context_.wait("running a job");

    JobCounters report = *report_;
    report.calls = calls_;
    for (; timers_used_ > 0; --timers_used_) {
      const Timer& timer = timers_[timers_used_ - 1];
      const std::int64_t nanoseconds = std::llround(1e9 * seconds_between(timer.start, timer.end));
      report.nanoseconds[static_cast<int>(timer.work)] += nanoseconds;
      if (timer.work == Work::plan)
        (timer.triages ? report.triage_ticks : report.search_ticks) += nanoseconds;
    }
    return report;
  }

  template <class Kernel, class... Arguments>
  void launch(Kernel kernel, int blocks, const Arguments&... arguments) {
    timed([&] { return launch_after(false, context_.stream, kernel, blocks, threads, arguments...); });
  }

  template <class Launch>
  void timed(Launch launch, bool triages = false) {
    constexpr std::array names{"rows", "search", "act", "output"};
    const Range range(triages ? "triage" : names[static_cast<int>(work_)]);
    if (!profile_) return check(launch(), "launching a phase");
    if (timers_used_ == timers_.size()) timers_.emplace_back();
    Timer& timer = timers_[timers_used_++];
    timer.work = work_;
    timer.triages = triages;
    check(cudaEventRecord(timer.start.get(), context_.stream), "starting a timer");
    check(launch(), "launching a phase");
    check(cudaEventRecord(timer.end.get(), context_.stream), "stopping a timer");
  }

  Context context_;
  bool profile_ = false;

 private:
  struct Timer {
    Event start = make_event();
    Event end = make_event();
    Work work = Work::output;
    bool triages = false;
  };

  Pinned<JobCounters> report_ = make_pinned<JobCounters>();
  Buffer<std::byte> scratch_;
  Work work_ = Work::output;
  std::array<std::int64_t, work_count> calls_{};
  std::vector<Timer> timers_;
  std::size_t timers_used_ = 0;
};

}  // namespace
}  // namespace carom::cuda
