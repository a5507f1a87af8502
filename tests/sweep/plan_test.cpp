#include "sweep/plan.hpp"

#include <gmock/gmock.h>

#include <set>

#include "carom/errors.hpp"
#include "simulation/needs.hpp"
#include "simulation/stage_plan.hpp"
#include "support/folder.hpp"
#include "sweep/grid.hpp"
#include "sweep/journal.hpp"
#include "sweep/lane.hpp"
#include "sweep/sweep.hpp"

namespace carom::sweep {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Plan plan_of(const std::string& sweep_table, const std::vector<std::string>& overrides = {}) {
  const std::string base = "[system]\nparticles = 32\npacking_fraction = 0.2\n[[stage]]\ntime = 1\n[sweep]\n";
  return Plan(parse_config({base + sweep_table, "study.toml", overrides}));
}

std::map<std::string, std::uint64_t> seeds_by_file(const Plan& plan) {
  std::map<std::string, std::uint64_t> seeds;
  for (const Member& member : plan.members) seeds[member.file] = member.seed;
  return seeds;
}

const std::string in_step = R"("system.packing_fraction" = [0.1, 0.2, 0.3]
  "system.start" = ["fcc", "random"]
  "stage.0.time" = [1, 1, 4]
)";

TEST(SweepPlan, ListsThatVaryTogetherGiveSomeOfTheMembersOfAllCombinations) {
  const std::string together = in_step + "together = [['stage.stage0.time', 'system.packing_fraction']]";
  const Plan plan = plan_of(together);
  std::vector<std::pair<double, double>> found;
  for (const Point& point : plan.points)
    found.emplace_back(point.config.system.packing_fraction.value(), point.config.stages[0].time.value());
  EXPECT_EQ(found, (decltype(found){{0.1, 1}, {0.1, 1}, {0.2, 1}, {0.2, 1}, {0.3, 4}, {0.3, 4}}));
  EXPECT_THAT(seeds_by_file(plan),
              ::testing::IsSubsetOf(seeds_by_file(plan_of(in_step, {"sweep.stage.0.time=[1, 4]"}))));
  // Without the density only two times differ.
  EXPECT_EQ(seeds_by_file(plan_of(together, {"system.packing_fraction=0.2"})).size(), 4);
  EXPECT_EQ(plan_of(together, {"system.packing_fraction=0.2"}).members.size(), 4);
}

TEST(SweepPlan, RefusesListsThatCannotVaryTogether) {
  const auto expect_refusal = [](const std::string& groups, const std::string& message,
                                 const std::vector<std::string>& overrides = {}) {
    EXPECT_THAT([&] { plan_of(in_step + "together = " + groups, overrides); },
                ThrowsMessage<InputError>(HasSubstr(message)));
  };
  expect_refusal("[['system.start', 'stage.0.time']]", "study.toml:10: sweep.together needs lists of one");
  expect_refusal("[['system.stort', 'stage.0.time']]", "not swept; did you mean 'system.start'");
  expect_refusal("[['stage.0.time']]", "two or more");
  expect_refusal("['stage.0.time', 'stage.0.time']", "names 'stage.0.time' twice");
  expect_refusal("['stage.0.time', 'system.packing_fraction']", "lists 0.1 twice",
                 {"sweep.system.packing_fraction=[0.1, 0.1, 0.3]"});
}

TEST(SweepPlan, HasEveryCombinationTimesReplicasWithDistinctSeedsAndFiles) {
  const Plan plan = plan_of(R"(replicas = 3
    "system.packing_fraction" = [0.1, 0.2]
    "system.start" = ["fcc", "random"])");
  ASSERT_EQ(plan.members.size(), 12);
  EXPECT_EQ(plan.points[1].config.system.packing_fraction, 0.1);
  EXPECT_EQ(plan.points[1].config.system.start, Start::random);
  EXPECT_EQ(plan.points[2].config.system.packing_fraction, 0.2);
  std::set<std::uint64_t> seeds;
  for (const auto& [file, seed] : seeds_by_file(plan)) seeds.insert(seed);
  EXPECT_EQ(seeds.size(), 12);
}

TEST(SweepPlan, AddingAValueOrAReplicaReseedsNothing) {
  const auto before = seeds_by_file(plan_of("replicas = 2\n'system.packing_fraction' = [0.1, 0.3]"));
  const auto after = seeds_by_file(plan_of("replicas = 3\n'system.packing_fraction' = [0.3, 0.2, 0.1]"));
  EXPECT_THAT(after, ::testing::IsSupersetOf(before));
}

