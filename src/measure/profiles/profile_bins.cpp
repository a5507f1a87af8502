#include "measure/profiles/profile_bins.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace carom::measure {
namespace {

/// Counting each phase. A cell of a map keeps up to 5 kB for each species.
constexpr double most_cells = 100'000;
constexpr std::int64_t most_phases = 100;

bool has(const std::vector<int>& axes, int axis) { return std::ranges::count(axes, axis) > 0; }

/// The axes that count in r. Beside another axis of a map it is the distance from a line along that one.
Axes axes_of_r(const Centre& centre, const std::vector<int>& binned, const Box& box) {
  Axes counts{};
  for (int axis = 0; axis < box.dimensions; ++axis) {
    counts[axis] =
        !has(binned, axis) && (centre != Centre{} ? centre[axis].has_value()
                                                  : !box.container.exists() || box.container.encloses(axis));
  }
  return counts;
}

/// Sets the centre and the range of r, which ends before a shell meets its own image.
void place_centre(const Centre& centre, const Axes& counts, const Box& box, Partition& cells) {
  const auto along = static_cast<int>(std::ranges::find(counts, false) - counts.begin());
  cells.round = along < box.dimensions ? Container{Shape::cylinder, along} : Container{Shape::sphere};
  double farthest_face = 0;
  double half_period = never;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    const double side = box.length[axis];
    double& own = cells.centre[axis];
    own = centre[axis].value_or(side / 2);
    if (box.periodic(axis)) own -= side * std::floor(own / side);
    if (!counts[axis]) continue;
    farthest_face = std::max({farthest_face, own, side - own});
    if (box.periodic(axis)) half_period = std::min(half_period, side / 2);
  }
  cells.high[Bins::radial] = centre == Centre{} && box.container.exists()
                                 ? box.container.diameter / 2
                                 : std::min(farthest_face, half_period);
}

void limit_to_region(const Region& region, const Box& box, Partition& cells) {
  for (int axis = 0; axis <= Bins::radial; ++axis) {
    if (!region[axis]) continue;
    const auto [low, high] = *region[axis];
    cells.is_limited[axis] = true;
    cells.low[axis] = box.periodic(axis) ? low : std::max(low, cells.low[axis]);
    cells.high[axis] = std::max(
        cells.low[axis], std::min(high, box.periodic(axis) ? low + box.length[axis] : cells.high[axis]));
  }
}

void check_centre(const Centre& centre, const std::vector<int>& axes, const Checker& checker) {
  const Box& box = checker.system.box;
  if (box.dimensions == 2 && centre[2].value_or(0) != 0) checker.refuse("has no z in two dimensions");
  if (std::ranges::count(axes_of_r(centre, axes, box), true) < 2)
    checker.refuse("has only one axis left for r, which needs two");
  if (checker.stage.shear_rate != 0 || (box.tilt.any() && (centre != Centre{} || !box.container.exists())))
    checker.refuse("cannot run along r in a box that leans or is sheared");
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (centre[axis]) checker.within_box("centre", axis, *centre[axis]);
  }
}

void check_region(const Region& region, const Partition& cells, const Checker& checker) {
  const Box& box = checker.system.box;
  if (box.dimensions == 2 && region[2]) checker.refuse("has no z in two dimensions");
  for (int axis = 0; axis <= Bins::radial && checker.knows_box(); ++axis) {
    if (!region[axis]) continue;
    const auto [low, high] = *region[axis];
    const double side = axis == Bins::radial ? 0 : box.length[axis];
    if (box.periodic(axis) && high - low > side * (1 + 1e-9))
      checker.refuse(
          fmt::format("has a region that is longer along {} than the period, {}", "xyz"[axis], side));
    if (box.periodic(axis) ? high <= 0 || low >= side : cells.high[axis] == cells.low[axis])
      checker.refuse(fmt::format("has a region that lies outside the range of {}", "xyzr"[axis]));
  }
}

}  // namespace

