// The host as a `rounds::Team` of one, which launches a kernel for each phase. For large systems.

#include <algorithm>
#include <limits>

#include "phased_kernels.cuh"

namespace carom::cuda {
namespace {

/// Short-lived blocks sweep the lists in order, which keeps their reads close together.
constexpr int waves = 6;
constexpr int draft_waves = 9;
/// About half as many events then fire in a tile, which nearly fills its block.
constexpr int searchers_per_act_tile = 150;

class PhasedRunner final : public HostTeam {
 public:
  using HostTeam::HostTeam;

  JobCounters run(const Job<>& job) override {
    searches_ = 0;
    drafts_pay_ = true;
    JobCounters report = perform_as(*this, job);
    report.searches = searches_;
    return report;
  }

  void set(const rounds::Pace& pace) { pace_ = pace; }
  [[nodiscard]] const rounds::Pace& pace() const { return pace_; }

  template <class Phase>
  void each_list(const World& world, const Phase& phase) {
    launch(list_kernel<Phase>, blocks_for(world.particles.count, lists_per_block), world, phase);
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
    expected_ = settling ? post_->workload.searchers + threads : count;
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

  void act(const World& world, const Epoch& epoch) {
    Post& post = *post_;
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
    pace_ = pace_.after(world, post.signals);
  }

 private:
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

  std::uint64_t searches_ = 0;

  Pinned<Post> post_ = make_pinned<Post>();
  int posts_ = 0;
  bool hopper_ = built_for_hopper(search_kernel);
  rounds::Pace pace_;
  double horizon_ = 0;
  /// About how many particles the round has work for, at most.
  int expected_ = 0;
  /// How many searched in the last round with a moving horizon, an epoch's first aside.
  int usual_searchers_ = std::numeric_limits<int>::max();
  /// The most claims for hits and kicks in a round of late.
  int usual_solos_ = 0;
  bool drafts_pay_ = true;
};

}  // namespace

template <>
std::unique_ptr<Runner> phased_runner<CAROM_MODEL>(const Context& context) {
  return std::make_unique<PhasedRunner>(context);
}

}  // namespace carom::cuda