TEST(SweepPlan, SeedsFollowTheConfigsSeedAndNeverChange) {
  const std::string table = "'system.packing_fraction' = [0.1]";
  EXPECT_EQ(plan_of(table).members[0].file, "packing_fraction-0.1_replica-0.h5md");
  EXPECT_EQ(plan_of(table).members[0].seed, 517585870431236);
  EXPECT_NE(plan_of(table, {"seed=2"}).members[0].seed, plan_of(table).members[0].seed);
}

TEST(SweepPlan, FileNamesAreSafeAndDistinctForAnyValue) {
  const auto files = seeds_by_file(plan_of(R"('stage.0.name' = ["a;b", "a$b", "A$b"])"));
  EXPECT_EQ(files.size(), 3);
  for (const auto& [file, seed] : files) EXPECT_THAT(file, ::testing::MatchesRegex("[A-Za-z0-9_.-]+"));
}

TEST(SweepPlan, PointsEqualOverriddenConfigsAndHoldNoneOfTheLists) {
  std::string table =
      "'stage.stage0.frames.every' = [1, 2]\n'system.temperature' = [3, 4]\n'stage.0.time' = [1";
  for (int time = 2; time <= 400; ++time) table += ", " + std::to_string(time);
  const Plan plan = plan_of(table + "]", {"system.temperature=5"});
  ASSERT_EQ(plan.points.size(), 800);
  Config expected = with_overrides(plan.config, {"stage.stage0.frames.every=2", "stage.0.time=400"});
  expected.sweep.reset();
  const Config& last = plan.points.back().config;
  EXPECT_EQ(resolved_text(last), resolved_text(expected));
  EXPECT_EQ(last.where("system.particles"), "study.toml:2");
  EXPECT_THAT(last.source.text, ::testing::Not(HasSubstr("399")));
}

TEST(SweepPlan, WarnsOfAMeasurementThatCouldNeverFinish) {
  const auto warnings = [](const std::vector<std::string>& overrides) {
    const Point point = plan_of("replicas = 1", overrides).points.front();
    return schedule_warnings(point.config, point.outline);
  };
  const auto warns_of = [](const char* name) { return ::testing::ElementsAre(HasSubstr(name)); };
  EXPECT_THAT(warnings({"stage.0.measure.rdf.every=1e-12"}),
              warns_of("measure.rdf will take about 1e+12 samples"));
  EXPECT_THAT(warnings({"stage.0.measure.msd={first=0.1,factor=1.000000001}"}), warns_of("msd"));
  EXPECT_THAT(warnings({"stage.0={compress={until_Z=1e6},measure={Q6={every=1e-9}}}"}), warns_of("Q6"));
  EXPECT_THAT(warnings({"stage.0.measure.rdf.every=1e-4"}), ::testing::IsEmpty());
  EXPECT_THAT(warnings({"stage.0.measure.rdf.every=1", "stage.0.time=1e9"}), ::testing::IsEmpty());
}

TEST(SweepPlan, RefusesWhatCannotRun) {
  const auto refused = [](const char* cause) { return ThrowsMessage<InputError>(HasSubstr(cause)); };
  EXPECT_THAT([] { plan_of("'system.packing_fraction' = [0.1, 1.5]"); }, refused("1.5"));
  EXPECT_THAT([] { plan_of("'system.packing_fraction' = [0.1, 0.1]"); }, refused("twice"));
  EXPECT_THAT([] { plan_of("replicas = 600000\n'stage.0.time' = [1, 2]"); }, refused("1200000"));
  EXPECT_THAT([] { plan_of("seed = [1, 2]"); }, refused("seed"));
}

TEST(SweepShare, CountsFromZeroOrFromOne) {
  const Plan plan = plan_of("replicas = 7");
  EXPECT_THAT(Share::parse("1/3").members(plan), ::testing::ElementsAre(1, 4));
  EXPECT_THAT(Share::parse("0/3").members(plan), ::testing::ElementsAre(0, 3, 6));
  EXPECT_THAT(Share::parse("3/3").members(plan), ::testing::ElementsAre(0, 3, 6));
  for (const char* bad : {"", "1", "4/3", "-1/3", "0/0", "1/2/3", "a/b", "/2"}) {
    EXPECT_THROW(Share::parse(bad), InputError) << bad;
  }
}

