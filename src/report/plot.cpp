#include "report/plot.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "carom/errors.hpp"
#include "report/gnuplot.hpp"

// Gnuplot gets numbers only. Titles and legends are HTML, and the names of ticks go in after it has run.

namespace carom::report {
namespace {

constexpr const char* reference_colour = "#7d8896";
constexpr std::size_t most_samples = 2000;

constexpr std::string_view preamble = R"(set terminal svg size 520,300 dynamic font 'sans-serif,12'
set border 3 lc '#9aa4b1'
set tics nomirror out scale 0.5,0.25 textcolor '#5c6878'
set grid lt 1 lc '#e8ebf0' lw 0.6
set errorbars 0.6
set pointintervalbox 0
unset key
)";

/// Stands for a name in the script, and is about as wide, so that gnuplot leaves room for it.
std::string placeholder(std::size_t index, const std::string& name) {
  return fmt::format("{:Q<{}}", fmt::format("Q{}Q", index), std::min<std::size_t>(name.size(), 24));
}

std::string named_ticks(char axis, const std::vector<std::string>& names) {
  std::vector<std::string> ticks;
  for (std::size_t k = 0; k < names.size(); ++k)
    ticks.push_back(fmt::format("'{}' {}", placeholder(k, names[k]), k));
  return fmt::format("set {}tics ({})\n", axis, fmt::join(ticks, ","));
}

Html draw(const std::string& commands, const std::vector<std::string>& tick_names) {
  std::string svg = run_gnuplot(std::string(preamble) + commands);
  const std::size_t start = svg.find("<svg");
  if (start == std::string::npos) throw RunError("gnuplot drew nothing; it needs its SVG terminal");
  svg.erase(0, start);
  // Gnuplot's titles would show as tooltips.
  for (std::size_t at = 0; (at = svg.find("<title>", at)) != std::string::npos;) {
    svg.erase(at, svg.find("</title>", at) + std::string_view("</title>").size() - at);
  }
  std::size_t at = 0;
  for (std::size_t k = 0; k < tick_names.size(); ++k) {
    const std::string mark = placeholder(k, tick_names[k]);
    if ((at = svg.find(mark, at)) == std::string::npos) break;
    const std::string name = escape(tick_names[k]);
    svg.replace(at, mark.size(), name);
    at += name.size();
  }
  return {svg};
}

class Axis {
 public:
  explicit Axis(bool log) : log_(log) {}

  [[nodiscard]] bool shows(double value) const { return std::isfinite(value) && (!log_ || value > 0); }

  void include(double value) {
    if (!shows(value)) return;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }

  /// `margin` is a share of the span.
  [[nodiscard]] std::string commands(char name, double margin) const {
    // Over a shorter span, a logarithmic axis would have one tick or none.
    if (log_ && high_ > 30 * low_) {
      const double factor = std::pow(high_ / low_, margin);
      return fmt::format("set logscale {0}\nset format {0} '10^{{%T}}'\nset {0}range [{1:e}:{2:e}]\n", name,
                         low_ / factor, high_ * factor);
    }
    // Rounding noise on a constant would otherwise fill the plot.
    const double size = std::max(std::abs(low_), std::abs(high_));
    const double room = high_ - low_ > 1e-7 * size ? margin * (high_ - low_) : size > 0 ? 0.01 * size : 1;
    return fmt::format("set format {0} '%.8h'\nset {0}range [{1:.17e}:{2:.17e}]\n", name, low_ - room,
                       high_ + room);
  }

