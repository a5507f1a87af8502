#pragma once

// A flight's first contact with its neighbours' paths.
//
// The engine is exact because of one invariant: of any two flights that coexist, the one created or restored
// later has searched the other. So a search must include the flights that a neighbour has already ended.

#include "carom/rounds/quest.hpp"
#include "carom/store/fire.hpp"

namespace carom::rounds {

/// The exact part of a search. It walks a neighbour's path back from its latest flight, a flight at a time.
template <bool Cramped>
class PathSearch {
 public:
  /// Contacts before `from` are not this search's concern; nor is what precedes the flight or the epoch.
  CAROM_HD PathSearch(const World& world, int slot, double from, Encounter& best)
      : world_(world),
        own_(fetch(world.particles.flights + slot)),
        radius_(world.particles.body(slot).radius),
        from_(from),
        slot_(slot),
        best_(best) {}

  [[nodiscard]] CAROM_HD bool walking() const { return walking_; }

  CAROM_HD void begin(int neighbour) {
    neighbour_ = neighbour;
    next_ = fetch(world_.particles.flights + neighbour);
    radius_sum_ = radius_ + world_.particles.body(neighbour).radius;
    walking_ = true;
    ended_ = {};
  }

  /// Takes one flight, and keeps its contact if that is the earliest so far and comes before the flight
  /// ended.
  CAROM_HD void step() {
    const Particles& particles = world_.particles;
    const double from = greater(from_, own_.time);
    const Approach approach = approach_of(world_.rules, own_, slot_, next_, neighbour_);
    const Encounter ended = ended_;
    ended_ = {next_.time, next_.partner};
    // The flight before this one arrives while the contact is worked out.
    walking_ = next_.previous >= 0 && next_.time >= from;
    if (walking_) next_ = fetch(world_.log.flights + next_.previous);

    const Encounter contact = first_contact<Cramped>(
        world_.rules, approach, image_at(world_.rules, approach, from), radius_sum_, neighbour_);
    if (contact.time < never && particles.before(slot_, contact, slot_, best_) &&
        !particles.before(neighbour_, ended, neighbour_,
                          {contact.time, Partner::of(slot_, contact.partner.parity())})) {
      best_ = contact;
    }
  }

 private:
  const World& world_;
  Flight own_;
  double radius_;
  double from_;
  int slot_;
  Encounter& best_;
  int neighbour_ = 0;
  double radius_sum_ = 0;
  bool walking_ = false;
  Flight next_;
  Encounter ended_;
};

CAROM_COLD Encounter with_solo_events(const World& world, int slot, Encounter best) {
  const Encounter solo =
      next_solo_event(world, slot, world.particles.flights[slot], world.particles.body(slot).radius);
  return solo.time < best.time ? solo : best;
}

/// The rest of a search in a box too small for sketches to rule anything out.
CAROM_COLD Encounter search_every_neighbour(const World& world, int slot, double from, RowShare row,
                                            int count, Encounter best) {
  PathSearch<true> paths(world, slot, from, best);
  for (int index = 0; index < count; ++index) {
    for (paths.begin(row[index]); paths.walking();) paths.step();
  }
  return world.rules.has_solo_events ? with_solo_events(world, slot, best) : best;
}

/// The first event in this lane's share of the row, when 2^`lane_bits` threads search it together.
template <class Group>
CAROM_HD Encounter search(const World& world, const Epoch& epoch, int slot, int lane, int lane_bits) {
  prefetch(world.particles.flights + slot);
  Quest quest = open_quest<largest_batch>(world, epoch, slot, lane, lane_bits);
  Encounter best{quest.exit, {}};
  if (unless_lean(world.survey.cramped))
    return search_every_neighbour(world, slot, quest.from, quest.row, quest.count, best);

  for (int first = 0; first < quest.count; first += 32) {
    const Sifted sifted = Group::sift(world, quest.seeker, quest.row, first, quest.count);
    std::uint32_t waiting = sifted.near | (sifted.possible & 1U << sifted.favourite());
    // These matter only if nothing is found before the second of the sketches' times.
    std::uint32_t reserve = sifted.possible & ~waiting;
    if (waiting == 0) continue;
    // One loop over all flights of all neighbours keeps the lanes of a warp together.
    for (PathSearch<false> paths(world, slot, quest.from, best);; paths.step()) {
      if (paths.walking()) continue;
      if (waiting == 0 && surely_before(sifted.second) <= elapsed(world, epoch, best.time)) {
        waiting = reserve;
        reserve = 0;
      }
      if (waiting == 0) break;
      paths.begin(quest.row[first + lowest_bit(waiting)]);
      waiting &= waiting - 1;
    }
  }
  return unless_lean(world.rules.has_solo_events) && lane == 0 ? with_solo_events(world, slot, best) : best;
}

}  // namespace carom::rounds
