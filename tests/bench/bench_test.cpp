#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/gpu.hpp"
#include "support/program.hpp"

namespace carom::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Json = nlohmann::json;

class Bench : public ::testing::Test {
 protected:
  Bench() {
    folder_.write("fluid.toml",
                  "[system]\nstart = 'fcc'\nparticles = 256\npacking_fraction = 0.45\n"
                  "[[stage]]\ntime = 1\n[[stage]]\ncollisions = 4000\n");
  }

  Finished carom(const std::vector<std::string>& arguments) { return run_carom(arguments, folder_.path()); }

  Json json_of(std::vector<std::string> arguments) {
    arguments.emplace_back("--json");
    const Finished finished = carom(arguments);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return Json::parse(finished.out);
  }

  /// Returns the phases' names. None may be billed twice: that would leave the last one negative.
  static std::vector<std::string> checked_phases(const Json& result) {
    std::vector<std::string> names;
    double total = 0;
    for (const Json& phase : result["phases"]) {
      names.push_back(phase["name"]);
      total += phase["seconds"].get<double>();
      EXPECT_GE(phase["seconds"], 0) << phase;
    }
    EXPECT_NEAR(total, result["instrumented_seconds"], 1e-9);
    return names;
  }

  void expect_every_engine_agrees(const std::string& device) {
    const Json digest = json_of({"run", "fluid.toml", "--device", "cpu"})["digest"];
    const Json rounds = json_of({"bench", "fluid.toml", "--device", device});
    EXPECT_EQ(rounds["digest"], digest);
    EXPECT_THAT(checked_phases(rounds),
                ElementsAre("rows", "triage", "search", "act", "output", "launch and idle"));
    EXPECT_GT(rounds["searches_per_collision"], 2);
    EXPECT_EQ(rounds["repeat_seconds"].size(), 3);

    for (const int steps : {1, 100}) {
      const Json argmin = json_of({"bench", "fluid.toml", "--device", device, "--engine", "argmin",
                                   "--steps-per-launch", std::to_string(steps), "--repeat", "1"});
      EXPECT_EQ(argmin["digest"], digest);
      EXPECT_THAT(checked_phases(argmin),
                  ElementsAre("select", "copy", "move", "collide", "predict", "output", "launch and idle"));
      EXPECT_NEAR(argmin["launches"], argmin["steps"].get<double>() / steps, 3);
      // Besides a scalar a launch, each call of the engine and each lap makes a few copies.
      EXPECT_NEAR(argmin["transfers"]["count"], device == "cpu" ? 0 : argmin["launches"].get<double>(),
                  device == "cpu" ? 0 : 12);
    }
  }

 private:
  TemporaryFolder folder_;
};
using GpuBench = Bench;

TEST_F(Bench, EveryEngineGivesTheRunsDigestAndPhasesThatAddUp) { expect_every_engine_agrees("cpu"); }

TEST_F(GpuBench, EveryEngineGivesTheRunsDigestAndPhasesThatAddUp) {
  CAROM_NEEDS_GPU();
  expect_every_engine_agrees("cuda");
}

TEST_F(Bench, TheTableHasBothRatesAndTheDigest) {
  const std::string digest = json_of({"run", "fluid.toml", "--device", "cpu"})["digest"];
  const std::string table = carom({"bench", "fluid.toml", "--device", "cpu", "--repeat", "5"}).out;
  for (const char* part : {"us a call", "median of 5", "with timers on", "searches a collision",
                           "peak memory", digest.c_str()}) {
    EXPECT_THAT(table, HasSubstr(part));
  }
}

TEST_F(Bench, WithNoConfigItClimbsALadder) {
  const Json ladder = json_of({"bench", "--device", "cpu", "--threads", "1", "--repeat", "1", "--set",
                               "stage.0.time=0.01", "--set", "stage.1.time=0.01"});
  std::vector<std::string> rungs;
  for (const Json& result : ladder["benchmarks"])
    rungs.push_back(result["particles"].dump() + " " + result["engine"].get<std::string>());
  EXPECT_THAT(rungs, ElementsAre("256 rounds", "256 argmin", "4000 rounds", "4000 argmin", "32000 rounds"));
}

TEST_F(Bench, BadOptionsAreRefused) {
  EXPECT_EQ(carom({"bench", "fluid.toml", "--repeat", "0"}).status, 2);
  EXPECT_EQ(carom({"bench", "missing.toml"}).status, 2);
  EXPECT_EQ(carom({"bench", "--device", "cuda:99"}).status, 2);
}

}  // namespace
}  // namespace carom::testing
