// A program written against the released headers. It must go on compiling as it stands.

#include <carom/config.hpp>
#include <carom/device.hpp>
#include <carom/engine.hpp>
#include <carom/errors.hpp>
#include <carom/measure/measurements.hpp>
#include <carom/simulation.hpp>
#include <carom/state.hpp>
#include <carom/summary.hpp>
#include <carom/system.hpp>

#include "release/pins.hpp"

namespace {

using carom::testing::expect_pinned;
using carom::testing::hex;

/// Without `wraps` and `species`, which are optional.
carom::System grid() {
  carom::System system;
  system.box = {3, {6, 6, 6}, {false, false, true}};
  for (int site = 0; site < 64; ++site) {
    const std::array<int, 3> cell{site % 4, site / 4 % 4, site / 16};
    system.position.push_back(1.5 * carom::Vec3{cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5});
    system.velocity.push_back(0.1 * carom::Vec3{site % 7 - 3.0, site % 11 - 5.0, site % 13 - 6.0});
    system.radius.push_back(site % 3 == 0 ? 0.6 : 0.4);
    system.mass.push_back(1 + site % 2);
  }
  return system;
}

TEST(ReleasedClient, RunsStagesOnEitherEngine) {
  for (const carom::EngineKind kind : {carom::EngineKind::rounds, carom::EngineKind::argmin}) {
    const std::shared_ptr<carom::Device> device = carom::open_device({"cpu", 1, false}, 64);
    const carom::EngineOptions options{kind, 0, true, true, carom::Tuning{0, 0, 0, 0, 0, 0}};
    carom::System system = grid();
    const carom::Physics driven{{0, 0, -1}, 0.9, 1e-3, 0.2, 1.5, {0, 0, 0, 0, 2, 0}, 0.001, 0};
    EXPECT_GT(carom::engine_bytes(system.size(), driven, options), 0);

    carom::Engine engine(carom::begin_stage(system, driven, 5, 0), device, options);
    ASSERT_EQ(engine.run(carom::Stop{4, 1'000'000, carom::never}), carom::Outcome::time_reached);
    const std::vector<carom::EventRecord> events = engine.take_events();
    EXPECT_EQ(events.size(), engine.progress().counts.events());
    EXPECT_FALSE(engine.profile().phases.empty());
    const carom::Totals totals = engine.totals();
    EXPECT_GT(carom::trace(totals.integrals.virial), 0);
    EXPECT_GT(totals.kinetic_energy, 0);

    const carom::State got = engine.state();
    const carom::State state{got.box,     got.physics, got.seed,  got.stream, got.progress,
                             got.flights, got.timers,  got.wraps, got.bodies};
    expect_pinned("client/driven", hex(carom::digest(state)));
    const carom::Snapshot snapshot = engine.snapshot();
    carom::Vec3 first;
    snapshot.device->download(&first, snapshot.position, sizeof first);
    carom::end_stage(state, system);
    EXPECT_NEAR(carom::norm(first - carom::unwrap(system.box, system.position[0], system.wraps[0])), 0,
                1e-12);
    EXPECT_EQ(system.radius[0], 0.6 * engine.scale());

    engine = carom::Engine(carom::begin_stage(system, {}, 5, 1), device, options);
    while (engine.advance({.collisions = 2000}) == carom::Outcome::paused) {
    }
    expect_pinned("client/plain", hex(carom::digest(engine.state())));
  }
}

TEST(ReleasedClient, Measures) {
  const carom::Config config = carom::parse_config(
      {"[system]\nparticles = 64\npacking_fraction = 0.2\n[[stage]]\ntime = 2\nmeasure.rdf = {}\n", "c", {}});
  EXPECT_EQ(carom::with_overrides(config, {"seed=3"}).seed, 3);
  EXPECT_THROW(carom::with_overrides(config, {"sead=3"}), carom::InputError);
  carom::System system = grid();
  system.box.walled = {};
  system.species.resize(system.size());
  system.species_names = {"A"};
  carom::check_measurements(config, 0, system);
  const std::shared_ptr<carom::Device> device = carom::open_device({"cpu"}, system.size());
  carom::Engine engine(carom::begin_stage(system, {}, 1, 0), device);
  carom::Measurements measurements(config.stages[0], system, device);
  for (int sample = 0; sample < 3; ++sample) {
    engine.run({.time = measurements.next_time()});
    measurements.sample(engine);
  }
  measurements.restore(measurements.save());
  const std::vector<carom::Table> tables = measurements.tables();
  ASSERT_EQ(tables.size(), 1);
  EXPECT_EQ(tables[0].samples, 3);
  EXPECT_GT(tables[0].rows(), 0);
  EXPECT_TRUE(measurements.scalars().empty());
  EXPECT_FALSE(carom::blocking_error(std::vector<double>(carom::fewest_blocks - 1)));
  EXPECT_FALSE(carom::is_drifting(std::vector<double>(64, 1.0)));
}

}  // namespace
