#include "report/summary_rows.hpp"

#include <fmt/format.h>
#include <cmath>

namespace carom::report {

std::vector<SummaryRow> measured_rows(const StageSummary& stage, const NumberStyle& style) {
  std::vector<SummaryRow> rows;
  rows.reserve(stage.measured.size() + stage.chemical_potentials.size());
  for (const auto& [name, value] : stage.measured) rows.push_back({name, style.estimate(value)});
  for (const auto& [name, value] : stage.chemical_potentials)
    rows.push_back({"chemical_potential " + name, style.estimate(value)});
  return rows;
}

std::vector<SummaryRow> summary_rows(const StageSummary& stage, const NumberStyle& style) {
  std::vector<SummaryRow> rows;
  const auto number = [&](const char* name, std::optional<double> value, int digits = 6) {
    if (value && !std::isnan(*value)) rows.push_back({name, fmt::format("{:.{}g}", *value, digits)});
  };
  const auto estimate = [&](const std::string& name, const std::optional<Estimate>& value) {
    if (value) rows.push_back({name, style.estimate(*value)});
  };
  const auto count = [&](const char* name, std::int64_t value) {
    rows.push_back({name, style.count(value)});
  };

  number("time", stage.time, 10);
  rows.push_back({"collisions", fmt::format("{} in {:.2f} s, {:.3g} a second", style.count(stage.collisions),
                                            stage.seconds, stage.collisions_per_second)});
  if (stage.step_events > 0) {
    count("step events", stage.step_events);
    number("events a second", stage.events_per_second, 3);
  }
  if (stage.wall_hits > 0) count("wall hits", stage.wall_hits);
  if (stage.kicks > 0) count("thermostat kicks", stage.kicks);
  number("packing fraction", stage.packing_fraction, 12);
  if (stage.open_packing_fraction != stage.packing_fraction)
    number("open packing fraction", stage.open_packing_fraction, 4);
  estimate("mean packing fraction", stage.mean_packing_fraction);
  estimate("Z", stage.compressibility);
  number("final Z", stage.final_compressibility, 4);
  estimate("pressure", stage.pressure);
  for (const auto& [name, value] : stage.pressure_tensor) {
    if (name.front() == name.back() || (name == "xy" && stage.measured.contains("viscosity")))
      estimate("pressure " + name, value);
  }
  for (const auto& [name, value] : stage.wall_pressure) estimate("wall pressure " + name, value);
  for (const auto& [name, value] : stage.force) {
    if (value.mean != 0) estimate("force " + name, value);
  }
  estimate("temperature", stage.temperature);
  estimate("kinetic energy", stage.kinetic_energy);
  number("final temperature", stage.final_temperature);
  estimate("pair energy", stage.pair_energy);
  estimate("rotational temperature", stage.rotational_temperature);
  number("final rotational kT", stage.final_rotational_temperature);
  for (SummaryRow& row : measured_rows(stage, style)) rows.push_back(std::move(row));
  number("swap acceptance", stage.swap_acceptance, 4);
  number("stop met at time", stage.stop_time, 10);
  number("energy put in", stage.energy_put_in);
  number("energy dissipated", stage.energy_dissipated);
  number("mean free time", stage.mean_free_time);
  number("contact time", stage.contact_time);
  if (const auto& jamming = stage.jamming) {
    count("contacts", jamming->contacts);
    number("mean contact number", jamming->mean_contact_number);
    count("rattlers", jamming->rattlers);
  }
  number("energy change", stage.energy_change, 3);
  number("worst overlap", stage.worst_overlap, 3);
  return rows;
}

}  // namespace carom::report
