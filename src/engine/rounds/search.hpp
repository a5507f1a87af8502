#pragma once

// A flight's first contact with its neighbours' paths.
//
// The engine is exact because of one invariant: of any two flights that coexist, the one created or restored
// later has searched the other. So a search must include the flights that a neighbour has already ended.

#include "engine/rounds/search_input.hpp"
#include "engine/rounds/shells.hpp"

namespace carom::rounds {

/// The exact part of a search. It walks a neighbour's path back from its latest flight, a flight at a time.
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

  [[nodiscard]] CAROM_HD bool walking() const { return walking_; }

  /// Takes an entry of the searcher's list.
  CAROM_HD void begin(const int& entry) {
    neighbour_ = entry;
    next_ = fetch(world_.particles.flights + neighbour_);
    pair_ = world_.pair_in(shell_at(world_, &entry), body_, world_.particles.body(neighbour_));
    walking_ = true;
    ended_ = {};
  }

  /// Takes one flight, and keeps its contact if that is the earliest so far and comes before the flight
  /// ended.
  CAROM_HD void step() {
    const Particles<M>& particles = world_.particles;
    const double from = greater(from_, own_.time);
    const Approach approach = approach_of(world_.rules, own_, slot_, next_, neighbour_);
    const Encounter ended = ended_;
    ended_ = {next_.time, next_.partner};
    // The flight before this one arrives while the contact is worked out.
    walking_ = next_.previous >= 0 && next_.time >= from;
    if (has_shells<M> && next_.time == own_.time) walking_ = false;
    if (walking_) next_ = fetch(world_.log.flights + next_.previous);

    const Vec3 image = image_at(world_.rules, approach, from);
    const Encounter contact = MultiImage ? next_around_image(world_.rules, pair_, approach, image, neighbour_)
                                         : next_in_image(world_.rules, pair_, approach, image, neighbour_);
    if (contact.time < never && particles.before(slot_, contact, slot_, best_) &&
        !particles.before(neighbour_, ended, neighbour_,
                          {contact.time, Partner::of(slot_, contact.partner.parity())})) {
      best_ = contact;
    }
  }

 private:
  const World<M>& world_;
  Flight own_;
  Body body_;
  double from_;
  int slot_;
  Encounter& best_;
  int neighbour_ = 0;
  typename M::Pair pair_;
  bool walking_ = false;
  Flight next_;
  Encounter ended_;
};

/// Searches the neighbours that may be met in more than one image, which sketches cannot rule out.
template <Model M>
CAROM_COLD Encounter search_all_images(const World<M>& world, int slot, double from, ListShare list,
                                       int count, Encounter best) {
  PathSearch<M, true> paths(world, slot, from, best);
  for (int index = 0; index < count; ++index) {
    if (!world.is_multi_image(list[index])) continue;
    for (paths.begin(list[index]); paths.walking();) paths.step();
  }
  return best;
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
    // One loop over all flights of all neighbours keeps the lanes of a warp together.
    for (PathSearch<M, false> paths(world, slot, input.from, best);; paths.step()) {
      if (paths.walking()) continue;
      if (waiting == 0 && surely_before(filtered.second) <= elapsed(world, epoch, best.time)) {
        waiting = reserve;
        reserve = 0;
      }
      if (waiting == 0) break;
      paths.begin(input.list[first + lowest_bit(waiting)]);
      waiting &= waiting - 1;
    }
  }
  return lane == 0 && solo_may_lead(world, epoch, solo, best.time)
             ? with_solo_events(world, slot, best, epoch.end)
             : best;
}

}  // namespace carom::rounds
