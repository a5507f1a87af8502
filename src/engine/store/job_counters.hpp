#pragma once

#include "dynamics/tally.hpp"
#include "engine/store/atomics.hpp"

namespace carom {

inline constexpr int max_size_classes = 8;

/// What an observation sums beyond the open flights' integrals. Each energy, and each component of the
/// momentum, takes a coarse and a fine word.
namespace observed {
inline constexpr int kinetic_energy = 0;
inline constexpr int potential_energy = 2;
inline constexpr int pair_energy = 4;
inline constexpr int momentum = tallied::wall_impulse;
inline constexpr int rotational_energy = tallied::by_threads;
inline constexpr int count = rotational_energy + 2;
static_assert(momentum + 6 == tallied::pair_energy);
}  // namespace observed

/// What a job's time is billed to.
enum class Work { lists, plan, act, output };
inline constexpr int work_count = 4;

/// What a plan phase tells every thread. Only plan phases write it, so all threads read the same.
struct Signals {
  /// The first limit exit, `ordered`.
  std::uint64_t exit = 0;
  /// The last round in which anyone made a claim.
  int busy_round = 0;
  int logged = 0;
};

/// What every round reads and writes.
struct RoundWords {
  alignas(128) Signals signals;
  /// On a cache line of its own, since every event increments it.
  alignas(128) int logged = 0;
};

/// The work of a plan phase, for back ends that launch a kernel for each kind.
struct Workload {
  int searchers = 0;
  /// The searchers for which a draft will not do, and those whose draft has suspects.
  int hard = 0;
  int vetted = 0;
  /// The claims for hits and kicks.
  int solos = 0;
};

/// What the `rounds` engine measures of itself, to tune by.
struct RoundsCounts {
  std::int64_t epochs = 0;
  std::int64_t rounds = 0;
  /// Epochs that a limit exit ended, and those that the log ended.
  std::int64_t strayed_epochs = 0;
  std::int64_t filled_epochs = 0;
  /// Events that fired, undone ones included.
  std::int64_t fired = 0;
  /// About how many of them the audit threw away.
  std::int64_t forfeited = 0;
  /// How many were right, but came after the last one that the budget allowed.
  std::int64_t surplus = 0;
};

/// All that a job reports, and the words its threads meet at. It is zero when a job starts.
struct JobCounters {
  RoundWords words;
  /// Of odd and even rounds.
  alignas(128) std::array<Workload, 2> workloads{};
  /// The audit's counts of particles and pairs to check, and the first contact that it found, `ordered`.
  alignas(128) int strays = 0;
  std::uint64_t stray_pairs = 0;
  std::uint64_t missed = 0;

  alignas(128) std::array<Counter, tallied::count> tally{};
  /// Nonzero if a list did not fit; then the longest list of each size class that overflowed.
  std::uint64_t overflowed = 0;
  std::array<int, max_size_classes> longest_list{};
  /// How far the job came on the lap's clock.
  double clock = 0;
  int marks_passed = 0;
  int recorded = 0;
  /// How many entries the captures need, if that is more than they have.
  int capture_entries = 0;

  std::array<Counter, tallied::by_threads> remainders{};
  std::array<Counter, integral_count - tallied::by_threads> surface_tally{};
  /// Attempts, and those accepted.
  std::array<Counter, 2> swaps{};

  /// An observation is all from here to `probe`.
  alignas(16) std::array<Counter, observed::count> observation{};
  std::array<Counter, observed::count> observed_remainders{};
  /// The largest kinetic, potential, pair and rotational energy of one particle, `ordered`.
  std::array<std::uint64_t, 4> largest_energy{};

  /// Scratch for finding the key at which an epoch must end.
  std::array<Counter, 2> probe{};
  std::array<std::uint64_t, 2> pending{};

  RoundsCounts counts;
  Counter list_entries;
  std::uint64_t searches = 0;
  std::array<std::int64_t, work_count> nanoseconds{};
  std::array<std::int64_t, work_count> calls{};
  /// How the plan phases' time divides.
  std::uint64_t triage_ticks = 0;
  std::uint64_t search_ticks = 0;

  [[nodiscard]] EventCounts event_counts() const {
    return {tally[tallied::collisions].value(), tally[tallied::wall_hits].value(),
            tally[tallied::kicks].value(), tally[tallied::step_events].value()};
  }
};

}  // namespace carom
