// Every stage ends, or stops with its cause.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "simulation/results.hpp"

namespace carom::testing {
namespace {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

using Endings = RunFixture;

TEST_F(Endings, AFewParticlesJamInABox) {
  EXPECT_THAT(
      [&] {
        run(R"(
      system = { particles = 8, packing_fraction = 0.05, boundary = ["wall", "wall", "wall"] }
      stage = [{ compress = { packing_fraction = 0.7 } }])");
      },
      ThrowsMessage<RunError>(
          AllOf(HasSubstr("jammed at packing fraction 0.52359"), HasSubstr("target 0.7"))));
}

TEST_F(Endings, ALongCoolingStopsWithItsCause) {
  EXPECT_THAT(
      [&] {
        run(R"(
      system = { particles = 256, packing_fraction = 0.05 }
      stage = [{ collisions_per_particle = 1000, restitution = 0.7 }])");
      },
      ThrowsMessage<RunError>(HasSubstr("have cooled")));
  const ResultReader result(output);
  EXPECT_NEAR(result.summary().stages.at(0).final_temperature / thermal_temperature(result.frame(0).system),
              1, 1e-9);
}

TEST_F(Endings, AVeryHotWallRuns) {
  const Summary summary = run(R"(
      system = { particles = 20, packing_fraction = 0.2, boundary = ["periodic", "periodic", "wall"] }
      stage = [{ collisions = 3000, wall_temperature = { z_low = 1e30 } }])");
  EXPECT_EQ(summary.stages.at(0).collisions, 3000);
  EXPECT_NEAR(std::log10(summary.stages.at(0).final_temperature), 30, 0.5);
  // The gas is cold in every block but the last.
  EXPECT_FALSE(summary.stages.at(0).temperature.value().error);
}

TEST_F(Endings, APackingThatIsNotRigidSaysSo) {
  const std::string config = R"(
      system = { particles = 100, packing_fraction = 0.3 }
      stage = [{ compress = { until_Z = 1e13, rate = 0.002 } }, { collisions_per_particle = 200 }])";
  const Summary summary = run(config);
  EXPECT_EQ(summary.stages[0].jamming.value().contacts, 0);
  EXPECT_THAT(warnings, ContainsRegex("not rigid: it has 0 contacts, and the isostatic count .* is 298"));
  EXPECT_NEAR(summary.stages[1].temperature.value().mean, 1, 1e-6);
}

TEST_F(Endings, AStageThatWouldTakeAgesSaysSo) {
  std::atomic<bool> stop = false;
  options.stop = &stop;
  options.progress = [&](const RunProgress& progress) { stop = progress.collisions > 100'000; };
  EXPECT_FALSE(run("system = { particles = 8, packing_fraction = 0.3 }\nstage = [{ time = 1e15 }]").finished);
  EXPECT_THAT(warnings, HasSubstr("may never finish"));
}

TEST_F(Endings, ARigidPackingDoesNot) {
  const Summary summary = run(R"(
      system = { particles = 32, packing_fraction = 0.7, start = "fcc" }
      stage = [{ compress = { until_Z = 1e8, rate = 0.01 } }])");
  EXPECT_EQ(summary.stages[0].jamming.value().contacts, 6 * 32);
  EXPECT_EQ(warnings, "");
}

/// Configs of up to ten particles, whose stages are short in their own units.
class TinyConfigs {
 public:
  explicit TinyConfigs(int seed) : random_(seed) {
    text_ = fmt::format("seed = {}\n", seed);
    add_system();
    for (int count = pick({1, 2}); count > 0; --count) add_stage();
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  bool one_in(unsigned count) { return random_() % count == 0; }
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_ += fmt::format(format, std::forward<Values>(values)...) + '\n';
  }

  void add_system() {
    dimensions_ = pick({2, 3});
    if (one_in(3)) {
      length_ = pick({1e-20, 1e-6, 1e9, 1e20});
      mass_ = pick({1e-20, 1.0, 1e20});
      energy_ = pick({1e-20, 1.0, 1e20});
    }
    std::vector<double> box;
    std::vector<std::string> boundary;
    const int narrow = pick({0, 0, 1, dimensions_ - 1});
    for (int axis = 0; axis < dimensions_; ++axis) {
      box.push_back(length_ * (axis < narrow ? pick({1.001, 1.3, 2.1}) : pick({4.0, 5.0, 8.0})));
      boundary.emplace_back(one_in(3) ? "'wall'" : "'periodic'");
    }
    last_is_walled_ = boundary.back() == "'wall'";
    const int particles = pick({1, 1, 2, 2, 3, 4, 5, 7, 10});
    line("[system]\nparticles = {}\nbox = [{}]", particles, fmt::join(box, ", "));
    line("boundary = [{}]\ntemperature = {}", fmt::join(boundary, ", "), one_in(8) ? 0 : energy_);
    line("[[species]]\ndiameter = {}\nmass = {}\ncount = 1", length_, mass_);
    if (particles == 1) return;
    const double ratio = pick({1.0, 1.0, 0.3});
    line("[[species]]\ndiameter = {}\nmass = {}\ncount = {}", ratio * length_, ratio * mass_, particles - 1);
  }

  void add_stage() {
    const double time = length_ * std::sqrt(mass_ / energy_);
    line("[[stage]]");
    // Once jammed, any time is too long.
    const int end = may_be_jammed_ ? pick({1, 2, 3}) : pick({0, 0, 1, 1, 2, 3});
    may_be_jammed_ = end >= 2;
    if (end == 0) line("time = {}", pick({1e-9, 1.0, 20.0}) * time);
    if (end == 1) line("collisions = {}", pick({1, 30, 300}));
    if (end == 2) line("compress = {{ packing_fraction = {}, rate = 0.05 }}", pick({0.3, 0.95}));
    if (end == 3) line("compress = {{ until_Z = {}, rate = 0.05, by = 'diameters' }}", pick({1e3, 1e30}));
    if (one_in(3)) line("restitution = {}", pick({0.0, 0.5, 0.99}));
    // An endless fall shortens the laps, so a long one costs as the square of its time.
    if (one_in(4) && (last_is_walled_ || end == 0)) {
      line("gravity = [0, {}{}]", dimensions_ == 3 ? "0, " : "",
           -pick({0.1, 10.0}) * energy_ / mass_ / length_);
    }
    if (one_in(5)) line("thermostat = {{ temperature = {}, kick_rate = {} }}", energy_, 0.5 / time);
    if (last_is_walled_ && one_in(3)) {
      line("wall_temperature.{}_low = {}", dimensions_ == 3 ? 'z' : 'y', pick({1e-3, 1e3}) * energy_);
    }
  }

  std::mt19937 random_;
  std::string text_;
  int dimensions_ = 3;
  bool last_is_walled_ = false;
  bool may_be_jammed_ = false;
  double length_ = 1, mass_ = 1, energy_ = 1;
};

void expect_finite(const StageSummary& stage) {
  std::vector<double> values{stage.time, stage.packing_fraction, stage.final_temperature,
                             stage.collisions_per_second};
  for (const auto& value : {stage.mean_free_time, stage.energy_change, stage.worst_overlap,
                            stage.contact_time, stage.final_compressibility}) {
    values.push_back(value.value_or(0));
  }
  std::vector<std::optional<Estimate>> estimates{stage.temperature, stage.pressure, stage.compressibility};
  for (const auto& [name, value] : stage.pressure_tensor) estimates.emplace_back(value);
  for (const auto& [name, value] : stage.wall_pressure) estimates.emplace_back(value);
  for (const auto& value : estimates) {
    if (value) values.insert(values.end(), {value->mean, value->error.value_or(0)});
  }
  EXPECT_THAT(values, ::testing::Each(::testing::Truly([](double value) { return std::isfinite(value); })));
  EXPECT_GE(stage.final_temperature, 0);
  EXPECT_GE(stage.temperature.value_or(Estimate{}).mean, 0);
  EXPECT_LT(stage.worst_overlap.value(), 1e-6);
}

TEST(TinySystems, EndOrStopWithACause) {
  const auto setting = [](const char* name, int otherwise) {
    const char* given = std::getenv(name);
    return given != nullptr ? std::atoi(given) : otherwise;
  };
  const int first = setting("CAROM_TINY_FIRST", 0);
  const int count = setting("CAROM_TINY_COUNT", 100);
  int finished = 0, stopped = 0;
  for (int seed = first; seed < first + count; ++seed) {
    const std::string text = TinyConfigs(seed).text();
    SCOPED_TRACE(text);
    RunOptions options;
    options.device = {.name = "cpu", .threads = 1};
    RunProgress last;
    // A count of laps bounds the work on any machine.
    int laps = 0;
    options.engine.on_lap_end = [&] {
      if (++laps > 20'000) throw std::logic_error("it does not end");
    };
    options.progress = [&](const RunProgress& now) {
      EXPECT_TRUE(now.stage != last.stage || now.time >= last.time) << now.time << " after " << last.time;
      last = now;
    };
    std::optional<Simulation> simulation;
    try {
      simulation.emplace(parse_config({text, "tiny", {}}), options);
    } catch (const InputError&) {
      continue;
    }
    try {
      while (simulation->has_next_stage()) simulation->run();
      ++finished;
    } catch (const RunError& error) {
      EXPECT_THAT(error.what(), AnyOf(HasSubstr("jammed"), HasSubstr("no room to grow"),
                                      HasSubstr("cannot compress"), HasSubstr("no longer collide"),
                                      HasSubstr("nothing to collide with"), HasSubstr("double precision")));
      ++stopped;
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what() << ", at time " << last.time << " after " << last.collisions
                    << " collisions";
      continue;
    }
    for (const StageSummary& stage : simulation->summary().stages) expect_finite(stage);
  }
  EXPECT_GE(finished, count / 3);
  EXPECT_GE(stopped, count / 10);
}

}  // namespace
}  // namespace carom::testing