 private:
  bool log_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

bool has_band(const Series& series) {
  return series.style == Series::Style::curve && series.samples.size() > 1 &&
         std::any_of(series.samples.begin(), series.samples.end(),
                     [](const Sample& sample) { return sample.error > 0; });
}

std::string data_block(std::size_t index, const Series& series) {
  std::string block = fmt::format("$s{} << END\n", index);
  const std::size_t stride = (series.samples.size() + most_samples - 1) / most_samples;
  for (std::size_t k = 0; k < series.samples.size(); k += stride) {
    const auto [x, y, error] = series.samples[k];
    // A band must break where the error is unknown, and not narrow to nothing.
    const double shown = error == 0 && has_band(series) ? NAN : error;
    block += fmt::format("{} {} {} {}\n", x, y, y - shown, y + shown);
  }
  return block + "END\n";
}

std::string clauses(std::size_t index, const Series& series, const char* rgb) {
  if (series.style == Series::Style::reference) {
    return fmt::format("$s{} using 1:2 with lines dt (5,4) lw 1.3 lc '{}'", index, rgb);
  }
  if (series.style == Series::Style::points || series.samples.size() == 1) {
    return fmt::format("$s{} using 1:2:3:4 with yerrorbars pt 7 ps 0.65 lw 1.2 lc '{}'", index, rgb);
  }
  std::string line = fmt::format("$s{} using 1:2 with lines lw 1.7 lc '{}'", index, rgb);
  if (!has_band(series)) return line;
  return fmt::format("$s{} using 1:3:4 with filledcurves fs transparent solid 0.2 noborder lc '{}', {}",
                     index, rgb, line);
}

}  // namespace

const char* colour(std::size_t index) {
  constexpr std::array palette{"#1f66b3", "#e0701a", "#14916b", "#c2437e",
                               "#7a5cc6", "#b08a00", "#2ba3c9", "#8c5a3c"};
  return palette[index % palette.size()];
}

Html legend_entry(const std::string& name, const char* css_colour) {
  return {fmt::format(R"(<span><i style="background:{}"></i>{}</span>)", css_colour, escape(name))};
}

Html framed(const std::string& title, const Html& legend, const Html& drawing, const std::string& caption) {
  return element("figure", element("figcaption", title) + element("div", legend, "legend") + drawing +
                               element("div", caption, "axis"));
}

Html figure(Plot plot) {
  Axis x(plot.log_x);
  Axis y(plot.log_y);
  std::string commands;
  std::vector<std::string> parts;
  Html legend;
  std::size_t coloured = 0;
  for (Series& series : plot.series) {
    const char* rgb = series.style == Series::Style::reference ? reference_colour : colour(coloured++);
    std::erase_if(series.samples,
                  [&](const Sample& sample) { return !x.shows(sample.x) || !y.shows(sample.y); });
    if (series.samples.empty()) continue;
    for (Sample& sample : series.samples) {
      if (!y.shows(sample.y - sample.error)) sample.error = 0;
      x.include(sample.x);
      y.include(sample.y - sample.error);
      y.include(sample.y + sample.error);
    }
    commands += data_block(parts.size(), series);
    parts.push_back(clauses(parts.size(), series, rgb));
    if (!series.name.empty()) legend += legend_entry(series.name, rgb);
  }
  if (parts.empty()) return {};

  commands += y.commands('y', 0.06);
  commands += plot.categories.empty() ? x.commands('x', 0.03)
                                      : fmt::format("set xrange [-0.5:{}.5]\n", plot.categories.size() - 1) +
                                            named_ticks('x', plot.categories);
  commands += fmt::format("plot {}\n", fmt::join(parts, ", "));
  return framed(plot.title, legend, draw(commands, plot.categories), plot.x_label);
}

Html bar_chart(const std::string& title, const std::string& length_label, const std::vector<Bar>& bars) {
  std::vector<std::string> names;
  std::string commands = "$bars << END\n";
  double longest = 0;
  for (const Bar& bar : bars) {
    commands += fmt::format("{} {}\n", names.size(), bar.length);
    names.push_back(bar.name);
    longest = std::max(longest, bar.length);
  }
  if (longest <= 0) return {};
  commands += fmt::format(
      "END\n{}set grid noytics\nset xrange [0:{:e}]\nset yrange [{}.6:-0.6]\n"
      "plot $bars using 2:1:(0):2:($1-0.32):($1+0.32) with boxxyerror fs solid noborder lc '{}'\n",
      named_ticks('y', names), 1.05 * longest, bars.size() - 1, colour(0));
  return framed(title, {}, draw(commands, names), length_label);
}

}  // namespace carom::report
