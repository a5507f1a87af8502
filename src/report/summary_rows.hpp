#pragma once

// A stage's results as rows of text, for the terminal and for a page.

#include "carom/summary.hpp"

namespace carom::report {

struct SummaryRow {
  std::string name;
  std::string value;
  /// The value's name in a sweep's tables.
  std::string key{};
};

/// What the terminal and a page write differently.
struct NumberStyle {
  std::string (*estimate)(const Estimate&);
  std::string (*count)(std::int64_t);
};

/// For the terminal: "1.85 +- 0.14".
std::string with_error(double mean, double error);

/// All but the warnings.
std::vector<SummaryRow> summary_rows(const StageSummary& stage, const NumberStyle& style);

/// Those of them that the stage's `measure` key asked for.
std::vector<SummaryRow> measured_rows(const StageSummary& stage, const NumberStyle& style);

}  // namespace carom::report
