// What a short stage costs: the same collisions in one stage, and in stages of ten a particle.
//
//     stage_cost [DEVICE [STAGES [PARTICLES]]]

#include <algorithm>
#include <carom/simulation.hpp>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <string>
#include <vector>

#include "engine/engine.hpp"

namespace {

struct Seconds {
  double wall = 0;
  /// Of the processor, which other programs disturb less.
  double own = 0;
};

template <class Work>
Seconds timed(Work work) {
  const auto wall = std::chrono::steady_clock::now();
  const std::clock_t own = std::clock();
  work();
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - wall).count(),
          static_cast<double>(std::clock() - own) / CLOCKS_PER_SEC};
}

void print_median(const char* name, std::vector<Seconds> samples, int stages) {
  const auto median = [&](double Seconds::*which) {
    std::ranges::sort(samples, {}, which);
    return 1e3 * samples[samples.size() / 2].*which / stages;
  };
  const double wall = median(&Seconds::wall);
  std::printf("%-44s %9.3f %9.3f\n", name, wall, median(&Seconds::own));
}

}  // namespace

int main(int count, char** words) try {
  carom::RunOptions options;
  options.device.name = count > 1 ? words[1] : "cpu";
  // One core, or a GPU with as many helping threads as a run takes by default.
  options.device.threads = options.device.name == "cpu" ? 1 : 0;
  const int stages = count > 2 ? std::stoi(words[2]) : 20;
  const std::string particles = count > 3 ? words[3] : "4000";
  const std::string system = "system = { packing_fraction = 0.45, particles = " + particles + " }";
  carom::Simulation simulation(
      carom::parse_config({.text = system, .path = "stage_cost", .overrides = {}, .needs_stages = false}),
      options);
  simulation.run("collisions_per_particle = 200");

  const auto repeat = [&](const std::string& keys) {
    for (int stage = 0; stage < stages; ++stage) simulation.run(keys);
  };
  const carom::State state = carom::begin_stage(simulation.system(), {}, 1, 0);
  carom::Engine engine(state, carom::open_device(options.device, state.flights.size()));
  engine.run({.time = 2});
  std::vector<Seconds> whole, pieces, empty, bare, assigned;
  for (int trial = 0; trial < 5; ++trial) {
    whole.push_back(
        timed([&] { simulation.run("collisions_per_particle = " + std::to_string(10 * stages)); }));
    pieces.push_back(timed([&] { repeat("collisions_per_particle = 10"); }));
    empty.push_back(timed([&] { repeat("time = 1e-9"); }));
    bare.push_back(timed([&] {
      for (int stage = 0; stage < stages; ++stage) {
        engine.restart(state);
        engine.totals();
        engine.run({.time = 1e-9});
        engine.state();
      }
    }));
    assigned.push_back(timed([&] {
      for (int stage = 0; stage < stages; ++stage) {
        carom::System edited = simulation.system();
        edited.radius[0] *= 1 - 1e-9;
        simulation.set_system(std::move(edited));
      }
    }));
  }
  std::printf("%s particles on %s; ms, median of 5\n%-44s %9s %9s\n", particles.c_str(),
              simulation.summary().device.c_str(), "", "wall", "processor");
  print_median("ten collisions a particle, in a long stage", whole, stages);
  print_median("ten collisions a particle, as a stage", pieces, stages);
  print_median("a stage too short for a collision", empty, stages);
  print_median("  of which the engine's", bare, stages);
  print_median("reading and replacing the particles", assigned, stages);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
