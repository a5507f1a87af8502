// Steps and bonds in results and checkpoints, and among the particles that a caller gives.

#include <sstream>

#include "io/sample_checkpoint.hpp"
#include "io/table_csv.hpp"
#include "simulation/results.hpp"

namespace carom::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr const char* sticky_chains = R"(
system = { particles = 48, packing_fraction = 0.1 }
species = [{ name = "A" }, { name = "B", diameter = 0.8, mass = 2, count = 28 }]
chain = [{ count = 10, sequence = ["A", "A", "B", "B"], bond = [0.85, 1.1] }]
pair = [{ steps = [[1.3, -1]] }, { species = ["A", "B"], core = 0.9, steps = [[1.1, 0.5], [1.4, -0.5]] }]
[[stage]]
name = "grow"
compress = { packing_fraction = 0.13, rate = 0.02, by = "diameters" }
frames = { every = 1 }
[[stage]]
name = "squeeze"
compress = { packing_fraction = 0.16, rate = 0.02 }
frames = { every = 1 }
[[stage]]
name = "fly"
time = 8
frames = { every = 1 }
collision_log = true
)";

using StoredRules = RunFixture;

TEST_F(StoredRules, ARunContinuesBitForBitFromAnyStop) {
  options.if_exists = IfExists::resume;
  std::atomic<bool> stop;
  int returns = 0;
  options.stop = &stop;
  options.progress = [&](const RunProgress& progress) { stop = progress.time > 0 && ++returns % 7 == 0; };
  int stops = 0;
  for (; stop = false, !run(sticky_chains).finished; ++stops)
    options.engine.kind = stops % 2 == 0 ? EngineKind::argmin : EngineKind::rounds;
  EXPECT_GE(stops, 6);
  expect_same_result(output, run_aside(sticky_chains));
}

TEST_F(StoredRules, EveryFrameIsACompleteStart) {
  run(sticky_chains);
  const ResultReader result(output);
  const Table observables = result.observables();
  const auto column = [&](const std::string& name) {
    return std::ranges::find(observables.columns, name, &Column::name)->values;
  };
  options.output.clear();
  for (std::size_t index = 0; index < result.frame_count(); ++index) {
    const Config config =
        parse_config({"system = { file = 'run.h5md', frame = " + std::to_string(index) + " }",
                      folder / "next.toml",
                      {},
                      false});
    warnings.clear();
    const System system = Simulation(config, options).system();
    EXPECT_EQ(warnings, "");
    ASSERT_EQ(system.interactions.bonds.size(), 30U);
    EXPECT_NEAR(system.interactions.bonds[0].longest, 1.1 * 2 * system.radius[0], 1e-12) << index;
    double energy = 0;
    for (const PairEnergy own : begin_stage(system, {}, 0, 0).pair_energies) energy += own.value;
    EXPECT_LT(energy, 0);
    EXPECT_EQ(energy, column("potential_energy")[index]) << index;
  }
  EXPECT_GT(result.frame(result.frame_count() - 1).system.radius[0], 0.54);
}

TEST_F(StoredRules, TheLogTellsCollisionsFromEventsAtSteps) {
  const StageSummary stage = run(sticky_chains).stages.back();
  const ResultReader result(output);
  std::map<Passage, std::int64_t> counts;
  for (const EventRecord& event : result.events("fly", 0, result.event_count("fly").value()))
    ++counts[event.passage];
  EXPECT_EQ(counts.size(), 4U);
  EXPECT_EQ(counts[Passage::collision], stage.collisions);
  std::ostringstream csv;
  write_events_csv(csv, result, "fly");
  EXPECT_THAT(csv.str(), ::testing::AllOf(HasSubstr("second_vz,passage\n"), HasSubstr(",outwards\n")));
}

TEST_F(StoredRules, ImpossibleOnesInACheckpointAreRefused) {
  run(sticky_chains);
  const Checkpoint sound = read_checkpoint(CheckpointFiles(output).latest);
  const std::vector<std::function<void(State&)>> damages{
      [](State& state) { state.interactions.bonds[3].second = 48; },
      [](State& state) { state.interactions.bonds[3] = state.interactions.bonds[4]; },
      [](State& state) { state.interactions.bonds[3].longest = std::nan(""); },
      [](State& state) { state.interactions.pairs[1].second = 2; },
      [](State& state) { state.interactions.pairs[1].steps[1].distance = 1; },
      [](State& state) { state.interactions.pairs.clear(); },
      [](State& state) { state.interactions.captures->back().step = 2; },
      [](State& state) { state.interactions.captures->back().second = 48; },
      [](State& state) { std::ranges::reverse(*state.interactions.captures); },
      [](State& state) { state.species.clear(); },
      [](State& state) { state.species[0] = 7; },
      [](State& state) { state.pair_energies[0].value = never; }};
  for (const auto& damage : damages) {
    Checkpoint checkpoint = sound;
    damage(checkpoint.state);
    EXPECT_THAT([&] { decode_checkpoint(encoded(checkpoint), "file"); },
                ThrowsMessage<std::runtime_error>(HasSubstr("impossible")));
  }
}

TEST_F(StoredRules, AReplacedSystemIsCheckedWithItsOwnCoresAndBonds) {
  Simulation simulation(parse_config({sticky_chains, folder / "config.toml", {}}), options);
  simulation.run("time = 1");
  const System before = simulation.system();
  ASSERT_TRUE(before.interactions.captures);
  const std::vector<std::pair<std::function<void(System&)>, const char*>> cases{
      {[](System& system) { system.interactions.bonds[0].longest = 0.851; }, "outside its limits"},
      {[](System& system) { system.interactions.bonds[0].second = 99; }, "a bond joins 0 and 99"},
      {[](System& system) { system.interactions.pairs = {{.core = 1.9}}; }, "overlap by"},
      {[](System& system) { system.interactions.pairs[0].steps[0].distance = 9; }, "range"},
      {[](System& system) { system.interactions.pairs[0].steps[0].energy = 1; },
       "fixes the pair potentials"}};
  for (const auto& one : cases) {
    System system = before;
    one.first(system);
    EXPECT_THAT([&] { simulation.set_system(system); }, ThrowsMessage<InputError>(HasSubstr(one.second)));
    EXPECT_TRUE(same_bits(simulation.system(), before));
  }
  System changed = before;
  changed.velocity[0] = {};
  simulation.set_system(changed);
  EXPECT_EQ(simulation.system().interactions, before.interactions);
  changed.radius[47] /= 2;
  simulation.set_system(changed);
  EXPECT_EQ(simulation.system().interactions.captures, std::nullopt);
}

}  // namespace
}  // namespace carom::testing
