#pragma once

// The start of an epoch: a counting sort by cell.

#include "engine/rounds/cells.hpp"

namespace carom::rounds {

template <Model M>
CAROM_HD int* cells_of(const World<M>& world) {
  return world.scratch;
}
template <Model M>
CAROM_HD int* places_in_cell(const World<M>& world) {
  return world.scratch + world.particles.count;
}
template <Model M>
CAROM_HD int* sorted_ids(const World<M>& world) {
  return world.scratch + 2 * std::ptrdiff_t{world.particles.count};
}

template <Model M>
CAROM_HD int sorted_slot(const World<M>& world, int slot) {
  return world.cell_starts[cells_of(world)[slot]] + places_in_cell(world)[slot];
}

/// In a gas most flights outlast the epoch, so an anchor part of the way along leaves less to stray. The
/// particle starts within its half skin, or else the audit might forfeit every epoch.
CAROM_HD Anchor anchor_of(const FloatFrame& frame, const Sketch& sketch, std::uint32_t radius_steps) {
  const float speed = length_of(sketch.velocity) + 1e-15F;
  const float lead = lesser(frame.lead, rough_quotient(0.9F * frame.half_skin, speed));
  // Small excursions are nothing to the audit, and starting above them saves the writes.
  Anchor anchor{sketch.position, static_cast<std::uint16_t>(radius_steps),
                upper_bound_of(greater(0.5F * frame.half_skin, lead * speed))};
  CAROM_UNROLL
  for (int axis = 0; axis < 3; ++axis)
    anchor.position[axis] +=
        static_cast<std::int32_t>(lead * sketch.velocity[axis] * frame.lsb_per_unit[axis]);
  return anchor;
}

struct CountCells {
  Epoch epoch;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int slot) const {
    const Body body = world.particles.body(slot);
    const double reach = world.particles.reach(slot);
    int index = 0;
    while (reach > world.size_classes[index].longest_reach) ++index;
    const SizeClass& size_class = world.size_classes[index];
    const Sketch sketch = sketch_of(world, epoch, fetch(world.particles.flights + slot), body, {});
    const FixedPosition at = in_grid(size_class, anchor_of(world.frame, sketch, 0).position);
    const int cell = first_cell_of_line(size_class, cell_along(at[1], size_class.cells[1]),
                                        cell_along(at[2], size_class.cells[2])) +
                     cell_along(at[0], size_class.cells[0]);
    cells_of(world)[slot] = cell;
    places_in_cell(world)[slot] = atomic_add(world.cell_sizes + cell, 1);
  }
};

template <Model M>
CAROM_HD void clear_epoch_words(const World<M>& world) {
  world.words->signals = {ordered(never), 0, 0};
  world.words->logged = 0;
  world.counters->workloads = {};
  world.counters->strays = 0;
  world.counters->stray_pairs = 0;
  world.counters->missed = ordered(never);
}

/// Moves each particle to its new slot, by way of the log.
struct Scatter {
  Epoch epoch;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int slot) const {
    Mover mover = world.particles.mover(slot);
    Partner& partner = mover.flight.partner;
    if (partner.is_particle())
      partner = Partner::of(sorted_slot(world, static_cast<int>(partner.index())), partner.parity());
    mover.flight.previous = -1;

    const int to = sorted_slot(world, slot);
    world.log.put(to, mover, Write::paired);
    sorted_ids(world)[to] = static_cast<int>(world.particles.ids[slot]);
    const Sketch sketch = sketch_of(world, epoch, mover.flight, mover.body, {});
    deposit(world.sketches + to, sketch, Write::paired);
    const std::uint32_t reach =
        has_shells<M> ? radius_bound(world.frame, world.particles.reach(slot)) : sketch.bounds;
    world.anchors[to] = anchor_of(world.frame, sketch, reach);
    store_shared(world.cell_sizes + cells_of(world)[slot], 0);
    if (slot == 0) clear_epoch_words(world);
  }
};

}  // namespace carom::rounds
