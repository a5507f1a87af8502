#pragma once

#include "engine/rounds/epoch.hpp"
#include "engine/store/observe.hpp"
#include "engine/store/swaps.hpp"

namespace carom {

enum class Task {
  run_epochs,
  keep_captures,
  commit_log,
  observe,
  start_lap,
  take_snapshot,
  gather_state,
  swap
};

/// All the work between two looks from the host. Only the first two use more of the world than its `Store`.
template <Model M = DrivenModel>
struct Job {
  rounds::World<M> world;
  Task task = Task::observe;
  double now = 0;
  Budget budget;
  LapChange lap_change;
  int log_entries = 0;
  /// As in `Tuning`.
  int blocks = 0;
  std::uint64_t shuffle = 0;
  /// As in `TakeSnapshot`.
  Vec3* spins = nullptr;
  Vec3* unconvected = nullptr;
  swaps::Arrays swap_arrays{};
  int swap_buckets = 0;
};

/// The same job, for the code of a model that has its features.
template <Model M>
Job<M> for_model(const Job<>& job) {
  CAROM_ASSERT(M::features().covers(job.world.rules.features));
  return std::bit_cast<Job<M>>(job);
}

CAROM_TEAM_CODE
template <Model M, rounds::Team<M> T>
CAROM_HD void perform(T& team, const Job<M>& job) {
  const rounds::World<M>& world = job.world;
  const int particles = world.particles.count;
  rounds::Reached reached{job.now, job.task == Task::observe};
  if (job.task == Task::run_epochs) {
    reached = rounds::run_epochs(team, world, job.now, job.budget);
  } else {
    team.bill(Work::output);
  }
  if constexpr (has_shells<M>) {
    if (job.task == Task::keep_captures) rounds::keep_captures(team, world);
  }
  if constexpr (M::features().has(Feature::swaps)) {
    if (job.task == Task::swap) swaps::run_passes(team, world, job.swap_arrays, job.swap_buckets);
  }
  if (job.task == Task::commit_log) team.sum(world, job.log_entries, Commit{}, world.counters->tally.data());
  if (job.task == Task::start_lap) team.each(world, particles, StartLap{job.lap_change});
  if (job.task == Task::take_snapshot)
    team.each(world, particles, TakeSnapshot{job.now, job.spins, job.unconvected});
  if (job.task == Task::gather_state) team.each(world, particles, GatherState{});

  // A stop or a lap's end is nearly always followed by a look at the totals, so that rides along.
  if (reached.spent) {
    team.each(world, particles, FindLargestEnergies{reached.clock});
    team.sum(world, particles, Observe{reached.clock}, world.counters->observation.data());
  }
}

}  // namespace carom
