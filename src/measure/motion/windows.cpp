#include "measure/motion/windows.hpp"

#include <algorithm>
#include <cmath>

namespace carom::measure {
namespace {

/// Fewer windows say too little about their own scatter.
constexpr double fewest_windows = 8;

}  // namespace

void Windows::Scatter::add(double value) {
  const double deviation = value - mean;
  mean += deviation / ++count;
  squares += deviation * (value - mean);
}

Estimate Windows::Scatter::estimate() const {
  if (count < fewest_windows) return {mean, std::nullopt};
  return {mean, std::sqrt(squares / (count * (count - 1)))};
}

void Windows::advance(const Measure& measure, const Restart& restart) {
  const std::int64_t now = samples_++;
  if (now == 0) return;
  std::size_t level = 0;
  for (std::int64_t half = 1; now % half == 0; half *= ratio_, ++level) {
    entries_.resize(std::max(entries_.size(), (level + 1) * series_));
    const bool ends = now / half % 2 == 0;
    const std::vector<double> squared = measure(level);
    for (std::size_t k = 0; k < series_; ++k) {
      Entry& entry = entries_[level * series_ + k];
      if (ends) {
        entry.at_end.add(squared[k]);
        entry.slope.add((squared[k] - entry.at_middle) / (static_cast<double>(half) * interval_));
      } else {
        entry.at_middle = squared[k];
      }
    }
    if (ends) restart(level);
  }
}

std::vector<Windows::Slope> Windows::slopes(std::size_t series) const {
  std::vector<Slope> levels;
  double lag = 2 * interval_;
  for (std::size_t k = series; k < entries_.size() && entries_[k].slope.count > 0; k += series_) {
    levels.push_back(
        {lag, entries_[k].slope.count, entries_[k].at_end.estimate(), entries_[k].slope.estimate()});
    lag *= static_cast<double>(ratio_);
  }
  return levels;
}

void Windows::transfer(Archive& archive) {
  archive.value(samples_);
  archive.growing(entries_);
}

std::optional<Estimate> plateau(std::span<const Windows::Slope> slopes, double shortest_lag) {
  if (slopes.empty()) return std::nullopt;
  const Windows::Slope* best = &slopes.front();
  for (std::size_t k = 1; k < slopes.size(); ++k) {
    const Windows::Slope& level = slopes[k];
    if (!level.slope.error) break;
    best = &level;
    const double error = *level.slope.error;
    if (slopes[k - 1].lag < shortest_lag) continue;
    if (std::abs(level.slope.mean - slopes[k - 1].slope.mean) > 2 * error) continue;
    const auto agrees = [&](const Windows::Slope& longer) {
      if (!longer.slope.error) return true;
      // A few skewed slopes often understate their own scatter, which is at least this level's.
      const double allowed = std::max(*longer.slope.error, error * std::sqrt(level.windows / longer.windows));
      return std::abs(longer.slope.mean - level.slope.mean) <= 3 * allowed;
    };
    if (std::ranges::all_of(slopes.subspan(k + 1), agrees)) return level.slope;
  }

  // Many particles resolve the slow approach to the limit at any lag. If that is slight, the last change
  // stands for what remains of it, as it does exactly for a velocity correlation that decays as t^(-3/2).
  Estimate result{best->slope.mean, std::nullopt};
  if (best != &slopes.front() && (best - 1)->lag >= shortest_lag) {
    const double change = result.mean - (best - 1)->slope.mean;
    const double error = *best->slope.error;
    if (std::abs(change) <= 0.1 * result.mean) result.error = std::sqrt(error * error + change * change);
  }
  return result;
}

}  // namespace carom::measure
