#pragma once

#include <functional>
#include <vector>

#include "carom/measure/statistics.hpp"
#include "measure/archive.hpp"

namespace carom::measure {

/// Transport coefficients by Einstein's relation: the rate at which a squared displacement grows.
///
/// Each level cuts the stage into windows, `ratio` times as long as the level below. A window gives one
/// slope, between its middle and its end; the scatter of a level's slopes gives their error.
class Windows {
 public:
  /// Returns the squared displacements since the start of a level's current window, one a series.
  using Measure = std::function<std::vector<double>(std::size_t level)>;
  /// Begins a level's next window. Every level's first begins with the stage.
  using Restart = std::function<void(std::size_t level)>;

  /// One level's results, for one series.
  struct Slope {
    /// The window's length.
    double lag = 0;
    double windows = 0;
    /// The mean squared displacement at that lag, and its mean slope over the second half.
    Estimate squared;
    Estimate slope;
  };

  Windows(double interval, std::int64_t ratio, std::size_t series)
      : interval_(interval), ratio_(ratio), series_(series) {}

  /// Call once an interval, starting at time 0.
  void advance(const Measure& measure, const Restart& restart);
  [[nodiscard]] std::int64_t samples() const { return samples_; }
  /// The levels that have a whole window.
  [[nodiscard]] std::vector<Slope> slopes(std::size_t series) const;
  void transfer(Archive& archive);

 private:
  /// Welford's running mean and sum of squared deviations.
  struct Scatter {
    double count = 0, mean = 0, squares = 0;

    void add(double value);
    [[nodiscard]] Estimate estimate() const;
  };
  struct Entry {
    double at_middle = 0;
    Scatter at_end;
    Scatter slope;
  };

  double interval_;
  std::int64_t ratio_;
  std::size_t series_;
  std::int64_t samples_ = 0;
  /// As [level, series].
  std::vector<Entry> entries_;
};

/// The slope at the shortest lag that agrees with the one before it and with all longer ones, ignoring lags
/// under `shortest_lag`. If there is none, that at the longest usable lag: with its last change counted into
/// the error if that is under a tenth, and else with no error.
std::optional<Estimate> plateau(std::span<const Windows::Slope> slopes, double shortest_lag);

}  // namespace carom::measure
