#include <thread>

#include "setup/geometry.hpp"
#include "simulation/results.hpp"
#include "support/gpu.hpp"

namespace carom::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const std::string small_fluid = "system = { particles = 64, packing_fraction = 0.3 }\n";

class Library : public RunFixture {
 protected:
  Library() {
    options.stop = &stop;
    in_memory = options;
    in_memory.output.clear();
  }

  static Config stageless(const std::string& text) {
    return parse_config({.text = text, .path = "config", .overrides = {}, .needs_stages = false});
  }

  /// A simulation whose stage was stopped after a few of its blocks.
  Simulation stopped(RunOptions with, const std::string& keys) {
    with.progress = [this](const RunProgress& progress) { stop = progress.time > 2; };
    Simulation simulation(stageless(small_fluid), with);
    EXPECT_FALSE(simulation.run(keys).summary.finished);
    stop = false;
    with.progress = {};
    simulation.set_options(with);
    return simulation;
  }

  std::atomic<bool> stop = false;
  RunOptions in_memory;
};

TEST_F(Library, StagesOneByOneGiveTheConfigsResult) {
  const Config whole = parse_config({busy_config, "config", {"stage.fly.time=5"}});
  const auto expected = run_aside(busy_config, {"stage.fly.time=5"});
  Config start = whole;
  start.stages.clear();
  Simulation with_file(start, options);
  Simulation without(start, in_memory);
  for (const StageConfig& stage : whole.stages) {
    with_file.run(stage);
    for (const Table& table : without.run(stage).tables) {
      EXPECT_TRUE(same_bits(table, ResultReader(expected).measurement(stage.name, table.name))) << table.name;
    }
  }
  with_file.flush();
  expect_same_result(output, expected);
  EXPECT_EQ(parse_config({ResultReader(output).config(), "stored", {}}).stages, whole.stages);
  EXPECT_EQ(reproducible_part(without.summary()), reproducible_part(ResultReader(expected).summary()));
  EXPECT_EQ(without.digest(), without.summary().digest);
  EXPECT_TRUE(same_bits(without.system(), with_file.system()));
  EXPECT_THAT(warnings, HasSubstr("no result file to keep its frames in"));
}

TEST_F(Library, DrawnVelocitiesSuitTheFirstStage) {
  const std::string keys = "time = 1\nthermostat = { temperature = 2, kick_rate = 1 }\n";
  Simulation simulation(stageless(small_fluid), in_memory);
  simulation.run(keys);
  EXPECT_EQ(simulation.digest(), run(small_fluid + "[[stage]]\n" + keys).digest);
}

TEST_F(Library, AGivenStageReplacesThoseThatWait) {
  Simulation simulation(stageless(small_fluid + "stage = [{ time = 1 }, { time = 2 }, { time = 3 }]"),
                        options);
  simulation.run();
  EXPECT_THROW(simulation.run("time = -1"), InputError);
  EXPECT_EQ(simulation.config().stages.size(), 3);
  simulation.run("time = 0.5");
  EXPECT_FALSE(simulation.has_next_stage());
  EXPECT_THROW(simulation.run(), InputError);
  simulation.flush();
  expect_same_result(output, run_aside(small_fluid + "stage = [{ time = 1 }, { time = 0.5 }]"));
}

