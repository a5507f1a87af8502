#include "carom/measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace carom {
namespace {

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

bool is_constant(std::span<const double> series) {
  const auto [least, most] = std::ranges::minmax(series);
  return most - least <= 1e-9 * std::abs(most);
}

/// The series at one block length.
struct Level {
  double blocks = 0;
  double variance = 0;
  /// Between neighbouring blocks, less the -1 / blocks that subtracting the mean puts in.
  double correlation = 0;

  explicit Level(std::span<const double> values) : blocks(static_cast<double>(values.size())) {
    const double mean = mean_of(values);
    double squares = 0;
    double products = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      squares += (values[i] - mean) * (values[i] - mean);
      if (i > 0) products += (values[i] - mean) * (values[i - 1] - mean);
    }
    variance = squares / (blocks - 1);
    correlation = squares > 0 ? products / squares + 1 / blocks : 0;
  }

  /// The correlation, in standard deviations of that of independent blocks.
  [[nodiscard]] double significance() const { return correlation * std::sqrt(blocks); }

  /// Blocks longer than the correlation time still share their edges, and the second factor counts that in.
  [[nodiscard]] double error() const {
    return std::sqrt(variance / blocks * (1 + 2 * std::max(correlation, 0.0)));
  }
};

std::vector<Level> levels_of(std::span<const double> series) {
  std::vector<Level> levels;
  std::vector<double> blocks(series.begin(), series.end());
  while (blocks.size() >= fewest_blocks) {
    levels.emplace_back(blocks);
    for (std::size_t i = 0; i < blocks.size() / 2; ++i) blocks[i] = (blocks[2 * i] + blocks[2 * i + 1]) / 2;
    blocks.resize(blocks.size() / 2);
  }
  return levels;
}

}  // namespace

std::optional<double> blocking_error(std::span<const double> series) {
  if (series.size() < fewest_blocks) return std::nullopt;
  if (!std::ranges::all_of(series, [](double value) { return std::isfinite(value); })) return std::nullopt;
  if (is_constant(series)) return 0.0;

  // The error stops growing with the block length exactly where neighbouring blocks stop being correlated.
  const std::vector<Level> levels = levels_of(series);
  for (auto level = levels.begin(); level != levels.end(); ++level) {
    const auto next = level + 1;
    const bool last = next == levels.end();
    // Anticorrelation only overstates the error, so the longest blocks may keep some.
    if (level->significance() > 2 || (!last && level->significance() < -2)) continue;
    if (std::any_of(next, levels.end(), [](const Level& longer) { return longer.significance() > 3; }))
      continue;
    // The first level to pass was picked for a low reading; the next one was not.
    return !last && next->blocks >= 2 * fewest_blocks ? next->error() : level->error();
  }
  return std::nullopt;
}

bool is_drifting(std::span<const double> series) {
  constexpr std::size_t count = fewest_blocks;
  if (series.size() < count || is_constant(series)) return false;
  std::vector<double> blocks;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t begin = i * series.size() / count;
    blocks.push_back(mean_of(series.subspan(begin, (i + 1) * series.size() / count - begin)));
  }

  // The smaller steps between neighbours measure the noise: neither a trend nor a jump inflates them much.
  std::vector<double> steps;
  for (std::size_t i = 1; i < count; ++i) steps.push_back(std::abs(blocks[i] - blocks[i - 1]));
  std::ranges::sort(steps);
  constexpr std::size_t kept = 12;
  // The 12 smallest of 15 steps of unit normal noise average 0.83.
  const double noise = mean_of(std::span(steps).first(kept)) / 0.83;

  const double settled = mean_of(std::span(blocks).last(count / 2));
  for (std::size_t first = 1; first <= count / 2; first *= 2) {
    const double scatter = noise * std::sqrt(1.0 / static_cast<double>(first) + 2.0 / count);
    if (std::abs(mean_of(std::span(blocks).first(first)) - settled) > 5.5 * scatter) return true;
  }
  return false;
}

}  // namespace carom
