#include "measure/profiles/cell_volumes.hpp"

#include <algorithm>

#include "dynamics/sine.hpp"
#include "setup/geometry.hpp"
#include "setup/open_space.hpp"

namespace carom::measure {
namespace {

/// The share of the box's volume, or its container's, that a bin has.
double bin_share(const Bins& bins, const Box& box, int bin) {
  const double low = bin * bins.width;
  const double thickness = std::min(bins.width, bins.length - low);
  const bool is_ball = box.container.shape == Shape::sphere && box.dimensions == 3;
  if (bins.axis == Bins::radial) {
    const auto within = [&](double radius) { return dimension_power(is_ball ? 3 : 2, radius); };
    return (within(low + thickness) - within(low)) / within(bins.length);
  }
  if (!box.container.encloses(bins.axis)) return thickness / bins.length;
  // The container's cross-section, by the midpoint rule, in units of its radius.
  constexpr int points = 256;
  const double radius = box.container.diameter / 2;
  double sum = 0;
  for (int k = 0; k < points; ++k) {
    const double height = (low + thickness * (k + 0.5) / points - bins.length / 2) / radius;
    const double squared = std::max(0.0, 1 - height * height);
    sum += is_ball ? 0.75 * squared : std::sqrt(squared) / 1.5707963267948966;
  }
  return sum / points * thickness / radius;
}

/// Measures cells of any partition along evenly spread rays, each of which runs through one row of them:
/// along r if that is a coordinate, and else along the first axis.
class Survey {
 public:
  Survey(const Partition& cells, const Subject& subject)
      : cells_(cells),
        box_(subject.box),
        space_(subject.box, subject.obstacles),
        is_transposed_(cells.second.axis == Bins::radial),
        along_(is_transposed_ ? cells.second : cells.first),
        rows_(is_transposed_ ? cells.first : cells.second),
        power_(!cells.round.exists()                ? 1
               : cells.round.shape == Shape::sphere ? box_.dimensions
                                                    : 2) {
    const bool are_alike = subject.obstacles.empty() && !box_.container.exists() && !cells.round.exists();
    rays_ = are_alike ? 1 : std::clamp((1 << 18) / rows_.count, 1 << 6, 1 << 16);
  }

  [[nodiscard]] std::vector<double> volumes() const {
    std::vector<double> all(cells_.count());
    for (int row = 0; row < rows_.count; ++row) {
      const std::vector<double> own = of_row(row);
      for (int bin = 0; bin < along_.count; ++bin)
        all[is_transposed_ ? bin * rows_.count + row : row * along_.count + bin] = own[bin];
    }
    return all;
  }

 private:
  using Ray = OpenSpace::Ray;
  using Stretch = OpenSpace::Stretch;

  /// What a row spans along an axis of the box.
  [[nodiscard]] Stretch span_of(int row, int axis) const {
    if (axis != rows_.axis) return {cells_.low[axis], cells_.high[axis]};
    const double from = cells_.low[axis] + row * rows_.width;
    return {from, std::min(from + rows_.width, cells_.high[axis])};
  }

  /// A ray, and the area, or the angle times the length, that all the rays of its row stand for.
  [[nodiscard]] std::pair<Ray, double> ray_of(int row, int number) const {
    Ray ray{cells_.centre, {}};
    double weight = 1;
    int which = 0;
    const auto spread = [&] { return OpenSpace::spread(number, which++, rays_); };
    if (cells_.round.exists()) {
      const double height = power_ == 3 ? spread() : 0;
      ray.direction = OpenSpace::on_sphere(height, spread(), cells_.round.axis, power_ == 2);
      weight = power_ == 3 ? 2 * full_turn : full_turn;
    } else {
      ray.direction[along_.axis] = 1;
    }
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      const auto [from, to] = span_of(row, axis);
      // Obstacles have images only near the box.
      const double period = box_.length[axis];
      const double shift = box_.periodic(axis) ? period * std::floor((from + to) / 2 / period) : 0;
      if (axis == along_.axis) ray.origin[axis] = -shift;
      if (axis == along_.axis || cells_.round.encloses(axis)) continue;
      ray.origin[axis] = from + spread() * (to - from) - shift;
      weight *= to - from;
    }
    return {ray, weight};
  }

