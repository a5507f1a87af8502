#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <thread>

#include "support/gpu.hpp"
#include "support/program.hpp"

namespace carom::testing {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;
using ::testing::HasSubstr;

constexpr std::string_view study = R"(
[system]
particles = 108
packing_fraction = 0.3

[[stage]]
name = "melt"
time = 1

[[stage]]
name = "measure"
collisions = 6000

[sweep]
replicas = 3
"system.packing_fraction" = [0.1, 0.3]
)";

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Everything about a member or run that must not depend on how it was computed.
Json physics_of(const Json& run) {
  Json stages = run.at("stages");
  for (Json& stage : stages) {
    stage.erase("seconds");
    stage.erase("collisions_per_second");
    stage.erase("events_per_second");
  }
  return {run.at("seed"), run.at("digest"), stages};
}

class Sweep : public ::testing::Test {
 protected:
  Sweep() { folder.write("study.toml", study); }

  static Words command(const std::string& output, const Words& more = {}) {
    return Words{program(), "sweep", "study.toml", "--json", "--output", output} + more;
  }

  Finished run(const Words& words, int status = 0) {
    Finished finished = Process(words, folder.path()).wait();
    EXPECT_EQ(finished.status, status) << finished.err;
    return finished;
  }

  Json sweep(const std::string& output, const Words& more = {}) {
    return Json::parse(run(command(output, more + on_cpu)).out);
  }

  Json stored(const std::string& output) { return Json::parse(read_file(folder / output / "sweep.json")); }

  std::vector<Json> members(const std::string& output) {
    const Json whole = stored(output);
    std::vector<Json> all;
    for (const Json& member : whole.at("members")) all.push_back(physics_of(member));
    return all;
  }

  /// Rows by column name, for tables without quotes.
  std::vector<std::map<std::string, std::string>> csv(const std::string& file) {
    std::istringstream lines(read_file(folder / file));
    std::vector<std::map<std::string, std::string>> rows;
    Words header;
    for (std::string line; std::getline(lines, line);) {
      std::istringstream fields(line + ",");
      Words cells;
      for (std::string cell; std::getline(fields, cell, ',');) cells.push_back(cell);
      if (header.empty()) {
        header = cells;
        continue;
      }
      EXPECT_EQ(cells.size(), header.size());
      auto& row = rows.emplace_back();
      for (std::size_t k = 0; k < cells.size(); ++k) row[header.at(k)] = cells[k];
    }
    return rows;
  }

  /// Sends the signal once a member has ended, then continues.
  void interrupt_and_continue(int signal, int status) {
    const Words longer{"--set", "stage.measure.collisions=40000", "--threads", "1"};
    const Json unbroken = sweep("unbroken", longer);
    Process process(command("broken", longer + on_cpu), folder.path());
    const auto journal = folder / "broken/sweep.journal";
    while (process.running() && (!exists(journal) || is_empty(journal))) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    process.signal(signal);
    ASSERT_EQ(process.wait().status, status);

    const Json rest = sweep("broken", longer + Words{"--continue"});
    EXPECT_EQ(members("broken"), members("unbroken"));
    EXPECT_GT(rest.at("collisions"), 0);
    EXPECT_LE(rest.at("collisions"), unbroken.at("collisions").get<int>() - 40000);
    EXPECT_EQ(sweep("broken", longer + Words{"--continue"}).at("collisions"), 0);
  }

  const Words on_cpu{"--device", "cpu"};
  TemporaryFolder folder;
};

TEST_F(Sweep, MembersEqualPlainRuns) {
  const Json whole = sweep("out", {"--threads", "2"});
  ASSERT_EQ(whole.at("members").size(), 6);
  for (const Json& member : whole.at("members")) {
    const Finished plain =
        run(Words{program(), "run", "study.toml", "--json", "--force", "--set",
                  "seed=" + member.at("seed").dump(), "--set",
                  "system.packing_fraction=" + member.at("values").at("system.packing_fraction").dump()} +
            on_cpu);
    EXPECT_EQ(physics_of(member), physics_of(Json::parse(plain.out)));
  }
}

