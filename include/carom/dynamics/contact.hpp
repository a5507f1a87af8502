#pragma once

#include "carom/dynamics/rules.hpp"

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
CAROM_HD Approach approach_of(const Rules& rules, const Flight& a, std::uint32_t a_index, const Flight& b,
                              std::uint32_t b_index) {
  // Only the earlier flight has to be carried forward.
  const double lead = b.time - a.time;
  const Vec3 gravity = rules.physics.gravity;
  const Vec3 mean_velocity = scaled_add(0.5 * std::fabs(lead), gravity, lead > 0 ? a.velocity : b.velocity);
  const bool twins = lead == 0 && a.partner.index() == b_index && b.partner.index() == a_index;
  return {scaled_add(lead, mean_velocity, a.position - b.position),
          scaled_add(lead, gravity, a.velocity - b.velocity), greater(a.time, b.time),
          twins ? a.partner.parity() : 8};
}

/// An image is a whole number of periods on each axis, added to an offset.
CAROM_HD Vec3 in_image(const Rules& rules, Vec3 offset, Vec3 image) {
  return {std::fma(image.x, rules.period.x, offset.x), std::fma(image.y, rules.period.y, offset.y),
          std::fma(image.z, rules.period.z, offset.z)};
}

/// Adding this rounds a number to a whole one and leaves it in the low bits, more cheaply than a conversion
/// does.
inline constexpr double rounding_shift = 0x1.8p52;

CAROM_HD Vec3 nearest_image(const Rules& rules, Vec3 offset) {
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
CAROM_HD Vec3 touching_image(const Rules& rules, Vec3 offset, std::uint32_t parity) {
  const auto along = [](double periods, std::uint32_t bit) {
    const double odd = bit != 0 ? 1 : 0;
    return std::fma(2, std::rint(-0.5 * (periods + odd)), odd);
  };
  return {along(offset.x * rules.inverse_period.x, parity & 1),
          along(offset.y * rules.inverse_period.y, parity & 2),
          along(offset.z * rules.inverse_period.z, parity & 4)};
}

/// When a pair first touches in one image, or `never`. Swapping the pair and negating the image gives the
/// same bits.
CAROM_HD double contact_time(const Rules& rules, const Approach& approach, Vec3 image, double radius_sum) {
  const Vec3 r = in_image(rules, approach.offset, image);
  const Vec3 v = approach.velocity;
  const double distance = radius_sum * rules.scale(approach.time);
  const double growth = radius_sum * rules.physics.growth_rate;

  // The gap closes where a h^2 + 2 b h + c = 0. Most pairs miss, and one branch is all that they take.
  const double a = std::fma(-growth, growth, dot(v, v));
  const double b = std::fma(-distance, growth, dot(r, v));
  const double c = std::fma(-distance, distance, dot(r, r));
  // Equal to b^2 - a c, without that form's cancellation when the pair is far apart.
  const Vec3 sweep = scaled_add(-growth, r, distance * v);
  const Vec3 miss = cross(r, v);
  const double discriminant = dot(sweep, sweep) - dot(miss, miss);
  if (!(b < 0 ? c <= 0 || discriminant > 0 : a < 0)) return never;

  // Rounding may leave a pair that has just rebounded still approaching.
  if (approach.shared_birth < 8 && approach.shared_birth == parity_of(image) && c < distance * distance)
    return never;

  // A pair that overlaps by rounding gets a negative wait, and so collides at once.
  const double root = discriminant > 0 ? std::sqrt(discriminant) : 0;
  const double wait = (b < 0 ? c : b + root) / (b < 0 ? root - b : -a);
  return greater(approach.time + wait, just_after(approach.time));
}

/// A particle's next event: when, and with whom.
struct Encounter {
  double time = never;
  Partner partner;
};

/// The first contact in `image` or one period to either side of it: for boxes too small to single one image
/// out.
CAROM_COLD Encounter contact_around(const Rules& rules, Approach approach, Vec3 image, double radius_sum,
                                    std::uint32_t other) {
  Encounter first;
  for (int neighbour = 0; neighbour < 27; ++neighbour) {
    const std::array<int, 3> shift{neighbour % 3 - 1, neighbour / 3 % 3 - 1, neighbour / 9 - 1};
    bool exists = true;
    Vec3 shifted = image;
    for (int axis = 0; axis < 3; ++axis) {
      exists = exists && (shift[axis] == 0 || rules.box.periodic(axis));
      shifted[axis] += shift[axis];
    }
    if (!exists) continue;
    const Encounter found{contact_time(rules, approach, shifted, radius_sum),
                          Partner::of(other, parity_of(shifted))};
    if (found.time < first.time || (found.time == first.time && found.partner.code < first.partner.code))
      first = found;
  }
  return first;
}

/// The first contact in `image` or, if the box is `Cramped`, in the images around it too.
template <bool Cramped>
CAROM_HD Encounter first_contact(const Rules& rules, const Approach& approach, Vec3 image, double radius_sum,
                                 std::uint32_t other) {
  if constexpr (Cramped) {
    return contact_around(rules, approach, image, radius_sum, other);
  } else {
    return {contact_time(rules, approach, image, radius_sum), Partner::of(other, parity_of(image))};
  }
}

}  // namespace carom
