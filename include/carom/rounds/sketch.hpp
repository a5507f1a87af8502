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

CAROM_HD double clock_at(const World& world, const Epoch& epoch, float laps) {
  return std::fma(static_cast<double>(laps), world.rules.lap_length, epoch.start);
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

CAROM_HD float length_of(const Float3& a) { return rough_root(dot(a, a)); }

CAROM_HD std::uint32_t radius_bound(const Survey& survey, double radius) {
  return static_cast<std::uint32_t>(radius * survey.steps_per_radius) + 1;
}

/// The velocity of the sketches' frame when the epoch began. It follows the particles' common drift.
CAROM_HD Vec3 frame_velocity(const World& world, const Epoch& epoch) {
  if (!unless_lean(true)) return {};
  return scaled_add(epoch.start - world.rules.lap_length, world.survey.drift_acceleration, world.drift);
}

CAROM_HD Vec3 velocity_in_free_fall(const World& world, const Epoch& epoch, const Flight& flight) {
  return scaled_add(epoch.start - flight.time, world.rules.physics.gravity, flight.velocity) -
         frame_velocity(world, epoch);
}

CAROM_HD Float3 rough_velocity(const World& world, const Epoch& epoch, const Flight& flight) {
  const Vec3 scaled =
      world.rules.lap_length * world.survey.units_per_length * velocity_in_free_fall(world, epoch, flight);
  return {static_cast<float>(scaled.x), static_cast<float>(scaled.y), static_cast<float>(scaled.z)};
}

/// A particle's top speed once `flight` has ended.
CAROM_HD Ceiling top_speed_after(const World& world, const Epoch& epoch, const Flight& flight,
                                 Ceiling before) {
  return greater(before, ceiling_of(1.001F * length_of(rough_velocity(world, epoch, flight))));
}

/// `top_speed` bounds the flights that the particle has ended in this epoch.
CAROM_HD Sketch sketch_of(const World& world, const Epoch& epoch, const Flight& flight, double radius,
                          Ceiling top_speed) {
  const Rules& rules = world.rules;
  const float time = elapsed(world, epoch, flight.time);
  const double since_start = time * rules.lap_length;
  // Extrapolating to exactly the rounded time keeps that rounding out of the position.
  const double since_birth = since_start + (epoch.start - flight.time);
  const double fallen = flight.time - epoch.start;
  const Vec3 position =
      scaled_add(-fallen, scaled_add(0.5 * fallen, rules.physics.gravity, frame_velocity(world, epoch)),
                 flight.position);
  const Float3 velocity = rough_velocity(world, epoch, flight);
  const auto speed = static_cast<std::uint32_t>(greater(top_speed, ceiling_of(0.25F * length_of(velocity))));
  return {
      turns_of(world.survey, scaled_add(since_birth, velocity_in_free_fall(world, epoch, flight), position)),
      time, velocity, speed << 16 | radius_bound(world.survey, radius)};
}

/// No less than a flight's distance from its anchor at `time`.
CAROM_HD Ceiling excursion_at(const World& world, const Sketch& sketch, const Anchor& anchor, float time) {
  Float3 offset = separation(world.survey, sketch.position, anchor.position);
  CAROM_UNROLL
  for (int axis = 0; axis < 3; ++axis)
    offset[axis] = std::fma(sketch.velocity[axis], time - sketch.time, offset[axis]);
  // Times are rounded, and `bounds` reads as at least a quarter of the speed.
  return ceiling_of(std::fma(0x1p-17F * time, bits_as<float>(sketch.bounds), length_of(offset)));
}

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
  return greater(clock_at(world, epoch, exit), just_after(epoch.start));
}

}  // namespace carom::rounds
