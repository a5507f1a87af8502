#pragma once

#include <limits>
#include <string>
#include <vector>

// Lengths are in the units of the drawing, whose font is 12 high.

namespace carom::report {

/// The least room between two labels.
inline constexpr double label_gap = 12;
/// No label of a numeric axis is wider.
inline constexpr double widest_number = 140;

struct Tick {
  double value = 0;
  std::string label;
  /// Raised, after the label.
  std::string exponent = {};
};

/// At least the width of the text in the usual sans-serif fonts, of which the browser picks one.
double text_width(const std::string& text);
double widest(const std::vector<Tick>& ticks);
/// Cut to a width, with an ellipsis.
std::string shortened(std::string text, double width);

/// The range of a numeric axis, and ticks whose labels keep apart.
class Axis {
 public:
  /// `margin` is a share of the span, added at each end.
  Axis(bool log, double margin) : log_(log), margin_(margin) {}

  [[nodiscard]] bool shows(double value) const;
  void include(double value);

  /// For gnuplot; `name` is x, y or cb.
  [[nodiscard]] std::string range_commands(const std::string& name) const;
  [[nodiscard]] std::vector<Tick> ticks(double length, bool upright) const;

 private:
  [[nodiscard]] bool is_logarithmic() const;
  /// With the margins.
  [[nodiscard]] std::pair<double, double> range() const;

  bool log_;
  double margin_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

}  // namespace carom::report
