// How a sweep shares its members out among processes and cores.

#include "sweep/study.hpp"

namespace carom::testing {
namespace {

TEST_F(Sweep, JobArraySharesRunAtOnceAndMakeTheWholeSweep) {
  const Json whole = sweep("whole");
  Process first(command("shares", Words{"--task", "1/3"} + on_cpu), folder.path());
  const Json second = sweep("shares", {"--task", "2/3"});
  EXPECT_EQ(first.wait().status, 0);
  EXPECT_LT(second.at("collisions"), whole.at("collisions"));
  EXPECT_EQ(csv("shares/results.csv").size(), 8);

  EXPECT_THAT(run(command("shares", {"--task", "2/3"}), 2).err, HasSubstr("--continue"));
  run(command("shares", {"--task", "3/3", "--set", "stage.melt.time=2"}), 2);
  sweep("shares", {"--task", "3/3"});
  EXPECT_EQ(members("shares"), members("whole"));
}

TEST_F(Sweep, MpiRanksMakeTheWholeSweep) {
  if (CAROM_HAS_MPI == 0) GTEST_SKIP() << "built without MPI";
  const Words mpirun{"mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "-n",
                     "2"};
  const Json whole = sweep("whole");
  const Json spread = Json::parse(run(mpirun + command("ranks", on_cpu)).out);
  EXPECT_EQ(spread.at("ranks"), 2);
  EXPECT_EQ(spread.at("collisions"), whole.at("collisions"));
  EXPECT_EQ(members("ranks"), members("whole"));
  EXPECT_THAT(run(mpirun + command("ranks", on_cpu), 2).err, HasSubstr("--continue"));
}

TEST_F(Sweep, ProcessesThatMpiCannotJoinTakeAShareEach) {
  const Json whole = sweep("whole");
  for (const Words& variables :
       {Words{"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}, Words{"PMI_SIZE", "PMI_RANK"}}) {
    const std::string& size = variables[0];
    const std::string& rank = variables[1];
    const auto as_rank = [&](const char* which) { return Words{"env", size + "=2", rank + "=" + which}; };
    Process second(as_rank("1") + command(size, on_cpu), folder.path());
    const Finished first = run(as_rank("0") + command(size, on_cpu));
    EXPECT_EQ(second.wait().status, 0);
    EXPECT_THAT(first.err, HasSubstr("started 2 processes"));
    EXPECT_LT(Json::parse(first.out).at("collisions"), whole.at("collisions"));
    EXPECT_EQ(members(size), members("whole"));

    run(as_rank("1") + command(rank, Words{"--task", "0/1"} + on_cpu));
    EXPECT_EQ(members(rank), members("whole"));
    EXPECT_THAT(run(as_rank("2") + command("none", on_cpu), 2).err, HasSubstr(rank));
  }
}

TEST_F(Sweep, UsesEveryCoreWhateverOpenMpIsToldToBind) {
  const auto width = [&](const Words& environment) {
    const std::string log = run(Words{"env"} + environment + command("out", on_cpu + Words{"--force"})).err;
    return log.substr(log.find("running "), 20);
  };
  const std::string unbound = width({"OMP_PROC_BIND=false"});
  if (unbound.starts_with("running 1 ")) GTEST_SKIP() << "needs two cores";
  EXPECT_EQ(width({"OMP_PROC_BIND=true"}), unbound);
  EXPECT_EQ(width({"OMP_PLACES=threads"}), unbound);
}

TEST_F(Sweep, HeedsOmpNumThreads) {
  EXPECT_THAT(run(Words{"env", "OMP_NUM_THREADS=1"} + command("out", on_cpu)).err,
              HasSubstr("running 1 at a time"));
}

TEST_F(Sweep, InTheShellOfSrunPtyRunsEveryMember) {
  const auto as_task = [](const char* which) {
    return Words{"env", "SLURM_STEP_NUM_TASKS=4", "SLURM_PTY_PORT=40000", "SLURM_TASK_PID=1", which};
  };
  EXPECT_THAT(run(as_task("SLURM_PROCID=1") + command("out", on_cpu)).err,
              HasSubstr("task 0 runs every member"));
  EXPECT_FALSE(exists(folder / "out"));
  run(as_task("SLURM_PROCID=0") + command("out", on_cpu));
  EXPECT_EQ(csv("out/results.csv").size(), 12);

  // An srun from that shell starts all its tasks.
  run(as_task("SLURM_PROCID=0") + Words{"sh", "-c", R"(SLURM_TASK_PID=$$ exec "$@")", "sh"} +
      command("share", on_cpu));
  EXPECT_EQ(csv("share/results.csv").size(), 4);
}

}  // namespace
}  // namespace carom::testing
