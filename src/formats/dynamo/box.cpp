// DynamO's cell is centred on 0, and its walls are planes that stand anywhere.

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

/// The planes on one side of the box. Coordinates count along their normal.
struct Side {
  Node node;
  double temperature = 0;
  double restitution = 1;
  /// For each particle, where its surface is stopped.
  std::vector<double> stop;
};

void read_wall(ConfigFile& file, Node node, const Frame& frame, std::array<Side, wall_count>& sides) {
  if (file.type(node) != "Wall") file.lacks(node, "the type " + in_quotes(file.type(node)));
  const double temperature = file.real_or(node, "Temperature", 0);
  const double restitution = temperature == 0 ? file.real_or(node, "Elasticity", 1) : 1;
  if (file.real_or(node, "Slip", 0) != 0) file.lacks(node, "a thermal wall with Slip");
  if (file.real_or(node, "Amplitude", 0) != 0) file.lacks(node, "a wall whose temperature oscillates");

  Vec3 normal = file.vector(file.child(node, "Norm"));
  int axis = 0;
  for (int other = 1; other < 3; ++other)
    axis = std::abs(normal[other]) > std::abs(normal[axis]) ? other : axis;
  const double along = std::exchange(normal[axis], 0);
  if (!(norm(normal) < 1e-14 * std::abs(along))) file.lacks(node, "a wall that is not square to an axis");
  const double origin = std::copysign(1.0, along) * file.vector(file.child(node, "Origin"))[axis];

  Side& side = sides[2 * axis + (along < 0 ? 1 : 0)];
  if (!side.node.empty() && (side.temperature != temperature || side.restitution != restitution))
    file.lacks(node, "a wall whose temperature or Elasticity depends on the particle");
  side.node = node;
  side.temperature = temperature;
  side.restitution = restitution;
  side.stop.resize(frame.size(), -never);
  const Quantity diameter = file.quantity(node, "Diameter");
  for (const std::uint32_t id : ids_in(file, node))
    side.stop[id] = std::max(side.stop[id], origin + (diameter.of(id) / 2 - frame.radius[id]));
}

double plane_of(const ConfigFile& file, const Side& side, double length) {
  const auto [nearest, furthest] = std::minmax_element(side.stop.begin(), side.stop.end());
  if (*nearest == -never) file.lacks(side.node, "a wall that lets some particles through");
  if (*furthest - *nearest > 1e-14 * length)
    file.lacks(side.node, "a wall whose Diameter stops particles of different sizes at different planes");
  return *nearest;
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
  frame.tilt.xy = std::remainder(file.real_or(node, "DXD", 0), cell.x);
  for (std::size_t id = 0; id < frame.size(); ++id) frame.velocity[id].x -= rate * frame.position[id].y;
  if (rate != 0)
    frame.stage_settings.push_back(
        {StageSetting::Key::shear_rate, "shear", fmt::format("shear_rate = {}", rate)});
}

}  // namespace

void read_box(ConfigFile& file, Frame& frame) {
  const Node size = file.child(file.simulation(), "SimulationSize");
  const Vec3 cell{file.positive(size, "x"), file.positive(size, "y"), file.positive(size, "z")};
  const std::array<bool, 3> periodic = periodic_axes(file);
  if (const Node node = file.child(file.simulation(), "BC"); file.type(node) == "LE")
    read_shear(file, node, cell, frame);
  std::array<Side, wall_count> sides;
  for (const Node node : file.section("Locals").children("Local")) read_wall(file, node, frame, sides);

  Vec3 corner;
  Vec3& length = frame.box_length.emplace();
  std::array<bool, 3>& walled = frame.walled.emplace();
  for (int wall = 0; wall < wall_count; ++wall) {
    const int axis = wall / 2;
    const Side& side = sides[wall];
    const std::string name = fmt::format("{}_{}", "xyz"[axis], wall % 2 == 0 ? "low" : "high");
    double plane = -cell[axis] / 2;
    if (!side.node.empty()) {
      plane = plane_of(file, side, cell[axis]);
      walled[axis] = true;
    } else if (!periodic[axis] || !sides[wall ^ 1].node.empty()) {
      plane = open_side(frame, axis, wall % 2 == 0 ? 1 : -1, plane);
      frame.open[wall] = true;
    }
    if (wall % 2 == 0) corner[axis] = plane;
    length[axis] -= plane;
    if (wall % 2 == 1 && length[axis] < smallest_magnitude) {
      file.fail(side.node.empty() ? sides[wall - 1].node : side.node,
                "the walls along {} leave no room between them", "xyz"[axis]);
    }
    if (side.restitution != 1)
      frame.stage_settings.push_back({StageSetting::Key::wall, "an inelastic wall",
                                      fmt::format("wall.{}.restitution = {}", name, side.restitution)});
    if (side.temperature == 0) continue;
    frame.stage_settings.push_back({StageSetting::Key::wall_temperature, "a thermal wall",
                                    fmt::format("wall_temperature.{} = {}", name, side.temperature)});
  }
  move_to_corner(frame, corner);
  if (periodic[2]) flatten_thin_box(frame, corner.z, false);
}

}  // namespace carom::dynamo
