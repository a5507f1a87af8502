#pragma once

#include "carom/rounds/sift.hpp"

namespace carom::rounds {

/// All that a search needs of its own particle, for one of the 2^`lane_bits` threads that share the row.
struct Quest {
  RowShare row;
  int count = 0;
  /// Contacts before this time are not its concern.
  double from = 0;
  double exit = 0;
  /// Its last draft failed, and a new one would only repeat it.
  bool refuted = false;
  Seeker seeker;
};

/// Every flight is searched, so this is also where a particle's excursion is kept up.
CAROM_HD Quest open_quest(const World& world, const Epoch& epoch, int slot, int lane, int lane_bits) {
  const Row whole_row = world.row(slot);
  RowShare row{whole_row.entries + lane, 1 << lane_bits, whole_row.capacity - lane};
  const std::uint32_t state = load_shared(world.dues + slot);
  const Agenda agenda = fetch(world.agendas + slot);
  const Sketch sketch = fetch(world.sketches + slot);
  const Anchor anchor = fetch(world.anchors + slot);
  row.read_ahead(0);
  if (lane == 0)
    world.agendas[slot].excursion =
        greater(agenda.excursion, excursion_at(world, sketch, anchor, sketch.time));

  // A stale plan was the first among the flights of its day, and every flight since has searched this one.
  // So was an event that has been undone, since others search a flight even after it has ended.
  const bool stale = state >= due::planned;
  const double from = stale || state == due::restored ? agenda.plan.time : epoch.start;
  // Only just after a collision is the partner's latest flight sure to be this one's twin.
  const int twin = state >= due::fresh && !stale ? static_cast<int>(state - due::fresh) : slot;
  return {row,
          (agenda.row_length - lane + row.stride - 1) >> lane_bits,
          from,
          leash_exit(world, epoch, sketch, anchor),
          stale && agenda.plan.is_refuted(),
          {sketch, greater(sketch.time, elapsed(world, epoch, from)),
           1.01F * rough_root(dot(sketch.velocity, sketch.velocity)),
           static_cast<float>(sketch.bounds & 0xFFFF) * epoch.radius_step + world.survey.margin,
           epoch.radius_step, slot, twin}};
}

}  // namespace carom::rounds
