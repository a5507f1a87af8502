#include "report/summary_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/summary_fields.hpp"
#include "report/html.hpp"

namespace carom::report {
namespace {

using summary_fields::Row;

/// Gathers the rows of the values that it is called with.
struct PlacedRows {
  const StageSummary& stage;
  const NumberStyle& style;
  std::multimap<int, SummaryRow> rows{};

  void add(const char* key, const Row& row, const std::string& text, const std::string& part = "") {
    if (row.place == 0 || (row.is_shown != nullptr && !row.is_shown(stage, part))) return;
    const std::string name = row.label != nullptr ? row.label : words(key);
    rows.emplace(row.place, SummaryRow{name + (name.empty() || part.empty() ? "" : " ") + part, text,
                                       summary_fields::flat_name(key, part)});
  }

  template <class T>
  void operator()(const char* key, const T& value, const Row& row) {
    if constexpr (requires { value.has_value(); }) {
      if (value) (*this)(key, *value, row);
    } else if constexpr (std::is_same_v<T, summary_fields::Estimates>) {
      for (const auto& [part, estimate] : value) add(key, row, style.estimate(estimate), part);
    } else if constexpr (std::is_same_v<T, Estimate>) {
      add(key, row, style.estimate(value));
    } else if constexpr (std::is_same_v<T, double>) {
      if (!std::isnan(value)) add(key, row, fmt::format("{:.{}g}", value, row.digits));
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
      add(key, row, style.count(value));
    }
  }

  [[nodiscard]] std::vector<SummaryRow> in_order() const {
    std::vector<SummaryRow> ordered;
    for (const auto& [place, row] : rows) {
      ordered.push_back(row);
      if (row.name != "collisions") continue;
      // Nearly all of a free energy's time goes to collisions that are not counted, so a rate says nothing.
      ordered.back().value +=
          stage.free_energy
              ? fmt::format(", and the tethered runs, in {:.2f} s", stage.seconds)
              : fmt::format(" in {:.2f} s, {:.3g} a second", stage.seconds, stage.collisions_per_second);
    }
    return ordered;
  }
};

}  // namespace

std::vector<SummaryRow> measured_rows(const StageSummary& stage, const NumberStyle& style) {
  PlacedRows rows{stage, style};
  for_each(summary_fields::measured, stage, rows);
  return rows.in_order();
}

std::string with_error(double mean, double error) {
  const auto decade = [](double value) { return std::floor(std::log10(std::abs(value))); };
  const double digits = error > 0 ? decade(mean) - decade(error) + 2 : 10;
  return fmt::format("{:.{}g} +- {:.2g}", mean, static_cast<int>(std::clamp(digits, 1.0, 10.0)), error);
}

std::vector<SummaryRow> summary_rows(const StageSummary& stage, const NumberStyle& style) {
  PlacedRows rows{stage, style};
  for_each(std::tuple_cat(summary_fields::first, summary_fields::later, summary_fields::measured), stage,
           rows);
  if (stage.jamming) for_each(summary_fields::jamming, *stage.jamming, rows);
  return rows.in_order();
}

}  // namespace carom::report
