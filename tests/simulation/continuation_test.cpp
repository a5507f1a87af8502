#include <fstream>
#include <thread>

#include "io/checkpoint.hpp"
#include "simulation/results.hpp"
#include "support/gpu.hpp"

namespace carom::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr const char* fluid = R"(
system = { particles = 108, packing_fraction = 0.4, start = "fcc" }
[[stage]]
collisions = 20000
frames = { every = 1 }
measure.rdf = {}
measure.viscosity = {}
)";

class Continuation : public RunFixture {
 protected:
  Continuation() { options.if_exists = IfExists::resume; }

  /// Asks the run to stop after the engine has returned this many times.
  Summary run_for(int returns, const std::string& text, const std::vector<std::string>& overrides = {}) {
    std::atomic<bool> stop = false;
    options.stop = &stop;
    options.progress = [&](const RunProgress& progress) { stop = progress.time > 0 && --returns <= 0; };
    Summary summary = run(text, overrides);
    options.stop = nullptr;
    options.progress = nullptr;
    return summary;
  }

  /// Ends the run in this stage, with no checkpoint.
  void fail_in_stage(const std::string& stage, const std::string& text) {
    options.progress = [&](const RunProgress& progress) {
      if (progress.stage == stage) throw std::logic_error("the end");
    };
    EXPECT_THROW(run(text), std::logic_error);
    options.progress = nullptr;
  }

  static void damage(const fs::path& path) { std::fstream(path).seekp(2000) << "scribble"; }

  const CheckpointFiles checkpoints{output};
};