TEST_F(Sweep, TablesHoldEachMemberAndTheMeanOverReplicas) {
  const Json whole = sweep("out");
  EXPECT_THAT(read_file(folder / "out/results.csv"),
              ::testing::StartsWith("system.packing_fraction,replica,seed,file,digest,stage,"));
  const auto results = csv("out/results.csv");
  const auto averages = csv("out/averages.csv");
  ASSERT_EQ(results.size(), 12);
  ASSERT_EQ(averages.size(), 4);

  std::vector<double> z;
  double own_error = 0;
  std::int64_t collisions = 0;
  for (const auto& row : results) {
    EXPECT_TRUE(exists(folder / "out" / row.at("file")));
    EXPECT_TRUE(row.contains("Z_error"));
    collisions += std::stoll(row.at("collisions"));
    if (row.at("system.packing_fraction") == "0.3" && row.at("stage") == "measure") {
      z.push_back(std::stod(row.at("Z")));
      if (!row.at("Z_error").empty()) own_error = std::hypot(own_error, std::stod(row.at("Z_error")) / 3);
    }
  }
  EXPECT_EQ(whole.at("collisions"), collisions);
  ASSERT_EQ(z.size(), 3);
  const double mean = (z[0] + z[1] + z[2]) / 3;
  EXPECT_EQ(averages[3].at("replicas"), "3");
  EXPECT_NEAR(std::stod(averages[3].at("Z")), mean, 1e-12);
  const double scatter = std::hypot(z[0] - mean, z[1] - mean, z[2] - mean) / std::sqrt(6);
  EXPECT_NEAR(std::stod(averages[3].at("Z_error")), std::max(scatter, own_error), 1e-12);
}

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

TEST_F(Sweep, ContinuesAfterAKill) { interrupt_and_continue(SIGKILL, 128 + SIGKILL); }

TEST_F(Sweep, ContinuesAfterAStop) { interrupt_and_continue(SIGTERM, 3); }

TEST_F(Sweep, ContinuesIntoMoreReplicasAndALongerStage) {
  const Words more{"--set", "sweep.replicas=4", "--set", "stage.measure.collisions=7000"};
  sweep("whole", more);
  sweep("grown");
  sweep("grown", more + Words{"--continue"});
  EXPECT_EQ(members("grown"), members("whole"));
}

TEST_F(Sweep, KeepsEarlierResultsUnlessForced) {
  sweep("out");
  const std::string table = read_file(folder / "out/results.csv");
  const Words changed{"--set", "stage.melt.time=2", "--set", "sweep.replicas=4"};
  EXPECT_THAT(run(command("out"), 2).err, HasSubstr("--force"));
  run(command("out", changed + Words{"--continue"}), 2);
  EXPECT_EQ(read_file(folder / "out/results.csv"), table);

  sweep("out", changed + Words{"--force"});
  sweep("fresh", changed);
  EXPECT_EQ(members("out"), members("fresh"));
}

TEST_F(Sweep, ReportsAFailedMemberAndGoesOn) {
  folder.write("study.toml", R"(
    system = { particles = 32, packing_fraction = 0.2 }
    stage = [{ name = "=1+1", compress = { packing_fraction = 0.3, rate = 0.05 } }]
    sweep = { "stage.0.compress.packing_fraction" = [0.73, 0.3] })");
  const Finished finished = run(command("out", on_cpu + Words{"--threads", "1"}), 1);
  EXPECT_THAT(finished.err, HasSubstr("packing_fraction-0.73_replica-0.h5md failed"));
  EXPECT_EQ(stored("out").at("members").at(0).at("status"), "failed");
  const auto results = csv("out/results.csv");
  ASSERT_EQ(results.size(), 1);
  EXPECT_NEAR(std::stod(results[0].at("packing_fraction")), 0.3, 1e-12);
  EXPECT_EQ(results[0].at("stage"), "'=1+1");
}

