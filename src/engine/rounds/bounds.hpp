#pragma once

// What single precision can say of one pair: whether it is too near to judge, and a time before its event.

#include "engine/rounds/sketch.hpp"

namespace carom::rounds {

/// The searching particle, as every neighbour is compared with it.
struct Self {
  Sketch sketch;
  /// Contacts before this time are not its concern.
  float from = 0;
  float speed = 0;
  /// Its radius and the margin. With shells, the lists hold whole distances: then this is the margin alone,
  /// and the steps are those of `Surfaces`.
  float reach = 0;
  float radius_step = 0;
  /// Slots to pass over: its own, and that of a partner whose flight began with its own. In a shell, that
  /// partner is only never near.
  int slot = 0;
  int twin = 0;
  float least_radius_step = 0;
  /// As in `Epoch`.
  float lap_share = 0;
};

/// What the sketches say of a neighbour. `Real` is a float, or a vector of them.
template <class Real>
struct PairBound {
  /// Not positive if the searcher may touch one of the neighbour's ended flights, or its latest at once.
  Real clearance;
  /// The latest flight may be met if `closing` is negative and `discriminant` positive.
  Real closing;
  Real discriminant;
  Real time;
  Real gap;
  /// For `bound_shell`.
  Real distance_squared;
  Real speed_squared;
  Real own_retreat;
};

/// A neighbour's sketch, unpacked, with its position relative to the searcher's.
template <class Real>
struct Neighbour {
  std::array<Real, 3> offset;
  std::array<Real, 3> velocity;
  Real time;
  Real top_speed;
  Real radius_steps;
};

/// In a box that deforms, gives a neighbour as the searcher's place in the flow sees it.
template <class Math, class Real, Model M>
CAROM_INLINE void follow_flow(const World<M>& world, const Self& self, Neighbour<Real>& other) {
  if (!world.rules.uses(Feature::deformation)) return;
  deform<Math>(world.frame.deformation, other.time + Math::all(self.lap_share), other.offset, other.velocity);
  other.top_speed = other.top_speed + Math::all(world.frame.deformation.flow_speed);
}

/// `Math` supplies `all`, `max` and `fma` for `Real`. Vectors may only cross into this function by inlining.
template <class Math, class Real>
CAROM_INLINE void bound_pair(const Self& self, const Neighbour<Real>& other, PairBound<Real>& bound) {
  const Real time = Math::max(Math::all(self.from), other.time);
  const Real other_flown = time - other.time;
  const Real own_flown = time - Math::all(self.sketch.time);
  Real distance_squared = Math::all(0);
  Real closing = Math::all(0);
  Real speed_squared = Math::all(0);
  Real own_retreat = Math::all(0);
  CAROM_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const Real own_reversed = Math::all(-self.sketch.velocity[axis]);
    const Real r =
        Math::fma(own_reversed, own_flown, Math::fma(other.velocity[axis], other_flown, other.offset[axis]));
    const Real v = other.velocity[axis] + own_reversed;
    distance_squared = Math::fma(r, r, distance_squared);
    closing = Math::fma(r, v, closing);
    speed_squared = Math::fma(v, v, speed_squared);
    own_retreat = Math::fma(r, own_reversed, own_retreat);
  }
  const Real contact = Math::fma(other.radius_steps, Math::all(self.radius_step), Math::all(self.reach));
  // The neighbour's flight began a rounding after its sketch says.
  const Real touch = Math::fma(time * Math::all(0x1p-18F), other.top_speed + Math::all(self.speed), contact);
  // Looking back to `from`, the neighbour may have come from anywhere that its top speed allows. Without the
  // square of the searcher's own travel the clearance is concave in time, so the two ends decide.
  const Real unseen = time - Math::all(self.from);
  const Real range = Math::fma(unseen, other.top_speed, touch);
  bound.clearance =
      distance_squared - Math::max(touch * touch, Math::fma(unseen + unseen, own_retreat, range * range));
  bound.closing = closing;
  bound.time = time;
  bound.gap = Math::fma(-contact, contact, distance_squared);
  bound.discriminant = Math::fma(-bound.gap, speed_squared, closing * closing);
  bound.distance_squared = distance_squared;
  bound.speed_squared = speed_squared;
  bound.own_retreat = own_retreat;
}

/// What the sketches say of a neighbour in a shell.
template <class Real>
struct ShellBound {
  /// As in `PairBound`, for either surface.
  Real clearance;
  /// No later than the event with its latest flight, or `far_future`. It holds for twins too.
  Real time;
};

/// The neighbour's `radius_steps` are those of the inner surface. `Math` also supplies `min`, `if_negative`,
/// and a `root` and a `quotient` that together never give too much.
template <class Math, class Real>
CAROM_INLINE void bound_shell(const Self& self, const Neighbour<Real>& other, const Real& outer_steps,
                              ShellBound<Real>& bound) {
  PairBound<Real> inner{};
  bound_pair<Math>(self, other, inner);
  const Real zero = Math::all(0);
  const Real none = Math::all(far_future);
  const Real has_outer = outer_steps - Math::all(no_outer_surface);
  const Real outer =
      Math::max(Math::fma(outer_steps, Math::all(self.least_radius_step), Math::all(-self.reach)), zero);

  // Looking back, the greatest distance is convex in time, so again the two ends decide.
  const Real unseen = inner.time - Math::all(self.from);
  const Real now = Math::max(
      Math::fma(inner.time * Math::all(-0x1p-18F), other.top_speed + Math::all(self.speed), outer), zero);
  const Real before = Math::max(Math::fma(-unseen, other.top_speed, now), zero);
  const Real own_travel =
      Math::fma(unseen, Math::all(self.speed * self.speed), -(inner.own_retreat + inner.own_retreat));
  const Real inside =
      Math::min(now * now, Math::fma(-unseen, own_travel, before * before)) - inner.distance_squared;
  bound.clearance = Math::min(inner.clearance, Math::if_negative(has_outer, inside, none));

  // One root and one quotient serve for the inner surface, if the pair may hit it, and else for the outer.
  const Real& closing = inner.closing;
  const Real hits_inner = Math::max(closing, -inner.discriminant);
  const Real room = Math::fma(outer, outer, -inner.distance_squared);
  const Real discriminant = Math::fma(room, inner.speed_squared, closing * closing);
  const Real sum = Math::root(Math::if_negative(hits_inner, inner.discriminant, discriminant)) +
                   Math::max(closing, -closing);
  // Twins on the outer surface are sure to dive in only if their relative velocity is more than rounding.
  const Real grazes =
      Math::min(discriminant, inner.speed_squared - Math::all(0x1p-20F * self.speed * self.speed));
  const Real numerator = Math::if_negative(
      hits_inner, inner.gap, Math::if_negative(closing, Math::if_negative(grazes, zero, sum), room));
  const Real denominator =
      Math::if_negative(hits_inner, sum, Math::if_negative(closing, inner.speed_squared, sum));
  const Real wait = Math::quotient(Math::max(numerator, zero), Math::max(denominator, Math::all(1e-30F)));
  bound.time = Math::if_negative(Math::min(hits_inner, has_outer), Math::min(inner.time + wait, none), none);
}

}  // namespace carom::rounds
