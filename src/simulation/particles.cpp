#include "simulation/particles.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "setup/geometry.hpp"

namespace carom {

namespace {

template <class Value>
std::vector<Value> swapped(const std::vector<Value>& values, const std::vector<std::uint32_t>& origins) {
  std::vector<Value> result(origins.size());
  for (std::size_t id = 0; id < origins.size(); ++id) result[id] = values[origins[id]];
  return result;
}

}  // namespace

Property among_fixed(Property mobile, const System& system) {
  const std::vector<double> absent(system.has_fixed_species() ? system.size() : 0,
                                   mobile.name == "cluster" ? -1 : 0);
  return {mobile.name, among_fixed(std::move(mobile.values), absent, system)};
}

System changes_in(const Snapshot& snapshot, const System& start, Vec3 corner, bool shows_growth) {
  System frame;
  frame.box = snapshot.box;
  std::vector<Vec3> fixed_places;
  if (start.has_fixed_species()) fixed_places = start.position;
  for (Vec3& place : fixed_places) place = place - corner;
  frame.position = among_fixed(download(snapshot, snapshot.position), std::move(fixed_places), start);
  frame.velocity = among_fixed(download(snapshot, snapshot.velocity), {}, start);
  frame.spin = among_fixed(download(snapshot, snapshot.spin), {}, start);
  for (const Swimmer& swimmer : download(snapshot, snapshot.swimmers))
    frame.direction.push_back(swimmer.direction);
  frame.direction = among_fixed(std::move(frame.direction), {}, start);
  frame.obstacles = start.obstacles;
  for (Obstacle& obstacle : frame.obstacles) obstacle.centre = obstacle.centre - corner;

  const std::vector<std::uint32_t> origins = download(snapshot, snapshot.origins);
  frame.radius = swapped(start.radius, origins);
  frame.mass = swapped(start.mass, origins);
  frame.species = swapped(start.species, origins);
  if (!shows_growth) return frame;
  if (frame.radius.empty()) frame.radius = start.radius;
  for (double& radius : frame.radius) radius *= snapshot.scale;
  frame.interactions.bonds = start.interactions.bonds;
  scale_bonds(frame.interactions.bonds, snapshot.scale);
  return frame;
}

std::vector<Vec3> unwrapped_positions(const System& system) {
  std::vector<Vec3> positions(system.size());
  for (std::size_t i = 0; i < system.size(); ++i) {
    positions[i] = unwrap(system.box, system.position[i], system.wraps[i]);
  }
  return positions;
}

void shrink_box(double factor, System& system) {
  const auto shrink = [factor](Vec3& v) { v = {v.x / factor, v.y / factor, v.z / factor}; };
  Box& box = system.box;
  shrink(box.length);
  for (double* length : {&box.tilt.xy, &box.tilt.xz, &box.tilt.yz, &box.container.diameter})
    *length /= factor;
  std::ranges::for_each(system.position, shrink);
  for (Obstacle& obstacle : system.obstacles) {
    shrink(obstacle.centre);
    obstacle.radius /= factor;
  }
}

std::string digest_text(const State& state) { return fmt::format("{:016x}", digest(state)); }

}  // namespace carom
