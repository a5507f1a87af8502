#include "cli/summary_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace carom::cli {
namespace {

/// With as many digits as the error supports.
std::string estimate_text(const Estimate& estimate) {
  if (!estimate.error) return fmt::format("{:.6g} (no error bar)", estimate.mean);
  const double error = *estimate.error;
  const auto decade = [](double value) { return std::floor(std::log10(std::abs(value))); };
  const double digits = error > 0 ? decade(estimate.mean) - decade(error) + 2 : 10;
  return fmt::format("{:.{}g} +- {:.2g}", estimate.mean, static_cast<int>(std::clamp(digits, 1.0, 10.0)),
                     error);
}

std::string stage_text(const StageSummary& stage) {
  std::string text = fmt::format("\nStage {}{}\n", stage.name, stage.finished ? "" : " (unfinished)");
  const auto number = [&](const char* name, std::optional<double> value, int digits = 6) {
    if (value) text += text_row(name, fmt::format("{:.{}g}", *value, digits));
  };
  const auto estimate = [&](const std::string& name, const std::optional<Estimate>& value) {
    if (value) text += text_row(name, estimate_text(*value));
  };
  number("time", stage.time, 10);
  text += text_row("collisions", fmt::format("{} in {:.2f} s, {:.3g} a second", stage.collisions,
                                             stage.seconds, stage.collisions_per_second));
  if (stage.step_events > 0) {
    text += text_row("step events", std::to_string(stage.step_events));
    number("events a second", stage.events_per_second, 3);
  }
  if (stage.wall_hits > 0) text += text_row("wall hits", std::to_string(stage.wall_hits));
  if (stage.kicks > 0) text += text_row("thermostat kicks", std::to_string(stage.kicks));
  number("packing fraction", stage.packing_fraction, 12);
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
  number("final temperature", stage.final_temperature);
  estimate("pair energy", stage.pair_energy);
  estimate("rotational temperature", stage.rotational_temperature);
  number("final rotational kT", stage.final_rotational_temperature);
  text += measured_text(stage);
  number("swap acceptance", stage.swap_acceptance, 4);
  number("stop met at time", stage.stop_time, 10);
  number("energy put in", stage.energy_put_in);
  number("energy dissipated", stage.energy_dissipated);
  number("mean free time", stage.mean_free_time);
  number("contact time", stage.contact_time);
  if (const auto& jamming = stage.jamming) {
    text += text_row("contacts", std::to_string(jamming->contacts));
    number("mean contact number", jamming->mean_contact_number);
    text += text_row("rattlers", std::to_string(jamming->rattlers));
  }
  number("energy change", stage.energy_change, 3);
  number("worst overlap", stage.worst_overlap, 3);
  for (const std::string& warning : stage.warnings) text += text_row("warning", warning);
  return text;
}

}  // namespace

std::string text_row(const std::string& name, const std::string& value) {
  return fmt::format("  {:<22} {}\n", name, value);
}

std::string measured_text(const StageSummary& stage) {
  std::string text;
  for (const auto& [name, value] : stage.measured) text += text_row(name, estimate_text(value));
  for (const auto& [name, value] : stage.chemical_potentials)
    text += text_row("chemical_potential " + name, estimate_text(value));
  return text;
}

std::string summary_text(const Summary& summary) {
  std::string text = fmt::format("{} particles in {}D, seed {}, engine {} on {}\n", summary.particles,
                                 summary.dimensions, summary.seed, summary.engine, summary.device);
  for (const StageSummary& stage : summary.stages) text += stage_text(stage);
  return text + (summary.finished ? "\nDigest " + summary.digest + "\n" : "\nThe run is unfinished\n");
}

}  // namespace carom::cli
