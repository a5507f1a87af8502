#pragma once

#include "carom/dynamics/contact.hpp"

namespace carom {

/// What a collision passed to its first particle: the momentum `strength` x `offset`.
struct Impact {
  /// From the second particle to the first.
  Vec3 offset;
  double strength = 0;
};

/// Ends both flights at `time` and starts the next two. The caller names their partners.
/// Swapping the pair gives the same bits.
CAROM_HD Impact rebound(const Rules& rules, Mover& a, Mover& b, double time, std::uint32_t parity) {
  a.flight = advanced(rules, a.flight, time);
  b.flight = advanced(rules, b.flight, time);
  const Vec3 unwrapped = a.flight.position - b.flight.position;
  const Vec3 offset = in_image(rules, unwrapped, touching_image(rules, unwrapped, parity));
  const double square = dot(offset, offset);

  double closing = dot(offset, a.flight.velocity - b.flight.velocity);
  if (unless_lean(rules.physics.growth_rate > 0)) {
    closing -= std::sqrt(square) * ((a.body.radius + b.body.radius) * rules.physics.growth_rate);
  }

  double restitution = 1;
  if (unless_lean(rules.has_timers)) {
    const double rested = time - greater(a.timers.last_collision, b.timers.last_collision);
    if (rested >= rules.physics.contact_time) restitution = rules.physics.restitution;
    a.timers.last_collision = time;
    b.timers.last_collision = time;
  }

  const double push = -(1 + restitution) * lesser(closing, 0.0) / (square * (a.body.mass + b.body.mass));
  a.flight.velocity = scaled_add(push * b.body.mass, offset, a.flight.velocity);
  b.flight.velocity = scaled_add(-push * a.body.mass, offset, b.flight.velocity);
  return {offset, push * (a.body.mass * b.body.mass)};
}

}  // namespace carom
