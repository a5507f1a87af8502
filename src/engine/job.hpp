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

 protected:
  ~PassRunner() = default;
};

enum class Task { pass, run_epochs, keep_captures };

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
CAROM_HD void perform(Team& team, const Job<M>& job) {
  if (job.lap_change) team.each(job.world, job.world.particles.count, StartLap{*job.lap_change});
  if constexpr (std::same_as<M, PassModel>) {
    run_pass(team, job.world, job.pass);
  } else if (job.task == Task::run_epochs) {
    const rounds::Reached reached = rounds::run_epochs(team, job.world, job.now, job.budget);
    // A stop or a lap's end is nearly always followed by a look at the totals, so that rides along.
    if (reached.spent) TakeTotals{reached.clock}.run(team, job.world);
  } else if constexpr (has_shells<M>) {
    team.bill(Work::output);
    rounds::keep_captures(team, job.world);
  }
}

}  // namespace carom
