#include "engine/makeup.hpp"

#include <algorithm>

#include "carom/dynamics/laps.hpp"

namespace carom {

Makeup::Makeup(std::span<const Body> bodies) : count(bodies.size()) {
  for (const Body& body : bodies) {
    smallest_radius = std::min(smallest_radius, body.radius);
    widest_contact = std::max(widest_contact, largest_radius + body.radius);
    largest_radius = std::max(largest_radius, body.radius);
    mean_radius += body.radius;
    total_mass += body.mass;
    all_alike = all_alike && body.radius == bodies[0].radius && body.mass == bodies[0].mass;
  }
  mean_radius /= static_cast<double>(count);
}

double driven_speed(const Box& box, const Physics& physics, const Makeup& makeup, double duration) {
  const double hottest = std::max({physics.kick_rate > 0 ? physics.kick_temperature : 0,
                                   physics.held_temperature, std::ranges::max(physics.wall_temperature)});
  const double thermal =
      std::sqrt(box.dimensions * hottest * static_cast<double>(makeup.count) / makeup.total_mass);
  const double gravity = norm(physics.gravity);
  const double falling =
      gravity > 0 ? std::min(gravity * duration, std::sqrt(2 * gravity * longest_side(box))) : 0;
  return std::max({thermal, falling, 2 * makeup.mean_radius * physics.growth_rate});
}

}  // namespace carom