TEST_F(Sweep, RefusesReplicasWithNoRandomnessBeforeWriting) {
  sweep("first", {"--set", "sweep.replicas=1"});
  folder.write("study.toml", R"(
    system = { file = "first/packing_fraction-0.3_replica-0.h5md" }
    stage = [{ time = 1 }]
    sweep = { replicas = 2 })");
  EXPECT_THAT(run(command("out"), 2).err, HasSubstr("identical"));
  EXPECT_FALSE(exists(folder / "out"));
  const Json drawn = sweep("out", {"--set", "system.velocities='draw'"}).at("members");
  EXPECT_NE(drawn.at(0).at("digest"), drawn.at(1).at("digest"));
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

TEST_F(Sweep, RemovesTheTablesThatAKillLeftHalfWritten) {
  sweep("out", {"--task", "0/2"});
  const Words left{"out/sweep.json.123.partial", "out/curves_rdf.csv.7.partial"};
  for (const Words& share : {Words{"--task", "1/2"}, Words{"--continue"}}) {
    for (const std::string& name : left + Words{"out/notes.partial"}) folder.write(name, "half");
    sweep("out", share);
    for (const std::string& name : left) EXPECT_FALSE(exists(folder / name));
    EXPECT_TRUE(exists(folder / "out/notes.partial"));
  }
}

TEST_F(Sweep, PoolsWaitingTimesAndCountsWhatReplicasLack) {
  // In a thin gas a particle is solid, by so low a bar, now and then.
  folder.write("study.toml", R"(
    system = { particles = 16, packing_fraction = 0.01, boundary = ["wall", "wall", "wall"] }
    sweep = { replicas = 12, "stage.0.stop.largest_cluster" = [2, 16] }
    [[stage]]
    time = 2
    stop = { largest_cluster = 2, neighbours = 2, connections = 2, threshold = 0.7, every = 1 }
    measure.temperature_profile = { every = 1, bin_width = 1 })");
  const std::string shown = run(Words{program(), "sweep", "study.toml", "-o", "out"} + on_cpu).out;
  double waited = 0;
  int events = 0;
  for (const auto& row : csv("out/results.csv")) {
    if (row.at("stage.0.stop.largest_cluster") != "2") continue;
    waited += std::stod(row.at("time"));
    events += row.at("stop_time").empty() ? 0 : 1;
  }
  ASSERT_THAT(events, ::testing::AllOf(::testing::Gt(0), ::testing::Lt(12)));
  const auto averages = csv("out/averages.csv");
  EXPECT_NEAR(std::stod(averages[0].at("stop_time")), waited / events, 1e-12);
  EXPECT_EQ(averages[0].at("stop_time_count"), std::to_string(events));
  EXPECT_EQ(averages[1].at("stop_time"), "");
  EXPECT_EQ(averages[1].at("stop_time_count"), "0");
  EXPECT_THAT(read_file(folder / "out/averages.csv"), HasSubstr("stop_time,stop_time_error,stop_time_count"));
  EXPECT_THAT(shown, HasSubstr("(" + std::to_string(events) + " of 12)"));
  run({program(), "report", "out"});
  EXPECT_THAT(read_file(folder / "out/report.html"),
              HasSubstr("(" + std::to_string(events) + " of 12 replicas)"));

  std::set<bool> kinds;
  for (const auto& row : csv("out/curves_temperature_profile.csv")) {
    EXPECT_EQ(row.at("temperature").empty(), row.at("temperature_count") != "12");
    kinds.insert(row.at("temperature").empty());
  }
  EXPECT_EQ(kinds.size(), 2);
}

TEST_F(Sweep, ShowsTheDensityThatABarostatFinds) {
  const Words words{program(), "sweep", "study.toml", "--set", "stage.measure.barostat={pressure=1}"};
  EXPECT_THAT(run(words + on_cpu).out, HasSubstr("mean_packing_fraction"));
}

TEST_F(Sweep, AveragesTheCurvesOfReplicasThatABarostatLeftUnlike) {
  folder.write("study.toml", R"(
    system = { particles = 16, packing_fraction = 0.15 }
    stage = [{ time = 10, barostat.pressure = 0.6 }, { time = 20, measure = { msd = {}, structure_factor = {} } }]
    sweep.replicas = 8)");
  const Json whole = sweep("out");
  std::set<std::string> first_times;
  for (const Json& member : whole.at("members")) {
    run({program(), "export", "out/" + member.at("file").get<std::string>(), "own.csv", "--measurement",
         "msd", "--force"});
    first_times.insert(csv("own.csv").at(1).at("time"));
  }
  ASSERT_GT(first_times.size(), 1);
  const auto msd = csv("out/curves_msd.csv");
  ASSERT_GT(msd.size(), 8);
  // Free flight, at the replicas' mean kT of about 1.
  EXPECT_NEAR(std::stod(msd[1].at("msd")) / std::pow(std::stod(msd[1].at("time")), 2), 3, 0.6);
  EXPECT_GT(csv("out/curves_structure_factor.csv").size(), 20);
}

TEST_F(Sweep, LeadsWithTheDriftAlongASweptForceAndWarnsOfItOnce) {
  folder.write("study.toml", R"(
    system = { particles = 16, packing_fraction = 0.1 }
    species = [{ name = "probe", count = 1 }, { name = "fluid" }]
    every_stage = { time = 1, langevin = { temperature = 1, damping_rate = 1 } }
    stage = [{ name = "settle" }, { name = "pull" }]
    [sweep]
    replicas = 2
    "every_stage.force.probe" = [[0, 0, 0], [0, 4, 0], [0, 8, 0]]
    "stage.pull.time" = [3, 2, 1]
    together = [["every_stage.force.probe", "stage.pull.time"]])");
  EXPECT_EQ(Json::parse(run({program(), "check", "study.toml", "--json"}).out).at("members"), 6);
  const Finished shown = run(Words{program(), "sweep", "study.toml", "-o", "out"} + on_cpu);
  EXPECT_THAT(shown.out, ::testing::ContainsRegex("^Stage pull\n[^\n]*replicas +drift_velocity_probe_y +Z "));
  EXPECT_THAT(shown.out, HasSubstr("run three or more"));
  const std::string warning = "stage pull: too short for an error bar on drift_velocity_probe_y";
  EXPECT_THAT(shown.err, HasSubstr(warning));
  EXPECT_EQ(shown.err.find(warning), shown.err.rfind(warning));
  EXPECT_THAT(shown.err, ::testing::Not(HasSubstr("settle")));

  run({program(), "report", "out"});
  const std::string page = read_file(folder / "out/report.html");
  const std::size_t start = page.find("<figure>");
  const std::string figure = page.substr(start, page.find("</figure>") - start);
  EXPECT_THAT(figure, HasSubstr("<figcaption>drift velocity probe y"));
  EXPECT_THAT(figure, HasSubstr("every_stage.force.probe = [0, value, 0]"));
  EXPECT_THAT(figure, ::testing::Not(HasSubstr("stage.pull.time")));
}

using GpuSweep = Sweep;

TEST_F(GpuSweep, MembersEqualTheCpus) {
  CAROM_NEEDS_GPU();
  // Many members take a block each, a few take several multiprocessors, and large ones the whole GPU.
  for (const Words& size : {Words{"--set", "sweep.replicas=20", "--set", "stage.measure.measure.rdf={}"},
                            Words{"--set", "sweep.replicas=2", "--set", "system.particles=4000"},
                            Words{"--set", "sweep.replicas=1", "--set", "system.particles=32000"}}) {
    sweep("cpu", size + Words{"--force"});
    run(command("gpu", size + Words{"--force", "--device", "cuda"}));
    EXPECT_THAT(stored("gpu").at("members").at(0).at("device").get<std::string>(), HasSubstr("cuda"));
    EXPECT_EQ(members("gpu"), members("cpu"));
  }
}

}  // namespace
}  // namespace carom::testing
