#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "report/pages.hpp"
#include "report/plot.hpp"

namespace carom::report {
namespace {

std::string setting_of(const Json& bench) {
  std::string name = fmt::format("{} on {}", bench.value("engine", "?"), bench.value("device", "?"));
  if (!bench.contains("steps_per_launch")) return name;
  const int steps = bench.at("steps_per_launch");
  if (steps == 0) return name + ", batched";
  return fmt::format("{}, {} step{} a launch", name, steps, steps == 1 ? "" : "s");
}

std::string rate_of(const Json& bench) {
  return fmt::format("{:.3g}", bench.at("collisions_per_second").get<double>());
}

Html one_benchmark(const Json& bench) {
  std::vector<Tile> figures{{"Collisions a second", rate_of(bench)},
                            {"Particles", count(bench.at("particles"))},
                            {"Engine", setting_of(bench)},
                            {"Hardware", bench.value("hardware", "unknown")}};
  if (const double rate = bench.value("events_per_second", 0.0);
      rate > bench.at("collisions_per_second").get<double>()) {
    figures.insert(figures.begin(), {"Events a second", fmt::format("{:.3g}", rate)});
  }
  if (bench.contains("transfers")) {
    const Json& transfers = bench.at("transfers");
    figures.push_back({"Transfers", fmt::format("{}, of {} bytes", count(transfers.at("count")),
                                                count(transfers.at("bytes")))});
  }

  double total = 0;
  for (const Json& phase : bench.at("phases")) total += phase.at("seconds").get<double>();
  std::vector<Bar> bars;
  std::vector<std::vector<std::string>> rows{{"phase", "seconds", "share", "calls", "µs a call"}};
  for (const Json& phase : bench.at("phases")) {
    const double seconds = phase.at("seconds");
    const std::int64_t calls = phase.at("calls");
    bars.push_back({phase.at("name"), total > 0 ? 100 * seconds / total : 0});
    rows.push_back({bars.back().name, fmt::format("{:.4f}", seconds),
                    fmt::format("{:.1f}%", bars.back().length), count(calls),
                    calls > 0 ? fmt::format("{:.2f}", 1e6 * seconds / static_cast<double>(calls)) : ""});
  }
  return tiles(figures) +
         element("div", bar_chart("Phases", "share of the time, %", bars) + table(rows), "plots");
}

Html ladder(const Json& benchmarks) {
  std::map<std::string, Series> by_setting;
  std::vector<std::vector<std::string>> rows{{"particles", "engine", "collisions a second"}};
  Html details;
  for (const Json& bench : benchmarks) {
    const std::string setting = setting_of(bench);
    by_setting.try_emplace(setting, Series{setting, Series::Style::points, {}})
        .first->second.samples.push_back({bench.at("particles"), bench.at("collisions_per_second")});
    rows.push_back({count(bench.at("particles")), setting, rate_of(bench)});
    details +=
        element("h2", fmt::format("{} particles, {}", rows.back().front(), setting)) + one_benchmark(bench);
  }
  Plot plot{"Collisions a second", "particles", {}, true, true};
  for (const auto& [setting, series] : by_setting) plot.series.push_back(series);
  return element("div", figure(plot) + table(rows), "plots") + details;
}

}  // namespace

Html bench_page(const std::string& title, const Json& bench) {
  const Html body = bench.contains("benchmarks") ? ladder(bench.at("benchmarks")) : one_benchmark(bench);
  return page("Carom benchmark", title, body, bench.value("version", ""));
}

}  // namespace carom::report
