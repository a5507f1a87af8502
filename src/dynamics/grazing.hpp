#pragma once

#include "carom/dynamics/vec3.hpp"

namespace carom {

/// A rebound from inside a sphere or cylinder leaves at this angle or more. What slid along a taut tether or
/// a container's wall would otherwise have events for ever.
inline constexpr double least_angle = 0x1p-12;

CAROM_HD bool is_grazing(double normal_speed, Vec3 velocity) {
  return normal_speed * normal_speed < least_angle * least_angle * dot(velocity, velocity);
}

/// The same speed, at the least angle to the surface. The normal points outwards.
CAROM_HD Vec3 turned_inwards(Vec3 velocity, Vec3 normal) {
  const Vec3 along = scaled_add(-dot(velocity, normal), normal, velocity);
  const double square = dot(velocity, velocity);
  const double stretch = std::sqrt((1 - least_angle * least_angle) * (square / dot(along, along)));
  return scaled_add(-least_angle * std::sqrt(square), normal, stretch * along);
}

}  // namespace carom
