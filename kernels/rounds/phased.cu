// The host as a `rounds::Team` of one, which launches a kernel for each phase. For large systems.

#include <algorithm>
#include <cstring>
#include <limits>
#include <vector>

#include "phased_kernels.cuh"

namespace carom::cuda {
namespace {

/// Short-lived blocks sweep the lists in order, which keeps their reads close together.
constexpr int waves = 6;
constexpr int draft_waves = 9;
/// About half as many events then fire in a tile, which nearly fills its block.
constexpr int searchers_per_act_tile = 150;

class PhasedRunner final : public Runner {
 public:
  explicit PhasedRunner(const Context& context) : context_(context) {}

  JobCounters run(const Job<>& job) override {
    profile_ = job.world.profile;
    calls_ = {};
    searches_ = 0;
    drafts_pay_ = true;
    perform(*this, for_model<CAROM_MODEL>(job));
    check(cudaMemcpyAsync(&host_->report, job.world.counters, sizeof(JobCounters), cudaMemcpyDeviceToHost,
                          context_.stream),
          "fetching a report");
    context_.backend.zero(job.world.counters, sizeof(JobCounters));
    context_.wait("running a job");

    JobCounters report = host_->report;
    report.calls = calls_;
    report.searches = searches_;
    for (; timers_used_ > 0; --timers_used_) {
      const Timer& timer = timers_[timers_used_ - 1];
      const std::int64_t nanoseconds = std::llround(1e9 * seconds_between(timer.start, timer.end));
      report.nanoseconds[static_cast<int>(timer.work)] += nanoseconds;
      if (timer.work == Work::plan)
        (timer.triages ? report.triage_ticks : report.search_ticks) += nanoseconds;
    }
    return report;
  }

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
    check(cudaMemcpyAsync(&host_->report, value, sizeof(T), cudaMemcpyDeviceToHost, context_.stream),
          "reading a value");
    context_.backend.count_download(sizeof(T));
    context_.wait("running a phase");
    T copy;
    std::memcpy(static_cast<void*>(&copy), static_cast<const void*>(&host_->report), sizeof copy);
    return copy;
  }

  template <class Phase>
  void each(const World& world, int count, const Phase& phase) {
    launch(each_kernel<Phase>, std::max(blocks_for(count, threads), 1), world, count, phase);
  }

