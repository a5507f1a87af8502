#pragma once

#include "engine/rounds/group.hpp"

namespace carom::rounds {

/// All that a search needs of its own particle, for one of the 2^`lane_bits` lanes that share its list.
struct SearchInput {
  ListShare list;
  int count = 0;
  /// Contacts before this time are not its concern.
  double from = 0;
  /// When it reaches its displacement limit.
  double exit = 0;
  /// Its last draft failed, and a new one would only repeat it.
  bool refuted = false;
  Self self;
};

/// Whether a search need only go on from the time of the last plan.
///
/// A stale plan was the first event among the flights of its day, and every flight since has searched this
/// one. So nothing before it is left to find. The same holds for an event that has been undone, since others
/// search a flight even after it has ended.
CAROM_HD bool resumes_search(std::uint32_t state) { return state >= due::planned || state == due::restored; }

/// Only just after a collision is the partner's latest flight sure to be this one's twin. Otherwise this is
/// the particle's own slot.
CAROM_HD int twin_of(int slot, std::uint32_t state) {
  return state >= due::fresh && state < due::planned ? static_cast<int>(state - due::fresh) : slot;
}

template <Model M>
CAROM_HD Self self_of(const World<M>& world, const Epoch& epoch, const Sketch& sketch, float from, int slot,
                      int twin) {
  if constexpr (has_shells<M>) {
    return {sketch, from, length_of(sketch.velocity),  world.frame.margin, 2 * epoch.radius_step,
            slot,   twin, 2 * epoch.least_radius_step, epoch.lap_share};
  }
  return {sketch,
          from,
          length_of(sketch.velocity),
          static_cast<float>(sketch.bounds & 0xFFFF) * epoch.radius_step + world.frame.margin,
          epoch.radius_step,
          slot,
          twin,
          0,
          epoch.lap_share};
}

/// Every flight is searched, so this is also where a particle's excursion is kept up.
template <int Batch, Model M>
CAROM_HD SearchInput read_search_input(const World<M>& world, const Epoch& epoch, int slot, int lane,
                                       int lane_bits) {
  ListShare list{world.list(slot).entries + lane, 1 << lane_bits};
  const auto share_of = [&](int length) {
    CAROM_ASSERT(length >= 0 && length <= world.list(slot).capacity);
    return (length - lane + list.stride - 1) >> lane_bits;
  };
  const std::uint32_t state = fetch(world.dues + slot);
  const Sketch sketch = fetch(world.sketches + slot);
  const Anchor anchor = fetch(world.anchors + slot);
  list.read_ahead<Batch>(0);
  if (epoch.round == 1) {
    // Of two flights that begin an epoch, it is enough that the one in the higher slot searches the other.
    return {list,        share_of(static_cast<int>(state - due::opening)),
            epoch.start, limit_exit(world, epoch, sketch, anchor),
            false,       self_of(world, epoch, sketch, 0, slot, slot)};
  }

  const double planned = fetch(&world.agendas[slot].plan.time);
  const std::uint32_t mark = fetch(&world.agendas[slot].plan.mark);
  const int list_length = fetch(&world.agendas[slot].list_length);
  const UpperBound excursion = excursion_at(world, epoch, sketch, anchor, sketch.time);
  // The other lanes of this search read the anchor too.
  sync_lanes();
  if (lane == 0 && excursion > anchor.excursion) world.anchors[slot].excursion = excursion;

  const double from = resumes_search(state) ? planned : epoch.start;
  const int twin = twin_of(slot, state);
  CAROM_ASSERT(twin < world.particles.count);
  return {list,
          share_of(list_length),
          from,
          limit_exit(world, epoch, sketch, anchor),
          state >= due::planned && Plan{planned, {}, mark}.is_refuted(),
          self_of(world, epoch, sketch, greater(sketch.time, elapsed(world, epoch, from)), slot, twin)};
}

}  // namespace carom::rounds
