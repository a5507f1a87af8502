#include "io/leading.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "actions/action.hpp"
#include "io/summary_fields.hpp"
#include "setup/stage_physics.hpp"

namespace carom {
namespace {

using summary_fields::driven_axis;
using summary_fields::Lead;

/// Gathers the leading ones of the values that it is called with.
struct LeadFinder {
  const StageConfig& stage;
  const StageSummary& summary;
  StageKind kind = kind_of(stage);
  bool holds_pressure = bath_of(stage_physics(stage)).pressure > 0;
  std::multimap<int, std::pair<Lead, LeadingValue>> by_place{};

  void add(const char* key, const summary_fields::Row& row, std::optional<Estimate> estimate,
           const std::string& part = "") {
    if (const Lead lead = row.lead(
            {stage, part, summary, kind.dissipates || summary.final_bridges, kind.is_driven, holds_pressure});
        lead != Lead::no)
      by_place.insert({row.place, {lead, {summary_fields::flat_name(key, part), estimate}}});
  }

  template <class T>
  void operator()(const char* key, const T& value, const summary_fields::Row& row) {
    if constexpr (requires { value.has_value(); }) {
      if (value) (*this)(key, *value, row);
    } else if constexpr (std::is_same_v<T, summary_fields::Estimates>) {
      for (const auto& [part, estimate] : value) add(key, row, estimate, part);
    } else if constexpr (std::is_same_v<T, Estimate>) {
      add(key, row, value);
    } else if constexpr (std::is_arithmetic_v<T>) {
      if (!std::isnan(static_cast<double>(value))) add(key, row, std::nullopt);
    }
  }
};

std::string letter_of(int axis) { return {static_cast<char>('x' + axis)}; }

/// The endings of the columns of a vector and a tensor, from the one that matters most. `coordinate` is the
/// table's abscissa.
std::vector<std::string> main_components(const std::string& coordinate, const StageConfig& stage,
                                         const StageSummary& summary) {
  if (coordinate == "r") {
    if (driven_axis(stage)) return {"a", "r_a", "r", "r_r"};
    return {"r", "r_r"};
  }
  if (coordinate == "x" || coordinate == "y" || coordinate == "z") {
    const int across = coordinate[0] - 'x';
    const int along = driven_axis(stage, across).value_or(across);
    return {letter_of(along), letter_of(std::min(along, across)) + letter_of(std::max(along, across))};
  }
  if (stage.shear_rate != 0) return {"xy"};
  std::optional<int> axis = driven_axis(stage);
  for (int normal = 0; normal < 3 && !axis; ++normal) {
    if (summary.wall_pressure.contains(letter_of(normal) + "_low")) axis = normal;
  }
  if (!axis) return {};
  return {letter_of(*axis), letter_of(*axis) + letter_of(*axis)};
}

/// "pressure" for "pressure_xx" or "pressure_r_r", and the name itself if it is not a first component.
std::string quantity_of(const std::string& column) {
  for (const std::string_view ending : {"_r_r", "_r", "_xx", "_x"}) {
    if (column.ends_with(ending)) return column.substr(0, column.size() - ending.size());
  }
  return column;
}

}  // namespace

std::vector<LeadingValue> Leading::values() const {
  if (!is_asked) return usual;
  std::vector<LeadingValue> all = measured;
  all.insert(all.end(), implied.begin(), implied.end());
  return all;
}

Leading leading_values(const StageConfig& stage, const StageSummary& summary) {
  LeadFinder finder{stage, summary};
  for_each(std::tuple_cat(summary_fields::first, summary_fields::later, summary_fields::measured), summary,
           finder);
  if (summary.jamming) for_each(summary_fields::jamming, *summary.jamming, finder);
  Leading leading;
  for (const auto& [place, found] : finder.by_place) {
    const auto& [lead, value] = found;
    (lead == Lead::measured  ? leading.measured
     : lead == Lead::implied ? leading.implied
                             : leading.usual)
        .push_back(value);
  }
  // The state in the middle of a slit follows the conductivity that belongs to it.
  std::stable_partition(leading.measured.begin(), leading.measured.end(),
                        [](const LeadingValue& value) { return !value.name.starts_with("middle_"); });
  leading.is_asked = stage.measure != MeasureConfig{} || !leading.measured.empty() ||
                     !leading.implied.empty() || stage.stop || stage.free_energy;
  return leading;
}

std::vector<std::string> leading_columns(const Table& table, const StageConfig& stage,
                                         const StageSummary& summary) {
  std::vector<std::string> known;
  for (std::size_t index = coordinate_count(table); index < table.columns.size(); ++index) {
    const Column& column = table.columns[index];
    if (!column.name.ends_with("_error") &&
        std::ranges::any_of(column.values, [](double value) { return std::isfinite(value); }))
      known.push_back(column.name);
  }
  if (known.empty()) return {};
  // Whatever else leads a stage, so that the maps of a sweep can be compared.
  if (table.name == "map") return {known[0]};
  const auto has = [&](const std::string& name) { return std::ranges::count(known, name) > 0; };

  std::vector<std::string> names;
  for (const LeadingValue& value : leading_values(stage, summary).values()) {
    if (const std::string name = column_of(value.name); has(name)) names.push_back(name);
  }
  if (!names.empty()) return names;
  const std::string quantity = quantity_of(known[0]);
  if (has(quantity)) names.push_back(quantity);
  for (const std::string& component : main_components(table.columns[0].name, stage, summary)) {
    if (!has(quantity + '_' + component)) continue;
    names.push_back(quantity + '_' + component);
    break;
  }
  return names.empty() ? std::vector{known[0]} : names;
}

std::string column_of(std::string value) {
  for (const std::string_view word : {"final_", "mean_"}) {
    if (value.starts_with(word)) value.erase(0, word.size());
  }
  constexpr std::string_view tensor = "_tensor";
  if (const std::size_t at = value.find(tensor); at != std::string::npos) value.erase(at, tensor.size());
  return value;
}

bool is_summed_up(const Table& table, const StageSummary& summary) {
  const auto is_measured = [&](const Column& column) { return summary.measured.contains(column.name); };
  bool is_named_after_value = summary.measured.contains(table.name);
  for_each(std::tuple_cat(summary_fields::later, summary_fields::measured), summary,
           [&](const char* key, const auto&, const auto&) { is_named_after_value |= table.name == key; });
  return is_named_after_value || std::ranges::any_of(table.columns, is_measured);
}

bool only_prepares(const Config& config, std::size_t stage) {
  if (stage + 1 >= config.stages.size()) return false;
  const StageConfig& keys = config.stages[stage];
  // A time series is how people watch a stage settle.
  MeasureConfig measure = keys.measure;
  measure.time_series.reset();
  return measure == MeasureConfig{} && !keys.stop && !keys.free_energy;
}

bool is_worth_showing(const std::string& warning, bool stage_only_prepares) {
  return !stage_only_prepares ||
         !(warning.starts_with(too_short_words) || warning.find(drifting_words) != std::string::npos);
}

std::string trouble_of(const std::string& warning) {
  std::string trouble;
  std::istringstream words(warning);
  for (std::string word; words >> word;) {
    if (word.find_first_not_of("0123456789.e+-(),;") != std::string::npos) trouble += word + ' ';
  }
  return trouble;
}

}  // namespace carom
