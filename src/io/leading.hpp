#pragma once

#include "carom/config.hpp"
#include "carom/measure/table.hpp"
#include "carom/summary.hpp"

// What a stage was asked for. The terminal, a sweep's table, the reports and the warnings all put that first.

namespace carom {

struct LeadingValue {
  /// As in a sweep's tables: "self_diffusion", "drift_velocity_probe_x".
  std::string name;
  /// Empty for a value that is no average.
  std::optional<Estimate> estimate;
};

/// The values of a summary that may lead, by the reasons that `summary_fields::Lead` explains.
struct Leading {
  std::vector<LeadingValue> measured, implied, usual;
  /// Whether the stage's keys ask for any value or table. If not, the usual values lead.
  bool is_asked = false;

  /// Those that do lead.
  [[nodiscard]] std::vector<LeadingValue> values() const;
};

Leading leading_values(const StageConfig& stage, const StageSummary& summary);

/// The names of the columns that matter most in a measurement's table: those that are among the leading
/// values, or else its first quantity. Of a vector or tensor they are the component along a flow or gravity,
/// or normal to a wall. Of a map it is always the density.
std::vector<std::string> leading_columns(const Table& table, const StageConfig& stage,
                                         const StageSummary& summary);

/// The column in which a table over time has a summary's value: "pressure_xy" for "pressure_tensor_xy".
std::string column_of(std::string value);

/// Whether a value of the summary stands for the table.
bool is_summed_up(const Table& table, const StageSummary& summary);

/// Whether the stage only prepares a later one, since it asks for no result.
bool only_prepares(const Config& config, std::size_t stage);

/// These mark the warnings that a stage's averages have not settled, in stored results too.
inline constexpr std::string_view too_short_words = "too short for";
inline constexpr std::string_view drifting_words = "is still drifting";

/// A stage that only prepares is expected to be short and to drift, so people are not warned of that.
bool is_worth_showing(const std::string& warning, bool stage_only_prepares);

/// A warning without its numbers, which is the same for members of a sweep that have the same trouble.
std::string trouble_of(const std::string& warning);

}  // namespace carom
