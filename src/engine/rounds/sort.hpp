#pragma once

// The start of an epoch: a counting sort by cell.

#include "engine/rounds/cells.hpp"
#include "engine/rounds/solo_time.hpp"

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

struct CountCells {
  Epoch epoch;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int slot) const {
    const Body body = world.particles.body(slot);
    const double reach = world.particles.reach(slot);
    int index = 0;
    while (reach > world.size_classes[index].longest_reach) ++index;
    const SizeClass& size_class = world.size_classes[index];
    const FixedPosition at = in_grid(
        size_class, sketch_of(world, epoch, fetch(world.particles.flights + slot), body, {}).position);
    const int cell = first_cell_of_line(size_class, cell_along(at[1], size_class.cells[1]),
                                        cell_along(at[2], size_class.cells[2])) +
                     cell_along(at[0], size_class.cells[0]);
    cells_of(world)[slot] = cell;
    places_in_cell(world)[slot] = atomic_add(world.cell_sizes + cell, 1);
  }
};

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
    note_solo_time(world, epoch, to, mover);
    // Small excursions are nothing to the audit, and starting above them saves the writes.
    const std::uint32_t reach =
        has_shells<M> ? radius_bound(world.frame, world.particles.reach(slot)) : sketch.bounds;
    world.anchors[to] = {sketch.position, static_cast<std::uint16_t>(reach),
                         upper_bound_of(0.5F * world.frame.half_skin)};
    store_shared(world.cell_sizes + cells_of(world)[slot], 0);
    if (slot == 0) {
      world.counters->signals = {ordered(never), 0, 0};
      world.counters->logged = 0;
      world.counters->workloads = {};
      world.counters->strays = 0;
      world.counters->stray_pairs = 0;
      world.counters->missed = ordered(never);
    }
  }
};

}  // namespace carom::rounds
