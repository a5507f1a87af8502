#pragma once

// Single precision: the conversions into it, and the leash.

#include "carom/dynamics/contact.hpp"
#include "carom/rounds/world.hpp"

namespace carom::rounds {

inline constexpr float far_future = 1e30F;

/// Laps since the epoch began, rounded down. It never decreases with `time`.
CAROM_HD float elapsed(const World& world, const Epoch& epoch, double time) {
  return static_cast<float>(greater(time - epoch.start, 0.0) * world.survey.laps_per_time) * (1 - 0x1p-22F);
}

CAROM_HD Turns turns_of(const Survey& survey, Vec3 position) {
  const auto along = [](double turns) {
    return static_cast<std::uint32_t>(bits_as<std::uint64_t>(turns + rounding_shift));
  };
  return {along(position.x * survey.turns_per_length.x), along(position.y * survey.turns_per_length.y),
          along(position.z * survey.turns_per_length.z)};
}

/// From `b` to the nearest image of `a`.
CAROM_HD Float3 separation(const Survey& survey, const Turns& a, const Turns& b) {
  const auto along = [&](int axis) {
    return static_cast<float>(static_cast<std::int32_t>(a[axis] - b[axis])) * survey.units_per_turn[axis];
  };
  return {along(0), along(1), along(2)};
}

CAROM_HD float dot(const Float3& a, const Float3& b) {
  return std::fma(a[0], b[0], std::fma(a[1], b[1], a[2] * b[2]));
}

/// Roots and quotients that may be a few ulps off, which the margin covers.
CAROM_HD float rough_root(float square) {
#ifdef __CUDA_ARCH__
  float root;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(square));
  return root;
#else
  return std::sqrt(square);
#endif
}

CAROM_HD float rough_quotient(float a, float b) {
#ifdef __CUDA_ARCH__
  float inverse;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(b));
  return a * inverse;
#else
  return a / b;
#endif
}

CAROM_HD std::uint32_t radius_bound(const Survey& survey, double radius) {
  return static_cast<std::uint32_t>(radius / survey.radius_step) + 1;
}

/// `bounds` are those of the particle's last sketch in this epoch, or its `radius_bound`.
CAROM_HD Sketch sketch_of(const World& world, const Epoch& epoch, const Flight& flight,
                          std::uint32_t bounds) {
  const Rules& rules = world.rules;
  const float time = elapsed(world, epoch, flight.time);
  const double since_start = time * rules.lap_length;
  // Extrapolating to exactly the rounded time keeps that rounding out of the position.
  const double since_birth = since_start + (epoch.start - flight.time);
  const double fallen = flight.time - epoch.start;
  const Vec3 position = scaled_add(-0.5 * fallen * fallen, rules.physics.gravity, flight.position);
  const Vec3 velocity = scaled_add(-fallen, rules.physics.gravity, flight.velocity);
  const Vec3 scaled = rules.lap_length * world.survey.units_per_length * velocity;
  const Float3 rough{static_cast<float>(scaled.x), static_cast<float>(scaled.y),
                     static_cast<float>(scaled.z)};
  const std::uint32_t speed = bits_as<std::uint32_t>(1.01F * rough_root(dot(rough, rough))) & 0xFFFF0000;
  return {turns_of(world.survey, scaled_add(since_birth, velocity, position)), time, rough,
          greater(speed, bounds & 0xFFFF0000) | (bounds & 0xFFFF)};
}

/// No less than a flight's distance from its anchor at `time`, as `Agenda::excursion` holds it.
CAROM_HD std::uint16_t excursion_at(const World& world, const Sketch& sketch, const Anchor& anchor,
                                    float time) {
  Float3 offset = separation(world.survey, sketch.position, anchor.position);
  CAROM_UNROLL
  for (int axis = 0; axis < 3; ++axis)
    offset[axis] = std::fma(sketch.velocity[axis], time - sketch.time, offset[axis]);
  // Times are rounded, and the upper half of `bounds` is a speed.
  const float length =
      std::fma(0x1p-19F * time, bits_as<float>(sketch.bounds), rough_root(dot(offset, offset)));
  return static_cast<std::uint16_t>((bits_as<std::uint32_t>(length) >> 16) + 1);
}

CAROM_HD float length_of(std::uint16_t excursion) { return bits_as<float>(std::uint32_t{excursion} << 16); }

/// The image in which a pair can meet. Both keep to their leashes at `time`, so it is the nearest one then.
CAROM_HD Vec3 image_at(const Rules& rules, const Approach& approach, double time) {
  return nearest_image(rules,
                       scaled_add(greater(time - approach.time, 0.0), approach.velocity, approach.offset));
}

/// A time no later than the flight's exit from its leash, and later than the epoch's start.
CAROM_HD double leash_exit(const World& world, const Epoch& epoch, const Sketch& sketch,
                           const Anchor& anchor) {
  const float speed_squared = dot(sketch.velocity, sketch.velocity);
  if (speed_squared < 1e-30F) return never;
  const Float3 offset = separation(world.survey, sketch.position, anchor.position);
  const float outward = dot(offset, sketch.velocity);
  const float room = world.survey.leash * world.survey.leash - dot(offset, offset);
  const float root = rough_root(greater(std::fma(room, speed_squared, outward * outward), 0.0F));
  const float exit =
      (sketch.time + greater(rough_quotient(root - outward, speed_squared), 0.0F)) * (1 - 0x1p-19F);
  return greater(std::fma(static_cast<double>(exit), world.rules.lap_length, epoch.start),
                 just_after(epoch.start));
}

}  // namespace carom::rounds
