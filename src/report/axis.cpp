#include "report/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace carom::report {
namespace {

/// Ticks any closer would be clutter, even where their labels fit.
constexpr double least_spacing_upright = 30;
constexpr double least_spacing_across = 44;

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

int decade_of(double value) { return static_cast<int>(std::floor(std::log10(value))); }

/// The multiples of `digit` x 10^`decade` in a range, with just the digits that tell them apart.
std::vector<Tick> round_ticks(double low, double high, int digit, int decade) {
  const double step = digit * std::pow(10.0, decade);
  const int leading = decade_of(std::max(std::abs(low), std::abs(high)));
  const bool plain = leading >= -3 && leading < 6;
  std::vector<Tick> ticks;
  for (auto k = std::llround(std::ceil(low / step)); static_cast<double>(k) * step <= high; ++k) {
    const double value = static_cast<double>(k) * step;
    if (plain || k == 0) {
      ticks.push_back({value, fmt::format("{:.{}f}", value, plain ? std::max(-decade, 0) : 0)});
    } else {
      const double mantissa = static_cast<double>(k * digit) * std::pow(10.0, decade - leading);
      ticks.push_back({value, fmt::format("{:.{}f}×10", mantissa, std::max(leading - decade, 0)),
                       std::to_string(leading)});
    }
  }
  return ticks;
}

/// Every so many powers of ten, between two logarithms.
std::vector<Tick> decade_ticks(double low, double high, int stride) {
  std::vector<Tick> ticks;
  for (int decade = stride * static_cast<int>(std::ceil(low / stride)); decade <= high; decade += stride)
    ticks.push_back({std::pow(10.0, decade), "10", std::to_string(decade)});
  return ticks;
}

}  // namespace

double text_width(const std::string& text) {
  double width = 0;
  for (const char c : text) {
    if (continues_a_character(c)) continue;
    const bool narrow = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z' && c != 'm' && c != 'w') ||
                        std::string_view(" .,-_[]\"").find(c) != std::string::npos;
    width += narrow ? 7.7 : 12.5;
  }
  return width;
}

double widest(const std::vector<Tick>& ticks) {
  double most = 0;
  for (const Tick& tick : ticks) most = std::max(most, text_width(tick.label + tick.exponent));
  return most;
}

std::string shortened(std::string text, double width) {
  if (text_width(text) <= width) return text;
  // No character is narrower than a unit, so this much holds all that can stay.
  text.resize(std::min(text.size(), static_cast<std::size_t>(width)));
  for (bool inside = true; !text.empty() && (inside || text_width(text + "…") > width); text.pop_back())
    inside = continues_a_character(text.back());
  return text + "…";
}

bool Axis::shows(double value) const { return std::isfinite(value) && (!log_ || value > 0); }

void Axis::include(double value) {
  if (!shows(value)) return;
  low_ = std::min(low_, value);
  high_ = std::max(high_, value);
}

// A logarithmic axis has ticks only at powers of ten, and needs two of them.
bool Axis::is_logarithmic() const {
  return log_ && high_ > 30 * low_ && decade_of(high_) > std::ceil(std::log10(low_));
}

std::pair<double, double> Axis::range() const {
  if (is_logarithmic()) {
    const double factor = std::pow(high_, margin_) / std::pow(low_, margin_);
    return {low_ / factor, high_ * factor};
  }
  // Rounding noise on a constant would otherwise fill the plot.
  const double size = std::max(std::abs(low_), std::abs(high_));
  const double room = high_ - low_ > 1e-7 * size ? margin_ * (high_ - low_) : size > 0 ? 0.01 * size : 1;
  return {low_ - room, high_ + room};
}

std::string Axis::range_commands(const std::string& name) const {
  const auto [low, high] = range();
  return (is_logarithmic() ? fmt::format("set logscale {}\n", name) : "") +
         fmt::format("set {}range [{:.17e}:{:.17e}]\n", name, low, high);
}

std::vector<Tick> Axis::ticks(double length, bool upright) const {
  auto [low, high] = range();
  const bool logarithmic = is_logarithmic();
  if (logarithmic) std::tie(low, high) = std::pair{std::log10(low), std::log10(high)};
  // The finest round step that leaves room.
  for (int decade = logarithmic ? 0 : decade_of(high - low) - 1;; ++decade) {
    for (const int digit : {1, 2, 5}) {
      const double step = digit * std::pow(10.0, decade);
      std::vector<Tick> ticks = logarithmic ? decade_ticks(low, high, static_cast<int>(step))
                                            : round_ticks(low, high, digit, decade);
      const double needed =
          upright ? least_spacing_upright : std::max(least_spacing_across, widest(ticks) + label_gap);
      if (ticks.size() < 2 || length * (step / (high - low)) >= needed) return ticks;
    }
  }
}

}  // namespace carom::report
