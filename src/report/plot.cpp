#include "report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "carom/errors.hpp"
#include "formats/text.hpp"
#include "report/drawing.hpp"

// Gnuplot gets numbers only. Titles and legends are HTML, and the names of ticks go in after it has run.

namespace carom::report {
namespace {

constexpr const char* reference_colour = "#7d8896";
constexpr std::size_t most_samples = 2000;

constexpr std::string_view preamble = R"(set border 3 lc '#9aa4b1'
set tics nomirror out scale 0.5,0.25 textcolor '#5c6878'
set grid lt 1 lc '#e8ebf0' lw 0.6
set errorbars 0.6
set pointintervalbox 0
unset key
)";

/// Numbers the categories, and returns the key to the numbers, if their names do not fit side by side.
std::string category_ticks(const std::vector<std::string>& names, double length, std::vector<Tick>& ticks) {
  for (std::size_t k = 0; k < names.size(); ++k) ticks.push_back({static_cast<double>(k), names[k]});
  const double each = length / static_cast<double>(names.size());
  if (widest(ticks) + label_gap <= each) return {};

  const auto stride =
      static_cast<std::size_t>(std::ceil((text_width(std::to_string(names.size())) + label_gap) / each));
  std::vector<std::string> key;
  ticks.clear();
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (k % stride == 0) ticks.push_back({static_cast<double>(k), std::to_string(k + 1)});
    key.push_back(fmt::format("{}: {}", k + 1, names[k]));
  }
  return fmt::format(" ({})", joined(key, "; "));
}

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

std::string tick_commands(std::string_view axis, const std::vector<Tick>& ticks,
                          std::vector<std::string>& labels) {
  std::vector<std::string> entries;
  for (const Tick& tick : ticks) {
    const std::string power = tick.exponent.empty() ? "" : "^{" + tick.exponent + "}";
    entries.push_back(fmt::format("'Q{}Q{}' {:.17e}", labels.size(), power, tick.value));
    labels.push_back(tick.label);
  }
  return fmt::format("set {}tics ({})\n", axis, joined(entries, ","));
}

std::string margin_commands(double left, double right) {
  return fmt::format("set lmargin at screen {:e}\nset rmargin at screen {:e}\n", left / drawing_width,
                     1 - right / drawing_width);
}

Html draw(const std::string& commands, const std::vector<std::string>& labels, double height) {
  std::string svg = run_gnuplot(fmt::format("set terminal svg size {},{} dynamic font 'sans-serif,12'\n{}{}",
                                            drawing_width, height, preamble, commands));
  const std::size_t start = svg.find("<svg");
  if (start == std::string::npos) throw RunError("gnuplot drew nothing; it needs its SVG terminal");
  svg.erase(0, start);
  // Gnuplot's titles would show as tooltips.
  for (std::size_t at = 0; (at = svg.find("<title>", at)) != std::string::npos;) {
    svg.erase(at, svg.find("</title>", at) + std::string_view("</title>").size() - at);
  }
  for (std::size_t at = 0; (at = svg.find(">Q", at)) != std::string::npos;) {
    const std::size_t end = svg.find('Q', at + 2) + 1;
    // An escaped label has no ">", so it cannot pass for a mark.
    svg.replace(at + 1, end - at - 1, escape(labels.at(std::stoul(svg.substr(at + 2, end - at - 3)))));
    ++at;
  }
  return {svg};
}

const Column* find_column(const Table& table, const std::string& name) {
  const auto column = std::ranges::find(table.columns, name, &Column::name);
  return column == table.columns.end() ? nullptr : &*column;
}

std::vector<std::string> axis_names(std::size_t count) {
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(count);
  return names;
}

const char* colour(std::size_t index) {
  constexpr std::array<const char*, palette_size> palette{"#1f66b3", "#e0701a", "#14916b", "#c2437e",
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

bool spans(const Plot& plot, double factor) {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = 0;
  for (const Series& series : plot.series) {
    for (const Sample& sample : series.samples) {
      lowest = std::min(lowest, sample.y);
      highest = std::max(highest, sample.y);
    }
  }
  return lowest > 0 && highest > factor * lowest;
}

Html figure(Plot plot) {
  Axis x(plot.log_x, 0.03);
  Axis y(plot.log_y, 0.06);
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

  // Gnuplot would place the ticks with no regard for their labels' width.
  const std::vector<Tick> up = y.ticks(drawing_height - 50, true);
  const double left = std::max(widest(up) + 16, 30.0);
  double right = 12;
  std::vector<Tick> across;
  std::string caption = plot.x_label;
  if (plot.categories.empty()) {
    // The labels set the margins, and the margins the room for labels: so allow for the widest margin.
    across = x.ticks(drawing_width - std::max(left, widest_number / 2) - widest_number / 2, false);
    right = std::max(right, widest(across) / 2);
    commands += x.range_commands("x");
  } else {
    caption += category_ticks(plot.categories, drawing_width - left - right, across);
    commands += fmt::format("set xrange [-0.5:{}.5]\n", plot.categories.size() - 1);
  }
  std::vector<std::string> labels;
  commands += y.range_commands("y") + tick_commands("y", up, labels);
  commands += tick_commands("x", across, labels);
  commands += margin_commands(plot.categories.empty() ? std::max(left, right) : left, right);
  commands += fmt::format("plot {}\n", joined(parts, ", "));
  return framed(plot.title, legend, draw(commands, labels, drawing_height), caption);
}

Html bar_chart(const std::string& title, const std::string& length_label, const std::vector<Bar>& bars) {
  std::vector<Tick> names;
  std::string commands = "$bars << END\n";
  Axis lengths(false, 0);
  for (const Bar& bar : bars) {
    commands += fmt::format("{} {}\n", names.size(), bar.length);
    names.push_back({static_cast<double>(names.size()), shortened(bar.name, drawing_width / 2.5)});
    lengths.include(0);
    lengths.include(1.05 * bar.length);
  }
  if (std::ranges::none_of(bars, [](const Bar& bar) { return bar.length > 0; })) return {};
  const double left = widest(names) + 16;
  const double right = 20;
  std::vector<std::string> labels;
  commands += "END\n" + tick_commands("y", names, labels);
  commands += tick_commands("x", lengths.ticks(drawing_width - left - right, false), labels);
  commands += fmt::format(
      "{}{}set grid noytics\nset yrange [{}.6:-0.6]\n"
      "plot $bars using 2:1:(0):2:($1-0.32):($1+0.32) with boxxyerror fs solid noborder lc '{}'\n",
      margin_commands(left, right), lengths.range_commands("x"), bars.size() - 1, colour(0));
  const double height = std::max(drawing_height, 60 + 18 * static_cast<double>(bars.size()));
  return framed(title, {}, draw(commands, labels, height), length_label);
}

}  // namespace carom::report
