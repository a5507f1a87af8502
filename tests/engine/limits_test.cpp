// Input that is refused, and systems that are uneven, degenerate or extreme.

#include <gmock/gmock.h>

#include <numbers>

#include "carom/errors.hpp"
#include "engine/cpu/host_memory.hpp"
#include "engine/memory.hpp"
#include "engine/trial.hpp"
#include "support/folder.hpp"

namespace carom::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

TEST(Refusals, BeginStageNamesWhatIsWrong) {
  const std::vector<std::pair<std::string, std::function<void(System&, Physics&)>>> faults{
      {"from 1 to", [](System& s, Physics&) { s = {}; }},
      {"particle 3 has a position", [](System& s, Physics&) { s.position[3].y = not_a_number; }},
      {"particle 4 has a speed", [](System& s, Physics&) { s.velocity[4].z = never; }},
      {"particle 0 needs a positive, finite radius", [](System& s, Physics&) { s.radius[0] = 0; }},
      {"finite mass", [](System& s, Physics&) { s.mass[31] = -1; }},
      {"`velocity` has 31", [](System& s, Physics&) { s.velocity.pop_back(); }},
      {"`wraps` has 31", [](System& s, Physics&) { s.wraps.pop_back(); }},
      {"`species` has 2", [](System& s, Physics&) { s.species.resize(2); }},
      {"sides", [](System& s, Physics&) { s.box.length.z = 0; }},
      {"dimensions", [](System& s, Physics&) { s.box.dimensions = 4; }},
      {"gravity", [](System&, Physics& p) { p.gravity.x = not_a_number; }},
      {"restitution", [](System&, Physics& p) { p.restitution = not_a_number; }},
      {"wall", [](System&, Physics& p) { p.wall_temperature[2] = -1; }}};
  for (const auto& [cause, spoil] : faults) {
    System system = oracle::fcc_fluid(2, 0.3);
    Physics physics;
    spoil(system, physics);
    EXPECT_THAT([&] { begin_stage(system, physics, 1, 0); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  }
}

TEST(Refusals, AnEngineChecksItsStateAndSurvivesARefusal) {
  const State good = begin_stage(oracle::fcc_fluid(2, 0.3), {}, 1, 0);
  const std::vector<std::function<void(State&)>> faults{
      [](State& s) { s = {}; },
      [](State& s) { s.bodies.pop_back(); },
      [](State& s) { s.timers.pop_back(); },
      [](State& s) { s.bodies[1].radius = 0; },
      [](State& s) { s.flights[2].velocity.x = not_a_number; },
      [](State& s) { s.flights[2].time = not_a_number; },
      [](State& s) { s.flights[2].partner = Partner::of(32); },
      [](State& s) { s.progress.lap_length = 0; }};
  Engine engine(good, cpu());
  for (const auto& spoil : faults) {
    State state = good;
    spoil(state);
    EXPECT_THROW(Engine(state, cpu()), InputError);
    EXPECT_THROW(engine.restart(state), InputError);
  }
  EXPECT_THROW(engine.advance({.time = not_a_number}), InputError);

  State bare = good;
  bare.wraps.clear();
  bare.timers.clear();
  engine.run({.time = 1});
  EXPECT_EQ(run_to(bare, {.time = 1}, {cpu(), {}}).digest, digest(engine.state()));
}

TEST(Limits, ReportedTimeNeverRunsBackwards) {
  Engine engine(begin_stage(oracle::fcc_fluid(2, 0.3), {}, 1, 0), cpu());
  engine.run({.time = 0.3});
  EXPECT_EQ(engine.run({.time = 0.1}), Outcome::time_reached);
  EXPECT_EQ(engine.progress().time, 0.3);
}

TEST(Limits, ACompressionWhoseGrowthIsLostInRoundingJams) {
  const double close_packing = std::numbers::pi / std::sqrt(18.0);
  const Physics physics{.gravity = {}, .growth_rate = 1e-7, .held_temperature = 1};
  Engine engine(begin_stage(oracle::fcc_fluid(2, close_packing * (1 - 1e-10)), physics, 1, 0), cpu());
  EXPECT_EQ(engine.run({.time = 1}), Outcome::jammed);
  EXPECT_EQ(engine.progress().jammed, 0);
  EXPECT_EQ(engine.scale(), 1);
  // A count still ends the stage as it always did.
  EXPECT_EQ(engine.run({.collisions = engine.progress().counts.collisions + 1000}),
            Outcome::collisions_reached);
}

TEST(Limits, FreeCoolingStopsWhenItIsFrozen) {
  for (const bool walled : {false, true}) {
    for (const Stop stop : {Stop{.collisions = 1'000'000'000}, Stop{.time = 1e300}}) {
      System system = oracle::fcc_fluid(2, 0.05);
      system.box.walled.fill(walled);
      for (Vec3& position : system.position) position = position + 0.125 * system.box.length;
      Engine engine(begin_stage(system, {.gravity = {}, .restitution = 0.5, .contact_time = 1e-4}, 1, 0),
                    cpu());
      EXPECT_EQ(engine.run(stop), Outcome::idle);
      EXPECT_TRUE(stop.time == never || engine.frozen_before(stop));
      EXPECT_FALSE(engine.frozen_before({.time = engine.progress().time + engine.progress().lap_length}));
    }
  }
}

TEST(Limits, AWallFarHotterThanTheGasIsWaitedFor) {
  System system = oracle::fcc_fluid(2, 0.1);
  system.box.walled[2] = true;
  for (Vec3& position : system.position) position.z += 0.125 * system.box.length.z;
  const auto start = [&](double temperature) {
    return begin_stage(system, {.gravity = {}, .wall_temperature = {0, 0, 0, 0, temperature, 0}}, 1, 0);
  };
  Engine engine(start(1e16), cpu());
  engine.run({.time = 0.01});
  const Totals cold = engine.totals();
  EXPECT_NEAR(trace(cold.integrals.kinetic) / (2 * cold.kinetic_energy * 0.01), 1, 1e-6);
  engine.restart(start(1e30));
  EXPECT_EQ(engine.run({.collisions = 3000}), Outcome::collisions_reached);
  EXPECT_GT(engine.totals().kinetic_energy, 1e30);
}

TEST(Limits, TheSumsResolveALapThatIsFarShorterThanForeseen) {
  const double close_packing = std::numbers::pi / std::sqrt(18.0);
  const State start = begin_stage(oracle::fcc_fluid(3, close_packing * (1 - 3e-13)), {}, 1, 0);
  const Ending ending = run_to(start, {.collisions = 5000}, {cpu(), {}});
  EXPECT_LT(ending.progress.time, 1e-10);
  EXPECT_NEAR(
      trace(ending.totals.integrals.kinetic) / (2 * ending.totals.kinetic_energy * ending.progress.time), 1,
      1e-6);
  expect_same_bits(ending,
                   run_to(start, {.collisions = 5000}, {cpu(), {.kind = EngineKind::argmin, .tuning = {}}}));
}

TEST(Limits, AFastDriftChangesNeitherTheWorkNorTheMomentum) {
  const auto epochs_with = [](double drift, double gravity) {
    System system = oracle::fcc_fluid(4, 0.3);
    Vec3 momentum{};
    for (Vec3& velocity : system.velocity) momentum = momentum + (velocity = velocity + Vec3{drift, 0, 0});
    const State start = begin_stage(system, {.gravity = {0, gravity, 0}}, 1, 0);
    Engine engine(start, cpu());
    engine.run({.time = 1});
    EXPECT_NEAR(norm(engine.totals().momentum - momentum - Vec3{0, 256 * gravity, 0}), 0, 1e-8);
    EXPECT_EQ(digest(engine.state()),
              run_to(start, {.time = 1}, {cpu(), {.kind = EngineKind::argmin, .tuning = {}}}).digest);
    return engine.profile().epochs;
  };
  const std::int64_t at_rest = epochs_with(0, 0);
  EXPECT_LT(epochs_with(100, 0), 3 * at_rest);
  EXPECT_LT(epochs_with(0, 100), 3 * at_rest);
}

TEST(Limits, MemoryIsLinearForADropASheetAndARodInAnEmptyBox) {
  for (const std::array<int, 3> shape : {std::array{16, 16, 16}, {64, 1, 64}, {2, 1024, 2}}) {
    System system;
    system.box.length = {5000, 5000, 5000};
    Random random(1, 0, 0);
    for (int site = 0; site < shape[0] * shape[1] * shape[2]; ++site) {
      const std::array<int, 3> cell{site % shape[0], site / shape[0] % shape[1], site / shape[0] / shape[1]};
      system.position.push_back(1.1 * Vec3{1.0 * cell[0], 1.0 * cell[1], 1.0 * cell[2]});
      system.velocity.push_back({random.normal(), random.normal(), random.normal()});
    }
    system.radius.resize(system.size(), 0.5);
    system.mass.resize(system.size(), 1);
    const State start = begin_stage(system, {}, 1, 0);
    const Stop stop{.time = 0.1};
    const Ending expected = run_to(start, stop, {cpu(), {.kind = EngineKind::argmin, .tuning = {}}});
    // Nor can a displacement limit that is far too long make the lists hold every pair.
    for (const double leash : {0.0, 30.0}) {
      const Rig rig{cpu(), {.tuning = {.leash = leash}}};
      expect_same_bits(run_to(start, stop, rig), expected);
      EXPECT_LT(rig.device->peak_bytes(), 1.5 * engine_bytes(system.size(), {}, {}));
    }
  }
}

TEST(Limits, ListsThatWouldBeTooLongShrinkInABoxThatIsSmallForItsLargestSpheres) {
  const oracle::Scenario scenario = oracle::large_mixtures()[0];
  const State start = scenario.start();
  Engine engine(start, cpu(), {.tuning = {.leash = 30, .cover = 0.4}});
  // A pause comes every tenth of a second, so an engine that is stuck fails here and does not hang.
  for (int pauses = 0; engine.advance(scenario.stop) == Outcome::paused; ++pauses) ASSERT_LT(pauses, 300);
  EXPECT_EQ(digest(engine.state()), run_to(start, scenario.stop, {cpu(), {}}).digest);
}

TEST(HostMemory, IsTheLeastThatTheMachineAndTheControlGroupsLeave) {
  const TemporaryFolder root;
  const auto write = [&](const std::filesystem::path& name, const char* text) {
    std::filesystem::create_directories(root / name.parent_path());
    root.write(name, text);
  };
  write("proc/meminfo", "MemTotal:  9000 kB\nMemAvailable:    8000 kB\n");
  write("proc/self/cgroup", "4:memory:/slurm/job\n2:cpu:/other\n0::/job/step\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  EXPECT_EQ(carom::cpu::available_memory(root.path()), 8'192'000);

  write("sys/fs/cgroup/job/memory.max", "5000000\n");
  write("sys/fs/cgroup/job/memory.current", "3000000\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 1\ninactive_file 400000\nactive_file 100000\n");
  EXPECT_EQ(carom::cpu::available_memory(root.path()), 2'500'000);

  write("sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes", "1000000\n");
  write("sys/fs/cgroup/memory/slurm/job/memory.usage_in_bytes", "300000\n");
  EXPECT_EQ(carom::cpu::available_memory(root.path()), 700'000);
}

TEST(HostCores, AControlGroupsProcessorTimeLimitsTheCores) {
  const TemporaryFolder root;
  std::filesystem::create_directories(root / "proc/self");
  for (const char* group : {"job/step", "cpu/box"})
    std::filesystem::create_directories(root / "sys/fs/cgroup" / group);
  root.write("proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/box\n0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/cpu/box/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu/box/cpu.cfs_period_us", "100000\n");
  EXPECT_GT(carom::cpu::core_quota(root.path()), 1'000'000);
  root.write("sys/fs/cgroup/job/cpu.max", "350000 100000\n");
  EXPECT_EQ(carom::cpu::core_quota(root.path()), 4);
  root.write("sys/fs/cgroup/cpu/box/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(carom::cpu::core_quota(root.path()), 2);
}

}  // namespace
}  // namespace carom::testing
