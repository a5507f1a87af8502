#pragma once

// Events of one particle: hits on surfaces, and the thermostat's kicks.

#include "dynamics/assert.hpp"
#include "dynamics/surfaces/obstacles.hpp"

namespace carom {

/// `from` and `until` are as for `HitSearch`.
template <Model M>
CAROM_HD Encounter next_surface_event(const Rules<M>& rules, const Flight& flight, double radius,
                                      Tethers tethers, double from, double until) {
  Encounter first;
  const auto offer = [&](double time, std::uint32_t partner) {
    if (time < first.time) first = {time, Partner::of(partner)};
    until = lesser(until, time);
  };
  for (int wall = 0; wall < wall_count; ++wall) {
    if (rules.box.has_flat_walls(wall / 2))
      offer(first_touch(rules, flight.time, until, gap_to_wall(rules, flight, radius, wall)),
            Partner::first_wall + wall);
  }
  if (rules.box.container.exists())
    offer(first_touch(rules, flight.time, until, gap_to_container(rules, flight, radius)),
          Partner::container);
  if (rules.scenery.obstacle_count > 0)
    offer(first_hit(rules, flight, radius, tethers, false, from, until).time, Partner::obstacle);
  if (rules.scenery.fixed != nullptr)
    offer(first_hit(rules, flight, radius, tethers, true, from, until).time, Partner::fixed_particle);
  if (tethers.any()) offer(tether_time(rules, flight, tethers, until), Partner::tether);
  return first;
}

/// The first hit or kick of a flight, which has none before `from`. If it comes after `until` or the lap's
/// end, any later event may be given.
template <Model M>
CAROM_HD Encounter next_solo_event(const Rules<M>& rules, Flight flight, double radius, Tethers tethers,
                                   double next_kick, double from = 0, double until = never) {
  const Encounter kick{greater(next_kick, just_after(flight.time)), Partner::of(Partner::kick)};
  Encounter first;
  if (rules.uses(Feature::surfaces)) {
    first = next_surface_event(rules, flight, radius, tethers, greater(from, flight.time),
                               lesser(lesser(until, kick.time), 2 * rules.lap_length));
    if (kick.time == first.time && first.time < never && kick.partner.code < first.partner.code) return kick;
  } else {
    for (int wall = 0; wall < wall_count; ++wall) {
      if (!rules.box.walled[wall / 2]) continue;
      const double time = wall_time(rules, flight, radius, wall);
      if (time < first.time) first = {time, Partner::of(Partner::first_wall + wall)};
    }
  }
  return kick.time < first.time ? kick : first;
}

/// Andersen's thermostat: a new Maxwellian velocity, and the time of the next kick.
template <Model M>
CAROM_HD void kick(const Rules<M>& rules, Mover& mover, std::uint32_t id) {
  const Physics& physics = rules.physics;
  Timers& timers = mover.sides;
  Random random(rules.seed, rules.stream, id, timers.draws++);
  const double stage_time = rules.lap_start_time + (mover.flight.time - rules.lap_length);
  const double temperature =
      greater(std::fma(physics.kicks.slope, stage_time, physics.kicks.temperature), 0.0);
  mover.flight.velocity =
      thermal_velocity(random, rules.box.dimensions, std::sqrt(temperature / mover.body.mass));
  if (rules.uses(Feature::deformation))
    mover.flight.velocity = mover.flight.velocity + rules.flow(mover.flight.position, mover.flight.time);
  timers.next_kick = mover.flight.time + random.exponential() / physics.kicks.rate;
}

/// `before` is the flight that the hit ended.
template <Model M>
CAROM_HD Touch touch_at(const Rules<M>& rules, const Mover& mover, const Flight& before, Tethers tethers) {
  const std::uint32_t partner = mover.flight.partner.index();
  if (partner < Partner::kick)
    return touch_of_wall(rules, mover, static_cast<int>(partner - Partner::first_wall));
  if (partner == Partner::container) return touch_of_container(rules, mover);
  if (rules.may_use(Feature::fixed_tethers) && partner == Partner::tether)
    return touch_of_tether(rules, before, tethers, mover.flight.time);
  const bool is_fixed = partner == Partner::fixed_particle;
  const Hit hit =
      first_hit(rules, before, mover.body.radius, tethers, is_fixed, mover.flight.time, mover.flight.time);
  CAROM_ASSERT(hit.time == mover.flight.time);
  return touch_of_hit(rules, mover, is_fixed, hit);
}

/// The particle just after a hit or kick. With `Feature::surfaces`, a hit is described in `touch` if that is
/// given.
template <Model M>
CAROM_HD Mover after_solo_event(const Rules<M>& rules, Mover mover, std::uint32_t id, Encounter event,
                                Touch* touch = nullptr) {
  const Flight before = mover.flight;
  mover.flight = advanced(rules, before, event.time);
  mover.flight.partner = event.partner;
  if (event.partner.index() == Partner::kick) {
    kick(rules, mover, id);
  } else if (rules.uses(Feature::surfaces)) {
    Touch touched = touch_at(rules, mover, before, tethers_of(rules, id));
    bounce(rules, mover, id, touched);
    if (touch != nullptr) *touch = touched;
  } else {
    leave_wall(rules, mover, id, static_cast<int>(event.partner.index() - Partner::first_wall));
  }
  return mover;
}

}  // namespace carom
