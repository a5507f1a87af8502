#pragma once

#include "dynamics/grazing.hpp"
#include "dynamics/pairs/hard_spheres.hpp"

namespace carom {

/// The space between two surfaces of a pair, in which its energy is constant. A potential's shells lie side
/// by side in one table, from the core outwards. A tether is a shell on its own.
struct alignas(16) Shell {
  /// Over the sum of the radii; a tether's are lengths. An inner surface of 0 is none.
  double inner = 1;
  double outer = never;
  /// What a crossing adds to the pair's energy. A wet pair has two shells, which both begin at its core: one
  /// with its bridge, and one without.
  double inward_step = never;
  double outward_step = never;

  [[nodiscard]] CAROM_HD bool is_tether() const { return outer < never && outward_step == never; }
  [[nodiscard]] CAROM_HD bool is_wet() const { return inward_step == wet_core; }

  static constexpr double wet_core = -never;
};

using ShellIndex = std::uint16_t;

CAROM_HD ShellIndex shell_after(ShellIndex shell, Passage passage) {
  return static_cast<ShellIndex>(shell + (passage == Passage::outwards ? 1 : 0) -
                                 (passage == Passage::inwards || passage == Passage::bridging ? 1 : 0));
}

/// A pair in one shell of a stepped potential, or on a tether. A `PairRule`.
///
/// The shell is state, which only the pair's own events change: on a step, the distance cannot tell it.
class Steps {
 public:
  static constexpr bool has_shell = true;
  /// It depends on the particle's species and bonds, so the stage works it out beforehand.
  CAROM_HD static double reach(Body /*body*/, const double* tabled) { return *tabled; }

  Steps() = default;
  CAROM_HD Steps(Shell shell, Body a, Body b) : shell_(shell) {
    const double measure = shell.is_tether() ? 1 : a.radius + b.radius;
    shell_.inner *= measure;
    shell_.outer *= measure;
  }

  /// As at the start of the stage.
  [[nodiscard]] CAROM_HD double inner() const { return shell_.inner; }
  [[nodiscard]] CAROM_HD double outer() const { return shell_.outer; }

  template <Model M>
  [[nodiscard]] CAROM_HD double next_event(const Rules<M>& rules, const Approach& approach,
                                           Vec3 image) const {
    const Approach seen = in_image(rules, approach, image);
    // Twins skip the inner surface only if they began on it.
    Approach inwards = approach;
    if (is_nearer_outer(rules, seen.offset, approach.time)) inwards.shared_birth = Approach{}.shared_birth;
    const double contact = inner() > 0 ? HardSpheres(inner()).next_event(rules, inwards, image) : never;
    // A surface that shrinks has a second root after it has vanished, which must not hide the outer surface.
    const bool is_real = contact < never && !(rules.may_use(Feature::growth) && rules.scale(contact) <= 0);
    if (is_real || outer() == never) return contact;

    const Gap gap(rules, seen, outer());
    if (gap.a <= 0 && gap.b <= 0) return never;
    // A pair that is outside by rounding gets a negative wait if it is moving out, and so has its event at
    // once.
    const double root = gap.discriminant > 0 ? std::sqrt(gap.discriminant) : 0;
    const double wait = gap.b <= 0 ? (root - gap.b) / gap.a : -gap.c / (gap.b + root);
    return greater(approach.time + wait, just_after(approach.time));
  }

  template <Model M>
  CAROM_HD Impact apply(const Rules<M>& rules, Mover& a, Mover& b, double time, std::uint32_t parity) const {
    const Approach contact = bring_together(rules, a, b, time, parity);
    const Vec3 offset = contact.offset;
    const bool outwards = is_nearer_outer(rules, offset, time);
    const double step = outwards ? shell_.outward_step : shell_.inward_step;
    const bool is_wet = rules.may_use(Feature::grain_laws) && shell_.is_wet();
    if ((step == never && !shell_.is_tether()) || (is_wet && !outwards)) {
      Impact impact = HardSpheres(inner()).rebound(rules, a, b, contact);
      if (is_wet && outer() == never) impact.passage = Passage::bridging;
      return impact;
    }

    // Speeds are along the way through the surface, and relative to it.
    const double inverse_distance = (outwards ? 1 : -1) / norm(offset);
    const Vec3 through = inverse_distance * offset;
    Vec3 velocity = contact.velocity;
    if (rules.uses(Feature::growth)) {
      const double growth = (outwards ? outer() : -inner()) * rules.physics.growth_rate;
      velocity = scaled_add(-growth, through, velocity);
    }
    const double speed = dot(velocity, through);
    const double inverse_mass = 1 / (a.body.mass + b.body.mass);
    const double reduced_mass = a.body.mass * b.body.mass * inverse_mass;
    const double left = std::fma(speed, speed, -2 * step / reduced_mass);
    const bool crosses = left > 0;
    double push = (crosses ? std::sqrt(left) : -std::fabs(speed)) - speed;
    Vec3 change = push * through;
    if (outwards && !crosses && is_grazing(speed, velocity)) {
      change = turned_inwards(velocity, through) - velocity;
      push = dot(change, through);
    }
    a.flight.velocity = scaled_add(b.body.mass * inverse_mass, change, a.flight.velocity);
    b.flight.velocity = scaled_add(-a.body.mass * inverse_mass, change, b.flight.velocity);
    if (crosses && !is_wet) {
      static_cast<PairEnergy&>(a.sides).value += 0.5 * step;
      static_cast<PairEnergy&>(b.sides).value += 0.5 * step;
    }
    return {.offset = offset,
            .strength = reduced_mass * push * inverse_distance,
            .passage = !crosses   ? Passage::rebound
                       : outwards ? Passage::outwards
                                  : Passage::inwards,
            .dissipated = crosses && is_wet ? step : 0};
  }

 private:
  template <Model M>
  [[nodiscard]] CAROM_HD bool is_nearer_outer(const Rules<M>& rules, Vec3 offset, double time) const {
    const double middle = 0.5 * (inner() + outer()) * rules.scale(time);
    return dot(offset, offset) > middle * middle;
  }

  /// With its surfaces as lengths.
  Shell shell_;
};

}  // namespace carom
