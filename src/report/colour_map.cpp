#include "report/colour_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/drawing.hpp"
#include "report/map_flow.hpp"

namespace carom::report {
namespace {

constexpr std::size_t most_phases = 8;
/// Along each axis. Finer cells than these are thinned, so that the page stays small.
constexpr std::size_t most_pixels = 400;

constexpr double greatest_height = 360;
constexpr double bar_gap = 10;
constexpr double bar_width = 12;
/// The least distance between arrows, in the drawing's units. Finer cells share one.
constexpr double arrow_spacing = 14;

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

/// Without the cells that particles hardly visit, whose noise would drown a slow flow.
std::vector<double> well_known(std::vector<double> values, const std::vector<double>& errors) {
  std::vector<double> known;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    if (std::isfinite(values[cell]) && std::isfinite(errors[cell])) known.push_back(errors[cell]);
  }
  const auto drawn = std::ranges::count_if(values, [](double value) { return std::isfinite(value); });
  if (std::ssize(known) <= drawn / 4) return values;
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

/// What the figures of a column's phases share.
struct MapLayout {
  Side across, up;
  Axis scale;
  bool is_signed;
  /// The room on either side of the cells, and their size.
  double left = 0, beside = 0, width = 0, height = 0;

  void lay_out(bool is_to_scale) {
    beside = bar_gap + bar_width + widest(scale.ticks(greatest_height, true)) + 20;
    left = std::max(widest(up.axis().ticks(greatest_height, true)) + 16, 30.0);
    // A long, thin box is widened until its cells can be seen.
    const double shape =
        is_to_scale ? std::clamp((up.high - up.low) / (across.high - across.low), 0.25, 4.0) : 0.6;
    width = std::min(drawing_width - left - beside, greatest_height / shape);
    height = shape * width;
  }

