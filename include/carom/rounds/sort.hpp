#pragma once

// The start of an epoch: a counting sort by cell.

#include "carom/rounds/cells.hpp"

namespace carom::rounds {

CAROM_HD int* cells_of(const World& world) { return world.lists; }
CAROM_HD int* places_in_cell(const World& world) { return world.lists + world.particles.count; }
CAROM_HD int* sorted_ids(const World& world) {
  return world.lists + 2 * std::ptrdiff_t{world.particles.count};
}

CAROM_HD int sorted_slot(const World& world, int slot) {
  return world.cell_starts[cells_of(world)[slot]] + places_in_cell(world)[slot];
}

struct CountCells {
  Epoch epoch;

  CAROM_HD void operator()(const World& world, int slot) const {
    const double radius = world.particles.body(slot).radius;
    int index = 0;
    while (radius > world.levels[index].largest_radius) ++index;
    const Level& level = world.levels[index];
    const Turns at =
        in_grid(level, sketch_of(world, epoch, fetch(world.particles.flights + slot), radius, {}).position);
    const int cell =
        first_cell_of_line(level, cell_along(at[1], level.cells[1]), cell_along(at[2], level.cells[2])) +
        cell_along(at[0], level.cells[0]);
    cells_of(world)[slot] = cell;
    places_in_cell(world)[slot] = atomic_add(world.cell_sizes + cell, 1);
  }
};

/// Moves each particle to its new slot, by way of the log.
struct Scatter {
  Epoch epoch;

  CAROM_HD void operator()(const World& world, int slot) const {
    Mover mover = world.particles.mover(slot);
    Partner& partner = mover.flight.partner;
    if (partner.is_particle())
      partner = Partner::of(sorted_slot(world, static_cast<int>(partner.index())), partner.parity());
    mover.flight.previous = -1;

    const int to = sorted_slot(world, slot);
    world.log.put<Write::paired>(to, mover);
    sorted_ids(world)[to] = static_cast<int>(world.particles.ids[slot]);
    const Sketch sketch = sketch_of(world, epoch, mover.flight, mover.body.radius, {});
    deposit<Write::paired>(world.sketches + to, sketch);
    // Small excursions are nothing to the audit, and starting above them saves the writes.
    world.anchors[to] = {sketch.position, static_cast<std::uint16_t>(sketch.bounds),
                         ceiling_of(0.5F * world.survey.cover)};
    world.cell_sizes[cells_of(world)[slot]] = 0;
    if (slot == 0) {
      world.ledger->signals = {ordered(never), 0, 0};
      world.ledger->logged = 0;
      world.ledger->workloads = {};
      world.ledger->strays = 0;
      world.ledger->stray_pairs = 0;
      world.ledger->missed = ordered(never);
    }
  }
};

}  // namespace carom::rounds
