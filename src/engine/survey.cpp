#include "engine/survey.hpp"

#include <algorithm>
#include <numbers>

#include "carom/dynamics/laps.hpp"
#include "carom/rounds/sketch.hpp"
#include "engine/bulk_motion.hpp"

namespace carom {
namespace {

constexpr int cells_per_particle = 2;
constexpr int spare_cells = 8;
/// Cells along x are consecutive in memory, so finer ones narrow a search at no extra cost.
constexpr double x_refinement = 3;

/// A bound on the error of a distance that the sketches give, for pairs that touch at `contact`.
double rounding_margin(double contact, double leash, double period) {
  const double span = contact + 4 * leash;
  // The first term is the discriminant's, whose error grows with the square of the distance.
  return 0x1p-20 * span * span / contact + 0x1p-18 * span + 0x1p-29 * period;
}

/// Cells of about this width, within the memory that so many particles allow. Where that is too little, cells
/// are made up to twice as wide, and beyond that the grid repeats along the sides that are least occupied.
void lay_out_grid(rounds::Level& level, int dimensions, Vec3 periods, Vec3 occupied, double width,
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
    const int axis = std::ranges::max({0, 1, 2}, {}, spare);
    repeats[axis] = std::ceil(1.05 * repeats[axis]);
  }
  for (int axis = 0; axis < 3; ++axis) {
    level.cells[axis] = static_cast<int>(cells_along(axis));
    level.repeats[axis] = static_cast<std::uint32_t>(repeats[axis]);
  }
}

}  // namespace

std::vector<SizeClass> size_classes(std::span<const Body> bodies, const Makeup& makeup) {
  std::vector<SizeClass> classes(max_levels);
  // A leash adds to every radius, so differences among the smallest matter little.
  const double padding = makeup.mean_radius;
  for (const Body& body : bodies) {
    const int doublings = std::ilogb((body.radius + padding) / (makeup.smallest_radius + padding));
    SizeClass& size_class = classes[std::min(doublings, max_levels - 1)];
    size_class.largest_radius = std::max(size_class.largest_radius, body.radius);
    ++size_class.count;
  }
  std::erase_if(classes, [](const SizeClass& size_class) { return size_class.count == 0; });
  return classes;
}

std::size_t cell_limit(std::size_t particles) {
  return cells_per_particle * particles + std::size_t{spare_cells} * max_levels;
}

double lay_out(rounds::World& world, std::span<const SizeClass> classes, const Makeup& makeup, Vec3 occupied,
               double scale, double wanted_leash, double cover_share) {
  const Box& box = world.rules.box;
  const double unit = 2 * makeup.mean_radius * scale;
  const double widest = makeup.widest_contact * scale;
  rounds::Survey& survey = world.survey;

  // Neighbours on their leashes are up to `widest` + 4 leashes apart. Under half a period, that names the
  // image.
  const double period = shortest_period(box);
  const double room = 0.95 * (0.499 * period - widest) / 4;
  survey.cramped = room < 0.03 * unit;
  const double leash = std::min({wanted_leash, survey.cramped ? period / 9 : room, longest_side(box)});
  // The audit looks at one image of a pair.
  const double cover = survey.cramped ? leash : cover_share * leash;

  Vec3 periods;
  for (int axis = 0; axis < 3; ++axis) {
    periods[axis] = box.length[axis] + (box.periodic(axis) ? 0 : 2.1 * (widest + 4 * leash));
    survey.turns_per_length[axis] = 0x1p32 / periods[axis];
    survey.turns_per_unit[axis] = static_cast<float>(0x1p32 * unit / periods[axis]);
    survey.units_per_turn[axis] = static_cast<float>(0x1p-32 * periods[axis] / unit);
  }
  const double longest = std::max({periods.x, periods.y, periods.z});
  const double margin =
      std::max(rounding_margin(widest, leash, longest),
               rounding_margin(2 * makeup.smallest_radius * world.rules.lap_start_scale, leash, longest));
  survey.drift_acceleration = BulkMotion::shared_part(world.rules, world.rules.physics.gravity);
  survey.units_per_length = 1 / unit;
  survey.laps_per_time = 1 / world.rules.lap_length;
  survey.leash = static_cast<float>(leash / unit);
  survey.cover = static_cast<float>(cover / unit);
  survey.margin = static_cast<float>(margin / unit);
  survey.radius_step = makeup.largest_radius / 65534.5;
  survey.steps_per_radius = 1 / survey.radius_step;

  world.level_count = static_cast<int>(classes.size());
  world.cell_count = 0;
  int first_slot = 0;
  for (std::size_t index = 0; index < classes.size(); ++index) {
    rounds::Level& level = world.levels[index];
    level.largest_radius = classes[index].largest_radius;
    level.radius_bound = rounds::radius_bound(survey, level.largest_radius);
    const double reach = 2.001 * (level.largest_radius * scale + cover + margin);
    lay_out_grid(level, box.dimensions, periods, occupied, reach, classes[index].count);
    for (int axis = 0; axis < 3; ++axis) {
      const double repeat = periods[axis] / level.repeats[axis];
      level.turns_per_unit[axis] = static_cast<float>(0x1p32 * unit / repeat);
      level.units_per_turn[axis] = static_cast<float>(0x1p-32 * repeat / unit);
    }
    level.first_cell = world.cell_count;
    level.first_slot = first_slot;
    world.cell_count += level.cells[0] * level.cells[1] * level.cells[2];
    first_slot += classes[index].count;
  }
  return cover;
}

double expected_row_length(int dimensions, double filled_volume, std::span<const SizeClass> classes,
                           std::size_t index, double scale, double cover) {
  double length = 0;
  for (const SizeClass& other : classes) {
    const double reach = (classes[index].largest_radius + other.largest_radius) * scale + 2 * cover;
    const double volume = std::numbers::pi * reach * reach * (dimensions == 3 ? 4 * reach / 3 : 1);
    length += other.count * std::min(volume / filled_volume, 1.0);
  }
  return length;
}

}  // namespace carom
