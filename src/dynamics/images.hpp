#pragma once

// The relative motion of a pair, and its periodic images.

#include "dynamics/rules.hpp"

namespace carom {

/// One flight as seen from another, at the later of their two starts. Gravity cancels, so the motion is
/// linear.
struct Approach {
  Vec3 offset;
  Vec3 velocity;
  double time = 0;
  /// If the two flights were born of one collision, the parity of its image; else no parity.
  std::uint32_t shared_birth = 8;
};

/// `a_index` and `b_index` are whatever the flights' partners count in: ids or an engine's slots.
template <Model M>
CAROM_HD Approach approach_of(const Rules<M>& rules, const Flight& a, std::uint32_t a_index, const Flight& b,
                              std::uint32_t b_index) {
  // Only the earlier flight has to be carried forward.
  const double lead = b.time - a.time;
  const Vec3 mean_velocity = rules.with_gravity(0.5 * std::fabs(lead), lead > 0 ? a.velocity : b.velocity);
  const bool twins = lead == 0 && a.partner.index() == b_index && b.partner.index() == a_index;
  return {scaled_add(lead, mean_velocity, a.position - b.position),
          rules.with_gravity(lead, a.velocity - b.velocity), greater(a.time, b.time),
          twins ? a.partner.parity() : 8};
}

/// An image is a whole number of each edge, added to an offset.
template <Model M>
CAROM_HD Vec3 in_image(const Rules<M>& rules, Vec3 offset, Vec3 image, double time) {
  if (rules.uses(Feature::deformation)) return offset + rules.edges_at(time).times(image);
  return {std::fma(image.x, rules.period.x, offset.x), std::fma(image.y, rules.period.y, offset.y),
          std::fma(image.z, rules.period.z, offset.z)};
}

/// The images of a box that deforms move, each at a constant velocity.
template <Model M>
CAROM_HD Vec3 velocity_in_image(const Rules<M>& rules, Vec3 velocity, Vec3 image) {
  return rules.uses(Feature::deformation) ? velocity + rules.edge_rates.times(image) : velocity;
}

template <Model M>
CAROM_HD Approach in_image(const Rules<M>& rules, const Approach& approach, Vec3 image) {
  return {in_image(rules, approach.offset, image, approach.time),
          velocity_in_image(rules, approach.velocity, image), approach.time, approach.shared_birth};
}

/// The offset that is the same share of each edge in an upright box with the sides `Rules::period`.
template <Model M>
CAROM_HD Vec3 upright(const Rules<M>& rules, Vec3 offset, double time) {
  if (!rules.uses(Feature::deformation)) return offset;
  const Vec3 shares = rules.rough_fractions(offset, time);
  return {shares.x * rules.period.x, shares.y * rules.period.y, shares.z * rules.period.z};
}

/// Adding this rounds a number to a whole one and leaves it in the low bits, more cheaply than a conversion
/// does.
inline constexpr double rounding_shift = 0x1.8p52;

/// In a tilted box it is sure to be the nearest only within half the box's least width.
template <Model M>
CAROM_HD Vec3 nearest_image(const Rules<M>& rules, Vec3 offset, double time) {
  offset = upright(rules, offset, time);
  const auto along = [](double x, double inverse_period) {
    return std::fma(-x, inverse_period, rounding_shift) - rounding_shift;
  };
  return {along(offset.x, rules.inverse_period.x), along(offset.y, rules.inverse_period.y),
          along(offset.z, rules.inverse_period.z)};
}

CAROM_HD std::uint32_t parity_of(Vec3 image) {
  const auto odd = [](double whole) {
    return static_cast<std::uint32_t>(bits_as<std::uint64_t>(whole + rounding_shift) & 1);
  };
  return odd(image.x) | odd(image.y) << 1 | odd(image.z) << 2;
}

/// The image of a given parity in which a pair touches. Others of that parity are two periods away.
template <Model M>
CAROM_HD Vec3 touching_image(const Rules<M>& rules, Vec3 offset, std::uint32_t parity, double time) {
  offset = upright(rules, offset, time);
  const auto along = [](double periods, std::uint32_t bit) {
    const double odd = bit != 0 ? 1 : 0;
    return std::fma(2, std::rint(-0.5 * (periods + odd)), odd);
  };
  return {along(offset.x * rules.inverse_period.x, parity & 1),
          along(offset.y * rules.inverse_period.y, parity & 2),
          along(offset.z * rules.inverse_period.z, parity & 4)};
}

}  // namespace carom
