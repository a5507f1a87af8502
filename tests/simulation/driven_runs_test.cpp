#include "measure/table_lookup.hpp"
#include "setup/geometry.hpp"
#include "simulation/results.hpp"
#include "support/gpu.hpp"

namespace carom::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Between them they have every driven feature, and every measurement that follows one.
const std::map<std::string, std::string> studies{{"shear", R"(
system = { particles = 80, packing_fraction = 0.25, tilt = { xy = 1, xz = 0.5 } }
species = [{ name = "A", count = 30, diameter = 0.8, inertia = 0.6 }, { name = "B", mass = 2 }]
[[stage]]
time = 6
shear_rate = 1
friction = 0.3
pair_restitution = [["A", "B", 0.7]]
frames = { every = 1.3 }
measure = { rdf = {}, msd = {}, structure_factor = { every = 2 }, velocity_profile = {}, stress_profile = {}, time_series = {}, velocity_distribution = {}, velocity_autocorrelation = {} }
[[stage]]
time = 3
frames = { every = 1 }
)"},
                                                 {"tube", R"(
system = { particles = 70, packing_fraction = 0.1, container = { shape = "cylinder", diameter = 6 }, boundary = ["wall", "wall", "wall"] }
species = [{ name = "post", count = 6, fixed = true }, { name = "grain" }]
obstacle = [{ shape = "sphere", diameter = 1.5 }]
[[stage]]
compress = { packing_fraction = 0.12, rate = 0.02 }
frames = { every = 1 }
[[stage]]
time = 8
gravity = [0, 0, -1]
restitution = 0.9
friction = 0.2
wall = { z_low = { vibration = { amplitude = 0.3, frequency = 1 } }, z_high = { velocity = [0, 0, -0.1] } }
frames = { every = 1.7 }
collision_log = true
measure = { porosity_profile = { axis = "r" }, stress_profile = { axis = "r" }, temperature_profile = {}, crystal = {} }
)"},
                                                 {"glass", R"(
system = { particles = 80, packing_fraction = 0.4 }
species = [{ name = "A", count = 30, diameter = 0.8 }, { name = "B", sizes = { distribution = "uniform", spread = 0.1 } }]
[[stage]]
compress = { packing_fraction = 0.35, rate = 0.05, axes = ["x", "z"] }
swap = {}
[[stage]]
time = 5
barostat = { pressure = 3 }
swap = {}
frames = { first = 0.25, repeat = 2 }
measure = { relaxation = {}, chemical_potential = { insertions = 500 }, crystal = {}, rdf = {} }
[[stage]]
stop = { largest_cluster = 2, threshold = 0.5, connections = 5, every = 0.3 }
measure.spectral_density = {}
[[stage]]
compress = { until_Z = 1e6, rate = 0.1 }
measure.contacts = { collisions_per_particle = 50 }
)"}};

class DrivenRuns : public RunFixture {};

TEST_F(DrivenRuns, StopsAndEnginesChangeNothing) {
  for (const auto& [name, text] : studies) {
    SCOPED_TRACE(name);
    const auto expected = run_aside(text);
    std::atomic<bool> stop = false;
    int returns = 0;
    int stops = 0;
    options.stop = &stop;
    options.progress = [&](const RunProgress&) { stop = ++returns % 3 == 0; };
    for (options.if_exists = IfExists::overwrite; !run(text).finished; options.if_exists = IfExists::resume) {
      stop = false;
      options.engine.kind = ++stops % 4 == 0 ? EngineKind::argmin : EngineKind::rounds;
    }
    EXPECT_GT(stops, 3);
    expect_same_result(output, expected);
  }
}

TEST_F(DrivenRuns, AStressProfileDoesNotDependOnWhichOfAPairLogsItsEvent) {
  options.if_exists = IfExists::overwrite;
  options.engine.kind = EngineKind::argmin;
  for (const std::string axis : {"r", "z"}) {
    const std::string text =
        "system = { particles = 700, packing_fraction = 0.3, boundary = ['wall', 'wall', 'wall'], "
        "container = { shape = 'cylinder', diameter = 10 } }\n"
        "[[stage]]\ntime = 1\nfriction = 0.2\nmeasure.stress_profile.axis = '" +
        axis + "'";
    run(text);
    expect_same_result(output, run_aside(text));
  }
}

class GpuDrivenRuns : public RunFixture {};

TEST_F(GpuDrivenRuns, HaveTheBitsOfTheCpu) {
  CAROM_NEEDS_GPU();
  options.device.name = "cuda";
  options.if_exists = IfExists::overwrite;
  for (const auto& [name, text] : studies) {
    SCOPED_TRACE(name);
    run(text);
    expect_same_result(output, run_aside(text));
  }
}

TEST_F(DrivenRuns, AStopDependsOnNoMeasurement) {
  const std::string text =
      "system = { start = 'fcc', particles = 108, packing_fraction = 0.4 }\n[[stage]]\ntime = 5\n"
      "[[stage]]\ntime = 500\nstop = { largest_cluster = 4, connections = 4, every = 0.25 }";
  const Summary plain = run(text);
  const StageSummary& stage = plain.stages[1];
  EXPECT_EQ(stage.stop_time, stage.time);
  EXPECT_EQ(std::fmod(stage.time, 0.25), 0);
  options.if_exists = IfExists::overwrite;
  EXPECT_EQ(run(text, {"stage.1.measure.crystal={ every = 0.1, threshold = 0.1 }"}).digest, plain.digest);
  run(text, {"stage.1.measure.crystal={ every = 0.25, connections = 4 }"});
  const Table series = ResultReader(output).measurement("stage1", "crystal");
  for (std::size_t row = 1; row < series.rows(); ++row)
    EXPECT_EQ(entry(series, "largest_cluster", row) >= 4, row + 1 == series.rows());
}

TEST_F(DrivenRuns, TargetsAreMetExactlyInBothDirections) {
  options.if_exists = IfExists::overwrite;
  for (const char* axes : {"", ", axes = ['x']", ", axes = ['y', 'z']", ", axes = ['x', 'y', 'z']"}) {
    for (const double target : {0.1, 0.3}) {
      const Summary summary = run(
          "system = { particles = 50, packing_fraction = 0.2, boundary = ['periodic', 'periodic', 'wall'] }\n"
          "[[stage]]\ncompress = { rate = 0.1, packing_fraction = " +
          std::to_string(target) + axes + " }");
      EXPECT_NEAR(summary.stages[0].packing_fraction, target, 1e-13) << axes;
      EXPECT_NEAR(summary.stages[0].final_temperature, 1, 1e-12) << axes;
    }
  }
}

TEST_F(DrivenRuns, NoSettingHangs) {
  options.if_exists = IfExists::overwrite;
  const std::string walled =
      "system = { particles = 12, packing_fraction = 0.2, boundary = ['periodic', 'wall'] }\n[[stage]]\n";
  EXPECT_TRUE(
      run("system = { particles = 8, packing_fraction = 0.1, container = { shape = 'sphere' } }\n[[stage]]\n"
          "time = 12\ngravity = [0, 0, -1]\nrestitution = 0\nfriction = 0.5\nwall.container.restitution = 0")
          .finished);
  EXPECT_TRUE(run(walled +
                  "time = 15\ngravity = [0, -1]\nrestitution = 0\n"
                  "wall.y_low = { restitution = 0, vibration = { amplitude = 0.01, frequency = 1 } }")
                  .finished);
  EXPECT_THAT([&] { run(walled + "time = 1000\nwall.y_high.velocity = [0, -1]"); },
              ThrowsMessage<RunError>(HasSubstr("a piston has run out of room")));
}

TEST_F(DrivenRuns, WhatCannotWorkIsRefusedByName) {
  const std::vector<std::pair<std::string, const char*>> cases{
      {"shear_rate = 1\nmeasure.thermal_conductivity = {}", "equilibrium"},
      {"shear_rate = 1\nmeasure.structure_factor.grid = false", "under shear"},
      {"barostat.pressure = 1\nmeasure.spectral_density = {}", "changes the volume"},
      {"restitution = 0.5\nmeasure.chemical_potential = {}", "needs equilibrium"},
      {"measure.stress_profile.axis = 'r'", "needs a container"},
      {"measure.contacts = {}", "compresses to jamming"},
      {"measure.crystal.connections = 13", "no more connections than neighbours"},
      {"measure.structure_factor = { grid = true, q_max = 1e4 }", "lower q_max"},
      {"swap = {}", "all diameters are equal"},
      {"wall.z_low.restitution = 0.5", "does not have"}};
  for (const auto& one : cases) {
    EXPECT_THAT(
        [&] {
          run("system = { particles = 50, packing_fraction = 0.2 }\n[[stage]]\ntime = 1\n" + one.first);
        },
        ThrowsMessage<InputError>(HasSubstr(one.second)));
  }
}

}  // namespace
}  // namespace carom::testing
