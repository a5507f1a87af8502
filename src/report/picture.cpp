
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/cell_grid.hpp"
#include "report/plot.hpp"
#include "report/viewer/quantities.hpp"
#include "report/viewer/viewpoint.hpp"

namespace carom::report {
namespace {

constexpr std::size_t most_drawn = 6000;

/// The far corner of the largest cube from the origin, cut to the box, that holds few enough particles.
Vec3 shown_extent(const System& system) {
  const Vec3& length = system.box.length;
  if (system.size() <= most_drawn) return length;
  std::vector<double> reach(system.size());
  std::transform(system.position.begin(), system.position.end(), reach.begin(), [](const Vec3& at) {
    return std::max({at.x, at.y, at.z});
  });
  std::nth_element(reach.begin(), reach.begin() + most_drawn, reach.end());
  const double side = reach[most_drawn];
  return {std::min(side, length.x), std::min(side, length.y), std::min(side, length.z)};
}

Vec3 corner(const Vec3& extent, int bits) {
  return {(bits & 1) != 0 ? extent.x : 0, (bits & 2) != 0 ? extent.y : 0, (bits & 4) != 0 ? extent.z : 0};
}

/// Fits what is seen of a box, and of the particles that stick out of it, into the drawing.
class Canvas {
 public:
  static constexpr double width = 520;
  static constexpr double height = 300;

  Canvas(const Viewpoint& viewpoint, const Vec3& extent, double overhang)
      : viewpoint_(viewpoint), centre_(viewpoint.seen(0.5 * extent)) {
    for (int bits = 0; bits < 8; ++bits) {
      const Vec3 seen = viewpoint.seen(corner(extent, bits));
      scale_ = std::min({scale_, width / 2 / (std::abs(seen.x - centre_.x) + overhang),
                         height / 2 / (std::abs(seen.y - centre_.y) + overhang)});
    }
  }

  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] Vec3 place(const Vec3& at) const {
    const Vec3 seen = viewpoint_.seen(at);
    return {width / 2 + scale_ * (seen.x - centre_.x), height / 2 - scale_ * (seen.y - centre_.y), seen.z};
  }

 private:
  Viewpoint viewpoint_;
  Vec3 centre_;
  double scale_ = std::numeric_limits<double>::infinity();
};

std::string box_edges(const Canvas& canvas, const Vec3& extent) {
  std::string path;
  for (int bits = 0; bits < 8; ++bits) {
    for (const int along : {1, 2, 4}) {
      if ((bits & along) != 0) continue;
      const Vec3 from = canvas.place(corner(extent, bits));
      const Vec3 to = canvas.place(corner(extent, bits | along));
      path += fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", from.x, from.y, to.x, to.y);
    }
  }
  return fmt::format(R"(<path d="{}" fill="none" stroke="#9aa4b1" stroke-width="0.7"/>)", path);
}

std::string shading(std::size_t index) {
  return fmt::format(
      R"(<radialGradient id="ball{0}" cx=".36" cy=".32" r=".75"><stop stop-color="#eef4fb"/>)"
      R"(<stop offset=".5" stop-color="{1}"/><stop offset="1" stop-color="#1c2430"/></radialGradient>)",
      index, colour(index));
}

/// The outline of the container, and of obstacles that look round from here.
std::string round_surfaces(const Canvas& canvas, const System& system) {
  std::string svg;
  const auto add_circle = [&](Vec3 centre, double radius) {
    const Vec3 at = canvas.place(centre);
    svg += fmt::format(R"(<circle cx="{:.2f}" cy="{:.2f}" r="{:.2f}" fill="none" stroke="#5b6675"/>)", at.x,
                       at.y, canvas.scale() * radius);
  };
  const auto looks_round = [&](Shape shape) {
    return shape == Shape::sphere || (shape == Shape::cylinder && system.box.dimensions == 2);
  };
  if (looks_round(system.box.container.shape))
    add_circle(0.5 * system.box.length, system.box.container.diameter / 2);
  for (const Obstacle& obstacle : system.obstacles) {
    if (looks_round(obstacle.shape)) add_circle(obstacle.centre, obstacle.radius);
  }
  return svg;
}

}  // namespace

Html picture(const std::string& title, const System& tilted, std::span<const Property> properties) {
  // The upright box with the same sides holds the same particles, once each is moved to the right image.
  System system = tilted;
  const CellGrid bricks(system.box, system.box.length, 1);
  for (Vec3& at : system.position) at = bricks.wrapped(at);
  const int dimensions = system.box.dimensions;
  const Vec3 extent = shown_extent(system);
  std::vector<std::uint32_t> drawn;
  double largest_radius = 0;
  for (std::uint32_t id = 0; id < system.size(); ++id) {
    const Vec3& at = system.position[id];
    if (system.size() > most_drawn && (at.x > extent.x || at.y > extent.y || at.z > extent.z)) continue;
    drawn.push_back(id);
    largest_radius = std::max(largest_radius, system.radius[id]);
  }
  const Canvas canvas(viewpoint_of(system), extent, 1.1 * largest_radius);
  std::sort(drawn.begin(), drawn.end(), [&](std::size_t a, std::size_t b) {
    return canvas.place(system.position[a]).z < canvas.place(system.position[b]).z;
  });
  const Quantity colouring = leading_quantity(quantities_of(system, properties, drawn));

  std::string svg = fmt::format(R"(<svg viewBox="0 0 {} {}" role="img">)", Canvas::width, Canvas::height);
  Html legend;
  for (std::size_t index = 0; index < palette_size; ++index) {
    svg += shading(index);
    if (colouring.labels.size() > 1 && index < colouring.labels.size())
      legend += legend_entry(colouring.labels[index], colour(index));
  }
  svg += box_edges(canvas, extent) + round_surfaces(canvas, system);
  for (std::size_t k = 0; k < drawn.size(); ++k) {
    const Vec3 at = canvas.place(system.position[drawn[k]]);
    std::string fill = "#b4bac4";
    if (!std::isnan(colouring.values[k])) {
      const std::size_t index = static_cast<std::size_t>(colouring.values[k]) % palette_size;
      fill = dimensions == 2 ? colour(index) : fmt::format("url(#ball{})", index);
    }
    svg += fmt::format(R"(<circle cx="{:.2f}" cy="{:.2f}" r="{:.2f}" fill="{}"/>)", at.x, at.y,
                       canvas.scale() * system.radius[drawn[k]], fill);
  }
  const std::string all = count(static_cast<std::int64_t>(system.size()));
  return framed(title, legend, {svg + "</svg>"},
                drawn.size() == system.size()
                    ? fmt::format("all {} particles", all)
                    : fmt::format("a corner of the box: {} of {} particles",
                                  count(static_cast<std::int64_t>(drawn.size())), all));
}

}  // namespace carom::report
