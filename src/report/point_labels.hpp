#pragma once

#include "report/sweep_rows.hpp"

namespace carom::report {

/// Short names for the points of a sweep, such as "vibration.amplitude = 1, gravity = [0,-2]". A key is left
/// out if an earlier one tells its value, as when they are swept together.
class PointLabels {
 public:
  /// `points` are the "values" of rows or curves. The key `abscissa`, if any, is on an axis and needs no
  /// label.
  explicit PointLabels(const std::vector<Json>& points, const std::string& abscissa = "");

  [[nodiscard]] std::string of(const Json& point) const;

 private:
  /// Each key in full, and as it is shown.
  std::vector<std::pair<std::string, std::string>> keys_;
};

}  // namespace carom::report
