#include "setup/inserted.hpp"

#include "setup/geometry.hpp"

#include "base/interruption.hpp"

namespace carom {
namespace {

std::vector<double> with_equal_beads(std::vector<double> radii, const std::vector<Bond>& bonds) {
  double largest = 0;
  for (const Bond& bond : bonds) largest = std::max({largest, radii[bond.first], radii[bond.second]});
  for (const Bond& bond : bonds) radii[bond.first] = radii[bond.second] = largest;
  return radii;
}

}  // namespace

Inserted::Inserted(const System& full_size, const BondGraph& bonds, double first_scale)
    : system(full_size),
      graph(bonds),
      table(system),
      scale(first_scale),
      search_radius(with_equal_beads(table.core_radii(system), system.interactions.bonds)),
      grid(system.box, search_radius, scale),
      position(interruptible_copies(system.radius.size(), Vec3{})) {}

Vec3 Inserted::inside(std::uint32_t id) const {
  Wraps wraps{};
  return graph.links(id).empty() ? position[id] : wrap(system.box, position[id], wraps);
}

bool Inserted::is_free(std::uint32_t id) const {
  bool is_clear = true;
  if (system.box.container.exists() || !system.obstacles.empty())
    for_each_surface(system, position[id], [&](int /*code*/, double distance) {
      is_clear = is_clear && distance >= scale * system.radius[id];
    });
  if (!is_clear) return false;
  return !grid.any_near(inside(id), search_radius[id], [&](const InsertionGrid::Sphere& other, Vec3 r) {
    const double squared = r.x * r.x + r.y * r.y + r.z * r.z;
    const auto within = [&](double distance) { return squared <= distance * distance; };
    return within(scale * (search_radius[id] + other.radius)) &&
           within(scale * table.contact(system, id, other.id)) && graph.link(id, other.id) == nullptr;
  });
}

Vec3 Inserted::draw_position(double margin, Random& random) const {
  const Box& box = system.box;
  Vec3 drawn;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    const double beside = box.container.encloses(axis) ? (box.length[axis] - box.container.diameter) / 2 : 0;
    const double low = box.walled[axis] ? beside + margin : 0;
    drawn[axis] = low + random.uniform() * (box.length[axis] - 2 * low);
  }
  return drawn;
}

}  // namespace carom