TEST(SweepLane, FollowsTheWorkload) {
  const auto lane = [](const Workload& workload, const Resources& resources) {
    const auto [width, device] = choose_lane(workload, resources);
    return std::tuple(static_cast<int>(width), device.name, device.threads, device.shared);
  };
  const Resources both{"cuda:1", 528, true, 16, 1000};
  EXPECT_EQ(lane({256, 500}, both), std::tuple(256, "cuda:1", 1, true));
  EXPECT_EQ(lane({999, 4000}, both), std::tuple(128, "cuda:1", 1, true));
  EXPECT_EQ(lane({8, 100}, both), std::tuple(8, "cpu", 2, true));
  EXPECT_EQ(lane({8, 500}, both), std::tuple(8, "cuda:1", 1, true));
  EXPECT_EQ(lane({2, 20'000}, both), std::tuple(1, "cuda:1", 16, false));
  EXPECT_EQ(lane({300, 1'000'000}, both), std::tuple(1, "cuda:1", 16, false));
  EXPECT_EQ(lane({8, 100}, {"cuda:0", 528, false, 16, 1000}), std::tuple(8, "cuda:0", 1, true));
  EXPECT_EQ(lane({8, 500}, {"cuda:0", 528, false, 16, 1000}), std::tuple(8, "cuda:0", 1, true));
  EXPECT_EQ(lane({300, 1'000'000}, {"", 0, true, 16, 4}), std::tuple(4, "cpu", 4, false));
}

TEST(SweepLane, LargerMembersRunFewerAtOnce) {
  const auto width = [](std::size_t particles, std::size_t members = 1000) {
    return choose_lane({members, particles}, {"cuda:0", 528, false, 16, 1000}).width;
  };
  EXPECT_EQ(width(256), 528U);
  EXPECT_EQ(width(500), 264U);
  EXPECT_EQ(width(1372), 132U);
  EXPECT_EQ(width(4000), 128U);
  EXPECT_EQ(width(4000, 127), 64U);
  EXPECT_EQ(width(4000, 63), 30U);
  EXPECT_EQ(width(13'500), 128U);
  EXPECT_EQ(width(13'500, 63), 8U);
}

TEST(SweepLane, TheRanksOfAMachineTogetherStayWithinItsMemory) {
  constexpr std::size_t gigabyte = 1'000'000'000;
  for (const std::size_t fitting : {0, 1, 3, 4, 10}) {
    std::size_t held = 0;
    for (int rank = 0; rank < 4; ++rank)
      held += members_in_memory(fitting * gigabyte + gigabyte / 2, gigabyte, rank, 4);
    EXPECT_EQ(held, std::max<std::size_t>(fitting, 1));
  }
  EXPECT_EQ(members_in_memory(0, gigabyte, 0, 4), 1);
}

TEST(SweepSetUp, StopsBeforeWriting) {
  const testing::TemporaryFolder folder;
  const std::atomic<bool> stop = true;
  RunOptions options;
  options.output = folder / "out";
  options.stop = &stop;
  EXPECT_THROW(run_sweep(plan_of("replicas = 2").config, {}, options), SetupStopped);
  EXPECT_FALSE(exists(options.output));
}

TEST(SweepGrid, KeepsTextFromBeingAFormula) {
  Grid grid({"=key"});
  grid.add_row();
  grid.set_text("=key", "@sum(1, \"2\")");
  grid.add_row();
  grid.set("number", "-1.5");
  EXPECT_EQ(grid.csv(), "'=key,number\n\"'@sum(1, \"\"2\"\")\",\n,-1.5\n");
}

TEST(SweepJournal, SurvivesALineCutShortAndKeepsSharesApart) {
  const testing::TemporaryFolder folder;
  const MemberResult result{"a.h5md", "1", Status::finished, "{\n}", "", 5};
  folder.write(Journal::file_name, result.encode().substr(0, 30));
  Journal journal(folder.path(), {0, 2});
  journal.append(result);
  EXPECT_THROW(Journal(folder.path(), {0, 2}), InputError);
  EXPECT_THROW(Journal(folder.path(), {0, 1}), InputError);
  Journal(folder.path(), {1, 2}).with_results([&](const auto& results) {
    ASSERT_EQ(results.size(), 1);
    EXPECT_EQ(results.at("a.h5md").summary, result.summary);
  });
}

}  // namespace
}  // namespace carom::sweep
