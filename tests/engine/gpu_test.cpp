#include "support/gpu.hpp"

#include <thread>

#include "engine/trial.hpp"

namespace carom::testing {
namespace {

/// One block, a cluster, a grid, or a kernel for each phase.
constexpr std::array launch_shapes{1, 4, 40, -1};

Rig any_launch_shape(Random& random) {
  Rig rig{gpu(), {.tuning = any_tuning(random)}};
  rig.options.tuning.blocks = one_of(random, {0, 1, 4, 12, 17, -1});
  return rig;
}

Rig argmin_on_gpu(int steps_per_launch) {
  return {gpu(), {.kind = EngineKind::argmin, .steps_per_launch = steps_per_launch, .tuning = {}}};
}

/// A small system leaves the GPU nearly idle, so the seeds run side by side.
void expect_oracle_trajectories_at_once(const std::string& scenario, int seeds, const RigMaker& make_rig) {
  std::vector<std::jthread> threads;
  threads.reserve(seeds);
  for (int seed = 0; seed < seeds; ++seed)
    threads.emplace_back(expect_oracle_trajectories, scenario, seed, 1, make_rig);
}

using GpuAgainstOracle = ScenarioTest;

TEST_P(GpuAgainstOracle, Rounds) {
  CAROM_NEEDS_GPU();
  expect_oracle_trajectories_at_once(GetParam(), 16, any_launch_shape);
}

TEST_P(GpuAgainstOracle, RoundsSharingTheGpu) {
  CAROM_NEEDS_GPU();
  expect_oracle_trajectories_at_once(GetParam(), 8, [](Random& random) {
    return Rig{gpu(true), {.tuning = any_tuning(random)}};
  });
}

TEST_P(GpuAgainstOracle, WaypointsOnASharedGpu) {
  CAROM_NEEDS_GPU();
  const oracle::Scenario scenario = oracle::make_scenario(GetParam(), 1);
  expect_waypoints_like_stops(scenario.start(), scenario.stop, {gpu(true), {}});
}

TEST_P(GpuAgainstOracle, ArgminInOneBlock) {
  CAROM_NEEDS_GPU();
  expect_oracle_trajectories_at_once(GetParam(), 6, [](Random& random) {
    return argmin_on_gpu(one_of(random, {0, 7}));
  });
}

TEST_P(GpuAgainstOracle, ArgminWithACopyAStep) {
  CAROM_NEEDS_GPU();
  expect_oracle_trajectories_at_once(GetParam(), 4, [](Random& /*random*/) { return argmin_on_gpu(1); });
}

TEST_P(GpuAgainstOracle, ArgminFromAGraph) {
  CAROM_NEEDS_GPU();
  expect_oracle_trajectories_at_once(GetParam(), 4, [](Random& /*random*/) {
    Rig rig = argmin_on_gpu(16);
    rig.options.tuning.blocks = -1;
    return rig;
  });
}

INSTANTIATE_TEST_SUITE_P(Gpu, GpuAgainstOracle, all_scenarios(), scenario_name);

TEST(GpuAgainstCpu, EveryLaunchShapeAt32000Spheres) {
  CAROM_NEEDS_GPU();
  const State start = fluid(20);
  const Stop stop{.collisions = 1'000'000};
  const Ending expected = run_to(start, stop, {cpu(0), {}});
  expect_same_bits(run_to(start, stop, {gpu(), {}}), expected);
  expect_same_bits(run_to(start, stop, {gpu(true), {}}), expected);
  for (const int blocks : launch_shapes)
    expect_same_bits(run_to(start, stop, {gpu(), {.tuning = {.blocks = blocks}}}), expected);
}

TEST(GpuAgainstCpu, RunsThatShareTheGpuMayFitItsSharedMemoryOrNot) {
  CAROM_NEEDS_GPU();
  std::vector<std::jthread> threads;
  for (const int cells : {2, 4, 5, 6, 7, 8, 9}) {
    threads.emplace_back([cells] {
      const Stop stop{.collisions = 50'000};
      expect_same_bits(run_to(fluid(cells), stop, {gpu(true), {}}), run_to(fluid(cells), stop, {cpu(), {}}));
    });
  }
}

TEST(GpuAgainstCpu, ACrowdOfRunsChangesShapeAsItThinsOut) {
  CAROM_NEEDS_GPU();
  const Stop stop{.collisions = 200'000};
  for (const int cells : {4, 6, 8}) {
    const State start = fluid(cells);
    const Ending expected = run_to(start, stop, {cpu(), {}});
    std::vector<std::jthread> threads;
    threads.reserve(300);
    for (int run = 0; run < 300; ++run)
      threads.emplace_back([&] { expect_same_bits(run_to(start, stop, {gpu(true), {}}), expected); });
  }
}

/// With as many blocks as its particles need, a run that shares the GPU stays in a cluster's shared memory.
Rig in_a_cluster(const State& start) {
  return {gpu(true), {.tuning = {.blocks = static_cast<int>(start.flights.size() / 1000) + 1}}};
}

Physics kicked() {
  Physics physics;
  physics.kicks = {.rate = 5, .temperature = 1};
  return physics;
}

TEST(GpuAgainstCpu, RunsInAClustersSharedMemory) {
  CAROM_NEEDS_GPU();
  const Stop stop{.collisions = 400'000};
  // The last block of 2,048 spheres has none.
  for (const int cells : {8, 10, 12}) {
    for (const State& start : {fluid(cells), fluid(cells, kicked())})
      expect_same_bits(run_to(start, stop, in_a_cluster(start)), run_to(start, stop, {cpu(0), {}}));
    for (const Rig& rig : {Rig{gpu(true), {}}, in_a_cluster(fluid(cells))})
      expect_waypoints_like_stops(fluid(cells), {.collisions = 30'000}, rig);
  }
}

// A claim that can never fire changes no trajectory. It only keeps an epoch going to its last round.
TEST(GpuRounds, NoEpochStallsWithAKernelForEachPhase) {
  CAROM_NEEDS_GPU();
  Physics physics;
  physics.restitution = 0.99;
  physics.restitution_speed = 1;
  physics.contact_time = 1e-6;
  Engine engine(fluid(30, physics), gpu(), {.tuning = {.blocks = -1}});
  engine.run({.collisions = 3'000'000});
  EXPECT_LT(engine.profile().rounds, 100 * engine.profile().epochs);
}

TEST(GpuTransfers, CopiesOfAnyLengthAndPlaceOnASharedGpu) {
  CAROM_NEEDS_GPU();
  const Rig rig{gpu(true), {}};
  run_to(fluid(2), {.collisions = 1}, rig);
  Buffer<std::uint8_t> buffer(*rig.device, 400'000);
  std::vector<std::uint8_t> expected(buffer.size());
  Random random(1, 0, 0);
  for (const auto& [first, length] :
       {std::pair{0, 32'768}, {16, 70'000}, {4, 1004}, {3, 32'769}, {7, 1}, {0, 300'000}}) {
    const std::span part = std::span(expected).subspan(first, length);
    std::ranges::generate(part, [&] { return static_cast<std::uint8_t>(256 * random.uniform()); });
    rig.device->upload(buffer.data() + first, part.data(), part.size());
    EXPECT_EQ(buffer.download(first + length + 5),
              std::vector(expected.begin(), expected.begin() + first + length + 5));
  }
}

TEST(GpuTransfers, UploadsThatWaitOnASharedGpuKeepTheirOrder) {
  CAROM_NEEDS_GPU();
  const Rig rig{gpu(true), {}};
  run_to(fluid(2), {.collisions = 1}, rig);
  Buffer<int> buffer(*rig.device, 40'000);
  std::vector<int> expected(buffer.size());
  Random random(2, 0, 0);
  for (int turn = 1; turn <= 120; ++turn) {
    // They overlap, and some outnumber or overfill what one trip takes.
    const auto first = static_cast<int>(100 * random.uniform());
    const std::vector part(turn % 29 == 0 ? 30'000 : 1 + static_cast<int>(200 * random.uniform()), turn);
    rig.device->upload(buffer.data() + first, part.data(), part.size() * sizeof(int));
    std::ranges::copy(part, expected.begin() + first);
    if (turn == 50) {
      buffer.zero();
      std::ranges::fill(expected, 0);
    }
    if (turn % 17 != 0) continue;
    std::vector<int> seen(expected.size(), -1);
    std::vector<Copy> copies;
    const std::size_t length = turn % 2 == 0 ? 100 : 20'000;
    for (std::size_t at = 0; at < seen.size(); at += length)
      copies.push_back({seen.data() + at, buffer.data() + at, length * sizeof(int)});
    rig.device->download(copies);
    ASSERT_TRUE(seen == expected) << turn;
  }
}

TEST(GpuAgainstCpu, EveryLaunchShapeOnLargeMixtures) {
  CAROM_NEEDS_GPU();
  const Stop stop{.collisions = 100'000};
  for (const oracle::Scenario& scenario : oracle::large_mixtures()) {
    const State start = scenario.start();
    const Ending expected = run_to(start, stop, {cpu(), {}});
    expect_same_bits(run_to(start, stop, {gpu(true), {}}), expected);
    expect_same_bits(run_to(start, stop, in_a_cluster(start)), expected);
    for (const int blocks : launch_shapes)
      expect_same_bits(run_to(start, stop, {gpu(), {.tuning = {.blocks = blocks}}}), expected);
  }
}

TEST(GpuAgainstCpu, AMillionSpheres) {
  CAROM_NEEDS_GPU();
  const State start = fluid(63);
  const Stop stop{.time = 1.1};
  const Ending ending = run_to(start, stop, {gpu(), {}});
  EXPECT_GT(ending.progress.laps, 0);
  expect_same_bits(ending, run_to(start, stop, {cpu(0), {}}));
}

TEST(GpuAgainstCpu, ArgminAtEverySize) {
  CAROM_NEEDS_GPU();
  for (const int cells : {4, 7, 10, 20}) {
    const State start = fluid(cells);
    const Stop stop{.collisions = 5000};
    const Ending expected = run_to(start, stop, {cpu(), {}});
    for (const int steps : {0, 1}) expect_same_bits(run_to(start, stop, argmin_on_gpu(steps)), expected);
  }
}

/// The transfers that 1,000 more steps of one call add.
Transfers::Direction cost_of_1000_steps(int steps_per_launch) {
  const auto transfers_for = [&](std::int64_t collisions) {
    const Rig rig = argmin_on_gpu(steps_per_launch);
    Engine engine(fluid(10), rig.device, rig.options);
    engine.run({.collisions = collisions});
    EXPECT_EQ(engine.profile().steps, collisions);
    return rig.device->transfers();
  };
  const Transfers few = transfers_for(1000);
  const Transfers many = transfers_for(2000);
  EXPECT_EQ(many.to_device.count, few.to_device.count);
  return {many.to_host.count - few.to_host.count, many.to_host.bytes - few.to_host.bytes};
}

TEST(GpuTransfers, OneScalarCrossesAStep) {
  CAROM_NEEDS_GPU();
  const Transfers::Direction cost = cost_of_1000_steps(1);
  EXPECT_EQ(cost.count, 1000);
  EXPECT_EQ(cost.bytes, 1000 * sizeof(double));
}

TEST(GpuTransfers, NothingCrossesInsideABatch) {
  CAROM_NEEDS_GPU();
  EXPECT_EQ(cost_of_1000_steps(250).count, 4);
}

TEST(GpuMemory, WhatOneRunFreesAnotherCanHave) {
  CAROM_NEEDS_GPU();
  const std::shared_ptr<Device> first = gpu();
  const std::size_t before = first->free_bytes();
  { const Buffer<std::byte> large(*first, before / 4); }
  EXPECT_GT(gpu()->free_bytes(), before - before / 8);
}

// Every kernel once, in runs short enough for compute-sanitizer.

void expect_the_cpus_short_runs(const Rig& rig, bool stops_by_count) {
  for (const auto& [start, collisions] : {std::pair{fluid(4), 40},
                                          {oracle::make_scenario("everything", 1).start(), 2},
                                          {oracle::make_scenario("driven_chains", 1).start(), 1}}) {
    Stop stop{.collisions = collisions};
    // Finding a count takes a hundred passes over the log, which racecheck cannot afford on many blocks.
    if (!stops_by_count) stop = {.time = run_to(start, stop, {cpu(), {}}).progress.time};
    expect_same_bits(run_to(start, stop, rig), run_to(start, stop, {cpu(), {}}));
  }
}

using GpuSanitizedShape = ::testing::TestWithParam<int>;

TEST_P(GpuSanitizedShape, Rounds) {
  CAROM_NEEDS_GPU();
  const Tuning tuning{.blocks = GetParam(), .cover = 0.2};
  // Without records the fluid takes the plain model.
  for (const bool records : {false, true})
    expect_the_cpus_short_runs({gpu(), {.record_events = records, .tuning = tuning}}, GetParam() < 0);
}

INSTANTIATE_TEST_SUITE_P(GpuSanitized, GpuSanitizedShape, ::testing::Values(1, 2, 17, -1));

TEST(GpuSanitized, RoundsSharingTheGpu) {
  CAROM_NEEDS_GPU();
  // 2,048 spheres do not fit into a block's shared memory.
  const State start = fluid(8);
  const Stop stop{.time = run_to(start, {.collisions = 40}, {cpu(), {}}).progress.time};
  for (const Rig& rig : {Rig{gpu(true), {}}, in_a_cluster(start)})
    expect_same_bits(run_to(start, stop, rig), run_to(start, stop, {cpu(), {}}));
}

TEST(GpuSanitized, RoundsInSharedMemory) {
  CAROM_NEEDS_GPU();
  expect_the_cpus_short_runs({gpu(true), {}}, true);
  expect_waypoints_like_stops(fluid(3), {.collisions = 100}, {gpu(true), {}});
}

TEST(GpuSanitized, Swaps) {
  CAROM_NEEDS_GPU();
  State start = oracle::make_scenario("swaps", 1).start();
  start.physics.swaps = {run_to(start, {.collisions = 2}, {cpu(), {}}).progress.time, 2};
  const Stop stop{.time = 1.5 * start.physics.swaps.every};
  const Ending expected = run_to(start, stop, {cpu(), {}});
  EXPECT_GT(expected.progress.swaps.attempts, 0);
  for (const bool shared : {false, true}) expect_same_bits(run_to(start, stop, {gpu(shared), {}}), expected);
}

TEST(GpuSanitized, ArgminInOneBlock) {
  CAROM_NEEDS_GPU();
  expect_the_cpus_short_runs(argmin_on_gpu(0), true);
}

TEST(GpuSanitized, ArgminWithACopyAStep) {
  CAROM_NEEDS_GPU();
  expect_the_cpus_short_runs(argmin_on_gpu(1), true);
}

}  // namespace
}  // namespace carom::testing
