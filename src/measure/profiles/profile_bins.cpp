#include "measure/profiles/profile_bins.hpp"

#include <algorithm>

#include "setup/geometry.hpp"
#include "setup/open_space.hpp"

namespace carom::measure {

int profile_axis(const ProfileOptions& options, const Box& box, const StageConfig& stage) {
  if (options.axis) return *options.axis;
  if (stage.shear_rate != 0) return 1;
  if (box.container.exists() && stage.gravity == Vec3{}) return Bins::radial;
  const auto rank = [&](int axis) {
    return std::pair(box.has_flat_walls(axis) || (box.walled[axis] && stage.gravity[axis] != 0),
                     std::abs(stage.gravity[axis]));
  };
  int best = 0;
  for (int axis = 1; axis < box.dimensions; ++axis)
    if (rank(axis) >= rank(best)) best = axis;
  return box.container.exists() && !rank(best).first ? Bins::radial : best;
}

int slab_axis(const ProfileOptions& options, const Box& box) {
  if (options.axis) return *options.axis;
  int longest = 0;
  for (int axis = 1; axis < box.dimensions; ++axis)
    if (box.length[axis] >= box.length[longest]) longest = axis;
  return longest;
}

Bins Binning::bins(const Box& box, const StageConfig& stage, double diameter) const {
  const double usual_width = diameter / (of == velocities ? 2 : 20);
  const int axis = profile_axis(options, box, stage);
  const double length = axis == Bins::radial ? box.container.diameter / 2 : box.length[axis];
  const double width = options.bin_width.value_or(std::max(usual_width, length / 2000));
  return {axis, static_cast<int>(std::ceil(std::min(length / width, 1e9) * (1 - 1e-9))), width, length};
}

void Binning::check(const Checker& checker) const {
  checker.fixed_sizes();
  const Box& box = checker.system.box;
  const Bins layers = bins(box, checker.stage, 1);
  if (layers.axis == Bins::radial && !box.container.exists())
    checker.refuse("needs a container to run along r");
  if (layers.axis == 2 && box.dimensions == 2) checker.refuse("cannot run along z in two dimensions");
  checker.bins(layers.length, options.bin_width);
}

double Binning::sums(const Sizing& sizing) const {
  return bins(sizing.box, sizing.stage, sizing.diameter).count * (1 + sizing.species) *
         (of == velocities ? 16 : 1);
}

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

const char* volume_caveat(const Subject& subject, const System& /*mobile*/) {
  if (!subject.kind.changes_volume || subject.obstacles.empty()) return nullptr;
  return "a piston moves a profile's layers past the obstacles, so they have no density, porosity or "
         "pressure";
}

std::vector<double> bin_volumes(const Bins& bins, const Subject& subject) {
  if (volume_caveat(subject, {}) != nullptr) return std::vector<double>(bins.count);
  std::vector<double> volumes = OpenSpace(subject.box, subject.obstacles).shares(bins);
  for (int bin = 0; bin < bins.count; ++bin)
    volumes[bin] *= subject.box.volume() * bin_share(bins, subject.box, bin);
  return volumes;
}

Column bin_column(const Bins& bins) {
  Column column{std::string(1, "xyzr"[bins.axis]), {}, {}};
  for (int bin = 0; bin < bins.count; ++bin)
    column.values.push_back(bin * bins.width + std::min(bins.width, bins.length - bin * bins.width) / 2);
  return column;
}

}  // namespace carom::measure
