#include "cli/summary_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "carom/errors.hpp"
#include "cli/console.hpp"
#include "report/stage_lead.hpp"

namespace carom::cli {
namespace {

/// With as many digits as the error supports.
std::string estimate_text(const Estimate& estimate) {
  if (!estimate.error) return fmt::format("{:.6g} (no error bar)", estimate.mean);
  return report::with_error(estimate.mean, *estimate.error);
}

constexpr report::NumberStyle terminal_style{estimate_text,
                                             [](std::int64_t value) { return std::to_string(value); }};

std::string rows_text(const std::vector<report::SummaryRow>& rows) {
  std::string text;
  for (const report::SummaryRow& row : rows) text += text_row(row.name, row.value);
  return text;
}

std::string stage_text(const StageSummary& stage, const report::StageRows& rows) {
  std::string text = fmt::format("\nStage {}{}\n", stage.name, stage.finished ? "" : " (unfinished)");
  text += rows_text(rows.leading);
  for (const std::string& warning : rows.warnings) text += text_row("warning", warning);
  return text + (rows.leading.empty() ? "" : "\n") + rows_text(rows.others);
}

std::vector<std::vector<Table>> curves_by_stage(const Summary& summary, const std::filesystem::path& result) {
  std::vector<std::vector<Table>> curves(summary.stages.size());
  if (curves.empty()) return curves;
  try {
    const ResultReader reader(result);
    for (std::size_t index = 0; index < curves.size(); ++index)
      curves[index] = report::curves_of(reader, summary.stages[index].name);
  } catch (const InputError& error) {
    // A damaged table is no reason to withhold the summary.
    log(LogLevel::warning, error.what());
  }
  return curves;
}

}  // namespace

std::string text_row(const std::string& name, const std::string& value) {
  return fmt::format("  {:<22} {}\n", name, value);
}

std::string measured_text(const StageSummary& stage) {
  return rows_text(report::measured_rows(stage, terminal_style));
}

std::string summary_text(const Summary& summary, const Config& config, const std::filesystem::path& result) {
  std::string text = fmt::format("{} particles in {}D, seed {}, engine {} on {}\n", summary.particles,
                                 summary.dimensions, summary.seed, summary.engine, summary.device);
  const std::vector<std::vector<Table>> curves = curves_by_stage(summary, result);
  for (std::size_t index = 0; index < summary.stages.size(); ++index) {
    const StageSummary& stage = summary.stages[index];
    text += stage_text(stage, report::stage_rows(config, index, stage, curves[index], terminal_style));
  }
  return text + (summary.finished ? "\nDigest " + summary.digest + "\n" : "\nThe run is unfinished\n");
}

}  // namespace carom::cli
