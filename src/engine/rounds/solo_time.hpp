#pragma once

// A flight's wall hit or kick is worked out as the flight is made, while it is at hand. Searches then need
// only that time, and drafts can go on without reading flights.

#include "engine/rounds/sketch.hpp"
#include "engine/store/fire.hpp"

namespace carom::rounds {

template <Model M>
CAROM_HD void note_solo_time(const World<M>& world, const Epoch& epoch, int slot, const Mover& mover) {
  if (!world.rules.uses(Feature::solo_events)) return;
  const Timers& timers = mover.sides;
  const bool may_hit = world.rules.uses(Feature::surfaces)
                           ? may_reach_surface(world.rules, mover.flight, mover.body.radius, epoch.end)
                           : may_reach_wall(world.rules, mover.flight, mover.body.radius, epoch.end);
  const double time =
      may_hit
          ? next_solo_event(world.rules, mover.flight, mover.body.radius, timers.next_kick, epoch.end).time
          : timers.next_kick;
  world.solo_times[slot] = lesser(elapsed(world, epoch, time), far_future);
}

template <Model M>
CAROM_HD float solo_time(const World<M>& world, int slot) {
  return world.rules.uses(Feature::solo_events) ? fetch(world.solo_times + slot) : far_future;
}

/// The earlier of `best` and a particle's exact wall hit or kick, if that comes by `until`.
template <Model M>
CAROM_COLD Encounter with_solo_events(const World<M>& world, int slot, Encounter best, double until) {
  const Encounter solo = next_solo_event(world, slot, world.particles.flights[slot],
                                         world.particles.body(slot).radius, lesser(until, best.time));
  return solo.time < best.time ? solo : best;
}

}  // namespace carom::rounds
