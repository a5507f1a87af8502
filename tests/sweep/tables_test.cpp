// What a sweep reports of its members.

#include <set>

#include "sweep/study.hpp"

namespace carom::testing {
namespace {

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

}  // namespace
}  // namespace carom::testing
