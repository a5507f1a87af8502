#pragma once

#include <optional>
#include <span>

namespace carom {

/// A mean and its standard error. The error is absent when the data cannot support one.
struct Estimate {
  double mean = 0;
  std::optional<double> error;

  bool operator==(const Estimate&) const = default;
};

/// The fewest values that can give an error bar.
inline constexpr std::size_t fewest_blocks = 16;

/// The standard error of the mean of a correlated series of equally weighted values, by blocking. Absent if
/// the series is too short for the error to reach a plateau; 0 if it is constant to within rounding.
std::optional<double> blocking_error(std::span<const double> series);

/// Whether the slowest swings of a series are far weaker than this error of its mean implies. They are where
/// a conservation law ties its sum down, as that of the force on a floor is tied to the weight.
bool is_overstated(double error, std::span<const double> series);

/// The error of a mean current, such as that of heat through a wall. Much of what flows in one block flows
/// back in the next, so where blocking overstates the error, it is taken from the slowest swings.
std::optional<double> current_error(std::span<const double> series);

/// Whether the start of a series differs from its second half by far more than correlated noise explains, and
/// moves the mean by more than its error bar covers. False for fewer than `fewest_blocks` values.
bool is_drifting(std::span<const double> series);

}  // namespace carom
