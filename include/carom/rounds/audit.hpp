#pragma once

// Rows cover only the inner part of the leash. Two particles that are not in each other's rows can meet only
// if they stray far and towards each other, which is much rarer than that either strays. So the rounds ignore
// such pairs, and the audit ends the epoch before the first of their contacts: up to there it was exact.

#include "carom/rounds/rows.hpp"

namespace carom::rounds {

CAROM_HD int* strays_of(const World& world) { return world.lists; }

/// Completes each particle's excursion with its latest flight, and lists those that went beyond the cover.
struct ListStrays {
  Epoch epoch;

  CAROM_HD void operator()(const World& world, int slot) const {
    const Sketch sketch = fetch(world.sketches + slot);
    const Anchor anchor = fetch(world.anchors + slot);
    const float end = greater(elapsed(world, epoch, epoch.end), sketch.time);
    const std::uint16_t excursion = greater(
        world.agendas[slot].excursion,
        greater(excursion_at(world, sketch, anchor, sketch.time), excursion_at(world, sketch, anchor, end)));
    world.agendas[slot].excursion = excursion;
    if (length_of(excursion) > world.survey.cover)
      strays_of(world)[atomic_add(&world.ledger->strays, 1)] = slot;
  }
};

/// The first contact between any two coexisting flights of two particles.
CAROM_COLD double first_contact_of_paths(const World& world, double start, int a_slot, int b_slot) {
  const double radius_sum = world.particles.body(a_slot).radius + world.particles.body(b_slot).radius;
  const Flight* a = world.particles.flights + a_slot;
  const Flight* b = world.particles.flights + b_slot;
  double first = never;
  for (double until = never;;) {
    const Approach approach = approach_of(world.rules, *a, a_slot, *b, b_slot);
    const double time =
        contact_time(world.rules, approach, image_at(world.rules, approach, start), radius_sum);
    if (time <= until) first = lesser(first, time);
    const Flight*& later = a->time < b->time ? b : a;
    if (later->previous < 0) return first;
    until = later->time;
    later = world.log.flights + later->previous;
  }
}

/// Checks a stray against the particles beyond its row. Of a pair, the one that went further sees to it.
/// `Side` squared threads share each stray.
template <int Side>
struct AuditStray {
  Epoch epoch;

  CAROM_HD void operator()(const World& world, int index) const {
    const Survey& survey = world.survey;
    const int slot = strays_of(world)[index / (Side * Side)];
    const Anchor own = fetch(world.anchors + slot);
    const auto strayed = [&](int party) {
      return lesser(length_of(world.agendas[party].excursion), survey.leash) + survey.margin;
    };
    const float own_stray = strayed(slot);
    // Without the margin that rows have, so that a pair which rounding put in only one row counts too.
    const float covered = own.radius + 2 * survey.cover;
    const float reach = own.radius + 2 * own_stray;
    const auto check = [&](int other_slot, const Anchor& other) {
      const Float3 offset = separation(survey, other.position, own.position);
      const auto within = [&](float range) {
        return dot(offset, offset) < (range + other.radius) * (range + other.radius);
      };
      if (within(covered) || !within(reach) || !within(own.radius + own_stray + strayed(other_slot))) return;
      const double time = first_contact_of_paths(world, epoch.start, slot, other_slot);
      if (time <= epoch.end)
        atomic_min(&world.ledger->missed, ordered(greater(time, just_after(epoch.start))));
    };
    for_slots_within<Side>(world, epoch, own.position, reach, index % (Side * Side),
                           [&](int first, int last) {
                             for (int other = first; other < last; ++other)
                               check(other, fetch(world.anchors + other));
                           });
  }
};

/// When the first contact that the rows missed took place, or `never`.
CAROM_TEAM_CODE
template <class Team>
CAROM_HD double first_missed_contact(Team& team, const World& world, const Epoch& epoch) {
  if (world.survey.cover >= world.survey.leash) return never;
  team.each(world, world.particles.count, ListStrays{epoch});
  const int strays = team.read(&world.ledger->strays);
  if (strays == 0) return never;
  if (2 * strays <= team.lanes()) {
    team.each(world, 16 * strays, AuditStray<4>{epoch});
  } else {
    team.each(world, strays, AuditStray<1>{epoch});
  }
  return from_ordered(team.read(&world.ledger->missed));
}

}  // namespace carom::rounds
