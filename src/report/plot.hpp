#pragma once

#include <span>
#include <string>

#include "carom/measure/table.hpp"
#include "carom/system.hpp"
#include "io/result_reader.hpp"
#include "report/html.hpp"

namespace carom::report {

/// A sample with no finite x and y is left out, and a zero or NaN error is not drawn.
struct Sample {
  double x = 0;
  double y = 0;
  double error = 0;
};

struct Series {
  /// A curve shows its errors as a band, and points theirs as bars. A reference is a grey dashed line.
  enum class Style { curve, points, reference };
  std::string name;
  Style style = Style::curve;
  std::vector<Sample> samples;
};

struct Plot {
  std::string title;
  std::string x_label;
  std::vector<Series> series;
  bool log_x = false;
  bool log_y = false;
  /// If given, the names of x = 0, 1, 2 and so on.
  std::vector<std::string> categories = {};
};

struct Bar {
  std::string name;
  double length = 0;
};

/// Null if the table has none of that name.
const Column* find_column(const Table& table, const std::string& name);

/// The categories of a table whose rows are so many axes.
std::vector<std::string> axis_names(std::size_t count);

/// Whether every y is positive, and the highest is over `factor` times the lowest.
bool spans(const Plot& plot, double factor);

/// Empty if there is nothing to draw.
Html figure(Plot plot);
Html bar_chart(const std::string& title, const std::string& length_label, const std::vector<Bar>& bars);
/// The frame around any drawing. The legend's entries take the colours of `colour`.
Html framed(const std::string& title, const Html& legend, const Html& drawing, const std::string& caption);
Html legend_entry(const std::string& name, const char* css_colour);
/// They repeat after `palette_size`.
const char* colour(std::size_t index);
inline constexpr std::size_t palette_size = 8;

/// Runs a script and returns what it wrote. A script can run commands, so no user's text may be in it.
std::string run_gnuplot(const std::string& script);

/// Z against packing fraction, with a curve for each stage that compresses. It has none if no stage does.
Plot compression_plot(const ResultReader& reader, const Summary& summary);

/// The particles to scale, as the viewer first shows them. Of a large system it shows a corner of the box.
Html picture(const std::string& title, const System& system, std::span<const Property> properties = {});

}  // namespace carom::report