int profile_axis(const ProfileOptions& options, const Box& box, const StageConfig& stage) {
  if (options.axis) return *options.axis;
  if (options.centre != Centre{} || options.region[Bins::radial]) return Bins::radial;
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

std::array<int, 2> map_axes(const MapOptions& options, const Box& box, const StageConfig& stage) {
  if (options.axes) return *options.axes;
  if (box.dimensions == 2) return {0, 1};
  const int up = profile_axis({}, box, stage);
  if (box.container.shape == Shape::cylinder && (up == Bins::radial || up == box.container.axis))
    return {Bins::radial, box.container.axis};
  if (up == Bins::radial) return {0, 2};
  // The other axis is one along which something can differ or flow, if there is such a one.
  const auto rank = [&](int axis) { return std::pair(box.walled[axis], stage.gravity[axis] != 0); };
  const int first = up == 0 ? 1 : 0;
  const int second = up == 2 ? 1 : 2;
  return {rank(second) > rank(first) ? second : first, up};
}

std::optional<int> shaker_of(const StageConfig& stage) {
  std::optional<int> slowest;
  for (int wall = 0; wall < wall_count; ++wall) {
    const WallConfig& own = stage.walls[wall];
    if (own.amplitude > 0 && own.frequency > 0 &&
        (!slowest || own.frequency < stage.walls[*slowest].frequency))
      slowest = wall;
  }
  return slowest;
}

std::vector<int> Binning::axes_in(const Box& box, const StageConfig& stage) const {
  if (of != map) return {profile_axis(options, box, stage)};
  const auto [first, second] = map_axes({{}, axes}, box, stage);
  return {first, second};
}

Layout Binning::layout(const Box& box, const StageConfig& stage, double diameter) const {
  const std::vector<int> binned = axes_in(box, stage);
  Partition cells{.first = {}, .sides = box.length, .high = {box.length.x, box.length.y, box.length.z}};
  if (has(binned, Bins::radial))
    place_centre(options.centre, axes_of_r(options.centre, binned, box), box, cells);
  for (const int axis : binned) {
    cells.is_limited[axis] = !box.periodic(axis);
    if (axis == Bins::radial || !options.phases) continue;
    // At some phases the particles follow a wall past its rest position.
    cells.low[axis] -= stage.walls[2 * static_cast<std::size_t>(axis)].amplitude;
    cells.high[axis] += stage.walls[2 * static_cast<std::size_t>(axis) + 1].amplitude;
  }
  limit_to_region(options.region, box, cells);

  const double for_each_phase = std::floor(most_cells / static_cast<double>(options.phases.value_or(1)));
  for (const int axis : binned) {
    const double length = cells.high[axis] - cells.low[axis];
    const double most =
        of == map ? std::min(64.0, std::floor(std::sqrt(for_each_phase))) : std::min(2000.0, for_each_phase);
    const double usual = of == map && length > 0
                             ? length / std::clamp(std::rint(length / diameter), 1.0, most)
                             : std::max(diameter / (of == velocities ? 2 : 20), length / most);
    const double width = options.bin_width.value_or(usual);
    const double count = std::ceil(std::clamp(length / width, 1.0, 1e9) * (1 - 1e-9));
    (axis == binned.front() ? cells.first : cells.second) = {axis, static_cast<int>(count), width, length};
  }
  const bool is_cut = of == map || options.centre != Centre{} || options.region != Region{} || options.phases;
  return {cells, options.phases, !is_cut && (!cells.round.exists() || box.container.exists())};
}

void Binning::check(const Checker& checker) const {
  checker.fixed_sizes();
  const Box& box = checker.system.box;
  const std::vector<int> binned = axes_in(box, checker.stage);
  if (has(binned, 2) && box.dimensions == 2) checker.refuse("cannot run along z in two dimensions");
  if (has(binned, Bins::radial)) {
    check_centre(options.centre, binned, checker);
  } else if (options.centre != Centre{} || options.region[Bins::radial]) {
    checker.refuse(R"(can have a centre, or r in its region, only if it runs along "r")");
  }
  if (options.phases && !shaker_of(checker.stage))
    checker.refuse("needs a wall that vibrates throughout, to have phases");
  if (options.phases > most_phases) checker.refuse(fmt::format("can have at most {} phases", most_phases));

  const Partition cells = layout(box, checker.stage, 1).cells;
  check_region(options.region, cells, checker);
  checker.bins(std::max(cells.first.length, cells.second.length), options.bin_width);
  const double count =
      1.0 * cells.first.count * cells.second.count * static_cast<double>(options.phases.value_or(1));
  if (count > most_cells)
    checker.refuse(fmt::format(
        "would have {:.0f} cells{}, and the limit is {}; raise bin_width, or give a smaller region", count,
        options.phases ? " in all its phases" : "", most_cells));
}

double Binning::sums(const Sizing& sizing) const {
  const Partition cells = layout(sizing.box, sizing.stage, sizing.diameter).cells;
  return 1.0 * cells.first.count * cells.second.count * static_cast<double>(options.phases.value_or(1)) *
         (1 + sizing.species) *
         (of == map          ? 12
          : of == velocities ? 16
                             : 1);
}

void refuse_cuts(const ProfileOptions& options, const Checker& checker) {
  if (options.centre != Centre{} || options.region != Region{} || options.phases)
    checker.refuse("takes no centre, region or phases");
  if (options.axis == Bins::radial && !checker.system.box.container.exists())
    checker.refuse("needs a container to run along r");
}

}  // namespace carom::measure
