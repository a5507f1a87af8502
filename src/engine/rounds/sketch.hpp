#pragma once

// Single precision: the conversions into it, and the displacement limit.

#include "dynamics/images.hpp"
#include "engine/rounds/deformation.hpp"

namespace carom::rounds {

inline constexpr float far_future = 1e30F;

/// Laps since the epoch began, rounded down. It never decreases with `time`.
template <Model M>
CAROM_HD float elapsed(const World<M>& world, const Epoch& epoch, double time) {
  return static_cast<float>(greater(time - epoch.start, 0.0) * world.frame.laps_per_time) * (1 - 0x1p-22F);
}

template <Model M>
CAROM_HD double clock_at(const World<M>& world, const Epoch& epoch, float laps) {
  return std::fma(static_cast<double>(laps), world.rules.lap_length, epoch.start);
}

CAROM_HD FixedPosition fixed_position(const FloatFrame& frame, Vec3 position) {
  const auto along = [](double fixed) {
    return static_cast<std::uint32_t>(bits_as<std::uint64_t>(fixed + rounding_shift));
  };
  return {along(position.x * frame.lsb_per_length.x), along(position.y * frame.lsb_per_length.y),
          along(position.z * frame.lsb_per_length.z)};
}

/// From `b` to the nearest image of `a`.
CAROM_HD Float3 separation(const FloatFrame& frame, const FixedPosition& a, const FixedPosition& b) {
  const auto along = [&](int axis) {
    return static_cast<float>(static_cast<std::int32_t>(a[axis] - b[axis])) * frame.units_per_lsb[axis];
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

CAROM_HD std::uint32_t radius_bound(const FloatFrame& frame, double radius) {
  return static_cast<std::uint32_t>(radius * frame.steps_per_radius) + 1;
}

/// The velocity of the sketches' frame when the epoch began. It follows the particles' common drift.
template <Model M>
CAROM_HD Vec3 frame_velocity(const World<M>& world, const Epoch& epoch) {
  return scaled_add(epoch.start - world.rules.lap_length, world.frame.drift_acceleration, world.drift);
}

template <Model M>
CAROM_HD Vec3 velocity_in_free_fall(const World<M>& world, const Epoch& epoch, const Flight& flight) {
  const Vec3 velocity = world.rules.with_gravity(epoch.start - flight.time, flight.velocity);
  return world.rules.uses(Feature::drift) ? velocity - frame_velocity(world, epoch) : velocity;
}

/// A flight as the sketches' frame sees it, before rounding.
struct FramedFlight {
  float time;
  Vec3 position;
  Vec3 velocity;
};

template <Model M>
CAROM_HD FramedFlight in_frame(const World<M>& world, const Epoch& epoch, const Flight& flight) {
  const Rules<M>& rules = world.rules;
  const float time = elapsed(world, epoch, flight.time);
  const double since_start = time * rules.lap_length;
  // Extrapolating to exactly the rounded time keeps that rounding out of the position.
  const double since_birth = since_start + (epoch.start - flight.time);
  const double fallen = flight.time - epoch.start;
  Vec3 position = rules.with_gravity(-0.5 * fallen * fallen, flight.position);
  if (rules.uses(Feature::drift)) position = scaled_add(-fallen, frame_velocity(world, epoch), position);
  const Vec3 velocity = velocity_in_free_fall(world, epoch, flight);
  position = scaled_add(since_birth, velocity, position);
  if (!rules.uses(Feature::deformation)) return {time, position, velocity};
  const Vec3 shares = rules.rough_fractions(position, epoch.start + since_start);
  const Vec3& sides = world.frame.deformation.upright_sides;
  return {time,
          {shares.x * sides.x, shares.y * sides.y, shares.z * sides.z},
          velocity - rules.edge_rates.times(shares)};
}

template <Model M>
CAROM_HD Float3 rough_velocity(const World<M>& world, const FramedFlight& flight) {
  const Vec3 scaled = world.rules.lap_length * world.frame.units_per_length * flight.velocity;
  return {static_cast<float>(scaled.x), static_cast<float>(scaled.y), static_cast<float>(scaled.z)};
}

CAROM_HD UpperBound speed_bound(const Float3& velocity) {
  return upper_bound_of(1.001F * length_of(velocity));
}

/// A particle's top speed once `flight` has ended.
template <Model M>
CAROM_HD UpperBound top_speed_after(const World<M>& world, const Epoch& epoch, const Flight& flight,
                                    UpperBound before) {
  return greater(before, speed_bound(rough_velocity(world, in_frame(world, epoch, flight))));
}

/// `top_speed` bounds the flights that the particle has ended in this epoch.
template <Model M>
CAROM_HD Sketch sketch_of(const World<M>& world, const Epoch& epoch, const Flight& flight, Body body,
                          UpperBound top_speed) {
  const FramedFlight framed = in_frame(world, epoch, flight);
  const Float3 velocity = rough_velocity(world, framed);
  const auto speed =
      static_cast<std::uint32_t>(greater(top_speed, upper_bound_of(0.25F * length_of(velocity))));
  return {fixed_position(world.frame, framed.position), framed.time, velocity,
          speed << 16 | radius_bound(world.frame, body.radius)};
}

/// A sketch as its anchor sees it.
struct FromAnchor {
  Float3 offset;
  Float3 velocity;
};

template <Model M>
CAROM_HD FromAnchor from_anchor(const World<M>& world, const Epoch& epoch, const Sketch& sketch,
                                const Anchor& anchor) {
  FromAnchor seen{separation(world.frame, sketch.position, anchor.position), sketch.velocity};
  if (world.rules.uses(Feature::deformation))
    deform<FloatMath>(world.frame.deformation, epoch.lap_share + sketch.time, seen.offset, seen.velocity);
  return seen;
}

/// No less than a flight's distance from its anchor at `time`.
template <Model M>
CAROM_HD UpperBound excursion_at(const World<M>& world, const Epoch& epoch, const Sketch& sketch,
                                 const Anchor& anchor, float time) {
  auto [offset, velocity] = from_anchor(world, epoch, sketch, anchor);
  CAROM_UNROLL
  for (int axis = 0; axis < 3; ++axis)
    offset[axis] = std::fma(velocity[axis], time - sketch.time, offset[axis]);
  // Times are rounded, and `bounds` reads as at least a quarter of the speed.
  return upper_bound_of(std::fma(0x1p-17F * time, bits_as<float>(sketch.bounds), length_of(offset)));
}

/// The image in which a pair can meet. Both keep to their displacement limits at `time`, so it is the nearest
/// one then.
template <Model M>
CAROM_HD Vec3 image_at(const Rules<M>& rules, const Approach& approach, double time) {
  return nearest_image(rules,
                       scaled_add(greater(time - approach.time, 0.0), approach.velocity, approach.offset),
                       greater(time, approach.time));
}

/// A time no later than the flight's reaching its displacement limit, and later than the epoch's start.
template <Model M>
CAROM_HD double limit_exit(const World<M>& world, const Epoch& epoch, const Sketch& sketch,
                           const Anchor& anchor) {
  const auto [offset, velocity] = from_anchor(world, epoch, sketch, anchor);
  const float speed_squared = dot(velocity, velocity);
  const float outward = dot(offset, velocity);
  const float room = world.frame.displacement_limit * world.frame.displacement_limit - dot(offset, offset);
  const float root = rough_root(greater(std::fma(room, speed_squared, outward * outward), 0.0F));
  const float exit =
      (sketch.time + greater(rough_quotient(root - outward, speed_squared), 0.0F)) * (1 - 0x1p-19F);
  return greater(speed_squared < 1e-30F ? never : clock_at(world, epoch, exit), just_after(epoch.start));
}

}  // namespace carom::rounds
