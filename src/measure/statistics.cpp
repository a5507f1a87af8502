#include "carom/measure/statistics.hpp"
#include "dynamics/sine.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace carom {
namespace {

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

bool is_finite(std::span<const double> series) {
  return std::ranges::all_of(series, [](double value) { return std::isfinite(value); });
}

bool is_constant(std::span<const double> series) {
  const auto [least, most] = std::ranges::minmax(series);
  return most - least <= 1e-9 * std::abs(most);
}

/// The series at one block length.
struct Blocking {
  double blocks = 0;
  double variance = 0;
  /// Between neighbouring blocks, less the -1 / blocks that subtracting the mean puts in.
  double correlation = 0;

  explicit Blocking(std::span<const double> values) : blocks(static_cast<double>(values.size())) {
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

std::vector<Blocking> levels_of(std::span<const double> series) {
  std::vector<Blocking> levels;
  std::vector<double> blocks(series.begin(), series.end());
  while (blocks.size() >= fewest_blocks) {
    levels.emplace_back(blocks);
    for (std::size_t i = 0; i < blocks.size() / 2; ++i) blocks[i] = (blocks[2 * i] + blocks[2 * i + 1]) / 2;
    blocks.resize(blocks.size() / 2);
  }
  return levels;
}

std::vector<double> block_means(std::span<const double> series, std::size_t count) {
  std::vector<double> means;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t begin = i * series.size() / count;
    means.push_back(mean_of(series.subspan(begin, (i + 1) * series.size() / count - begin)));
  }
  return means;
}

/// Noise in which each value is `memory` times the one before, plus an independent step.
class Noise {
 public:
  /// Fits what is left of the values without their straight line, so that a trend does not count as noise.
  explicit Noise(std::span<const double> values) {
    const auto size = static_cast<double>(values.size());
    const double mean = mean_of(values);
    const auto offset = [&](std::size_t i) { return static_cast<double>(i) - (size - 1) / 2; };
    double slope = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      slope += offset(i) * (values[i] - mean) * 12 / (size * (size * size - 1));
    std::vector<double> rest(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) rest[i] = values[i] - mean - slope * offset(i);

    const Blocking scatter(rest);
    const double correlation = scatter.correlation - 1 / size;
    step_variance_ = scatter.variance * (1 - correlation * correlation) * (size - 1) / (size - 3);
    // Taking out the line takes about this much of the correlation with it.
    memory_ = std::clamp(correlation + (2 + 4 * correlation) / (size - 4), 0.0, 1.0);
  }

  /// The standard deviation of a sum with weights that add up to 0.
  [[nodiscard]] double deviation(std::span<const double> weights) const {
    // Going backwards, `effect` is what a step at each place adds to the sum.
    double effect = 0;
    double squares = 0;
    for (std::size_t i = weights.size(); i-- > 0;) {
      effect = weights[i] + memory_ * effect;
      squares += effect * effect;
    }
    // The steps before the series began; a random walk's cancel.
    if (memory_ < 1) squares += effect * effect * memory_ * memory_ / (1 - memory_ * memory_);
    return std::sqrt(step_variance_ * squares);
  }

 private:
  double memory_ = 0;
  double step_variance_ = 0;
};

/// Whether the mean of the first half, quarter, eighth or sixteenth is too far from that of the second half.
bool start_stands_out(std::span<const double> values) {
  const std::size_t half = values.size() / 2;
  const Noise noise(values.subspan(values.size() / 4));
  // In standard deviations. It is high because the noise is itself only estimated.
  constexpr double threshold = 5;
  for (std::size_t first = half; first >= std::max<std::size_t>(half / 8, 1); first /= 2) {
    std::vector<double> weights(values.size());
    std::ranges::fill(std::span(weights).first(first), 1 / static_cast<double>(first));
    std::ranges::fill(std::span(weights).last(half), -1 / static_cast<double>(half));
    const double difference = std::inner_product(values.begin(), values.end(), weights.begin(), 0.0);
    if (std::abs(difference) > threshold * noise.deviation(weights)) return true;
  }
  return false;
}

/// The variance of a series' mean, from its slowest cosines. In steady noise each of them has that variance.
double slow_variance(std::span<const double> series) {
  constexpr std::size_t waves = 12;
  const auto size = static_cast<double>(series.size());
  // A map asks this of every cell, for series of one length.
  thread_local std::vector<double> cosines;
  if (cosines.size() != waves * series.size()) {
    cosines.clear();
    for (std::size_t wave = 1; wave <= waves; ++wave) {
      for (std::size_t i = 0; i < series.size(); ++i)
        cosines.push_back(
            portable_sine(static_cast<double>(wave) * (static_cast<double>(i) + 0.5) / (2 * size)).cosine);
    }
  }
  const double mean = mean_of(series);
  double variance = 0;
  for (auto cosine = cosines.begin(); cosine != cosines.end();) {
    double sum = 0;
    for (const double value : series) sum += (value - mean) * *cosine++;
    variance += 2 * sum * sum / (size * size * waves);
  }
  return variance;
}

}  // namespace

std::optional<double> blocking_error(std::span<const double> series) {
  if (series.size() < fewest_blocks) return std::nullopt;
  if (!is_finite(series)) return std::nullopt;
  if (is_constant(series)) return 0.0;

  // The error stops growing with the block length exactly where neighbouring blocks stop being correlated.
  const std::vector<Blocking> levels = levels_of(series);
  for (auto level = levels.begin(); level != levels.end(); ++level) {
    const auto next = level + 1;
    const bool last = next == levels.end();
    // Anticorrelation only overstates the error, so the longest blocks may keep some.
    if (level->significance() > 2 || (!last && level->significance() < -2)) continue;
    if (std::any_of(next, levels.end(), [](const Blocking& longer) { return longer.significance() > 3; }))
      continue;
    // The first level to pass was picked for a low reading; the next one was not.
    return !last && next->blocks >= 2 * fewest_blocks ? next->error() : level->error();
  }
  return std::nullopt;
}

bool is_overstated(double error, std::span<const double> series) {
  // Chance gives so little once in thirty times.
  return slow_variance(series) < 0.39 * error * error;
}

std::optional<double> current_error(std::span<const double> series) {
  const std::optional<double> error = blocking_error(series);
  return error && is_overstated(*error, series) ? std::sqrt(slow_variance(series)) : error;
}

bool is_drifting(std::span<const double> series) {
  if (series.size() < fewest_blocks || !is_finite(series) || is_constant(series)) return false;

  // A short transient widens the error bar until it covers the settled value, and then misleads nobody.
  const double bias = mean_of(series) - mean_of(series.last(series.size() / 2));
  if (const std::optional<double> error = blocking_error(series); error && std::abs(bias) <= 2 * *error)
    return false;

  // Slow noise hides under fast noise in short blocks, so the start must stand out in longer ones too.
  std::size_t count = std::min<std::size_t>(series.size(), 8 * fewest_blocks);
  do {
    if (!start_stands_out(block_means(series, count))) return false;
    count /= 2;
  } while (count >= 2 * fewest_blocks);
  return true;
}

}  // namespace carom