  /// How many cells share an arrow, across and up.
  [[nodiscard]] std::array<std::size_t, 2> merged() const {
    const auto along = [](const Side& side, double length) {
      return static_cast<std::size_t>(std::ceil(arrow_spacing * static_cast<double>(side.count) / length));
    };
    return {along(across, width), along(up, height)};
  }
};

/// The arrows of a figure, and the length in the drawing of one for a speed of 1.
struct DrawnFlow {
  std::vector<Arrow> arrows;
  double length = 0;
  /// The round speed that the key shows.
  double key = 0;
};

/// The same for all the phases. Nine arrows in ten are no longer than the distance between them.
void set_arrow_scale(const MapLayout& layout, std::vector<DrawnFlow>& flows) {
  std::vector<double> speeds;
  for (const DrawnFlow& flow : flows) {
    for (const Arrow& arrow : flow.arrows) speeds.push_back(std::hypot(arrow.velocity[0], arrow.velocity[1]));
  }
  if (speeds.empty()) return;
  std::ranges::sort(speeds);
  const double fast = speeds[speeds.size() * 9 / 10];
  const auto [merged_across, merged_up] = layout.merged();
  const double spacing =
      std::min({layout.width * static_cast<double>(merged_across) / static_cast<double>(layout.across.count),
                layout.height * static_cast<double>(merged_up) / static_cast<double>(layout.up.count),
                3 * arrow_spacing});
  const double decade = std::pow(10, std::floor(std::log10(fast)));
  for (DrawnFlow& flow : flows) {
    flow.length = spacing / fast;
    flow.key = decade * (fast > 5 * decade ? 10 : fast > 2 * decade ? 5 : 2);
  }
}

constexpr const char* arrow_style = "head filled size screen 0.009,25 lw 0.9 lc '#10141c'";

/// The block `$flow`, and the key, whose left end is at this place in a drawing of that height.
std::string arrow_commands(const MapLayout& layout, const DrawnFlow& flow, double left, double whole,
                           std::vector<std::string>& labels) {
  std::string commands = "$flow << END\n";
  for (const auto& [place, velocity] : flow.arrows) {
    const double across = velocity[0] * flow.length * (layout.across.high - layout.across.low) / layout.width;
    const double up = velocity[1] * flow.length * (layout.up.high - layout.up.low) / layout.height;
    commands +=
        fmt::format("{:.9g} {:.9g} {:.9g} {:.9g}\n", place[0] - across / 2, place[1] - up / 2, across, up);
  }
  const double right = left + flow.key * flow.length;
  commands += fmt::format(
      "END\nset clip two\nset arrow from screen {0:e},{1:e} to screen {2:e},{1:e} {3}\n"
      "set label 'Q{4}Q' at screen {5:e},{1:e} left textcolor '#5c6878'\n",
      left / drawing_width, 1 - 8 / whole, right / drawing_width, arrow_style, labels.size(),
      (right + 6) / drawing_width);
  labels.push_back(fmt::format("mean velocity {:g}", flow.key));
  return commands;
}

Html drawing(const MapLayout& layout, std::span<const double> values, const DrawnFlow& flow) {
  const auto& [across, up, scale, is_signed, left, beside, width, height] = layout;
  const double top = flow.arrows.empty() ? 10 : 22;
  constexpr double bottom = 30;
  const double spare = (drawing_width - left - beside - width) / 2;
  const double whole = top + height + bottom;

  std::vector<std::string> labels;
  std::string commands = pixel_block(across, up, values);
  commands +=
      across.axis().range_commands("x") + tick_commands("x", across.axis().ticks(width, false), labels);
  commands += up.axis().range_commands("y") + tick_commands("y", up.axis().ticks(height, true), labels);
  commands += scale.range_commands("cb") + tick_commands("cb", scale.ticks(height, true), labels);
  commands += margin_commands(left + spare, beside + spare);
  if (!flow.arrows.empty()) commands += arrow_commands(layout, flow, left + spare, whole, labels);
  commands += fmt::format(
      "set bmargin at screen {0:e}\nset tmargin at screen {1:e}\nunset grid\nset palette defined ({2})\n"
      "set colorbox user origin screen {3:e},{0:e} size screen {4:e},{5:e} noborder\n"
      "set object rectangle from graph 0,0 to graph 1,1 behind fc rgb '#c4c9d0' fs solid noborder\n"
      "plot $cells matrix using ({6:.17e}+($1+0.5)*{7:.17e}):({8:.17e}+($2+0.5)*{9:.17e}):3 with image",
      bottom / whole, 1 - top / whole, is_signed ? parting_colours : rising_colours,
      (left + spare + width + bar_gap) / drawing_width, bar_width / drawing_width, height / whole, across.low,
      across.step(), up.low, up.step());
  // A pale edge shows the arrows on dark cells too.
  if (!flow.arrows.empty())
    commands += fmt::format(
        ", $flow with vectors head filled size screen 0.009,25 lw 2.4 lc '#ffffff', $flow with vectors {}",
        arrow_style);
  return element("div", draw(commands + '\n', labels, whole), "map");
}

/// Of a profile by phase. The phase runs across, as time does, and the height up.
Html phase_map(const std::string& title, const Table& table, const std::vector<double>& values,
               MapLayout layout) {
  std::vector<double> turned;
  for (std::size_t layer = 0; layer < layout.across.count; ++layer) {
    for (std::size_t phase = 0; phase < layout.up.count; ++phase)
      turned.push_back(values.at(phase * layout.across.count + layer));
  }
  std::swap(layout.across, layout.up);
  layout.lay_out(false);
  return framed(title, {}, drawing(layout, turned, {}),
                fmt::format("phase across, {} up", table.columns[0].name));
}

}  // namespace

Html colour_maps(const std::string& title, const Table& table, const Column& column, std::size_t series) {
  const std::vector<double> values = values_worth_drawing(table, column, series);
  if (std::ranges::none_of(values, [](double value) { return std::isfinite(value); })) return {};

  const bool is_signed = column.name.starts_with("velocity");
  const Column* errors = is_signed ? find_column(table, column.name + "_error") : nullptr;
  const Axis scale =
      scale_of(errors != nullptr ? well_known(values, values_of(*errors, series)) : values, is_signed);
  const Column& x = table.columns[0];
  const Column& y = table.columns[1];
  const Side across(x.values, 1);
  const Side up(y.values, across.count);
  MapLayout layout{across, up, scale, is_signed};
  if (y.name == "phase") return phase_map(title, table, values, layout);
  layout.lay_out(true);

  const std::size_t cells = across.count * up.count;
  const bool has_phases = coordinate_count(table) > 2;
  const std::size_t phases = has_phases ? values.size() / cells : 1;
  const std::size_t shown = std::min(phases, most_phases);
  const auto first_row = [&](std::size_t k) { return k * phases / shown * cells; };
  std::vector<DrawnFlow> flows(shown);
  bool has_flow = column.name == "density";
  for (std::size_t k = 0; k < shown && has_flow; ++k) {
    const auto arrows =
        resolved_flow(table, series, {first_row(k), {across.count, up.count}}, layout.merged());
    has_flow = arrows.has_value();
    if (arrows) flows[k].arrows = *arrows;
  }
  set_arrow_scale(layout, flows);
  Html figures;
  for (std::size_t k = 0; k < shown; ++k) {
    const std::size_t first = first_row(k);
    const auto part = std::span(values).subspan(first, std::min(cells, values.size() - first));
    figures +=
        framed(has_phases ? title + ", phase " + number(table.columns[2].values[first]) : title, {},
               drawing(layout, part, flows[k]),
               fmt::format("{} across, {} up{}", x.name, y.name,
                           has_flow && flows[k].arrows.empty() ? "; no flow stands out of the noise" : ""));
  }
  return figures;
}

}  // namespace carom::report
