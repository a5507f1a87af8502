#pragma once

#include "carom/rounds/epoch.hpp"
#include "carom/store/observe.hpp"

namespace carom {

enum class Task { run_epochs, commit_log, observe, start_lap, take_snapshot, gather_state };

/// All the work between two looks from the host. Only `run_epochs` uses more of the world than its `Store`.
struct Job {
  rounds::World world;
  Task task = Task::observe;
  double now = 0;
  Budget budget;
  LapChange lap_change;
  int log_entries = 0;
  /// As in `Tuning`.
  int blocks = 0;
  std::uint64_t shuffle = 0;
};

/// Does a job with a team, as rounds/epoch.hpp describes one.
CAROM_TEAM_CODE
template <class Team>
CAROM_HD void perform(Team& team, const Job& job) {
  const rounds::World& world = job.world;
  const int particles = world.particles.count;
  rounds::Arrival arrival{job.now, job.task == Task::observe};
  if (job.task == Task::run_epochs) {
    arrival = rounds::run_epochs(team, world, job.now, job.budget);
  } else {
    team.bill(Work::output);
  }
  if (job.task == Task::commit_log) team.sum(world, job.log_entries, Commit{}, world.ledger->tally.data());
  if (job.task == Task::start_lap) team.each(world, particles, StartLap{job.lap_change});
  if (job.task == Task::take_snapshot) team.each(world, particles, TakeSnapshot{job.now});
  if (job.task == Task::gather_state) team.each(world, particles, GatherState{});

  // A stop or a lap's end is nearly always followed by a look at the totals, so that rides along.
  if (arrival.spent) {
    team.each(world, particles, FindLargestEnergies{arrival.clock});
    team.sum(world, particles, Observe{arrival.clock}, world.ledger->observation.data());
  }
}

}  // namespace carom
