#include "setup/config_shapes.hpp"

#include <algorithm>

#include "engine/driving_checks.hpp"
#include "setup/config/sections.hpp"
#include "setup/geometry.hpp"

namespace carom {
namespace {

void contain(const Config& config, Box& box) {
  const ContainerConfig& keys = config.system.container.value();
  box.container = {keys.shape, keys.axis, keys.diameter.value_or(never)};
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (!box.container.encloses(axis)) continue;
    box.walled[axis] = true;
    if (!keys.diameter) box.container.diameter = std::min(box.container.diameter, box.length[axis]);
  }
}

}  // namespace

Box make_box(const Config& config, int dimensions, Vec3 shape, std::size_t particles,
             double particle_volume) {
  const SystemConfig& keys = config.system;
  Box box{dimensions, {}, {}, keys.tilt.value_or(Tilt{})};
  std::copy(keys.walled.begin(), keys.walled.end(), box.walled.begin());
  const std::vector<double>& given = keys.box.empty() ? keys.aspect : keys.box;
  for (int axis = 0; axis < dimensions; ++axis) box.length[axis] = given.empty() ? shape[axis] : given[axis];
  if (keys.container) contain(config, box);
  if (!keys.box.empty()) return box;

  for (int axis = 0; axis < dimensions; ++axis) {
    if (box.container.encloses(axis)) box.length[axis] = box.container.diameter;
  }
  if (!keys.packing_fraction && !keys.number_density) return box;
  const double volume = keys.packing_fraction ? particle_volume / *keys.packing_fraction
                                              : static_cast<double>(particles) / keys.number_density.value();
  if (keys.container && keys.container->diameter) {
    box.length[box.container.axis] *= volume / box.volume();
    return box;
  }
  const double factor = dimension_root(dimensions, volume / box.volume());
  box.length = factor * box.length;
  box.container.diameter *= factor;
  return box;
}

void shape_box(const Config& config, Box& box) {
  if (const auto& tilt = config.system.tilt) {
    const Tilt& own = box.tilt;
    if (own.any() &&
        norm({own.xy - tilt->xy, own.xz - tilt->xz, own.yz - tilt->yz}) > 1e-6 * norm(box.length))
      refuse(config.where("system.tilt"),
             "system.tilt contradicts {}, whose tilts xy, xz and yz are {}, {} and {}", config.system.file,
             own.xy, own.xz, own.yz);
    if (!own.any()) box.tilt = *tilt;
  }
  if (config.system.container) contain(config, box);
}

std::vector<Obstacle> obstacles_of(const Config& config, const Box& box) {
  std::vector<Obstacle> obstacles;
  for (const auto& [shape, centre, direction, diameter] : config.obstacles) {
    const double size = shape == Shape::sphere ? 1 : norm(direction);
    obstacles.push_back({shape,
                         centre.value_or(0.5 * box.length),
                         {direction.x / size, direction.y / size, direction.z / size},
                         diameter / 2});
  }
  return obstacles;
}

void apply_materials(const Config& config, std::vector<Material>& materials) {
  materials.resize(std::max(materials.size(), config.species.size()));
  for (std::size_t index = 0; index < config.species.size(); ++index) {
    materials[index].inertia = config.species[index].inertia.value_or(materials[index].inertia);
    materials[index].fixed = config.species[index].fixed.value_or(materials[index].fixed);
  }
  if (std::ranges::count(materials, Material{}) == std::ssize(materials)) materials.clear();
}

void check_shapes(const Config& config, const Box& box, const std::vector<Obstacle>& obstacles,
                  const std::vector<Material>& materials) {
  try {
    check_shapes(box, obstacles, std::ranges::any_of(materials, &Material::fixed));
  } catch (const InputError& error) {
    refuse(config.where(std::string_view(error.what()).starts_with("obstacle") ? "obstacle" : "system"), "{}",
           error.what());
  }
}

void hold_fixed_particles(System& system) {
  if (!system.has_fixed_species()) return;
  for (std::size_t id = 0; id < system.size(); ++id) {
    if (!system.is_fixed(id)) continue;
    if (id < system.velocity.size()) system.velocity[id] = {};
    if (id < system.spin.size()) system.spin[id] = {};
    if (id < system.direction.size()) system.direction[id] = {};
    if (id < system.wraps.size()) system.wraps[id] = {};
  }
}

}  // namespace carom
