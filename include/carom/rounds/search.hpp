#pragma once

// A flight's first contact with its neighbours' paths.
//
// The engine is exact because of one invariant: of any two flights that coexist, the one created or restored
// later has searched the other. So a search must include the flights that a neighbour has already ended.

#include "carom/rounds/sift.hpp"
#include "carom/store/fire.hpp"

namespace carom::rounds {

/// The exact part of a search. It walks a neighbour's path back from its latest flight, a flight at a time.
template <bool Cramped>
class PathSearch {
 public:
  /// Contacts before `from` are not this search's concern; nor is what precedes the flight or the epoch.
  CAROM_HD PathSearch(const World& world, int slot, double from, Plan& best)
      : world_(world),
        own_(fetch(world.particles.flights + slot)),
        radius_(world.particles.body(slot).radius),
        from_(from),
        slot_(slot),
        best_(best) {}

  [[nodiscard]] CAROM_HD bool walking() const { return next_ != nullptr; }

  CAROM_HD void begin(int neighbour) {
    neighbour_ = neighbour;
    next_ = world_.particles.flights + neighbour;
    ended_ = {};
  }

  /// Takes one flight, and keeps its contact if that is the earliest so far and comes before the flight
  /// ended.
  CAROM_HD void step() {
    const Particles& particles = world_.particles;
    const Flight other = fetch(next_);
    const double radius_sum = radius_ + particles.body(neighbour_).radius;
    const double from = greater(from_, own_.time);
    next_ = other.previous < 0 || other.time < from ? nullptr : world_.log.flights + other.previous;
    if (walking()) prefetch(next_);

    const Approach approach = approach_of(world_.rules, own_, slot_, other, neighbour_);
    // Both are on their leashes at this time, so the nearest image is the only one within reach.
    const Vec3 offset = scaled_add(greater(from - approach.time, 0.0), approach.velocity, approach.offset);
    const Encounter contact = first_contact<Cramped>(
        world_.rules, approach, nearest_image(world_.rules, offset), radius_sum, neighbour_);
    if (contact.time < never && particles.before(slot_, contact, slot_, best_.event()) &&
        !particles.before(neighbour_, ended_, neighbour_,
                          {contact.time, Partner::of(slot_, contact.partner.parity())})) {
      best_ = {contact.time, contact.partner, other.previous};
    }
    ended_ = {other.time, other.partner};
  }

 private:
  const World& world_;
  Flight own_;
  double radius_;
  double from_;
  int slot_;
  Plan& best_;
  int neighbour_ = 0;
  const Flight* next_ = nullptr;
  Encounter ended_;
};

CAROM_COLD Plan with_solo_events(const World& world, int slot, Plan best) {
  const Encounter solo =
      next_solo_event(world, slot, world.particles.flights[slot], world.particles.body(slot).radius);
  return solo.time < best.time ? Plan{solo.time, solo.partner, 0} : best;
}

/// The rest of a search in a box too small for sketches to rule anything out.
CAROM_COLD Plan search_every_neighbour(const World& world, int slot, double from, RowShare row, int count,
                                       Plan best) {
  PathSearch<true> paths(world, slot, from, best);
  for (int index = 0; index < count; ++index) {
    for (paths.begin(row[index]); paths.walking();) paths.step();
  }
  return world.rules.has_solo_events ? with_solo_events(world, slot, best) : best;
}

CAROM_HD int lowest_bit(std::uint32_t mask) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(mask)) - 1;
#else
  return std::countr_zero(mask);
#endif
}

/// The best plan in this lane's share of the row, when 2^`lane_bits` threads search it together.
template <class Group>
CAROM_HD Plan search(const World& world, const Epoch& epoch, int slot, int lane, int lane_bits) {
  const Row whole_row = world.row(slot);
  RowShare row{whole_row.entries + lane, 1 << lane_bits, whole_row.capacity - lane};
  const std::uint32_t state = load_shared(world.dues + slot);
  const Agenda agenda = fetch(world.agendas + slot);
  const Sketch sketch = fetch(world.sketches + slot);
  const Anchor anchor = fetch(world.anchors + slot);
  row.read_ahead(0);
  prefetch(world.particles.flights + slot);

  // A stale plan was the first among the flights of its day, and every flight since has searched this one.
  const double from = state >= due::planned ? agenda.plan.time : epoch.start;
  const int count = (agenda.row_length - lane + row.stride - 1) >> lane_bits;
  Plan best{leash_exit(world, epoch, sketch, anchor), {}, 0};
  if (world.survey.cramped) return search_every_neighbour(world, slot, from, row, count, best);

  // Only just after a collision is the partner's latest flight sure to be this one's twin.
  const bool fresh = state >= due::fresh && state < due::planned;
  const Seeker seeker{sketch,
                      greater(sketch.time, elapsed(world, epoch, from)),
                      1.01F * rough_root(dot(sketch.velocity, sketch.velocity)),
                      static_cast<float>(sketch.bounds & 0xFFFF) * epoch.radius_step + world.survey.margin,
                      epoch.radius_step,
                      slot,
                      fresh ? static_cast<int>(state - due::fresh) : slot};
  for (int first = 0; first < count; first += 32) {
    Sifted sifted = Group::sift(world, seeker, row, first, count);
    if (sifted.first == 0) continue;
    // One loop over all flights of all neighbours keeps the lanes of a warp together.
    for (PathSearch<false> paths(world, slot, from, best);; paths.step()) {
      if (paths.walking()) continue;
      if (sifted.first == 0 && sifted.others_from <= elapsed(world, epoch, best.time)) {
        sifted.first = sifted.others;
        sifted.others = 0;
      }
      if (sifted.first == 0) break;
      paths.begin(row[first + lowest_bit(sifted.first)]);
      sifted.first &= sifted.first - 1;
    }
  }
  return world.rules.has_solo_events && lane == 0 ? with_solo_events(world, slot, best) : best;
}

}  // namespace carom::rounds
