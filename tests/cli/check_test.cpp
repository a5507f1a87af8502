#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "cli/program_fixture.hpp"

namespace carom::testing {
namespace {

class Check : public ProgramFixture {
 protected:
  void expect_both_refuse(const std::string& config, const std::string& cause) const {
    folder.write("case.toml", config);
    expect_exit(carom({"check", "case.toml"}), 2, cause);
    expect_exit(execute(run_line("case.toml")), 2, cause);
    EXPECT_FALSE(exists(folder / "case.h5md"));
  }

  void expect_both_accept(const std::string& config) const {
    folder.write("case.toml", config);
    succeeds(carom({"check", "case.toml"}));
    succeeds(execute(run_line("case.toml", {"-o", "good.h5md", "--force"})));
  }

  const std::string gas = "system = { particles = 50, packing_fraction = 0.05 }\n";
  const std::string short_stage = "stage = [{ time = 0.1 }]\n";
};

TEST_F(Check, RefusesStepsOnFixedParticles) {
  const std::string start =
      gas + short_stage + "species = [{ name = 'p', count = 5, fixed = true }, { name = 'g' }]\n";
  expect_both_refuse(start + "pair = [{ steps = [[1.5, -1]] }]", "fixed particles are plain hard spheres");
  expect_both_accept(start + "chain = [{ sequence = ['g', 'p'], bond = [0.9, 1.2] }]");
  expect_both_accept(start + "pair = [{ species = ['g', 'g'], steps = [[1.5, -1]] }]");
  expect_both_refuse("system.file = 'good.h5md'\npair = [{ core = 0.9 }]\n" + short_stage,
                     "plain hard spheres");
}

TEST_F(Check, RefusesABoxTooSmallForTheReachOfBondsAndSizesTogether) {
  const std::string rest = short_stage +
                           "chain = [{ sequence = ['a', 'a'], bond = [1, 3] }]\n"
                           "species = [{ name = 'a', count = 2 }, { name = 'b', count = 1, diameter = 5 }]";
  expect_both_refuse("system.box = [7, 30, 30]\n" + rest, "too small for the range");
  expect_both_accept("system.box = [12, 30, 30]\n" + rest);
}

TEST_F(Check, FollowsTheBoxThroughCompressions) {
  expect_both_refuse(gas + "stage = [{ compress = { packing_fraction = 0.5, axes = ['z'] } }]", "no room");
  const std::string start = "system = { particles = 8, box = [6, 6, 6] }\npair = [{ steps = [[1.5, -1]] }]\n";
  expect_both_refuse(
      start + "stage = [{ compress = { packing_fraction = 0.04, axes = ['x'] } }, { time = 1 }]",
      "too small for the range");
  expect_both_refuse(start +
                         "stage = [{ compress = { packing_fraction = 0.0375, axes = ['x'] } }, "
                         "{ time = 1, shear_rate = 0.1 }]",
                     "too small for stage.1.shear_rate");
}

TEST_F(Check, RefusesAStopThatCannotBeMetUnlessTheStageEndsOtherwise) {
  expect_both_refuse(gas + "stage = [{ stop = { largest_cluster = 51 } }]", "there are 50 that move");
  expect_both_refuse(gas + "stage = [{ stop = { solid_fraction = 0.5, threshold = 1 } }]", "threshold");
  expect_both_refuse(gas + "stage = [{ stop = { solid_fraction = 0.5, at = [1, 2] } }]", "give it a time");
  expect_both_accept(gas + "stage = [{ time = 0.1, stop = { largest_cluster = 51 } }]");
  expect_exit(carom({"check", "case.toml"}), 0, "stop cannot be met");
}

TEST_F(Check, RefusesMassesTooFarApartAndTheLimitKeepsOverlapsToRounding) {
  const auto mixture = [](const std::string& keys) {
    return "system = { particles = 32, packing_fraction = 0.5, start = 'fcc' }\nstage = [{ collisions = 10 "
           "}]\n"
           "species = [{ name = 'A' }, { name = 'B', count = 2, " +
           keys + " }]";
  };
  expect_both_refuse(mixture("mass = 1e-49"), "a ratio of up to 1e+14");
  expect_both_refuse(mixture("mass = 2e14"), "fixed = true");
  expect_both_accept(mixture("mass = 1e30, fixed = true"));
  expect_both_accept(mixture("mass = 1e-14"));
  EXPECT_LT(ResultReader(folder / "good.h5md").summary().stages[0].worst_overlap.value(), 1e-9);
}

TEST_F(Check, RefusesAnOutputThatCannotBeWrittenAndAMemberThatCannotRun) {
  expect_both_refuse(gas + short_stage + "output.file = 'nowhere/a.h5md'", "there is no folder");
  folder.write("case.toml", gas + short_stage + "sweep = { 'system.packing_fraction' = [0.1, 0.8] }");
  expect_exit(carom({"check", "case.toml"}), 2, "packing_fraction=0.8");
}

/// The most memory that a command held, in bytes.
double peak_memory(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  const pid_t child = fork();
  if (child == 0) {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(open("/dev/null", O_WRONLY), stream);
    _exit(execv(words[0], words.data()));
  }
  int status = -1;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  EXPECT_EQ(status, 0);
  return 1024 * static_cast<double>(usage.ru_maxrss);
}

TEST_F(Check, ItsMemoryEstimateHolds) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer takes memory of its own";
#endif
  const std::string crystal = "system = { particles = 32000, packing_fraction = 0.45, start = 'fcc' }\n";
  const std::string stage = "[[stage]]\ntime = 0.01\n";
  for (const std::string& config :
       {crystal + stage + "friction = 0.3\ncollision_log = true",
        crystal + stage + "shear_rate = 0.1\nmeasure.structure_factor = { q_max = 8 }",
        crystal + "pair = [{ steps = [[2.5, -0.1]] }]\n" + stage,
        crystal + "species = [{ name = 'a' }, { name = 'b', count = 30000, fixed = true }]\n" + stage,
        "system.packing_fraction = 0.05\nchain = [{ count = 2000, length = 10, bond = [0.9, 1.1] }]\n" +
            stage}) {
    const std::string path = folder.write("case.toml", config);
    const auto facts = nlohmann::json::parse(succeeds(carom({"check", path, "--json", "--device", "cpu"})));
    const double estimate =
        facts.at("device_memory_bytes").get<double>() + facts.at("host_memory_bytes").get<double>();
    const double peak = peak_memory(run_line(path, {"-o", folder / "case.h5md", "--force"}));
    EXPECT_GT(estimate, peak) << config;
    EXPECT_LT(estimate, 1.6 * peak) << config;
  }
}

}  // namespace
}  // namespace carom::testing
