// OpenMP threads as a `rounds::Team`. Part of rounds_kernels.cpp.

#if defined(CAROM_CPU_TEAM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAROM_CPU_TEAM_INL
#undef CAROM_CPU_TEAM_INL
#else
#define CAROM_CPU_TEAM_INL
#endif

#include "engine/cpu/audit-inl.hpp"
#include "engine/cpu/group-inl.hpp"
#include "engine/cpu/list_filler-inl.hpp"

// Inlining gives the shared phases this instruction set. The scalar fallback has none to give, and compiles
// much faster without.
#undef CAROM_PHASE
#if HWY_TARGET == HWY_SCALAR
#define CAROM_PHASE HWY_NOINLINE
#else
#define CAROM_PHASE HWY_NOINLINE HWY_FLATTEN
#endif

HWY_BEFORE_NAMESPACE();
namespace carom::cpu::HWY_NAMESPACE {

template <Model M>
class ThreadTeam {
 public:
  ThreadTeam(const Job<M>& job, int thread, int threads)
      : counters_(*job.world.counters),
        thread_(thread),
        threads_(threads),
        particles_(job.world.particles.count),
        slots_(rounds::share_of_work(job.world, thread, threads)),
        profile_(job.world.profile),
        shuffle_(job.shuffle),
        is_flat_(job.shuffle % 2 == 1 && particles_ <= static_cast<int>(rounds::flat::name_mask<M>)),
        random_(job.shuffle + thread) {}

  /// Beside flat rounds, it also tests the ways in which a GPU's idle threads share work.
  [[nodiscard]] int lanes() const { return is_flat_ ? 2 * particles_ : threads_; }
  [[nodiscard]] bool tries_all_pairs() const { return has_flat_rounds && is_flat_ && shuffle_ % 4 == 1; }

  void set(const rounds::Pace& pace) { pace_ = pace; }
  [[nodiscard]] const rounds::Pace& pace() const { return pace_; }

  [[nodiscard]] double waiting_seconds() const { return waiting_seconds_; }

  void sync() {
    if (threads_ == 1) return;
    const Stopwatch waiting;
#pragma omp barrier
    waiting_seconds_ += waiting.seconds();
  }

  template <class T>
  static T read(const T* value) {
    return *value;
  }

  template <class Phase>
  CAROM_PHASE void each(const rounds::World<M>& world, int count, const Phase phase) {
    const Share share = share_of(count);
    const bool backwards = shuffle_ != 0 && random_() % 2 == 0;
    for (int index = share.first; index < share.last; ++index)
      phase(world, backwards ? share.first + share.last - 1 - index : index);
    sync();
  }

  template <class Phase>
  void each_list(const rounds::World<M>& world, const Phase phase) {
    each(world, particles_,
         [phase](const rounds::World<M>& own, int slot) { phase(own, slot, rounds::ListLanes{}); });
  }

#if HWY_TARGET != HWY_SCALAR
  void each(const rounds::World<M>& world, int count, const rounds::ListPairs<1>& phase) {
    each(world, count, ListPairsByVector{phase});
  }
#endif

  template <class Phase>
  CAROM_PHASE void sum(const rounds::World<M>& world, int count, const Phase phase, Counter* counters) {
    const Share share = share_of(count);
    Sums<Phase::width> sums{};
    for (int index = share.first; index < share.last; ++index) phase(world, index, sums);
    for (int k = 0; k < Phase::width; ++k) counters[k].add(sums[k]);
    sync();
  }

  /// Each thread adds up all that precedes its share, which is cheaper than a second barrier.
  CAROM_PHASE void scan(const int* sizes, int* starts, int count) {
    const Share share = share_of(count);
    std::exclusive_scan(sizes + share.first, sizes + share.last, starts + share.first,
                        std::reduce(sizes, sizes + share.first));
    sync();
  }

  CAROM_PHASE void build_lists(const rounds::World<M>& world, const rounds::Epoch epoch) {
    const Share share = share_of(particles_);
    Sums<1> entries{};
    for (int slot = share.first; slot < share.last; ++slot)
      rounds::open_agenda(world, epoch, slot, list_filler_.fill(world, epoch, slot), entries);
    counters_.list_entries.add(entries[0]);
    sync();
  }

  CAROM_PHASE void plan(const rounds::World<M>& world, const rounds::Epoch epoch) {
    if constexpr (has_flat_rounds) {
      if (is_flat_) return plan_flat(world, epoch);
    }
    ThreadGroup group;
    std::array<int, largest_tile> unsure;
    std::array<int, largest_tile> searchers;
    claimants_ = 0;
    for (int first = slots_.first; first < slots_.last; first += largest_tile) {
      std::array<int, 3> sizes{};
      const rounds::Tile tile{first,
                              std::min(first + largest_tile, slots_.last),
                              {unsure.data(), sizes.data()},
                              {searchers.data(), &sizes[1]},
                              {world.scratch + slots_.first + claimants_, &sizes[2]}};
      rounds::plan_tile(group, world, epoch, tile);
      claimants_ += sizes[2];
    }
    sync();
  }

