#pragma once

// A flight's first contact with its neighbours' paths.
//
// The engine is exact because of one invariant: of any two flights that coexist, the one created or restored
// later has searched the other. So a search must include the flights that a neighbour has already ended.

#include "carom/rounds/sketch.hpp"
#include "carom/store/fire.hpp"

namespace carom::rounds {

/// Replaces `best` if the flight `own` meets one of the neighbour's flights earlier.
CAROM_HD void search_path(const World& world, int slot, const Flight& own, double radius, double from,
                          int neighbour, Plan& best) {
  const Particles& particles = world.particles;
  const double radius_sum = radius + particles.body(neighbour).radius;
  Encounter ended;
  for (const Flight* stored = particles.flights + neighbour;;) {
    const Flight other = *stored;
    const Approach approach = approach_of(world.rules, own, slot, other, neighbour);
    // Both are on their leashes at this time, so the nearest image is the only one within reach.
    const Vec3 offset = scaled_add(greater(from - approach.time, 0.0), approach.velocity, approach.offset);
    const Encounter contact = first_contact(world.rules, approach, nearest_image(world.rules, offset),
                                            radius_sum, neighbour, world.survey.cramped);
    const Encounter seen_by_neighbour{contact.time, Partner::of(slot, contact.partner.parity())};
    if (contact.time < never && particles.before(slot, contact, slot, best.event()) &&
        !particles.before(neighbour, ended, neighbour, seen_by_neighbour)) {
      best = {contact.time, contact.partner, other.previous};
    }
    if (other.previous < 0 || other.time < from) return;
    ended = {other.time, other.partner};
    stored = world.log.flights + other.previous;
  }
}

CAROM_HD int lowest_bit(std::uint32_t mask) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(mask)) - 1;
#else
  return std::countr_zero(mask);
#endif
}

/// The best plan in this lane's share of the row, when `lanes` threads search it together.
template <class Group>
CAROM_HD Plan search(const World& world, const Epoch& epoch, int slot, int lane, int lanes) {
  const std::uint32_t state = world.dues[slot];
  const Agenda& agenda = world.agendas[slot];
  const Flight& own = world.particles.flights[slot];
  const Sketch sketch = world.sketches[slot];
  const int length = agenda.row_length;
  // A stale plan was the first among the flights of its day, and every flight since has searched this one.
  const double from = state >= due::planned ? agenda.plan.time : greater(own.time, epoch.start);
  // Only just after a collision is the partner's latest flight sure to be this one's twin.
  const bool skips_twin = state == due::fresh && !world.survey.cramped;
  const Seeker seeker{sketch,
                      elapsed(world, epoch, from),
                      1.01F * rough_root(dot(sketch.velocity, sketch.velocity)),
                      static_cast<float>(sketch.bounds & 0xFFFF) * epoch.radius_step + world.survey.margin,
                      epoch.radius_step,
                      slot,
                      skips_twin ? static_cast<int>(own.partner.index()) : slot};

  Plan best{leash_exit(world, epoch, sketch, world.anchors[slot]), {}, 0};
  const double radius = world.particles.body(slot).radius;
  if (world.rules.has_solo_events && lane == 0) {
    const Encounter solo = next_solo_event(world, slot, own, radius);
    if (solo.time < best.time) best = {solo.time, solo.partner, 0};
  }

  const int* row = world.row(slot);
  const int stride = 4 * lanes;
  for (int first = 4 * lane; first < length; first += 8 * stride) {
    Sifted sifted = Group::sift(world, seeker, row + first, length - first, stride);
    for (std::uint32_t left = sifted.first; left != 0;) {
      const int bit = lowest_bit(left);
      search_path(world, slot, own, radius, from, row[first + bit / 4 * stride + bit % 4], best);
      left &= left - 1;
      if (left == 0 && sifted.others_from <= elapsed(world, epoch, best.time)) {
        left = sifted.others;
        sifted.others = 0;
      }
    }
  }
  return best;
}

}  // namespace carom::rounds
