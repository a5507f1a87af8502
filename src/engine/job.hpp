#pragma once

#include <optional>
#include <variant>

#include "actions/renewal_phases.hpp"
#include "actions/swap_phases.hpp"
#include "engine/rounds/epoch.hpp"
#include "engine/store/observe.hpp"

namespace carom {

/// For a job that only starts a lap.
struct NoPass {
  template <class Team, class World>
  CAROM_HD void run(Team& /*team*/, const World& /*world*/) const {}
};

/// Work on all the particles between two strides of an engine. Each has `run(team, store)`, and is compiled
/// once, for `PassModel`.
using Pass = std::variant<NoPass, TakeTotals, TakeSnapshot, GatherState, swaps::Window, renewal::SumNoise,
                          renewal::Renew>;

/// What gets passes done, for an action.
class PassRunner {
 public:
  [[nodiscard]] virtual const Rules<>& rules() const = 0;
  virtual JobCounters run(const Pass& pass) = 0;
  /// For a pass that counts only what goes into the `Progress`. The next job can be made ready meanwhile.
  virtual void start(const Pass& pass) = 0;

 protected:
  ~PassRunner() = default;
};

enum class Task { pass, run_epochs, keep_captures };

inline constexpr int most_marks = 15;

/// Moments at which a job takes the totals and goes on, which spares each a look from the host.
struct Marks {
  int count = 0;
  /// In order, and before the end of the budget.
  std::array<double, most_marks> clocks{};
  /// Room for the job's counters at each, in the host's memory.
  JobCounters* reports = nullptr;
};

/// Copies the counters to a mark's report, a word at a time, and clears their observation for the next.
struct ReportMark {
  using Word = std::array<std::uint64_t, 2>;
  static constexpr int words = sizeof(JobCounters) / sizeof(Word);
  JobCounters* report;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int word) const {
    const std::size_t offset = word * sizeof(Word);
    std::byte* own = reinterpret_cast<std::byte*>(store.counters) + offset;
    __builtin_memcpy(__builtin_assume_aligned(reinterpret_cast<std::byte*>(report) + offset, sizeof(Word)),
                     __builtin_assume_aligned(own, sizeof(Word)), sizeof(Word));
    if (offset >= offsetof(JobCounters, observation) && offset < offsetof(JobCounters, probe))
      __builtin_memset(__builtin_assume_aligned(own, sizeof(Word)), 0, sizeof(Word));
  }
};
static_assert(offsetof(JobCounters, observation) % sizeof(ReportMark::Word) == 0 &&
              offsetof(JobCounters, probe) % sizeof(ReportMark::Word) == 0);

/// All the work between two looks from the host. A pass uses no more of the world than its `Store`.
template <Model M = DrivenModel>
struct Job {
  rounds::World<M> world;
  Task task = Task::pass;
  /// As in `Tuning`.
  int blocks = 0;
  std::uint64_t shuffle = 0;
  double now = 0;
  Budget budget{};
  Pass pass{};
  /// A lap that the job starts before anything else, which spares that a job of its own.
  std::optional<LapChange> lap_change{};
  Marks marks{};
  /// Whether a back end may return at once, and leave the counters for the next job to report.
  bool may_report_late = false;
};

/// Returns `visit(model)` for the model whose code does a job in this place.
template <Place Where, class Visit>
decltype(auto) choose_model(const Job<>& job, Visit visit) {
  if (job.task == Task::pass) return visit(PassModel{});
  return Models::choose<Where>(job.world.rules.features, visit);
}

/// The same job, for the code of a model that has its features.
template <Model M>
Job<M> for_model(const Job<>& job) {
  CAROM_ASSERT(M::features().covers(job.world.rules.features));
  return std::bit_cast<Job<M>>(job);
}

CAROM_TEAM_CODE
template <class Team, class... Each>
CAROM_HD void run_pass(Team& team, const rounds::World<PassModel>& world, const std::variant<Each...>& pass) {
  team.bill(Work::output);
  ((std::holds_alternative<Each>(pass) ? std::get_if<Each>(&pass)->run(team, world) : void()), ...);
}

CAROM_TEAM_CODE
template <Model M, class Team>
CAROM_HD void run_through_marks(Team& team, const Job<M>& job) {
  const rounds::World<M>& world = job.world;
  rounds::Course course{job.now, job.budget.collisions, job.budget.events, world.salt};
  int passed = 0;
  for (;; ++passed) {
    const bool is_last = passed == job.marks.count;
    const double until = is_last ? job.budget.until : job.marks.clocks[passed];
    if (!rounds::run_epochs(team, world, job.budget, until, course)) break;
    // A stop or a lap's end is nearly always followed by a look at the totals, so that rides along.
    TakeTotals{course.now}.run(team, world);
    if (is_last || course.now < until) break;
    team.each(world, ReportMark::words, ReportMark{job.marks.reports + passed});
  }
  team.each(world, 1, rounds::Report{course.now, course.counts, passed});
}

CAROM_TEAM_CODE
template <Model M, class Team>
CAROM_HD void perform(Team& team, const Job<M>& job) {
  if (job.lap_change) team.each(job.world, job.world.particles.count, StartLap{*job.lap_change});
  if constexpr (std::same_as<M, PassModel>) {
    run_pass(team, job.world, job.pass);
  } else if (job.task == Task::run_epochs) {
    run_through_marks(team, job);
  } else if constexpr (has_shells<M>) {
    team.bill(Work::output);
    rounds::keep_captures(team, job.world);
  }
}

}  // namespace carom
