#include "simulation/unsettled_warning.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/text.hpp"
#include "io/leading.hpp"

namespace carom {
namespace {

/// "a, b and c", or "a, b, c and 5 more".
std::string in_words(std::vector<std::string> names) {
  constexpr std::size_t most = 4;
  if (names.size() > most) {
    names[most - 1] = fmt::format("{} more", names.size() - (most - 1));
    names.resize(most);
  }
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : joined(names, ", ") + " and " + last;
}

/// The leading values that are averages. The first of the usual ones stands for them all.
std::vector<LeadingValue> leading_averages(const Leading& leading) {
  std::vector<LeadingValue> values = leading.values();
  std::erase_if(values, [](const LeadingValue& value) { return !value.estimate; });
  if (!leading.is_asked && !values.empty()) values.resize(1);
  return values;
}

bool has_averages(const Table& table) {
  return std::ranges::any_of(table.columns,
                             [](const Column& column) { return column.name.ends_with("_error"); });
}

std::string drift_warning(const std::string& drift, const Leading& leading, const StageResult& result) {
  std::vector<std::string> names;
  for (const LeadingValue& value : leading_averages(leading)) names.push_back(value.name);
  for (const Table& table : result.tables) {
    if (has_averages(table) && !is_summed_up(table, result.summary)) names.push_back(table.name);
  }
  if (names.empty()) return {};
  return fmt::format("{}, so {} {} not of a steady state: equilibrate for longer, in an earlier stage", drift,
                     in_words(names), names.size() > 1 ? "are" : "is");
}

}  // namespace

std::string unsettled_warning(const Unsettled& why, const StageConfig& stage, const StageResult& result,
                              const StageSummary& measured) {
  const Leading leading = leading_values(stage, result.summary);
  if (!why.drift.empty()) return drift_warning(why.drift, leading, result);

  std::vector<std::string> names;
  for (const LeadingValue& value : leading_averages(leading)) {
    if (!value.estimate->error) names.push_back(value.name);
  }
  // A measurement that has no error of its own is no average, or gives its own warning.
  for (const LeadingValue& value : leading_values(stage, measured).measured) {
    if (!value.estimate->error) std::erase(names, value.name);
  }
  if (names.empty()) return {};
  return fmt::format("{} an error bar on {}: run it for {}", too_short_words, in_words(names),
                     why.needed_time > 0 ? fmt::format("a time of {:.3g} at least, which its {} needs",
                                                       why.needed_time, why.feature)
                                         : "longer");
}

}  // namespace carom
