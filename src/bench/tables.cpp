#include "bench/benchmark.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "simulation/needs.hpp"

#include "engine/cpu/vector_instructions.hpp"

namespace carom::bench {
namespace {

using Json = nlohmann::ordered_json;

bool is_rounds(const Benchmark& benchmark) { return benchmark.engine.kind == EngineKind::rounds; }

std::string setting_of(const Benchmark& benchmark) {
  if (is_rounds(benchmark)) return "rounds";
  const int steps = benchmark.engine.steps_per_launch;
  if (steps == 0) return "argmin, batched";
  return steps == 1 ? "argmin, 1 step a launch" : fmt::format("argmin, {} steps a launch", steps);
}

double ratio(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

double searches_per_collision(const Benchmark& benchmark) {
  return ratio(benchmark.timed.profile.searches, benchmark.collisions());
}
double searches_per_event(const Benchmark& benchmark) {
  return ratio(benchmark.timed.profile.searches, benchmark.pair_events());
}
double undone_share(const Benchmark& benchmark) {
  const std::int64_t undone = benchmark.timed.profile.undone;
  return ratio(undone, undone + benchmark.median.progress.counts.events());
}

std::string phase_table(const Benchmark& benchmark) {
  std::string text =
      fmt::format("  {:<16}{:>10}{:>9}{:>12}{:>12}\n", "phase", "seconds", "share", "calls", "us a call");
  for (const Profile::Phase& phase : benchmark.timed.profile.phases) {
    text += fmt::format("  {:<16}{:>10.4f}{:>8.1f}%", phase.name, phase.seconds,
                        100 * phase.seconds / benchmark.timed.seconds);
    if (phase.calls > 0)
      text +=
          fmt::format("{:>12}{:>12.2f}", phase.calls, 1e6 * phase.seconds / static_cast<double>(phase.calls));
    text += '\n';
  }
  return text + fmt::format("  {:<16}{:>10.4f}{:>8.1f}%\n", "wall time", benchmark.timed.seconds, 100.0);
}

Json json_of(const Benchmark& benchmark) {
  const Profile& profile = benchmark.timed.profile;
  const auto [to_device, to_host] = benchmark.median.transfers;
  const double rate = benchmark.rate(benchmark.median);
  const double event_rate = benchmark.event_rate(benchmark.median);
  Json json{{"particles", benchmark.particles},
            {"dimensions", benchmark.dimensions},
            {"engine", is_rounds(benchmark) ? "rounds" : "argmin"},
            {"device", benchmark.device},
            {"digest", benchmark.median.digest},
            {"stages", Json::array({{{"name", benchmark.stage},
                                     {"time", benchmark.median.progress.time},
                                     {"collisions", benchmark.collisions()},
                                     {"step_events", benchmark.step_events()},
                                     {"seconds", benchmark.median.seconds},
                                     {"collisions_per_second", rate},
                                     {"events_per_second", event_rate}}})},
            {"hardware", benchmark.hardware},
            {"threads", benchmark.threads},
            {"vector_instructions", benchmark.device == "cpu" ? Json(cpu::vector_instructions()) : Json()},
            {"version", CAROM_VERSION},
            {"collisions_per_second", rate},
            {"events_per_second", event_rate},
            {"spread", benchmark.spread()},
            {"repeat_seconds", benchmark.seconds},
            {"instrumented_seconds", benchmark.timed.seconds},
            {"instrumented_collisions_per_second", benchmark.rate(benchmark.timed)},
            {"instrumented_events_per_second", benchmark.event_rate(benchmark.timed)},
            {"waiting_seconds", profile.waiting_seconds},
            {"phases", Json::array()},
            {"transfers",
             {{"count", to_device.count + to_host.count},
              {"bytes", to_device.bytes + to_host.bytes},
              {"to_device", {{"count", to_device.count}, {"bytes", to_device.bytes}}},
              {"to_host", {{"count", to_host.count}, {"bytes", to_host.bytes}}}}},
            {"peak_memory_bytes", benchmark.median.peak_bytes}};
  for (const Profile::Phase& phase : profile.phases) {
    json["phases"].push_back({{"name", phase.name}, {"calls", phase.calls}, {"seconds", phase.seconds}});
  }
  if (is_rounds(benchmark)) {
    json.update({{"epochs", profile.epochs},
                 {"rounds", profile.rounds},
                 {"searches_per_collision", searches_per_collision(benchmark)},
                 {"searches_per_event", searches_per_event(benchmark)},
                 {"undone_share", undone_share(benchmark)}});
  } else {
    json.update({{"steps_per_launch", benchmark.engine.steps_per_launch},
                 {"steps", profile.steps},
                 {"launches", profile.launches}});
  }
  return json;
}

}  // namespace

std::string to_text(const Benchmark& benchmark) {
  const Profile& profile = benchmark.timed.profile;
  const auto [to_device, to_host] = benchmark.median.transfers;
  const auto row = [](const char* name, const std::string& value) {
    return fmt::format("  {:<21}{}\n", name, value);
  };
  const auto traffic = [](Transfers::Direction way) {
    return fmt::format("{}, of {} bytes in all", way.count, way.bytes);
  };
  const auto peak = static_cast<double>(benchmark.median.peak_bytes);
  const double rate = benchmark.event_rate(benchmark.median);
  const bool has_steps = benchmark.step_events() > 0;

  std::string text = fmt::format("{} particles, {}, {} collisions{}\n\n{}\n", benchmark.particles,
                                 setting_of(benchmark), benchmark.collisions(),
                                 has_steps ? fmt::format(" and {} step events", benchmark.step_events()) : "",
                                 phase_table(benchmark));
  text += row(has_steps ? "events a second" : "collisions a second",
              fmt::format("{:.3g} ({:.3g} us each); median of {}, spread {:.1f}%", rate, 1e6 / rate,
                          benchmark.seconds.size(), 100 * benchmark.spread()));
  text += row("with timers on",
              fmt::format("{:.3g}, in the run that the table shows", benchmark.event_rate(benchmark.timed)));
  if (is_rounds(benchmark)) {
    text += row("rounds", fmt::format("{} in {} epochs; {:.2f} searches {}, {:.1f}% of events undone",
                                      profile.rounds, profile.epochs, searches_per_event(benchmark),
                                      has_steps ? "an event" : "a collision", 100 * undone_share(benchmark)));
  } else {
    text += row("steps", fmt::format("{} in {} launches", profile.steps, profile.launches));
  }
  text += row("host waiting", fmt::format("{:.4f} s, while the phases ran", profile.waiting_seconds));
  text += row("transfers to device", traffic(to_device));
  text += row("transfers to host", traffic(to_host));
  text += row("peak memory", fmt::format("{}, {:.0f} bytes a particle", size_text(peak),
                                         peak / static_cast<double>(benchmark.particles)));
  text +=
      row("hardware",
          fmt::format("{} ({}{}{})", benchmark.hardware, benchmark.device,
                      benchmark.device == "cpu" ? fmt::format(" with {}", cpu::vector_instructions()) : "",
                      benchmark.threads > 1 ? fmt::format(", up to {} threads", benchmark.threads) : ""));
  return text + row("digest", benchmark.median.digest);
}

std::string to_text(const std::vector<Benchmark>& benchmarks) {
  std::string text;
  std::string comparison = fmt::format("{:>9}  {:<28}{:<8}{:>14}{:>10}{:>8}\n", "particles", "engine",
                                       "device", "collisions/s", "us each", "spread");
  for (const Benchmark& benchmark : benchmarks) {
    const double rate = benchmark.rate(benchmark.median);
    text += to_text(benchmark) + '\n';
    comparison +=
        fmt::format("{:>9}  {:<28}{:<8}{:>14.3g}{:>10.3g}{:>7.1f}%\n", benchmark.particles,
                    setting_of(benchmark), benchmark.device, rate, 1e6 / rate, 100 * benchmark.spread());
  }
  return text + comparison;
}

std::string to_json(const Benchmark& benchmark) { return json_of(benchmark).dump(2) + '\n'; }

std::string to_json(const std::vector<Benchmark>& benchmarks) {
  Json all = Json::array();
  for (const Benchmark& benchmark : benchmarks) all.push_back(json_of(benchmark));
  return Json{{"version", CAROM_VERSION}, {"benchmarks", all}}.dump(2) + '\n';
}

}  // namespace carom::bench
