#include "engine/rounds/layout.hpp"

#include <algorithm>
#include <numbers>

#include "dynamics/laps.hpp"
#include "engine/bulk_motion.hpp"
#include "engine/rounds/sketch.hpp"
#include "engine/stage_rules.hpp"

namespace carom {
namespace {

constexpr int cells_per_particle = 2;
constexpr int spare_cells = 8;
/// Cells along x are consecutive in memory, so finer ones narrow a search at no extra cost.
constexpr double x_refinement = 3;

/// A bound on the error of a distance that the sketches give, for pairs that touch at `contact`.
double rounding_margin(double contact, double displacement_limit, double period) {
  const double span = contact + 4 * displacement_limit;
  // The first term is the discriminant's, whose error grows with the square of the distance.
  return 0x1p-20 * span * span / contact + 0x1p-18 * span + 0x1p-29 * period;
}

/// Cells of about this width, within the memory that so many particles allow. Where that is too little, cells
/// are made up to twice as wide, and beyond that the grid repeats along the sides that are least occupied.
void lay_out_grid(rounds::SizeClass& size_class, int dimensions, Vec3 periods, Vec3 occupied, double width,
                  int particles) {
  const double most_cells = static_cast<double>(cells_per_particle) * particles + spare_cells;
  Vec3 wanted{1, 1, 1};
  Vec3 repeats{1, 1, 1};
  const auto cells_along = [&](int axis) {
    return std::floor(std::clamp(wanted[axis] / repeats[axis], 1.0, 32768.0));
  };
  const auto fits = [&] { return cells_along(0) * cells_along(1) * cells_along(2) <= most_cells; };
  const auto want = [&](double cell_width) {
    for (int axis = 0; axis < dimensions; ++axis)
      wanted[axis] = std::min(periods[axis] / cell_width * (axis == 0 ? x_refinement : 1), 0x1p30);
  };
  want(width);
  for (double wider = 1.1 * width; !fits() && wider < 2 * width; wider *= 1.1) want(wider);
  if (!fits()) want(width);
  while (!fits()) {
    const auto spare = [&](int axis) {
      return cells_along(axis) > 1 ? periods[axis] / repeats[axis] / occupied[axis] : 0;
    };
    const int axis = std::max({0, 1, 2}, [&](int a, int b) { return spare(a) < spare(b); });
    repeats[axis] = std::ceil(1.05 * repeats[axis]);
  }
  for (int axis = 0; axis < 3; ++axis) {
    size_class.cells[axis] = static_cast<int>(cells_along(axis));
    size_class.repeats[axis] = static_cast<std::uint32_t>(repeats[axis]);
  }
}

/// Sets all but the flow's speed. Returns the factor by which the skew magnifies rounding errors.
double lay_out_deformation(rounds::World<>& world) {
  // Beyond this, lists would be much longer than they need be.
  constexpr double most_strain = 0.25;
  const Rules<>& rules = world.rules;
  rounds::Deformation& deformation = world.frame.deformation;
  const double gradient = steepest_flow(rules);
  world.longest_epoch = std::min(world.longest_epoch, most_strain / gradient);
  // Shear is half rotation, which changes no distance.
  const double strain_rate = gradient - std::fabs(rules.physics.shear_rate) / 2;
  const double shrinkage =
      0.9999 * std::sqrt(1 - strain_rate * std::min(world.longest_epoch, rules.lap_length));
  deformation.shrinkage = static_cast<float>(shrinkage);

  const Widths widths(rules.box.edges(), rules.edges_at(world.lap_end));
  Vec3& sides = deformation.upright_sides;
  for (int axis = 0; axis < 3; ++axis) sides[axis] = 0.999 * shrinkage * widths.upright_side(axis);
  const auto skew_of = [&](const Edges& edges, double factor) {
    const auto& [length, tilt] = edges;
    const std::array entries{length.x / sides.x, length.y / sides.y, length.z / sides.z,
                             tilt.xy / sides.y,  tilt.xz / sides.z,  tilt.yz / sides.z};
    rounds::Skew skew{};
    std::ranges::transform(entries, skew.begin(),
                           [&](double entry) { return static_cast<float>(factor * entry); });
    return skew;
  };
  deformation.at_start = skew_of(rules.box.edges(), 1);
  deformation.change = skew_of(rules.edge_rates, rules.lap_length);
  double magnification = 0;
  for (int k = 0; k < 6; ++k)
    magnification += std::fabs(deformation.at_start[k]) + std::fabs(deformation.change[k]);
  return magnification;
}

double surface_speed(const Rules<>& rules, const BodyStatistics& statistics) {
  double fastest = 0;
  for (int wall = 0; wall < wall_count; ++wall) {
    if (rules.box.has_flat_walls(wall / 2)) fastest = std::max(fastest, std::fabs(wall_speed(rules, wall)));
  }
  return fastest +
         std::fabs(rules.physics.growth_rate) * (statistics.longest_reach + rules.scenery.largest_radius);
}

}  // namespace

std::vector<SizeRange> size_ranges(std::span<const Body> bodies, const BodyStatistics& statistics,
                                   const ShellTable& table) {
  std::vector<SizeRange> ranges(max_size_classes);
  // A displacement limit adds to every radius, so differences among the smallest matter little.
  const double padding = statistics.mean_radius;
  for (std::size_t id = 0; id < bodies.size(); ++id) {
    const double reach = reach_of(bodies, table, id);
    const int doublings = std::ilogb((reach + padding) / (statistics.shortest_reach + padding));
    SizeRange& range = ranges[std::min(doublings, max_size_classes - 1)];
    range.longest_reach = std::max(range.longest_reach, reach);
    ++range.count;
  }
  std::erase_if(ranges, [](const SizeRange& range) { return range.count == 0; });
  return ranges;
}

std::size_t cell_limit(std::size_t particles) {
  return cells_per_particle * particles + std::size_t{spare_cells} * max_size_classes;
}

double lay_out(rounds::World<>& world, std::span<const SizeRange> ranges, const BodyStatistics& statistics,
               Vec3 occupied, double scale, double wanted_limit, double skin_share) {
  const Rules<>& rules = world.rules;
  const bool deforms = rules.uses(Feature::deformation);
  const double magnification = deforms ? lay_out_deformation(world) : 1;
  Box box = standing_box(rules, world.lap_end).box;
  for (int axis = 0; axis < box.dimensions; ++axis)
    box.length[axis] =
        deforms ? world.frame.deformation.upright_sides[axis]
                : std::max(box.length[axis], standing_box(rules, rules.lap_length).box.length[axis]);
  const double unit = 2 * statistics.mean_radius * scale;
  const double widest = statistics.widest_contact * scale;
  rounds::FloatFrame& frame = world.frame;

  const double period = narrowest_period(rules, world.lap_end);
  // Two neighbours are never more than their contact and four displacement limits apart. While that is under
  // half a period, they can meet only in their nearest image.
  const auto room_for = [&](const SizeRange& range) {
    const double contact = std::min((range.longest_reach + statistics.longest_reach) * scale, widest);
    return 0.95 * (0.499 * period - contact) / 4;
  };
  double displacement_limit = std::min(wanted_limit, longest_side(box));
  const auto particles = static_cast<int>(statistics.count);
  world.first_multi_image_slot = 0;
  for (const SizeRange& range : ranges) {
    // Trying every image is slow, but for a few large particles it costs less than short epochs for all.
    const bool few = particles - world.first_multi_image_slot <= particles / 16;
    const double least_room = few ? std::min(displacement_limit, period / 9) : 0.03 * unit;
    if (room_for(range) < least_room && !world.rules.features.has(Feature::shells)) break;
    displacement_limit = std::min(displacement_limit, room_for(range));
    world.first_multi_image_slot += range.count;
  }
  const bool multi_image = world.first_multi_image_slot < particles;
  // The audit looks at one image of a pair, so it cannot serve then, and the limit is the half skin itself.
  if (multi_image) displacement_limit = std::min({displacement_limit, skin_share * wanted_limit, period / 9});
  const double half_skin = multi_image ? displacement_limit : skin_share * displacement_limit;

  Vec3 periods;
  for (int axis = 0; axis < 3; ++axis) {
    periods[axis] = box.length[axis] + (box.periodic(axis) ? 0 : 2.1 * (widest + 4 * displacement_limit));
    frame.lsb_per_length[axis] = 0x1p32 / periods[axis];
    frame.lsb_per_unit[axis] = static_cast<float>(0x1p32 * unit / periods[axis]);
    frame.units_per_lsb[axis] = static_cast<float>(0x1p-32 * periods[axis] / unit);
  }
  const double longest = std::max({periods.x, periods.y, periods.z});
  const double least_scale = rules.physics.growth_rate < 0 ? 0.9 * scale : rules.lap_start_scale;
  const double margin = magnification * std::max(rounding_margin(widest, displacement_limit, longest),
                                                 rounding_margin(statistics.narrowest_contact * least_scale,
                                                                 displacement_limit, longest));
  frame.drift_acceleration = BulkMotion::common_acceleration(rules);
  // Two neighbours' flights begin within this of each other, as the strain of an epoch may stretch it.
  const double shrinkage = frame.deformation.shrinkage;
  const double apart =
      1.02 * (widest + 2 * (half_skin + displacement_limit + 2 * margin)) / (shrinkage * shrinkage);
  frame.deformation.flow_speed = static_cast<float>(steepest_flow(rules) * apart * rules.lap_length / unit);
  frame.surface_speed = static_cast<float>(surface_speed(rules, statistics) * rules.lap_length / unit);
  frame.fall = static_cast<float>(norm(rules.physics.gravity) * rules.lap_length * rules.lap_length / unit);
  frame.unit = unit;
  frame.units_per_length = 1 / unit;
  frame.laps_per_time = 1 / world.rules.lap_length;
  frame.displacement_limit = static_cast<float>(displacement_limit / unit);
  frame.half_skin = static_cast<float>(half_skin / unit);
  frame.margin = static_cast<float>(margin / unit);
  frame.radius_step = statistics.longest_reach / 65534.5;
  frame.steps_per_radius = 1 / frame.radius_step;

  world.class_count = static_cast<int>(ranges.size());
  Features& features = world.rules.features;
  features.set(Feature::multi_image, multi_image);
  features.set(Feature::drift, world.drift != Vec3{} || frame.drift_acceleration != Vec3{});
  world.cell_count = 0;
  int first_slot = 0;
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    rounds::SizeClass& size_class = world.size_classes[index];
    size_class.longest_reach = ranges[index].longest_reach;
    size_class.radius_bound = rounds::radius_bound(frame, size_class.longest_reach);
    const double reach = 2.001 * (size_class.longest_reach * scale + half_skin + margin);
    lay_out_grid(size_class, box.dimensions, periods, occupied, reach, ranges[index].count);
    for (int axis = 0; axis < 3; ++axis) {
      const double repeat = periods[axis] / size_class.repeats[axis];
      size_class.lsb_per_unit[axis] = static_cast<float>(0x1p32 * unit / repeat);
      size_class.units_per_lsb[axis] = static_cast<float>(0x1p-32 * repeat / unit);
    }
    size_class.first_cell = world.cell_count;
    size_class.first_slot = first_slot;
    world.cell_count += size_class.cells[0] * size_class.cells[1] * size_class.cells[2];
    size_class.end_slot = first_slot += ranges[index].count;
  }
  return half_skin;
}

double expected_list_length(int dimensions, double filled_volume, std::span<const SizeRange> ranges,
                            std::size_t index, double scale, double half_skin) {
  double length = 0;
  for (const SizeRange& other : ranges) {
    const double reach = (ranges[index].longest_reach + other.longest_reach) * scale + 2 * half_skin;
    const double volume = std::numbers::pi * reach * reach * (dimensions == 3 ? 4 * reach / 3 : 1);
    length += other.count * std::min(volume / filled_volume, 1.0);
  }
  return length;
}

}  // namespace carom
