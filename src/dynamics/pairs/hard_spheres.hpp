#pragma once

#include "dynamics/pairs/pair_rule.hpp"

namespace carom {

/// A pair is on a spherical surface, which grows with the radii, after a time h where a h^2 + 2 b h + c = 0.
struct Gap {
  /// `radius` is as at the start of the stage.
  template <Model M>
  CAROM_HD Gap(const Rules<M>& rules, Vec3 r, const Approach& approach, double radius)
      : distance(radius * rules.scale(approach.time)),
        a(dot(approach.velocity, approach.velocity)),
        b(dot(r, approach.velocity)),
        c(std::fma(-distance, distance, dot(r, r))) {
    Vec3 sweep = distance * approach.velocity;
    if (rules.may_use(Feature::growth)) {
      const double growth = radius * rules.physics.growth_rate;
      a = std::fma(-growth, growth, a);
      b = std::fma(-distance, growth, b);
      sweep = scaled_add(-growth, r, sweep);
    }
    // Equal to b^2 - a c, without that form's cancellation when the pair is far apart.
    const Vec3 miss = cross(r, approach.velocity);
    discriminant = dot(sweep, sweep) - dot(miss, miss);
  }

  double distance;
  double a;
  double b;
  double c;
  double discriminant;
};

/// Carries both flights to their event, and returns the offset of the first from the second.
template <Model M>
CAROM_HD Vec3 bring_together(const Rules<M>& rules, Mover& a, Mover& b, double time, std::uint32_t parity) {
  a.flight = advanced(rules, a.flight, time);
  b.flight = advanced(rules, b.flight, time);
  const Vec3 unwrapped = a.flight.position - b.flight.position;
  return in_image(rules, unwrapped, touching_image(rules, unwrapped, parity));
}

/// Smooth spheres that touch at a given distance: by default, the sum of their radii. A `PairRule`.
class HardSpheres {
 public:
  HardSpheres() = default;
  CAROM_HD explicit HardSpheres(double contact) : contact_(contact) {}
  CAROM_HD HardSpheres(Body a, Body b) : contact_(a.radius + b.radius) {}

  template <Model M>
  [[nodiscard]] CAROM_HD double next_event(const Rules<M>& rules, const Approach& approach,
                                           Vec3 image) const {
    const auto [distance, a, b, c, discriminant] =
        Gap(rules, in_image(rules, approach.offset, image), approach, contact_);
    // Most pairs miss, and this one branch is all that they take.
    if (!(b < 0 ? c <= 0 || discriminant > 0 : a < 0)) return never;

    // Rounding may leave a pair that has just rebounded still approaching.
    if (approach.shared_birth < 8 && approach.shared_birth == parity_of(image) && c < distance * distance)
      return never;

    // A pair that overlaps by rounding gets a negative wait, and so collides at once.
    const double root = discriminant > 0 ? std::sqrt(discriminant) : 0;
    const double wait = (b < 0 ? c : b + root) / (b < 0 ? root - b : -a);
    return greater(approach.time + wait, just_after(approach.time));
  }

  template <Model M>
  CAROM_HD Impact apply(const Rules<M>& rules, Mover& a, Mover& b, double time, std::uint32_t parity) const {
    return rebound(rules, a, b, bring_together(rules, a, b, time, parity), time);
  }

  /// The second half of `apply`.
  template <Model M>
  CAROM_HD Impact rebound(const Rules<M>& rules, Mover& a, Mover& b, Vec3 offset, double time) const {
    const double square = dot(offset, offset);
    double closing = dot(offset, a.flight.velocity - b.flight.velocity);
    if (rules.uses(Feature::growth) && rules.physics.growth_rate > 0)
      closing -= std::sqrt(square) * (contact_ * rules.physics.growth_rate);
    const double restitution =
        rules.uses(Feature::timers) ? restitution_at(rules.physics, a.sides, b.sides, time) : 1;

    const double push = -(1 + restitution) * lesser(closing, 0.0) / (square * (a.body.mass + b.body.mass));
    a.flight.velocity = scaled_add(push * b.body.mass, offset, a.flight.velocity);
    b.flight.velocity = scaled_add(-push * a.body.mass, offset, b.flight.velocity);
    return {offset, push * (a.body.mass * b.body.mass)};
  }

 private:
  /// The TC rule, which prevents inelastic collapse: a collision soon after another is elastic.
  CAROM_HD static double restitution_at(const Physics& physics, Timers& a, Timers& b, double time) {
    const double rested = time - greater(a.last_collision, b.last_collision);
    a.last_collision = time;
    b.last_collision = time;
    return rested >= physics.contact_time ? physics.restitution : 1;
  }

  double contact_ = 0;
};

}  // namespace carom
