// DynamO's cell is centred on 0, and its walls are planes that stand anywhere and have two sides.

#include <utility>

#include "formats/dynamo/parts.hpp"
#include "formats/limits.hpp"
#include "formats/parsers.hpp"

namespace carom::dynamo {
namespace {

std::array<bool, 3> periodic_axes(const ConfigFile& file) {
  const Node node = file.child(file.simulation(), "BC");
  const std::string_view type = file.type(node);
  if (type == "PBC" || type == "LE") return {true, true, true};
  if (type == "NoXPBC") return {false, true, true};
  if (type == "OnlyXPBC") return {true, false, false};
  if (type == "None" || type == "Null") return {};
  file.lacks(node, "the type " + in_quotes(type));
}

struct Wall {
  Node node;
  double temperature = 0;
  double restitution = 1;
};

/// Where a particle's surface is stopped on one side of the box, counted inwards, and by what.
struct Stop {
  double plane = -never;
  const Wall* wall = nullptr;
};

/// For each side, a stop for each particle, or none.
using Sides = std::array<std::vector<Stop>, wall_count>;

Wall read_wall(const ConfigFile& file, Node node) {
  if (file.type(node) != "Wall") file.lacks(node, "the type " + in_quotes(file.type(node)));
  if (file.real_or(node, "Slip", 0) != 0) file.lacks(node, "a thermal wall with Slip");
  if (file.real_or(node, "Amplitude", 0) != 0) file.lacks(node, "a wall whose temperature oscillates");
  const double temperature = file.real_or(node, "Temperature", 0);
  return {node, temperature, temperature == 0 ? file.real_or(node, "Elasticity", 1) : 1};
}

/// A wall bounds the side that the first particle is on. Along a periodic axis its image bounds the other.
void add_stops(ConfigFile& file, const Wall& wall, const Frame& frame, Vec3 period, Sides& sides) {
  Vec3 normal = file.vector(file.child(wall.node, "Norm"));
  int axis = 0;
  for (int other = 1; other < 3; ++other)
    axis = std::abs(normal[other]) > std::abs(normal[axis]) ? other : axis;
  const double along = std::exchange(normal[axis], 0);
  if (!(norm(normal) < 1e-14 * std::abs(along)))
    file.lacks(wall.node, "a wall that is not square to an axis");
  const double origin = file.vector(file.child(wall.node, "Origin"))[axis];
  const Quantity diameter = file.quantity(wall.node, "Diameter");
  for (const double inwards : {1.0, -1.0}) {
    const double ahead = inwards * (frame.position[0][axis] - origin);
    if (period[axis] == 0 && ahead < 0) continue;
    const double face =
        inwards * origin + (period[axis] == 0 ? 0 : period[axis] * std::floor(ahead / period[axis]));
    std::vector<Stop>& stops = sides[2 * axis + (inwards < 0 ? 1 : 0)];
    stops.resize(frame.size());
    for (const std::uint32_t id : ids_in(file, wall.node)) {
      const double plane = face + (diameter.of(id) / 2 - frame.radius[id]);
      // Of two walls in one place, that which faces the particles counts.
      if (plane > stops[id].plane + std::copysign(1e-14 * std::abs(plane), -inwards * along))
        stops[id] = {plane, &wall};
    }
  }
}

Stop common_stop(const ConfigFile& file, const std::vector<Stop>& stops, double length) {
  const auto [nearest, furthest] = std::ranges::minmax(stops, {}, &Stop::plane);
  const Node node = furthest.wall == nullptr ? file.section("Locals") : furthest.wall->node;
  if (nearest.wall == nullptr) file.lacks(node, "a wall that lets some particles through");
  if (furthest.plane - nearest.plane > 1e-14 * length)
    file.lacks(node, "a wall whose Diameter stops particles of different sizes at different planes");
  for (const Stop& stop : stops) {
    if (stop.wall->temperature != nearest.wall->temperature ||
        stop.wall->restitution != nearest.wall->restitution)
      file.lacks(node, "a wall whose temperature or Elasticity depends on the particle");
  }
  return nearest;
}

/// Takes each particle's image that is on the inner side of a wall.
void gather_inside(const ConfigFile& file, const Stop& stop, int side, double period, Frame& frame) {
  const double inwards = side % 2 == 0 ? 1 : -1;
  for (Vec3& position : frame.position) {
    double& place = position[side / 2];
    if (period > 0 && inwards > 0) place -= period * std::floor((place - stop.plane) / period);
    if (inwards * place < stop.plane) file.lacks(stop.wall->node, "particles on both of its sides");
  }
}

bool has_inelastic_wall(const StageConfig& stage) {
  return std::ranges::any_of(stage.walls, [](const WallConfig& wall) { return wall.restitution < 1; });
}

void advise_on_wall(const Wall& wall, int side, Frame& frame) {
  const std::string name = fmt::format("{}_{}", "xyz"[side / 2], side % 2 == 0 ? "low" : "high");
  if (wall.restitution != 1)
    frame.stage_settings.push_back({"an inelastic wall",
                                    fmt::format("wall.{}.restitution = {}", name, wall.restitution),
                                    has_inelastic_wall});
  if (wall.temperature != 0)
    frame.stage_settings.push_back(
        {std::string(thermal_wall), fmt::format("wall_temperature.{} = {}", name, wall.temperature),
         [](const StageConfig& stage) { return std::ranges::max(stage.wall_temperature) > 0; }});
}

/// Without a boundary particles leave the cell, so the box is made to hold them.
double open_side(const Frame& frame, int axis, double inwards, double cell_side) {
  double side = cell_side;
  for (std::size_t id = 0; id < frame.size(); ++id) {
    const double surface = inwards * frame.position[id][axis] - frame.radius[id];
    if (surface < cell_side) side = std::min(side, surface - frame.radius[id]);
  }
  return side;
}

/// DynamO's velocities include the flow, which is 0 in the middle of its cell.
void read_shear(const ConfigFile& file, Node node, Vec3 cell, Frame& frame) {
  const double rate = file.real_or(node, "Rate", 1);
  frame.flow_is_removed = true;
  frame.box.tilt.xy = std::remainder(file.real_or(node, "DXD", 0), cell.x);
  for (std::size_t id = 0; id < frame.size(); ++id) frame.velocity[id].x -= rate * frame.position[id].y;
  if (rate != 0)
    frame.stage_settings.push_back({"shear", fmt::format("shear_rate = {}", rate),
                                    [](const StageConfig& stage) { return stage.shear_rate != 0; }});
}

}  // namespace

void read_box(ConfigFile& file, Frame& frame) {
  const Node size = file.child(file.simulation(), "SimulationSize");
  const Vec3 cell{file.positive(size, "x"), file.positive(size, "y"), file.positive(size, "z")};
  const std::array<bool, 3> periodic = periodic_axes(file);
  if (const Node node = file.child(file.simulation(), "BC"); file.type(node) == "LE")
    read_shear(file, node, cell, frame);
  Vec3 period;
  for (int axis = 0; axis < 3; ++axis) period[axis] = periodic[axis] ? cell[axis] : 0;
  std::vector<Wall> walls;
  for (const Node node : file.section("Locals").children("Local")) walls.push_back(read_wall(file, node));
  Sides sides;
  for (const Wall& wall : walls) add_stops(file, wall, frame, period, sides);

  Vec3 corner;
  Vec3& length = frame.box.length;
  std::array<bool, 3>& walled = frame.box.walled;
  frame.boundary_known = true;
  for (int side = 0; side < wall_count; ++side) {
    const int axis = side / 2;
    double plane = -cell[axis] / 2;
    if (!sides[side].empty()) {
      const Stop stop = common_stop(file, sides[side], cell[axis]);
      gather_inside(file, stop, side, period[axis], frame);
      advise_on_wall(*stop.wall, side, frame);
      plane = stop.plane;
      walled[axis] = true;
    } else if (!periodic[axis]) {
      plane = open_side(frame, axis, side % 2 == 0 ? 1 : -1, plane);
      frame.open[side] = true;
    }
    if (side % 2 == 0) corner[axis] = plane;
    length[axis] -= plane;
    if (side % 2 == 1 && length[axis] < smallest_magnitude)
      file.fail(file.section("Locals"), "the walls along {} leave no room between them", "xyz"[axis]);
  }
  move_to_corner(frame, corner);
  // dynamod makes a box for disks 4.0000001 diameters deep.
  const bool is_dynamods = std::abs(cell.z / (8.0000002 * std::ranges::max(frame.radius)) - 1) < 1e-9;
  if (periodic[2] && !walled[2]) flatten_thin_box(frame, corner.z, is_dynamods);
}

}  // namespace carom::dynamo
