// What one stage or run passes on to the next.

#include <fmt/format.h>

#include <numbers>
#include "simulation/results.hpp"

namespace carom::testing {
namespace {

class Handover : public RunFixture {
 protected:
  Handover() { options.if_exists = IfExists::overwrite; }

  Simulation simulation_of(const std::string& system) {
    return Simulation(parse_config({system, folder / "config.toml", {}, false}), options);
  }

  static std::string shaking(double time, double amplitude = 0.5) {
    return fmt::format("time = {}\nwall.y_low.vibration = {{ amplitude = {}, frequency = 1 }}\n", time,
                       amplitude);
  }

  const std::string cell = "system = { particles = 40, box = [20, 20], boundary = ['periodic', 'wall'] }\n";
};

double furthest_apart(const System& a, const System& b) {
  double furthest = 0;
  for (std::size_t id = 0; id < a.size(); ++id)
    furthest = std::max(furthest, norm(a.position[id] - b.position[id]));
  return furthest;
}

TEST_F(Handover, AVibrationGoesOnAcrossStagesAndFromAnyFrameOfAResult) {
  const std::filesystem::path whole = run_aside(cell + "[[stage]]\nframes.every = 0.3\n" + shaking(2));
  const System expected = ResultReader(whole).frame(7).system;
  {
    Simulation pieces = simulation_of(cell);
    for (const double time : {0.25, 0.25, 0.1, 0.7, 0.7}) pieces.run(shaking(time));
    EXPECT_NEAR(pieces.system().box.length.y, 20, 1e-12);
    EXPECT_LT(furthest_apart(pieces.system(), expected), 1e-9);
  }
  std::filesystem::copy(output, folder / "pieces.h5md");
  for (const auto& [file, frame, left] : {std::tuple{"aside.h5md", 1, 1.7}, {"pieces.h5md", 2, 1.4}}) {
    Simulation rest = simulation_of(fmt::format("system = {{ file = '{}', frame = {} }}", file, frame));
    rest.run(shaking(left));
    EXPECT_LT(furthest_apart(rest.system(), expected), 1e-9) << file;
  }
}

TEST_F(Handover, AWallKeepsItsRestPositionThroughAPauseAndANewAmplitude) {
  Simulation simulation = simulation_of(cell);
  simulation.run(shaking(0.25));
  simulation.run("time = 1");
  EXPECT_NEAR(simulation.system().box.length.y, 19.5, 1e-12);
  simulation.run(shaking(0.05, 0.5));
  // It is on its way down.
  const double height = 20 - simulation.system().box.length.y;
  simulation.run(shaking(std::asin(height) / (2 * std::numbers::pi), 1));
  EXPECT_NEAR(simulation.system().box.length.y, 20, 1e-12);
}

TEST_F(Handover, AChainOfRunsDiffusesAsOneRunDoes) {
  const std::string stage = "\nstage = [{ time = 2, thermostat = { temperature = 1, kick_rate = 1 } }]";
  for (const std::string velocities : {"keep", "draw"}) {
    run("system = { particles = 200, packing_fraction = 0.01 }\nstage = [{ time = 1 }]");
    std::vector<Vec3> way(200);
    for (int link = 0; link < 20; ++link) {
      std::filesystem::copy(output, folder / "last.h5md", std::filesystem::copy_options::overwrite_existing);
      Simulation simulation =
          simulation_of("system = { file = 'last.h5md', velocities = '" + velocities + "' }" + stage);
      const System before = simulation.system();
      simulation.run();
      const System& after = simulation.system();
      for (std::size_t id = 0; id < 200; ++id)
        way[id] = way[id] + unwrap(after.box, after.position[id], after.wraps[id]) -
                  unwrap(before.box, before.position[id], before.wraps[id]);
    }
    double squared = 0;
    for (const Vec3 one : way) squared += dot(one, one) / 200;
    // 6 (t - 1 + exp(-t)) for an ideal gas: over the whole time, or over each link if velocities are drawn
    // anew. Collisions take a tenth off that, and the same noise in every link would give over 2,000.
    EXPECT_NEAR(squared / (velocities == "keep" ? 6 * 39 : 20 * 6 * 1.135), 0.9, 0.2) << velocities;
  }
}

TEST_F(Handover, StagesShorterThanABarostatsWindowSampleTheIsobaricEnsemble) {
  options.output.clear();
  Simulation simulation = simulation_of("system = { particles = 108, number_density = 0.5 }");
  simulation.run("time = 10\nbarostat.pressure = 1.6347");
  constexpr int stages = 12000;
  double first = 0;
  double second = 0;
  for (int stage = 0; stage < stages; ++stage) {
    simulation.run("time = 0.1\nbarostat.pressure = 1.6347");
    const double volume = simulation.system().box.volume() / 108;
    first += volume / stages;
    second += volume * volume / stages;
  }
  // Both are from the equation of state.
  EXPECT_NEAR(1 / first, 0.5, 0.01 * 0.5);
  EXPECT_NEAR(108 * (second - first * first) / (first * first), 0.1313, 0.25 * 0.1313);
  EXPECT_THAT(warnings, ::testing::Not(::testing::HasSubstr("missed")));
}

TEST_F(Handover, ABarostatBeginsAnewAtAFarOtherPressureOrInAnotherBox) {
  options.output.clear();
  Simulation simulation = simulation_of("system = { particles = 108, number_density = 0.5 }");
  const auto moves_at_once = [](Simulation copy, double pressure) {
    const double volume = copy.system().box.volume();
    copy.run(fmt::format("time = 1e-3\nbarostat = {{ pressure = {}, response_time = 3 }}", pressure));
    return copy.system().box.volume() != volume;
  };
  simulation.run("time = 1.05\nbarostat = { pressure = 2, response_time = 3 }");
  EXPECT_TRUE(moves_at_once(simulation.copy(), 2.1));
  EXPECT_FALSE(moves_at_once(simulation.copy(), 200));

  System system = simulation.system();
  simulation.set_system(system);
  EXPECT_TRUE(moves_at_once(simulation.copy(), 2));
  system.box.length = 1.1 * system.box.length;
  for (Vec3& position : system.position) position = 1.1 * position;
  simulation.set_system(system);
  EXPECT_FALSE(moves_at_once(simulation.copy(), 2));
}

TEST_F(Handover, ABarostatGoesOnAfterAStageWithoutItAndFollowsANewPressureAtOnce) {
  options.output.clear();
  Simulation simulation = simulation_of("system = { particles = 108, packing_fraction = 0.2 }");
  for (int step = 0; step < 1000; ++step) {
    simulation.run("time = 0.01");
    simulation.run("time = 0.05\nbarostat.pressure = 4");
  }
  EXPECT_NEAR(simulation.summary().stages.back().packing_fraction, 0.367, 0.035);

  const auto volume_at = [&](double pressure) {
    Simulation copy = simulation.copy();
    copy.run(fmt::format("time = 1e-5\nbarostat.pressure = {}", pressure));
    return copy.system().box.volume();
  };
  simulation.run("time = 0.013\nbarostat.pressure = 4");
  EXPECT_LT(volume_at(4.4), volume_at(4));
  EXPECT_GT(volume_at(3.6), volume_at(4));
}

TEST_F(Handover, TheStiffnessOfAGasDoesNotBlowUpAPackingThatTakesItsPlace) {
  options.output.clear();
  Simulation simulation = simulation_of("system = { particles = 108, packing_fraction = 0.1 }");
  simulation.run("time = 20\nbarostat = { pressure = 0.3, response_time = 3 }");
  simulation.set_system(
      simulation_of("system = { start = 'fcc', cells = [3, 3, 3], packing_fraction = 0.73 }").system());
  EXPECT_GT(
      simulation.run("time = 0.2\nbarostat = { pressure = 0.3, response_time = 3 }").summary.packing_fraction,
      0.72);
}

const std::string unequal_spheres =
    "system = { particles = 60, packing_fraction = 0.3 }\n"
    "species = [{ name = 'A', number_fraction = 0.5 }, { name = 'B', number_fraction = 0.5, diameter = 0.9 "
    "}]\n";

TEST_F(Handover, StagesShorterThanTheTimeBetweenSwapsAddUpToIt) {
  Simulation simulation = simulation_of(unequal_spheres);
  std::string rounds;
  for (int stage = 0; stage < 8; ++stage)
    rounds += simulation.run("time = 0.3\nswap.every = 1").summary.swap_acceptance ? "x" : "-";
  EXPECT_EQ(rounds, "---x---x");
}

TEST_F(Handover, WindowsGoOnAlikeOnEveryEngineAndAfterAContinuation) {
  const auto stages = [](int count) {
    std::string text = unequal_spheres;
    for (int stage = 0; stage < count; ++stage) {
      // Each sits some stages out, so a checkpoint must keep what it left earlier.
      text += "[[stage]]\ntime = 0.07\n";
      if (stage % 4 != 2) text += "swap.every = 0.2\n";
      if (stage % 5 < 3) text += "barostat = { pressure = 3, response_time = 3 }\n";
    }
    return text;
  };
  const std::filesystem::path whole = run_aside(stages(9));
  options.engine.kind = EngineKind::argmin;
  run(stages(2));
  options.if_exists = IfExists::resume;
  for (int count = 3; count <= 9; ++count) run(stages(count));
  expect_same_result(output, whole);
}

}  // namespace
}  // namespace carom::testing
