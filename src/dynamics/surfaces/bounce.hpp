#pragma once

// The rebound from any surface: inelastic, rough, moving or thermal.

#include "dynamics/friction.hpp"
#include "dynamics/grazing.hpp"
#include "dynamics/surfaces/walls.hpp"
#include "dynamics/viscoelastic.hpp"

namespace carom {

/// A surface at the place and time at which a particle touches it.
struct Touch {
  /// See `surface`.
  int surface = 0;
  /// A unit vector, towards the particle.
  Vec3 normal;
  Vec3 velocity{};
  /// Along the normal.
  double acceleration = 0;
  /// The rate at which the contact distance grows.
  double growth = 0;
  double restitution = 1;
  Roughness roughness{};
  double temperature = 0;
  /// Which obstacle or fixed particle it is.
  int index = 0;
  /// The energy that the bounce took, in the surface's frame.
  double dissipated = 0;
  /// Of a tether, before any growth: the shortest length, or minus the longest. 0 for other surfaces.
  double tether_limit = 0;
  /// As in `Physics`.
  double restitution_speed = 0;
  double delta = 0;
};

/// Gives a particle that has just reached a surface its new velocity and spin.
template <Model M>
CAROM_HD void bounce(const Rules<M>& rules, Mover& mover, std::uint32_t id, Touch& touch) {
  const Physics& physics = rules.physics;
  const Vec3 normal = touch.normal;
  const double mass = mover.body.mass;
  const Vec3 frame = scaled_add(touch.growth, normal, touch.velocity);
  const Vec3 before = mover.flight.velocity - frame;
  const double arriving = dot(before, normal);
  Timers& timers = mover.sides;

  Vec3 velocity = before;
  double leaving = std::fabs(arriving);
  const bool has_laws = rules.uses(Feature::grain_laws);
  const double delta = has_laws ? touch.delta : 0;
  bool may_rub = true;
  if (touch.temperature > 0) {
    Random random(rules.seed, rules.stream, id, timers.draws++);
    const double deviation = std::sqrt(touch.temperature / mass);
    velocity = thermal_velocity(random, rules.box.dimensions, deviation);
    leaving = deviation * std::sqrt(2 * random.exponential());
  } else if (touch.restitution < 1 || touch.roughness.rubs()) {
    const double rested = mover.flight.time - timers.last_collision;
    if (rested >= physics.contact_time || delta > 0)
      leaving *= restitution_at(leaving, touch.restitution, has_laws ? touch.restitution_speed : 0);
    // A grain that slides on a floor hops once a contact time, and rounding must not cost it its friction.
    may_rub = 2 * rested >= physics.contact_time || delta > 0;
    timers.last_collision = mover.flight.time;
  }
  const double without_delta = leaving;
  if (delta > 0) leaving += 2 * delta;
  // Without a least speed, a particle that is pressed on the surface would bounce infinitely often.
  const double pressing = touch.acceleration - dot(physics.gravity, normal);
  if (pressing > 0) leaving = greater(leaving, 0.5 * pressing * physics.contact_time);
  // Rounding must not leave it approaching.
  leaving = greater(leaving, 0x1p-30 * (norm(velocity) + norm(frame)));
  velocity = scaled_add(leaving - dot(velocity, normal), normal, velocity);

  const double kept = delta > 0 ? without_delta : leaving;
  if (touch.temperature == 0) touch.dissipated = 0.5 * mass * (arriving * arriving - kept * kept);
  if (touch.temperature == 0 && grips(touch.roughness, may_rub)) {
    const Rotor rotor(rules, mover);
    const Grip held = grip(touch.roughness, {normal, mass * (leaving - arriving), leaving, mass, may_rub},
                           before, rotor.rim_velocity(), rotor.mobility());
    if (held.parting > 0) velocity = scaled_add(held.parting / mass, normal, velocity);
    velocity = scaled_add(1 / mass, held.impulse, velocity);
    static_cast<Spin&>(mover.sides).angular_velocity = rotor.spin_after(cross(held.impulse, normal));
    touch.dissipated += held.dissipated;
  }
  if (const Vec3 across = rules.box.across(velocity);
      touch.surface == surface::container && is_grazing(leaving, across))
    velocity = (velocity - across) + turned_inwards(across, -1 * normal);
  if (touch.tether_limit < 0 && is_grazing(leaving, velocity))
    velocity = turned_inwards(velocity, -1 * normal);
  mover.flight.velocity = velocity + frame;
}

}  // namespace carom
