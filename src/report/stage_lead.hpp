#pragma once

// What the terminal and a page show first of a run's stage.

#include <span>

#include "io/leading.hpp"
#include "io/result_reader.hpp"
#include "report/summary_rows.hpp"

namespace carom::report {

Config config_of(const ResultReader& reader);

/// The tables of a stage's measurements that are curves.
std::vector<Table> curves_of(const ResultReader& reader, const std::string& stage);

/// A curve in a few words. One over time is "3.2 at time 100", and any other "0 to 0.93, highest at z = 3.5",
/// with each of its coordinates. Empty if it has no known value.
std::string gist(std::span<const Column> coordinates, std::span<const Estimate> y, const NumberStyle& style);

struct StageRows {
  /// The measurements' values, the gists of their curves, and what other keys ask for; or else the usual
  /// values. A gist has no key.
  std::vector<SummaryRow> leading;
  std::vector<SummaryRow> others;
  /// Those that are worth showing.
  std::vector<std::string> warnings;
};

StageRows stage_rows(const Config& config, std::size_t index, const StageSummary& summary,
                     const std::vector<Table>& curves, const NumberStyle& style);

}  // namespace carom::report
