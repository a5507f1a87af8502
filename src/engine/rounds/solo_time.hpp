#pragma once

// A flight's wall hit or kick is worked out as the flight is made, while it is at hand. Searches then need
// only that time, and drafts can go on without reading flights.

#include "engine/rounds/sketch.hpp"
#include "engine/store/fire.hpp"

namespace carom::rounds {

/// What that takes of a particle. A slot of -1 stands for one that can hit nothing in this epoch.
struct Rover {
  int slot = -1;
  Flight flight{};
  double radius = 0;
  double next_kick = never;
};

/// Notes the kick, and leaves any hit to `note_hits`.
template <Model M>
CAROM_HD Rover note_kick(const World<M>& world, const Epoch& epoch, int slot, const Mover& mover) {
  const Timers& timers = mover.sides;
  const bool may_hit = world.rules.uses(Feature::surfaces)
                           ? may_reach_surface(world.rules, mover.flight, mover.body.radius, epoch.end)
                           : may_reach_wall(world.rules, mover.flight, mover.body.radius, epoch.end);
  world.solo_times[slot] = lesser(elapsed(world, epoch, timers.next_kick), far_future);
  return {may_hit ? slot : -1, mover.flight, mover.body.radius, timers.next_kick};
}

/// One call serves both particles of an event. It comes last, since what lives across a call spills a GPU's
/// registers.
template <Model M>
CAROM_COLD void note_hits(const World<M>& world, Epoch epoch, Rover first, Rover second) {
  for (const Rover* rover : {&first, &second}) {
    if (rover->slot < 0) continue;
    const double time =
        next_solo_event(world.rules, rover->flight, rover->radius, rover->next_kick, epoch.end).time;
    world.solo_times[rover->slot] = lesser(elapsed(world, epoch, time), far_future);
  }
}

template <Model M>
CAROM_HD void note_solo_time(const World<M>& world, const Epoch& epoch, int slot, const Mover& mover) {
  if (!world.rules.uses(Feature::solo_events)) return;
  if (const Rover rover = note_kick(world, epoch, slot, mover); rover.slot >= 0)
    note_hits(world, epoch, rover, {});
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
