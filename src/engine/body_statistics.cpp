#include "engine/body_statistics.hpp"

#include <algorithm>

#include "actions/action.hpp"
#include "dynamics/laps.hpp"
#include "engine/stage_kind.hpp"

namespace carom {

BodyStatistics::BodyStatistics(std::span<const Body> bodies, const ShellTable& table) : count(bodies.size()) {
  for (std::size_t id = 0; id < count; ++id) {
    const Body& body = bodies[id];
    const double reach = reach_of(bodies, table, id);
    mean_reach += reach;
    shortest_reach = std::min(shortest_reach, reach);
    widest_contact = std::max(widest_contact, longest_reach + reach);
    longest_reach = std::max(longest_reach, reach);
    largest_radius = std::max(largest_radius, body.radius);
    mean_radius += body.radius;
    total_mass += body.mass;
    mean_mobility += 1 / std::sqrt(body.mass);
    all_alike = all_alike && body.radius == bodies[0].radius && body.mass == bodies[0].mass;
  }
  mean_radius /= static_cast<double>(count);
  mean_reach /= static_cast<double>(count);
  mean_mobility /= static_cast<double>(count);
  narrowest_contact = std::min(2 * shortest_reach, table.narrowest_surface());
  step_speed = std::sqrt(2 * table.highest_step() * static_cast<double>(count) / total_mass);
}

double pushed_speed(const Box& box, const Physics& physics, const BodyStatistics& statistics,
                    double duration) {
  const double gravity = norm(physics.gravity);
  const double falling =
      gravity > 0 ? std::min(gravity * duration, std::sqrt(2 * gravity * longest_side(box))) : 0;
  const double diameter = 2 * statistics.mean_radius;
  double pushed = std::max(diameter * std::fabs(physics.growth_rate), stirring_speed(physics, diameter));
  for (int axis = 0; axis < box.dimensions; ++axis)
    pushed = std::max(pushed, diameter * std::fabs(physics.stretching[axis]) / box.length[axis]);
  return std::max(falling, pushed);
}

double driven_speed(const Box& box, const Physics& physics, const BodyStatistics& statistics,
                    double duration) {
  const double thermal = std::sqrt(box.dimensions * bath_of(physics).hottest *
                                   static_cast<double>(statistics.count) / statistics.total_mass);
  return std::max(thermal, pushed_speed(box, physics, statistics, duration));
}

}  // namespace carom
