#pragma once

#include "report/axis.hpp"
#include "report/html.hpp"

// What the figures that gnuplot draws have in common.

namespace carom::report {

/// Gnuplot's drawing is this wide and high.
inline constexpr double drawing_width = 520;
inline constexpr double drawing_height = 300;

/// Sets the ticks of x, y or cb, and adds their labels to `labels`, in whose place the script has their
/// numbers.
std::string tick_commands(std::string_view axis, const std::vector<Tick>& ticks,
                          std::vector<std::string>& labels);

/// The room beside the axes, which holds the labels of y and half of the outer ones of x.
std::string margin_commands(double left, double right);

Html draw(const std::string& commands, const std::vector<std::string>& labels, double height);

}  // namespace carom::report