  CAROM_PHASE void act(const rounds::World<M>& world, const rounds::Epoch epoch) {
    const Signals signals = counters_.words.signals;
    ThreadGroup group(threads_ == 1 ? 1 : std::clamp(particles_ / threads_ / 1024, 1, 64));
    int* slots = world.scratch + slots_.first;
    const int count = claimants_;
    if (shuffle_ != 0) shuffle(slots, count);
    for (int index = 0; index < count; ++index) {
      if (index + 6 < count) prefetch(world.agendas + slots[index + 6]);
      if (index + 3 < count) fetch_parties(world, slots[index + 3]);
      if constexpr (has_flat_rounds) {
        if (is_flat_) {
          rounds::flat::act_on_pair(group, world, epoch, slots[index]);
          rounds::flat::act_if_solo(group, world, epoch, slots[index]);
          continue;
        }
      }
      if (rounds::has_won(world, epoch, slots[index], world.agendas[slots[index]].plan))
        rounds::act(group, world, epoch, rounds::Parties::of(world, slots[index]));
    }
    group.void_unused(world.log);
    sync();
    pace_ = pace_.after(world, signals);
  }

  void bill(Work work) {
    if (!profile_ || thread_ != 0) return;
    finish();
    work_ = static_cast<int>(work);
    ++counters_.calls[work_];
  }

  void finish() {
    if (profile_ && thread_ == 0) counters_.nanoseconds[work_] += std::llround(1e9 * stopwatch_.restart());
  }

 private:
  /// A tile's worklists, sketches and neighbour lists stay in the cache from triage to search.
  static constexpr int largest_tile = 1024;

  /// Flat rounds are for a GPU. The scalar target takes them for every other shuffled order, which tests them
  /// on any machine.
  static constexpr bool has_flat_rounds = HWY_TARGET == HWY_SCALAR;

  using Share = rounds::Share;

  /// With a shuffled number of lanes to a list, and of suspects that find room.
  void plan_flat(const rounds::World<M>& world, const rounds::Epoch& epoch) {
    namespace flat = rounds::flat;
    std::vector<flat::Searcher> searchers(slots_.last - slots_.first);
    std::vector<flat::Suspect> suspects(searchers.size() << random_() % 4 >> 2);
    int searcher_count = 0;
    int suspect_count = 0;
    claimants_ = 0;
    const flat::Lists lists{{searchers.data(), &searcher_count},
                            {world.scratch + slots_.first, &claimants_},
                            {suspects.data(), &suspect_count},
                            static_cast<int>(suspects.size())};
    if (thread_ == 0) world.words->signals.logged = world.words->logged;
    for (int slot = slots_.first; slot < slots_.last; ++slot) flat::open_search(world, epoch, lists, slot);
    const int lanes = 1 + static_cast<int>(random_() % 4);
    for (int index = 0; index < searcher_count * lanes; ++index)
      flat::filter_share(world, epoch, lists, index / lanes, index % lanes, lanes);
    for (int index = 0; index < lists.suspect_count(); ++index) flat::try_suspect(world, epoch, lists, index);
    for (int index = 0; index < searcher_count; ++index)
      flat::settle(world, epoch, lists, index, flat::try_likeliest(world, epoch, lists, index));
    if (claimants_ > 0) store_shared(&world.words->signals.busy_round, epoch.round);
    sync();
  }

  [[nodiscard]] Share share_of(int count) const {
    return {static_cast<int>(std::int64_t{count} * thread_ / threads_),
            static_cast<int>(std::int64_t{count} * (thread_ + 1) / threads_)};
  }
  static void fetch_parties(const rounds::World<M>& world, int slot) {
    for (const int party : {slot, rounds::second_party(slot, world.agendas[slot].plan)}) {
      prefetch(world.agendas + party);
      prefetch(world.particles.flights + party);
      prefetch(world.sketches + party);
      const SideViews<M>& sides = world.particles.sides;
      sides.for_each_present(SideSet::of_pairs,
                             [&](auto side) { prefetch(sides.arrays[side].values + party); });
      if constexpr (has_shells<M>) {
        const rounds::NeighbourList list = world.list(party);
        const std::ptrdiff_t first = list.entries - world.neighbours;
        for (int entry = 0; entry < std::min(list.capacity, 48); entry += 16) {
          prefetch(list.entries + entry);
          prefetch(world.list_shells + first + entry);
          prefetch(world.list_surfaces + first + entry);
        }
      }
    }
  }
  HWY_NOINLINE void shuffle(int* slots, int count) { std::shuffle(slots, slots + count, random_); }

  JobCounters& counters_;
  int thread_;
  int threads_;
  int particles_;
  /// Those that this thread plans and acts for, and how many of them have made a claim.
  Share slots_;
  int claimants_ = 0;
  rounds::Pace pace_;
  bool profile_;
  std::uint64_t shuffle_;
  bool is_flat_;
  std::minstd_rand random_;
  ListFiller<M> list_filler_;
  int work_ = static_cast<int>(Work::output);
  Stopwatch stopwatch_;
  double waiting_seconds_ = 0;
};

}  // namespace carom::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