  /// The parts of a ray from the centre that are between the walls and in the region, or in an image of it.
  [[nodiscard]] std::vector<Stretch> in_region(const Ray& ray, std::vector<Stretch> parts) const {
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      if (!cells_.round.encloses(axis) || (box_.periodic(axis) && !cells_.is_limited[axis])) continue;
      const double period = box_.length[axis];
      const int images = box_.periodic(axis) ? 1 : 0;
      const double nearest = images * std::floor((ray.origin[axis] - cells_.low[axis]) / period);
      std::vector<Stretch> kept;
      for (int image = -images; image <= images; ++image) {
        const double offset = (nearest + image) * period - ray.origin[axis];
        const double enters = (cells_.low[axis] + offset) / ray.direction[axis];
        const double leaves = (cells_.high[axis] + offset) / ray.direction[axis];
        for (const Stretch part : parts) {
          const Stretch both{std::max(part.from, std::min(enters, leaves)),
                             std::min(part.to, std::max(enters, leaves))};
          if (both.from < both.to) kept.push_back(both);
        }
      }
      parts = std::move(kept);
    }
    return parts;
  }

  [[nodiscard]] std::vector<double> of_row(int row) const {
    const double low = cells_.low[along_.axis];
    const auto edge = [&](int bin) { return low + bin * along_.width; };
    const auto between = [&](double from, double to) {
      return power_ == 1 ? to - from : (dimension_power(power_, to) - dimension_power(power_, from)) / power_;
    };
    // A stretch is all that lies before its end, less all that lies before its start. So a ray costs the same
    // however many bins it passes.
    std::vector<double> volumes(along_.count);
    std::vector<int> ends(along_.count);
    double weight = 0;
    for (int number = 0; number < rays_; ++number) {
      Ray ray;
      std::tie(ray, weight) = ray_of(row, number);
      for (const Stretch part : in_region(ray, space_.open_parts(ray, {low, cells_.high[along_.axis]}))) {
        for (const auto& [end, sign] : {std::pair{part.from, -1}, {part.to, 1}}) {
          const int bin = std::min(static_cast<int>((end - low) / along_.width), along_.count - 1);
          volumes[bin] += sign * between(edge(bin), end);
          ends[bin] += sign;
        }
      }
    }
    for (int bin = along_.count - 1, passing = 0; bin >= 0; passing += ends[bin--]) {
      const double whole = between(edge(bin), std::min(edge(bin + 1), cells_.high[along_.axis]));
      const double mean = passing * whole / rays_ + volumes[bin] / rays_;
      volumes[bin] = mean > 1e-9 * whole ? weight * mean : 0;
    }
    return volumes;
  }

  Partition cells_;
  Box box_;
  OpenSpace space_;
  bool is_transposed_;
  Bins along_, rows_;
  /// The volume up to a distance along the rays grows as this power of it.
  int power_;
  int rays_;
};

}  // namespace

const char* volume_caveat(const Subject& subject, const System& /*mobile*/) {
  if (!subject.kind.changes_volume || subject.obstacles.empty()) return nullptr;
  return "a piston moves a profile's layers past the obstacles, so they have no density, porosity or "
         "pressure; measure them in a stage with the piston at rest";
}

std::vector<double> layer_volumes(const Bins& bins, const Box& box, const std::vector<Obstacle>& obstacles) {
  std::vector<double> volumes = OpenSpace(box, obstacles).shares(bins);
  for (int bin = 0; bin < bins.count; ++bin) volumes[bin] *= box.volume() * bin_share(bins, box, bin);
  return volumes;
}

std::vector<double> cell_volumes(const Layout& layout, const Subject& subject) {
  if (volume_caveat(subject, {}) != nullptr) return std::vector<double>(layout.cells.count());
  return layout.is_plain ? layer_volumes(layout.cells.first, subject.box, subject.obstacles)
                         : Survey(layout.cells, subject).volumes();
}

}  // namespace carom::measure
