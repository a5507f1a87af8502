#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <span>

#include "carom/errors.hpp"
#include "carom/simulation.hpp"
#include "io/result_reader.hpp"
#include "support/folder.hpp"

namespace carom::testing {

/// Every kind of stage state and of output: growth, kicks, walls, frames, a log and measurements.
inline constexpr const char* busy_config = R"(
system = { particles = 60, packing_fraction = 0.2, boundary = ["periodic", "periodic", "wall"] }
species = [{ name = "A", number_fraction = 0.5 }, { name = "B", number_fraction = 0.5, diameter = 0.8, mass = 2 }]
[[stage]]
name = "squeeze"
compress = { packing_fraction = 0.35, rate = 0.02 }
frames = { every = 2 }
[[stage]]
name = "shake"
collisions = 3000
restitution = 0.9
gravity = [0, 0, -0.2]
thermostat = { temperature = 1.5, kick_rate = 0.5 }
collision_log = true
measure.density_profile = { every = 0.3 }
[[stage]]
name = "fly"
time = 30
frames = { every = 0.7 }
collision_log = true
measure.rdf = { every = 0.5 }
measure.msd = {}
)";

inline bool same_bits(const Table& a, const Table& b) {
  return std::ranges::equal(a.columns, b.columns, [](const Column& x, const Column& y) {
    return x.name == y.name &&
           std::ranges::equal(std::as_bytes(std::span(x.values)), std::as_bytes(std::span(y.values)));
  });
}

inline bool same_bits(const System& a, const System& b) {
  return a.box == b.box && a.position == b.position && a.wraps == b.wraps && a.velocity == b.velocity &&
         a.radius == b.radius && a.mass == b.mass && a.species == b.species &&
         a.interactions == b.interactions && a.spin == b.spin && a.swings == b.swings &&
         a.obstacles == b.obstacles;
}

/// kT about the centre of mass, from the differences between all pairs of velocities.
inline double thermal_temperature(const System& system) {
  double sum = 0, mass = 0;
  for (std::size_t i = 0; i < system.size(); ++i) {
    mass += system.mass[i];
    for (std::size_t j = 0; j < i; ++j) {
      const Vec3 relative = system.velocity[i] - system.velocity[j];
      sum += system.mass[i] * system.mass[j] * dot(relative, relative);
    }
  }
  return sum / mass / (system.box.dimensions * static_cast<double>(system.size() - 1));
}

/// As JSON, without what depends on the machine.
inline std::string reproducible_part(Summary summary) {
  summary.engine = summary.device = "";
  for (StageSummary& stage : summary.stages) {
    stage.seconds = stage.collisions_per_second = stage.events_per_second = 0;
  }
  return to_json(summary);
}

/// The digest and every frame, bit for bit.
inline void expect_same_trajectory(const std::filesystem::path& path,
                                   const std::filesystem::path& expected_path) {
  const ResultReader result(path);
  const ResultReader expected(expected_path);
  ASSERT_TRUE(expected.summary().finished);
  ASSERT_EQ(result.summary().digest, expected.summary().digest);
  ASSERT_EQ(result.frame_count(), expected.frame_count());
  for (std::size_t frame = 0; frame < result.frame_count(); ++frame) {
    ASSERT_TRUE(same_bits(result.frame(frame).system, expected.frame(frame).system)) << "frame " << frame;
  }
}

/// Those, the averages, and every table and logged event.
inline void expect_same_result(const std::filesystem::path& path,
                               const std::filesystem::path& expected_path) {
  expect_same_trajectory(path, expected_path);
  const ResultReader result(path);
  const ResultReader expected(expected_path);
  ASSERT_EQ(reproducible_part(result.summary()), reproducible_part(expected.summary()));
  EXPECT_TRUE(same_bits(result.observables(), expected.observables()));
  for (const StageSummary& stage : expected.summary().stages) {
    ASSERT_EQ(result.measurement_names(stage.name), expected.measurement_names(stage.name));
    for (const std::string& name : expected.measurement_names(stage.name)) {
      EXPECT_TRUE(same_bits(result.measurement(stage.name, name), expected.measurement(stage.name, name)))
          << name;
    }
    ASSERT_EQ(result.event_count(stage.name), expected.event_count(stage.name));
    if (const auto count = expected.event_count(stage.name)) {
      const auto events = result.events(stage.name, 0, *count);
      const auto expected_events = expected.events(stage.name, 0, *count);
      EXPECT_TRUE(std::ranges::equal(events, expected_events, [](const EventRecord& a, const EventRecord& b) {
        return a.time == b.time && a.first == b.first && a.second == b.second && a.passage == b.passage &&
               a.first_velocity == b.first_velocity && a.second_velocity == b.second_velocity;
      }));
    }
  }
}

/// Runs configs through the library, on one thread, in a folder of the test's own.
class RunFixture : public ::testing::Test {
 protected:
  RunFixture() {
    options.output = output;
    options.device = {.name = "cpu", .threads = 1};
    options.log = [this](LogLevel level, const std::string& message) {
      if (level == LogLevel::warning) warnings += message + "\n";
    };
  }

  Summary run(const std::string& text, const std::vector<std::string>& overrides = {}) {
    return simulate(parse_config({text, folder / "config.toml", overrides}), options);
  }

  /// The same in another file, which it returns.
  std::filesystem::path run_aside(const std::string& text, const std::vector<std::string>& overrides = {}) {
    const RunOptions aside{.output = folder / "aside.h5md",
                           .if_exists = IfExists::overwrite,
                           .engine = {},
                           .device = {.name = "cpu", .threads = 1},
                           .log = {},
                           .progress = {}};
    simulate(parse_config({text, folder / "config.toml", overrides}), aside);
    return aside.output;
  }

  TemporaryFolder folder;
  const std::filesystem::path output = folder / "run.h5md";
  RunOptions options;
  std::string warnings;
};

}  // namespace carom::testing
