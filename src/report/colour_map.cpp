#include "report/colour_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/drawing.hpp"

namespace carom::report {
namespace {

constexpr std::size_t most_phases = 8;
/// Along each axis. Finer cells than these are thinned, so that the page stays small.
constexpr std::size_t most_pixels = 400;

constexpr const char* rising_colours = "0 '#14123f', 1 '#284b94', 2 '#1f948f', 3 '#8ccb58', 4 '#fcef7a'";
constexpr const char* parting_colours = "0 '#174a8b', 1 '#74a9d8', 2 '#fbfbfb', 3 '#ee9a62', 4 '#a52a1c'";

/// The cells along one coordinate. All but the last are equally wide.
struct Side {
  std::size_t count = 1;
  double low = 0, high = 0, width = 1;
  /// An image's are all alike, so a narrower last cell takes several for each. Gnuplot needs at least two.
  std::size_t pixels = 2;

  /// The coordinate has a new value after each `stride` rows, and rises until it begins anew.
  Side(const std::vector<double>& values, std::size_t stride) {
    while (count * stride < values.size() && values[count * stride] > values[(count - 1) * stride]) ++count;
    if (count > 1) width = values[stride] - values[0];
    low = values[0] - width / 2;
    high = 2 * values[(count - 1) * stride] - (low + static_cast<double>(count - 1) * width);
    const bool is_even = (high - low) / width > static_cast<double>(count) - 1e-6;
    pixels = std::clamp(is_even ? count : 8 * count, pixels, most_pixels);
  }

  [[nodiscard]] double step() const { return (high - low) / static_cast<double>(pixels); }
  [[nodiscard]] std::size_t cell_at(std::size_t pixel) const {
    return std::min(static_cast<std::size_t>((static_cast<double>(pixel) + 0.5) * step() / width), count - 1);
  }
  [[nodiscard]] Axis axis() const {
    Axis range(false, 0);
    range.include(low);
    range.include(high);
    return range;
  }
};

std::vector<double> values_of(const Column& column, std::size_t series) {
  std::vector<double> values;
  for (std::size_t at = series; at < column.values.size(); at += column.width())
    values.push_back(column.values[at]);
  return values;
}

/// Without the cells that particles hardly visit, whose noise would drown a slow flow.
std::vector<double> well_known(std::vector<double> values, const std::vector<double>& errors) {
  std::vector<double> known;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    if (std::isfinite(values[cell]) && std::isfinite(errors[cell])) known.push_back(errors[cell]);
  }
  if (known.size() <= values.size() / 4) return values;
  std::ranges::sort(known);
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    if (!(errors[cell] <= 3 * known[known.size() / 2])) values[cell] = NAN;
  }
  return values;
}

/// It leaves out a hundredth of the values at each end.
Axis scale_of(std::vector<double> values, bool is_signed) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  std::size_t outliers = values.size() / 100;
  if (values[outliers] == values[values.size() - 1 - outliers]) outliers = 0;
  Axis scale(false, 0);
  for (const double end : {values[outliers], values[values.size() - 1 - outliers]}) {
    scale.include(end);
    if (is_signed) scale.include(-end);
  }
  return scale;
}

std::string pixel_block(const Side& across, const Side& up, std::span<const double> values) {
  std::string block = "$cells << END\n";
  for (std::size_t y = 0; y < up.pixels; ++y) {
    for (std::size_t x = 0; x < across.pixels; ++x) {
      const std::size_t cell = up.cell_at(y) * across.count + across.cell_at(x);
      block +=
          cell < values.size() && std::isfinite(values[cell]) ? fmt::format("{:.9g} ", values[cell]) : "NaN ";
    }
    block += '\n';
  }
  return block + "END\n";
}

Html drawing(const Side& across, const Side& up, std::span<const double> values, const Axis& scale,
             bool is_signed, bool is_to_scale) {
  constexpr double top = 10;
  constexpr double bottom = 30;
  constexpr double bar_gap = 10;
  constexpr double bar_width = 12;
  constexpr double greatest_height = 360;
  const double beside = bar_gap + bar_width + widest(scale.ticks(greatest_height, true)) + 20;
  const double left = std::max(widest(up.axis().ticks(greatest_height, true)) + 16, 30.0);
  // A long, thin box is widened until its cells can be seen.
  const double shape =
      is_to_scale ? std::clamp((up.high - up.low) / (across.high - across.low), 0.25, 4.0) : 0.6;
  const double width = std::min(drawing_width - left - beside, greatest_height / shape);
  const double height = shape * width;
  const double spare = (drawing_width - left - beside - width) / 2;
  const double whole = top + height + bottom;

  std::vector<std::string> labels;
  std::string commands = pixel_block(across, up, values);
  commands +=
      across.axis().range_commands("x") + tick_commands("x", across.axis().ticks(width, false), labels);
  commands += up.axis().range_commands("y") + tick_commands("y", up.axis().ticks(height, true), labels);
  commands += scale.range_commands("cb") + tick_commands("cb", scale.ticks(height, true), labels);
  commands += margin_commands(left + spare, beside + spare);
  commands += fmt::format(
      "set bmargin at screen {0:e}\nset tmargin at screen {1:e}\nunset grid\nset palette defined ({2})\n"
      "set colorbox user origin screen {3:e},{0:e} size screen {4:e},{5:e} noborder\n"
      "set object rectangle from graph 0,0 to graph 1,1 behind fc rgb '#c4c9d0' fs solid noborder\n"
      "plot $cells matrix using ({6:.17e}+($1+0.5)*{7:.17e}):({8:.17e}+($2+0.5)*{9:.17e}):3 with image\n",
      bottom / whole, 1 - top / whole, is_signed ? parting_colours : rising_colours,
      (left + spare + width + bar_gap) / drawing_width, bar_width / drawing_width, height / whole, across.low,
      across.step(), up.low, up.step());
  return element("div", draw(commands, labels, whole), "map");
}

}  // namespace

Html colour_maps(const std::string& title, const Table& table, const Column& column, std::size_t series) {
  const std::vector<double> values = values_of(column, series);
  if (std::ranges::none_of(values, [](double value) { return std::isfinite(value); })) return {};

  const bool is_signed = column.name.starts_with("velocity");
  const Column* errors = is_signed ? find_column(table, column.name + "_error") : nullptr;
  const Axis scale =
      scale_of(errors != nullptr ? well_known(values, values_of(*errors, series)) : values, is_signed);
  const Column& x = table.columns[0];
  const Column& y = table.columns[1];
  const Side across(x.values, 1);
  const Side up(y.values, across.count);
  const std::size_t cells = across.count * up.count;
  const bool has_phases = coordinate_count(table) > 2;
  const std::size_t phases = has_phases ? values.size() / cells : 1;
  const std::size_t shown = std::min(phases, most_phases);
  Html figures;
  for (std::size_t k = 0; k < shown; ++k) {
    const std::size_t first = k * phases / shown * cells;
    const auto part = std::span(values).subspan(first, std::min(cells, values.size() - first));
    figures += framed(has_phases ? title + ", phase " + number(table.columns[2].values[first]) : title, {},
                      drawing(across, up, part, scale, is_signed, y.name != "phase"),
                      fmt::format("{} across, {} up", x.name, y.name));
  }
  return figures;
}

}  // namespace carom::report
