#pragma once

#include "carom/dynamics/portable.hpp"

namespace carom {

/// A position or velocity. In two dimensions z stays 0.
struct Vec3 {
  double x = 0, y = 0, z = 0;

  CAROM_HD double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  CAROM_HD double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  bool operator==(const Vec3&) const = default;
};

CAROM_HD Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
CAROM_HD Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
CAROM_HD Vec3 operator*(double k, Vec3 a) { return {k * a.x, k * a.y, k * a.z}; }

/// k a + b, rounded once a component.
CAROM_HD Vec3 scaled_add(double k, Vec3 a, Vec3 b) {
  return {std::fma(k, a.x, b.x), std::fma(k, a.y, b.y), std::fma(k, a.z, b.z)};
}

CAROM_HD double dot(Vec3 a, Vec3 b) { return std::fma(a.x, b.x, std::fma(a.y, b.y, a.z * b.z)); }
CAROM_HD double norm(Vec3 a) { return std::sqrt(dot(a, a)); }

CAROM_HD Vec3 cross(Vec3 a, Vec3 b) {
  return {std::fma(a.y, b.z, -(a.z * b.y)), std::fma(a.z, b.x, -(a.x * b.z)),
          std::fma(a.x, b.y, -(a.y * b.x))};
}

}  // namespace carom
