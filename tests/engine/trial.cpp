#include "engine/trial.hpp"

#include <cstdlib>
#include <cstring>
#include <numeric>

namespace carom::testing {
namespace {

Ending ending_of(Engine& engine) {
  const State state = engine.state();
  return {digest(state), engine.progress(), engine.totals(), state.interactions.captures};
}

template <class T>
auto words_of(const T& value) {
  return std::bit_cast<std::array<std::uint64_t, sizeof(T) / 8>>(value);
}

void expect_same_events(const std::vector<EventRecord>& events, const std::vector<EventRecord>& expected) {
  ASSERT_EQ(events.size(), expected.size());
  for (std::size_t index = 0; index < events.size(); ++index) {
    const EventRecord& a = events[index];
    const EventRecord& b = expected[index];
    ASSERT_TRUE(a.time == b.time && a.first == b.first && a.second == b.second &&
                a.first_velocity == b.first_velocity && a.second_velocity == b.second_velocity &&
                a.passage == b.passage)
        << "event " << index << " is " << a.first << " with " << a.second << " at " << a.time << ", not "
        << b.first << " with " << b.second << " at " << b.time;
  }
}

/// Runs to the scenario's stop with interruptions. Some runs record their events, and those are checked too.
Ending interrupted_run(const oracle::Scenario& scenario, const oracle::Result& expected, Random& random,
                       const RigMaker& make_rig) {
  const bool records = random.uniform() < 0.3;
  const auto rig_for_events = [&] {
    Rig rig = make_rig(random);
    rig.options.record_events = records;
    return rig;
  };
  const auto engine_at = [&](const State& state) {
    const Rig rig = rig_for_events();
    return Engine(state, rig.device, rig.options);
  };
  std::vector<EventRecord> events;
  const auto collect = [&](Engine& engine) {
    const std::vector<EventRecord> taken = engine.take_events();
    events.insert(events.end(), taken.begin(), taken.end());
  };

  const Progress& last = expected.state.progress;
  const double duration = last.lap_start_time + (last.clock - last.lap_length);
  Engine engine = engine_at(scenario.start());
  double time = 0;
  for (int pause = one_of(random, {0, 1, 4}); pause > 0; --pause) {
    Stop early = scenario.stop;
    if (random.uniform() < 0.5) {
      time = std::max(time, engine.progress().time);
      time += (duration - time) * 0.5 * random.uniform();
      early.time = std::min(early.time, time);
    } else {
      early.collisions =
          std::min(early.collisions, engine.progress().counts.collisions + one_of(random, {1, 2, 7, 100}));
    }
    engine.run(early);
    engine.snapshot();
    collect(engine);
    if (const double lot = random.uniform(); lot < 0.3) {
      engine = engine_at(engine.state());
    } else if (lot < 0.6) {
      engine.restart(engine.state(), rig_for_events().options);
    }
  }
  EXPECT_EQ(engine.run(scenario.stop), expected.outcome);
  collect(engine);
  if (records) expect_same_events(events, expected.events);
  return ending_of(engine);
}

}  // namespace

std::shared_ptr<Device> cpu(int threads) { return open_device({"cpu", threads}, 0); }
std::shared_ptr<Device> gpu(bool shared) { return open_device({"cuda", 0, shared}, 0); }

Tuning any_tuning(Random& random) {
  return {one_of(random, {0.0, 0.0, 0.02, 1.0, 100.0}),
          one_of(random, {0.0, 0.0, 0.04, 0.3, 5.0}),
          one_of(random, {0.0, 0.0, 1.0, 2.5}),
          one_of<std::uint64_t>(random, {0, 1, 2, 3}),
          0,
          one_of(random, {0.0, 0.0, 0.1, 0.4, 1.0})};
}

void expect_oracle_trajectories(const std::string& scenario_name, int first_seed, int seeds,
                                const RigMaker& make_rig) {
  if (const char* factor = std::getenv("CAROM_SEED_FACTOR")) seeds *= std::stoi(factor);
  for (int seed = first_seed; seed < first_seed + seeds && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const oracle::Scenario scenario = oracle::make_scenario(scenario_name, seed);
    const oracle::Result expected = oracle::run(scenario.start(), scenario.stop);
    Random random(seed, 1U << 31, 1);
    const Ending ending = interrupted_run(scenario, expected, random, make_rig);
    EXPECT_EQ(ending.digest, digest(expected.state));
    EXPECT_EQ(ending.progress.clock, expected.state.progress.clock);
    EXPECT_EQ(ending.progress.laps, expected.state.progress.laps);
    EXPECT_EQ(ending.progress.counts, expected.state.progress.counts);
    EXPECT_EQ(ending.progress.swaps.attempts, expected.state.progress.swaps.attempts);
    EXPECT_EQ(ending.progress.swaps.accepted, expected.state.progress.swaps.accepted);
    EXPECT_EQ(ending.captures, expected.state.interactions.captures);
    // The oracle's sums are not exact, so the bits of the integrals are checked against a plain run.
    expect_same_bits(ending, run_to(scenario.start(), scenario.stop, {cpu(), {}}));
    const Integrals& integrals = ending.totals.integrals;
    const double wall_impulse = std::reduce(integrals.wall_impulse.begin(), integrals.wall_impulse.end());
    EXPECT_NEAR(trace(integrals.virial), expected.virial, 1e-9 * expected.absolute_virial);
    EXPECT_NEAR(integrals.pair_energy, expected.pair_energy_integral, 1e-9 * ending.progress.time);
    EXPECT_NEAR(wall_impulse, expected.wall_impulse, 1e-9 * expected.wall_impulse);
  }
}

Ending run_to(const State& start, const Stop& stop, const Rig& rig) {
  Engine engine(start, rig.device, rig.options);
  engine.run(stop);
  return ending_of(engine);
}

void expect_waypoints_like_stops(const State& start, const Stop& stop, const Rig& rig) {
  const Ending expected = run_to(start, stop, {cpu(), {}});
  std::vector<double> times(20);
  for (std::size_t k = 0; k < times.size(); ++k)
    times[k] = expected.progress.time * static_cast<double>(k + 1) / static_cast<double>(times.size() + 1);

  Engine stopping(start, cpu());
  Engine passing(start, rig.device, rig.options);
  std::size_t passed = 0;
  const auto compare = [&] {
    stopping.run({.time = times[passed++]});
    EXPECT_EQ(words_of(passing.progress()), words_of(stopping.progress()));
    EXPECT_EQ(words_of(passing.totals()), words_of(stopping.totals()));
  };
  for (Outcome outcome = Outcome::paused;
       outcome == Outcome::paused || (outcome == Outcome::idle && passed < times.size());)
    outcome = passing.advance(stop, {std::span(times).subspan(passed), compare});
  EXPECT_EQ(passed, times.size());
  if (passing.progress().time < expected.progress.time) passing.run(stop);
  expect_same_bits(ending_of(passing), expected);
}

void expect_same_bits(const Ending& a, const Ending& b) {
  EXPECT_EQ(a.digest, b.digest);
  EXPECT_TRUE(a.captures == b.captures);
  EXPECT_EQ(words_of(a.progress), words_of(b.progress));
  EXPECT_EQ(words_of(a.totals), words_of(b.totals));
}

}  // namespace carom::testing