TEST_F(Continuation, FromTwentyToFortyThousandCollisionsEqualsOneRun) {
  EXPECT_EQ(run(fluid).stages[0].collisions, 20'000);
  const StageSummary stage = run(fluid, {"stage.0.collisions=40000"}).stages[0];
  EXPECT_EQ(stage.collisions, 40'000);
  EXPECT_TRUE(stage.compressibility.value().error);
  expect_same_result(output, run_aside(fluid, {"stage.0.collisions=40000"}));
}

TEST_F(Continuation, TakesALongerLastStageAndMoreStages) {
  // 7 is a frame's time, and 9.2 is not.
  for (const char* time : {"stage.fly.time=7", "stage.fly.time=9.2"}) run(busy_config, {time});
  run(busy_config);
  expect_same_result(output, run_aside(busy_config));
  const std::string more = busy_config + std::string("[[stage]]\ncompress = { until_Z = 12, rate = 0.02 }\n");
  run(more);
  run(more, {"stage.3.compress.until_Z=30"});
  expect_same_result(output, run_aside(more, {"stage.3.compress.until_Z=30"}));
}

TEST_F(Continuation, SurvivesStopsInEveryStageOnEitherEngine) {
  int stops = 0;
  for (; !run_for(11, busy_config).finished; ++stops) {
    const ResultReader unfinished(output);
    ASSERT_FALSE(unfinished.summary().finished);
    ASSERT_GT(unfinished.summary().stages.back().time, 0);
    options.engine.kind = stops % 2 == 0 ? EngineKind::argmin : EngineKind::rounds;
  }
  EXPECT_GT(stops, 10);
  expect_same_result(output, run_aside(busy_config));
}

TEST_F(Continuation, OfAFinishedRunOnlyReports) {
  const Summary first = run(fluid);
  const std::string before = read_file(output);
  checkpoints.remove();
  EXPECT_EQ(to_json(run(fluid, {"output.checkpoint_minutes=3"})), to_json(first));
  EXPECT_THAT([&] { run(fluid, {"stage.0.collisions=30000"}); },
              ThrowsMessage<InputError>(HasSubstr("no usable checkpoint")));
  EXPECT_TRUE(read_file(output) == before);
}

TEST_F(Continuation, RefusesAnyOtherChangeByName) {
  run(busy_config, {"stage.fly.time=2"});
  const std::string before = read_file(output);
  const std::vector<std::pair<std::string, std::string>> changes{
      {"seed=2", "seed = 2"},
      {"system.packing_fraction=0.21", "0.21"},
      {"species.B.mass=3", "mass = 3"},
      {"stage.shake.collisions=4000", "4000"},
      {"stage.fly.time=1", "time = 1"},
      {"stage.fly.collisions=99999", "adds `collisions = 99999` in [[stage]] \"fly\""},
      {"stage.fly.restitution=0.5", "restitution"},
      {"stage.fly.frames.every=1", "every = 1"}};
  for (const auto& change : changes) {
    EXPECT_THAT([&] { run(busy_config, {change.first}); },
                ThrowsMessage<InputError>(HasSubstr(change.second)));
  }
  EXPECT_THAT([&] { run(fluid); }, ThrowsMessage<InputError>(HasSubstr("had 3 stages")));
  EXPECT_TRUE(read_file(output) == before);
}

TEST_F(Continuation, NoticesAChangedStartFileAndNeedsNone) {
  const std::string config = "system.file = 'two.sph'\n[[stage]]\ntime = 5\n";
  const std::string spheres = "2\n3 3 3\na 1 1 1 0.5\na 2 2 2 0.5\n";
  folder.write("two.sph", spheres);
  run(config);
  const fs::path expected = run_aside(config, {"stage.0.time=9"});
  folder.write("two.sph", "2\n3 3 3\na 1 1 1 0.5\na 2 2 2 0.4\n");
  EXPECT_THAT([&] { run(config, {"stage.0.time=9"}); },
              ThrowsMessage<InputError>(HasSubstr("two.sph has changed")));
  fs::remove(folder / "two.sph");
  run(config, {"stage.0.time=9"});
  expect_same_result(output, expected);
}

TEST_F(Continuation, FallsBackFromADamagedCheckpoint) {
  run_for(30, busy_config);
  run_for(80, busy_config);
  damage(checkpoints.latest);
  run_for(1, busy_config);
  EXPECT_THAT(warnings, HasSubstr("checksum is wrong"));
  EXPECT_THAT(warnings, HasSubstr("falling back to the previous"));
  // The good one must not have been pushed out by the damaged one.
  damage(checkpoints.latest);
  run(busy_config);
  expect_same_result(output, run_aside(busy_config));
}

TEST_F(Continuation, KeepsTheResultIfBothCheckpointsAreDamaged) {
  run_for(5, fluid);
  run_for(5, fluid);
  damage(checkpoints.latest);
  damage(checkpoints.previous);
  const std::string before = read_file(output);
  EXPECT_THAT([&] { run(fluid); }, ThrowsMessage<InputError>(HasSubstr("no usable checkpoint")));
  EXPECT_TRUE(read_file(output) == before);
}

TEST_F(Continuation, KeepsAnUnfinishedResultWhoseCheckpointsAreGone) {
  // One checkpoint in the first stage, and then a failure in the last.
  run_for(5, busy_config);
  fail_in_stage("fly", busy_config);
  ASSERT_FALSE(fs::exists(checkpoints.previous));
  const std::string before = read_file(output);
  damage(checkpoints.latest);
  EXPECT_THAT([&] { run(busy_config); }, ThrowsMessage<InputError>(HasSubstr("checkpoint is unusable")));
  checkpoints.remove();
  EXPECT_THAT([&] { run(busy_config); }, ThrowsMessage<InputError>(HasSubstr("checkpoint is missing")));
  EXPECT_TRUE(read_file(output) == before);
}

TEST_F(Continuation, StartsAgainARunThatEndedBeforeItsFirstCheckpoint) {
  fail_in_stage("fly", busy_config);
  ASSERT_GT(ResultReader(output).frame_count(), 0);
  ASSERT_FALSE(fs::exists(checkpoints.latest));
  run(busy_config);
  EXPECT_THAT(warnings, HasSubstr("starting from the beginning"));
  expect_same_result(output, run_aside(busy_config));
}

TEST_F(Continuation, ACheckpointThatCannotBeReadIsAnErrorAndStays) {
  run_for(5, fluid);
  run_for(5, fluid);
  const std::string before = read_file(output);
  fs::rename(checkpoints.latest, folder / "aside");
  // As a link to a disk that is not mounted.
  fs::create_symlink("away", checkpoints.latest);
  EXPECT_THAT([&] { run(fluid); },
              ThrowsMessage<InputError>(HasSubstr("cannot open " + checkpoints.latest.string())));
  EXPECT_TRUE(read_file(output) == before);
  fs::rename(folder / "aside", folder / "away");
  run(fluid);
  EXPECT_THAT(warnings, ::testing::Not(HasSubstr("checkpoint")));
}

TEST_F(Continuation, IgnoresTheCheckpointOfAnotherRun) {
  run_for(5, fluid);
  run_for(5, fluid);
  fs::copy_file(CheckpointFiles(run_aside(fluid, {"seed=2"})).latest, checkpoints.latest,
                fs::copy_options::overwrite_existing);
  run(fluid);
  EXPECT_THAT(warnings, HasSubstr("belongs to another run"));
  expect_same_result(output, run_aside(fluid));
}

TEST_F(Continuation, NeverReplacesAFileThatIsNotAResult) {
  folder.write("run.h5md", "my notes");
  EXPECT_THAT([&] { run(fluid); }, ThrowsMessage<InputError>(HasSubstr("not a Carom result")));
  EXPECT_EQ(read_file(output), "my notes");
}

TEST_F(Continuation, ManyThreadsRunAtOnce) {
  const Config config = parse_config({fluid, "config", {"stage.0.collisions=3000"}});
  const auto path_of = [&](int member) { return folder / (std::to_string(member) + ".h5md"); };
  constexpr int members = 16;
  {
    std::vector<std::jthread> threads;
    threads.reserve(members);
    for (int member = 0; member < members; ++member) {
      RunOptions own;
      own.output = path_of(member);
      own.device = {.name = "cpu", .threads = 1, .shared = member % 4 != 0};
      threads.emplace_back([&config, own] { simulate(config, own); });
    }
  }
  const fs::path expected = run_aside(fluid, {"stage.0.collisions=3000"});
  for (int member = 0; member < members; ++member) expect_same_result(path_of(member), expected);
}

using GpuContinuation = Continuation;

TEST_F(GpuContinuation, StartsOnAGpuAndFinishesOnTheCpu) {
  CAROM_NEEDS_GPU();
  const std::vector<std::string> larger{"system.particles=2000", "stage.shake.collisions=100000"};
  options.device = {.name = "cuda"};
  ASSERT_FALSE(run_for(40, busy_config, larger).finished);
  options.device = {.name = "cpu"};
  ASSERT_FALSE(run_for(60, busy_config, larger).finished);
  options.device = {.name = "cuda"};
  const Summary on_gpu = run_for(80, busy_config, larger);
  ASSERT_FALSE(on_gpu.finished);
  EXPECT_THAT(on_gpu.device, HasSubstr("cuda"));
  options.device = {.name = "cpu"};
  EXPECT_EQ(run(busy_config, larger).device, "cpu");
  expect_same_result(output, run_aside(busy_config, larger));
}

}  // namespace
}  // namespace carom::testing