  template <class Phase>
  void each_list(const World& world, const Phase& phase) {
    launch(list_kernel<Phase>, blocks_for(world.particles.count, lists_per_block), world, phase);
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

  void build_lists(const World& world, const Epoch& epoch) {
    sum(world, world.particles.count, rounds::BuildList{epoch}, &world.counters->list_entries);
  }

  void plan(const World& world, const Epoch& epoch) {
    const Lists lists = lists_of(world, epoch.round);
    const int count = world.particles.count;
    // Once the horizon has stopped, only the last round's events make work.
    const bool settling = epoch.round > 1 && epoch.horizon <= horizon_;
    horizon_ = epoch.horizon;
    expected_ = settling ? host_->post.workload.searchers + threads : count;
    timed(
        [&] {
          return launch_after(overlaps(), context_.stream, triage_kernel, blocks_for(count, tile_size),
                              triage_threads, world, epoch, lists);
        },
        true);

    if (drafts_pay_ && rounds::may_draft(world) && expected_ > lesser(count / 4, lanes())) {
      // Two lanes to a list read neighbouring sketches. In the first round one lane each already does.
      const bool paired = epoch.round > 1;
      follow(paired ? draft_kernel<1> : draft_kernel<0>, blocks(expected_ * 2LL, draft_waves), world, epoch,
             lists);
      // One wave of blocks, or a block for each tile of the searchers that a round usually has.
      const int hard_blocks = context_.properties.multiProcessorCount;
      follow(vet_kernel, hard_blocks + std::max(lanes() / threads - hard_blocks, count / (4 * tile_size)),
             world, epoch, lists, hard_blocks);
    } else {
      follow(search_kernel, blocks(std::int64_t{expected_} * warp_size, waves), world, epoch, lists, lanes());
    }
  }

  Signals act(const World& world, const Epoch& epoch) {
    Post& post = host_->post;
    const int tile = act_tile(world.particles.count);
    const int solo_blocks =
        world.rules.uses(Feature::solo_events) ? 8 + blocks_for(usual_solos_ + usual_solos_ / 2, threads) : 0;
    follow(act_kernel, 1 + solo_blocks + blocks_for(world.particles.count, tile), world, epoch, solo_blocks,
           tile, &post, ++posts_);
    const Stopwatch stopwatch;
    for (unsigned spins = 1; std::atomic_ref(post.number).load(std::memory_order_acquire) != posts_;
         ++spins) {
      // A kernel that fails never posts.
      const cudaError_t status = spins % (1U << 20) == 0 ? cudaStreamQuery(context_.stream) : cudaSuccess;
      if (status != cudaErrorNotReady) check(status, "running a round");
    }
    context_.backend.waiting_seconds += stopwatch.seconds();
    context_.backend.count_download(sizeof post);
    searches_ += post.workload.searchers;
    if (epoch.round > 1 && expected_ == world.particles.count) usual_searchers_ = post.workload.searchers + 1;
    usual_solos_ = greater(post.workload.solos, usual_solos_ - usual_solos_ / 32);
    // Near jamming the sketches decide nothing.
    if (epoch.round == 1 && 2 * (post.workload.vetted + post.workload.hard) > post.workload.searchers)
      drafts_pay_ = false;
    return post.signals;
  }

 private:
  struct HostMemory {
    JobCounters report;
    Post post;
  };
  struct Timer {
    Event start = make_event();
    Event end = make_event();
    Work work = Work::output;
    bool triages = false;
  };

  template <class Kernel, class... Arguments>
  void launch(Kernel kernel, int blocks, const Arguments&... arguments) {
    timed([&] { return launch_after(false, context_.stream, kernel, blocks, threads, arguments...); });
  }

  /// Launches a phase of a round.
  template <class Kernel, class... Arguments>
  void follow(Kernel kernel, int blocks, const Arguments&... arguments) {
    timed([&] { return launch_after(overlaps(), context_.stream, kernel, blocks, threads, arguments...); });
  }

  [[nodiscard]] int act_tile(int particles) const {
    const std::int64_t slots =
        std::int64_t{searchers_per_act_tile} * particles / lesser(expected_, usual_searchers_);
    return static_cast<int>(
        std::clamp<std::int64_t>(slots / warp_size * warp_size, 2 * threads, largest_act_tile));
  }

  /// Timers need each phase to themselves.
  [[nodiscard]] bool overlaps() const { return hopper_ && !profile_; }

  [[nodiscard]] int blocks(std::int64_t items, int most_waves) const {
    return static_cast<int>(std::min<std::int64_t>(items / threads + 1, lanes() / threads * most_waves));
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
  Pinned<HostMemory> host_ = make_pinned<HostMemory>();
  Buffer<std::byte> scratch_;

  std::uint64_t searches_ = 0;

  int posts_ = 0;
  bool hopper_ = built_for_hopper(search_kernel);
  double horizon_ = 0;
  /// About how many particles the round has work for, at most.
  int expected_ = 0;
  /// How many searched in the last round with a moving horizon, an epoch's first aside.
  int usual_searchers_ = std::numeric_limits<int>::max();
  /// The most claims for hits and kicks in a round of late.
  int usual_solos_ = 0;
  bool drafts_pay_ = true;

  bool profile_ = false;
  Work work_ = Work::output;
  std::array<std::int64_t, work_count> calls_{};
  std::vector<Timer> timers_;
  std::size_t timers_used_ = 0;
};

}  // namespace

template <>
std::unique_ptr<Runner> phased_runner<CAROM_MODEL>(const Context& context) {
  return std::make_unique<PhasedRunner>(context);
}

}  // namespace carom::cuda
