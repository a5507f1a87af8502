#pragma once

#include "dynamics/friction.hpp"
#include "dynamics/pairs/pair_rule.hpp"
#include "dynamics/viscoelastic.hpp"

namespace carom {

/// A pair is on a spherical surface, which grows with the radii, after a time h where a h^2 + 2 b h + c = 0.
struct Gap {
  /// The approach is in the image that matters. `radius` is as at the start of the stage.
  template <Model M>
  CAROM_HD Gap(const Rules<M>& rules, const Approach& approach, double radius)
      : distance(radius * rules.scale(approach.time)),
        a(dot(approach.velocity, approach.velocity)),
        b(dot(approach.offset, approach.velocity)),
        c(std::fma(-distance, distance, dot(approach.offset, approach.offset))) {
    const Vec3 r = approach.offset;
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

/// Carries both flights to their event, and returns the first as seen from the second.
template <Model M>
CAROM_HD Approach bring_together(const Rules<M>& rules, Mover& a, Mover& b, double time,
                                 std::uint32_t parity) {
  a.flight = advanced(rules, a.flight, time);
  b.flight = advanced(rules, b.flight, time);
  const Approach unwrapped{a.flight.position - b.flight.position, a.flight.velocity - b.flight.velocity,
                           time};
  return in_image(rules, unwrapped, touching_image(rules, unwrapped.offset, parity, time));
}

/// Spheres that touch at a given distance: by default, the sum of their radii. A `PairRule`.
class HardSpheres {
 public:
  static constexpr bool has_shell = false;
  CAROM_HD static double reach(Body body, const double* /*tabled*/) { return body.radius; }

  HardSpheres() = default;
  CAROM_HD explicit HardSpheres(double contact) : contact_(contact) {}
  CAROM_HD HardSpheres(Body a, Body b) : contact_(a.radius + b.radius) {}

  template <Model M>
  [[nodiscard]] CAROM_HD double next_event(const Rules<M>& rules, const Approach& approach,
                                           Vec3 image) const {
    const auto [distance, a, b, c, discriminant] = Gap(rules, in_image(rules, approach, image), contact_);
    // Most pairs miss, and this one branch is all that they take.
    if (!(b < 0 ? c <= 0 || discriminant > 0 : a < 0)) return never;
    // A surface that shrinks catches nothing up.
    if (rules.may_use(Feature::growth) && rules.physics.growth_rate < 0 && b >= 0) return never;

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
    return rebound(rules, a, b, bring_together(rules, a, b, time, parity));
  }

  /// The second half of `apply`.
  template <Model M>
  CAROM_HD Impact rebound(const Rules<M>& rules, Mover& a, Mover& b, const Approach& contact) const {
    const Vec3 offset = contact.offset;
    const double square = dot(offset, offset);
    double closing = dot(offset, contact.velocity);
    if (rules.uses(Feature::growth)) closing -= std::sqrt(square) * (contact_ * rules.physics.growth_rate);
    const bool has_laws = rules.uses(Feature::grain_laws);
    const double delta = has_laws ? rules.physics.delta : 0;
    // Pairs that part at 2 delta or faster cannot collapse.
    const bool may_lose = rules.uses(Feature::contact_times) &&
                          (have_rested(rules, a.sides, b.sides, contact.time) || delta > 0);
    double restitution =
        may_lose ? restitution_between(rules, a.sides, static_cast<Spin&>(b.sides).species) : 1;
    const double speed = has_laws ? -lesser(closing, 0.0) / std::sqrt(square) : 0;
    if (has_laws && may_lose)
      restitution = restitution_at(speed, restitution, rules.physics.restitution_speed);
    const double push = -(1 + restitution) * lesser(closing, 0.0) / (square * (a.body.mass + b.body.mass));
    a.flight.velocity = scaled_add(push * b.body.mass, offset, a.flight.velocity);
    b.flight.velocity = scaled_add(-push * a.body.mass, offset, b.flight.velocity);
    Impact impact{offset, push * (a.body.mass * b.body.mass)};
    if (rules.uses(Feature::contact_times))
      impact.dissipated = -0.5 * (1 - restitution) * impact.strength * closing;
    if (delta > 0) {
      const double impulse = 2 * delta * reduced_mass(a, b);
      push_apart(a, b, impulse, impact);
      impact.put_in = impulse * std::fma(restitution, speed, delta);
    }
    if (rules.uses(Feature::spin) && grips(rules.physics.roughness, may_lose))
      rub(rules, a, b, contact.velocity, may_lose, impact);
    return impact;
  }

 private:
  CAROM_HD static double reduced_mass(const Mover& a, const Mover& b) {
    return a.body.mass * b.body.mass / (a.body.mass + b.body.mass);
  }

  CAROM_HD static void push_apart(Mover& a, Mover& b, double impulse, Impact& impact) {
    const double strength = impulse / norm(impact.offset);
    a.flight.velocity = scaled_add(strength / a.body.mass, impact.offset, a.flight.velocity);
    b.flight.velocity = scaled_add(-strength / b.body.mass, impact.offset, b.flight.velocity);
    impact.strength += strength;
  }

  /// The TC rule, which prevents inelastic collapse: a collision soon after another loses no energy.
  template <Model M>
  CAROM_HD static bool have_rested(const Rules<M>& rules, Timers& a, Timers& b, double time) {
    const double rested = time - greater(a.last_collision, b.last_collision);
    a.last_collision = time;
    b.last_collision = time;
    return rested >= rules.physics.contact_time;
  }

  template <Model M>
  CAROM_HD static void rub(const Rules<M>& rules, Mover& a, Mover& b, Vec3 velocity, bool may_lose,
                           Impact& impact) {
    const double distance = norm(impact.offset);
    const Vec3 normal = (1 / distance) * impact.offset;
    const Rotor one(rules, a);
    const Rotor other(rules, b);
    const double impulse = impact.strength * distance;
    // Only an elastic contact needs these, and its impulse is twice the momentum that it leaves with.
    const double mass = may_lose ? 0 : reduced_mass(a, b);
    const double leaving = may_lose ? 0 : 0.5 * impulse / mass;
    const Grip held = grip(rules.physics.roughness, {normal, impulse, leaving, mass, may_lose}, velocity,
                           one.rim_velocity() + other.rim_velocity(), one.mobility() + other.mobility());
    if (held.parting > 0) push_apart(a, b, held.parting, impact);
    a.flight.velocity = scaled_add(1 / a.body.mass, held.impulse, a.flight.velocity);
    b.flight.velocity = scaled_add(-1 / b.body.mass, held.impulse, b.flight.velocity);
    const Vec3 twist = cross(held.impulse, normal);
    static_cast<Spin&>(a.sides).angular_velocity = one.spin_after(twist);
    static_cast<Spin&>(b.sides).angular_velocity = other.spin_after(twist);
    impact.tangential = held.impulse;
    impact.dissipated += held.dissipated;
  }

  double contact_ = 0;
};

}  // namespace carom