TEST_F(Library, ARefusedStageChangesNothing) {
  Simulation simulation(stageless(small_fluid), in_memory);
  simulation.run("name = 'first'\ntime = 1");
  const auto refuses = [&](const auto& stage, const char* cause) {
    EXPECT_THAT([&] { simulation.run(stage); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refuses("tmie = 1", "tmie");
  refuses("name = 'first'\ntime = 1", "an earlier stage has the name");
  refuses("time = 1\nwall_temperature.z_low = 1", "needs a wall");
  refuses("time = 1\nmeasure.psi6 = {}", "needs two dimensions");
  refuses("compress = { packing_fraction = 0.2, until_Z = 9 }", "cannot lower");
  StageConfig by_hand;
  refuses(by_hand, "needs an end");
  by_hand.time = std::nan("");
  refuses(by_hand, "time");
  const StageResult last = simulation.run("time = 1");
  EXPECT_EQ(simulation.digest(), run(small_fluid + "stage = [{ time = 1 }, { time = 1 }]").digest);
  EXPECT_THAT([&] { std::ignore = last.table("rdf"); },
              ThrowsMessage<InputError>(HasSubstr("it has thermo")));
}

TEST_F(Library, ReversedVelocitiesRetraceTheTrajectory) {
  Simulation simulation(stageless(small_fluid), in_memory);
  const System start = simulation.system();
  const std::int64_t collisions = simulation.run("time = 0.3").summary.collisions;
  ASSERT_GT(collisions, 50);
  const std::string digest = simulation.digest();
  simulation.set_system(simulation.system());
  EXPECT_EQ(simulation.digest(), digest);
  System system = simulation.system();
  for (Vec3& velocity : system.velocity) velocity = -1.0 * velocity;
  simulation.set_system(system);
  EXPECT_NE(simulation.digest(), digest);
  EXPECT_EQ(simulation.run("time = 0.3").summary.collisions, collisions);

  const DeviceSnapshot snapshot = simulation.snapshot();
  simulation.run("time = 1");
  const std::vector<Vec3> position = snapshot.position.download();
  for (std::size_t i = 0; i < start.size(); ++i) {
    EXPECT_LT(norm(position[i] - unwrap(start.box, start.position[i], start.wraps[i])), 1e-9);
  }
  EXPECT_EQ(snapshot.radius.download(), start.radius);
}

TEST_F(Library, RefusedParticlesChangeNothing) {
  Simulation simulation(stageless(small_fluid), options);
  simulation.run("time = 1");
  const System good = simulation.system();
  const auto refuses = [&](const char* cause, const std::function<void(System&)>& spoil) {
    System system = good;
    spoil(system);
    EXPECT_THAT([&] { simulation.set_system(system); }, ThrowsMessage<InputError>(HasSubstr(cause)));
    EXPECT_TRUE(same_bits(simulation.system(), good));
  };
  refuses("overlap", [](System& s) { s.position[3] = s.position[5]; });
  refuses("overlap", [](System& s) { s.box.length = 0.7 * s.box.length; });
  refuses("largest diameter", [](System& s) { s.radius[0] = 1e9; });
  refuses("particle 2 has y = nan", [](System& s) { s.position[2].y = std::nan(""); });
  refuses("1e9 box lengths", [](System& s) { s.position[2].y = 1e300; });
  refuses("vx = inf", [](System& s) { s.velocity[2].x = never; });
  refuses("radius 0", [](System& s) { s.radius[1] = 0; });
  refuses("mass -1", [](System& s) { s.mass[1] = -1; });
  refuses("63 velocities", [](System& s) { s.velocity.pop_back(); });
  refuses("species 1", [](System& s) { s.species[7] = 1; });
  refuses("must have 2 or 3", [](System& s) { s.box.dimensions = 4; });
  refuses("there are 0", [](System& s) { s.position.clear(); });
  refuses("fixes the names", [](System& s) { s.species_names = {"B"}; });
}

TEST_F(Library, StartsFromGivenParticles) {
  System pair;
  pair.box = {2, {10, 10, 0}, {}};
  pair.position = {{-8, 5, 0}, {6, 5, 0}};
  pair.radius = {0.5, 0.5};
  Config warm;
  warm.system.temperature = 3;
  EXPECT_NEAR(thermal_temperature(Simulation(pair, warm, in_memory).system()), 3, 1e-14);

  pair.velocity = {{1, 0, 0}, {-1, 0, 0}};
  {
    Simulation simulation(pair, {}, options);
    EXPECT_EQ(simulation.run("collisions = 1").summary.time, 1.5);
    EXPECT_EQ(simulation.system().position[0].x, 3.5);
    EXPECT_EQ(simulation.system().velocity[0].x, -1);
    // Without a file, even the count may change.
    Simulation copy = simulation.copy();
    copy.set_system(Simulation(stageless(small_fluid), in_memory).system());
    EXPECT_EQ(copy.run("collisions = 100").summary.collisions, 100);
    EXPECT_EQ(copy.summary().particles, 64);
  }
  const ResultReader result(output);
  EXPECT_TRUE(result.summary().finished);
  EXPECT_EQ(parse_config({result.config(), "stored", {}}).stages.size(), 1);
}

TEST_F(Library, AStoppedStageGoesOnInPlaceInACopyAndOnAnotherDevice) {
  const std::string keys = "time = 8\nmeasure.msd = {}\nframes.every = 1\n";
  Simulation simulation = stopped(options, keys);
  Simulation copy = simulation.copy();
  EXPECT_EQ(copy.digest(), simulation.digest());
  EXPECT_LT(worst_overlap(copy.system()).relative, 1e-12);
  RunOptions moved = options;
  moved.device.shared = true;
  moved.engine.kind = EngineKind::argmin;
  simulation.set_options(moved);
  EXPECT_TRUE(simulation.run().summary.finished);
  simulation.flush();
  copy.run();
  const auto expected = run_aside(small_fluid + "[[stage]]\n" + keys);
  expect_same_result(output, expected);
  EXPECT_EQ(reproducible_part(copy.summary()), reproducible_part(ResultReader(expected).summary()));
}

TEST_F(Library, AnotherStageEndsAStoppedOneAsTheConfigThenSays) {
  // The samples make the run report its progress early.
  Simulation simulation = stopped(options, "collisions = 1000000\nmeasure.time_series.every = 0.5");
  EXPECT_THROW(simulation.run("time = 1\nmeasure.psi6 = {}"), InputError);
  EXPECT_TRUE(simulation.has_next_stage());
  simulation.run("time = 1");
  simulation.flush();
  EXPECT_LT(simulation.config().stages.at(0).time.value(), 3);
  expect_same_result(output, run_aside(ResultReader(output).config()));
}

TEST_F(Library, RunsOnAfterACallbackHasThrownOrAStageHasFailed) {
  RunOptions throwing = in_memory;
  throwing.progress = [](const RunProgress& progress) {
    if (progress.time > 1) throw std::logic_error("interrupted");
  };
  Simulation simulation(stageless(small_fluid), throwing);
  EXPECT_THROW(simulation.run("time = 3"), std::logic_error);
  simulation.set_options(in_memory);
  simulation.run();
  EXPECT_EQ(simulation.digest(), run(small_fluid + "stage = [{ time = 3 }]").digest);

  EXPECT_THROW(simulation.run("compress = { packing_fraction = 0.8, rate = 0.1 }"), RunError);
  System system = simulation.system();
  for (double& radius : system.radius) radius *= 0.9;
  simulation.set_system(system);
  EXPECT_TRUE(simulation.run("time = 1").summary.finished);
}

TEST_F(Library, AFinishedResultIsTakenUpAndGrows) {
  const std::string first = small_fluid + "[[stage]]\ntime = 1\n";
  Simulation(stageless(small_fluid), options).run("time = 1");
  options.if_exists = IfExists::resume;
  EXPECT_FALSE(Simulation(stageless(first), options).has_next_stage());
  expect_same_result(output, run_aside(first));
  Simulation(stageless(first), options).run("time = 2");
  expect_same_result(output, run_aside(first + "[[stage]]\ntime = 2"));
}

TEST_F(Library, AStopDuringSetUpThrowsAndWritesNothing) {
  stop = true;
  EXPECT_THROW(Simulation(stageless(small_fluid), options), SetupStopped);
  EXPECT_FALSE(std::filesystem::exists(output));
}

TEST_F(Library, CopiesRunOnManyThreadsAtOnce) {
  in_memory.log = {};
  in_memory.device = {.name = "auto", .threads = 1, .shared = true};
  Simulation original(stageless(small_fluid), in_memory);
  const auto step = [](Simulation& simulation) {
    for (int stage = 0; stage < 5; ++stage) simulation.run("collisions = 200\nmeasure.rdf = {}");
  };
  step(original);
  std::vector<Simulation> copies;
  copies.reserve(4);
  for (int copy = 0; copy < 4; ++copy) copies.push_back(original.copy());
  {
    std::vector<std::jthread> threads;
    threads.reserve(copies.size());
    for (Simulation& copy : copies) threads.emplace_back(step, std::ref(copy));
    step(original);
  }
  for (const Simulation& copy : copies) EXPECT_EQ(copy.digest(), original.digest());
}

TEST(GpuLibrary, ASimulationMovesBetweenDevicesAndItsSnapshotStaysThere) {
  CAROM_NEEDS_GPU();
  const Config config = parse_config({busy_config, "config", {"stage.fly.time=5"}});
  RunOptions options;
  options.device.name = "cpu";
  Simulation on_cpu(config, options);
  Simulation moving = on_cpu.copy();
  for (const auto& [shared, multiprocessors] : {std::pair(false, 0), {true, 0}, {false, 2}}) {
    options.device = {.name = "cuda", .threads = 1, .shared = shared, .multiprocessors = multiprocessors};
    moving.set_options(options);
    moving.run();
    on_cpu.run();
    EXPECT_EQ(moving.digest(), on_cpu.digest());
  }
  const DeviceSnapshot snapshot = moving.snapshot();
  EXPECT_TRUE(snapshot.device->is_gpu());
  EXPECT_EQ(snapshot.velocity.download(), on_cpu.system().velocity);
}

}  // namespace
}  // namespace carom::testing
