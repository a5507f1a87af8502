#pragma once

// A flight's first contact with its neighbours' paths.
//
// The engine is exact because of one invariant: of any two flights that coexist, the one created or restored
// later has searched the other. So a search must include the flights that a neighbour has already ended.

#include "engine/rounds/search_input.hpp"
#include "engine/rounds/shells.hpp"

namespace carom::rounds {

/// Whether the flight before a neighbour's `flight` may matter to a search of `own` from a time on.
template <Model M>
CAROM_HD bool goes_back(const Flight& own, const Flight& flight, double from) {
  return flight.previous >= 0 && flight.time >= from && !(has_shells<M> && flight.time == own.time);
}

/// Whether a contact is the earliest so far, and comes before the event that `ended` the neighbour's flight.
template <Model M>
CAROM_HD bool improves_on(const Particles<M>& particles, int slot, Encounter contact, Encounter best,
                          Encounter ended) {
  const auto neighbour = static_cast<int>(contact.partner.index());
  return contact.time < never && particles.before(slot, contact, slot, best) &&
         !particles.before(neighbour, ended, neighbour,
                           {contact.time, Partner::of(slot, contact.partner.parity())});
}

/// The exact part of a search. It walks neighbours' paths back from their latest flights.
template <Model M, bool MultiImage>
class PathSearch {
 public:
  /// Contacts before `from` are not this search's concern; nor is what precedes the flight or the epoch.
  CAROM_HD PathSearch(const World<M>& world, int slot, double from, Encounter& best)
      : world_(world),
        own_(fetch(world.particles.flights + slot)),
        body_(world.particles.body(slot)),
        from_(from),
        slot_(slot),
        best_(best) {}

  /// Takes the entries from `first` on that have a bit in `waiting`, which is not 0. Of those without one in
  /// `near`, the latest flight is enough.
  CAROM_HD void walk(const ListShare& list, int first, std::uint32_t waiting, std::uint32_t near) {
    Path next;
    const auto begin_path = [&] {
      const int number = lowest_bit(waiting);
      waiting &= waiting - 1;
      const int& entry = list[first + number];
      next = {entry, shell_at(world_, &entry), world_.particles.body(entry), (near >> number & 1) != 0, {}};
      return world_.particles.flights + next.neighbour;
    };
    Flight flight = fetch(begin_path());
    const double from = greater(from_, own_.time);
    // One loop over all flights of all neighbours keeps the lanes of a warp together.
    for (bool more = true; more;) {
      const Path path = next;
      const Approach approach = approach_of(world_.rules, own_, slot_, flight, path.neighbour);
      const bool has_earlier = path.is_near && goes_back<M>(own_, flight, from);
      next.ended = {flight.time, flight.partner};
      more = has_earlier || waiting != 0;
      // The next flight arrives while this contact is worked out.
      if (more) flight = fetch(has_earlier ? world_.log.flights + flight.previous : begin_path());
      try_contact(path, approach, from);
    }
  }

 private:
  struct Path {
    int neighbour = 0;
    ShellIndex shell = 0;
    Body body;
    bool is_near = false;
    /// The event that ended the flight at hand.
    Encounter ended;
  };

  CAROM_HD void try_contact(const Path& path, const Approach& approach, double from) {
    const typename M::Pair pair = world_.pair_in(path.shell, body_, path.body);
    const Vec3 image = image_at(world_.rules, approach, from);
    const Encounter contact = MultiImage
                                  ? next_around_image(world_.rules, pair, approach, image, path.neighbour)
                                  : next_in_image(world_.rules, pair, approach, image, path.neighbour);
    if (improves_on(world_.particles, slot_, contact, best_, path.ended)) best_ = contact;
  }

  const World<M>& world_;
  Flight own_;
  Body body_;
  double from_;
  int slot_;
  Encounter& best_;
};

/// Searches the neighbours that may be met in more than one image, which sketches cannot rule out.
template <Model M>
CAROM_COLD Encounter search_all_images(const World<M>& world, int slot, double from, ListShare list,
                                       int count, Encounter best) {
  PathSearch<M, true> paths(world, slot, from, best);
  for (int index = 0; index < count; ++index) {
    if (world.is_multi_image(list[index])) paths.walk(list, index, 1, 1);
  }
  return best;
}

/// As a call, this long and rare code takes no registers from a search.
template <Model M>
CAROM_COLD Encounter search_solo_events(const World<M>& world, int slot, Encounter best, double from,
                                        double until) {
  return with_solo_events(world, slot, best, from, until);
}

/// The first event in this lane's share of the list, when 2^`lane_bits` lanes search it together.
template <class G, Model M>
requires Group<G, M> CAROM_HD Encounter search(const World<M>& world, const Epoch& epoch, int slot, int lane,
                                               int lane_bits) {
  prefetch(world.particles.flights + slot);
  const float solo = solo_time(world, slot);
  SearchInput input = read_search_input<largest_batch>(world, epoch, slot, lane, lane_bits);
  Encounter best{input.exit, {}};
  if (world.is_multi_image(slot)) {
    best = search_all_images(world, slot, input.from, input.list, input.count, best);
    if (world.is_multi_image(0)) input.count = 0;
  }

  for (int first = 0; first < input.count; first += 32) {
    const Filtered filtered = G::filter(world, input.self, input.list, first, input.count);
    std::uint32_t waiting = filtered.near | (filtered.possible & 1U << filtered.likeliest());
    // These matter only if nothing is found before the second of the sketches' times.
    std::uint32_t reserve = filtered.possible & ~waiting;
    if (waiting == 0) continue;
    for (PathSearch<M, false> paths(world, slot, input.from, best); waiting != 0; reserve = 0) {
      paths.walk(input.list, first, waiting, filtered.near);
      waiting = surely_before(filtered.second) <= elapsed(world, epoch, best.time) ? reserve : 0;
    }
  }
  return lane == 0 && solo_may_lead(world, epoch, solo, best.time)
             ? search_solo_events(world, slot, best, clock_at(world, epoch, solo), epoch.end)
             : best;
}

}  // namespace carom::rounds
