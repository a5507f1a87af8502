#include <csignal>

#include "support/gpu.hpp"
#include "sweep/study.hpp"

namespace carom::testing {
namespace {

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
