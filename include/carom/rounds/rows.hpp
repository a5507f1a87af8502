#pragma once

// The start of an epoch: a counting sort by cell, then each particle's row of neighbours.

#include "carom/rounds/sketch.hpp"

namespace carom::rounds {

CAROM_HD int cell_along(std::uint32_t turns, int cells) {
  return static_cast<int>(std::uint64_t{turns} * static_cast<std::uint32_t>(cells) >> 32);
}

/// The first cell of a line along x. Lines are stored in strips that are narrow in y and run through all z,
/// so that the next plane is still in the cache when it is needed.
CAROM_HD int first_cell_of_line(const Level& level, int y, int z) {
  constexpr int strip_width = 16;
  const int strip = y & -strip_width;
  const int line = strip * level.cells[2] + z * lesser(strip_width, level.cells[1] - strip) + (y - strip);
  return level.first_cell + line * level.cells[0];
}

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
    const Turns at = sketch_of(world, epoch, fetch(world.particles.flights + slot), 0).position;
    const double radius = world.particles.body(slot).radius;
    int index = 0;
    while (radius > world.levels[index].largest_radius) ++index;
    const Level& level = world.levels[index];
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
    world.log.put(to, mover);
    sorted_ids(world)[to] = static_cast<int>(world.particles.ids[slot]);
    const std::uint32_t radius = radius_bound(world.survey, mover.body.radius);
    const Sketch sketch = sketch_of(world, epoch, mover.flight, radius);
    world.sketches[to] = sketch;
    world.anchors[to] = {sketch.position, static_cast<float>(radius) * epoch.radius_step};
    world.cell_sizes[cells_of(world)[slot]] = 0;
    if (slot == 0) {
      world.ledger->signals = {ordered(never), 0, 0};
      world.ledger->logged = 0;
      world.ledger->searchers = {};
      world.ledger->hard = {};
      world.ledger->claimants = {};
      world.ledger->strays = 0;
      world.ledger->missed = ordered(never);
    }
  }
};

/// The cells along one axis that come within some distance of a point. They may run past the last cell, and
/// wrap.
struct CellRun {
  int first = 0;
  int count = 0;
};

CAROM_HD CellRun cells_within(std::uint32_t turns, float distance, float turns_per_unit, int cells) {
  const float half_width = distance * turns_per_unit;
  if (half_width >= 0x1p31F) return {0, cells};
  const auto half = static_cast<std::uint32_t>(half_width);
  const std::uint64_t low = turns - half;
  const auto last =
      static_cast<int>((low + 2 * std::uint64_t{half}) * static_cast<std::uint32_t>(cells) >> 32);
  const int first = cell_along(turns - half, cells);
  return {first, lesser(last - first + 1, cells)};
}

/// No more than the distance from a point to a cell along one axis.
CAROM_HD float distance_to_cell(std::uint32_t turns, int cell, float turns_per_cell, float units_per_turn) {
  const auto centre = static_cast<std::uint32_t>((static_cast<float>(cell) + 0.5F) * turns_per_cell);
  const float apart = std::fabs(static_cast<float>(static_cast<std::int32_t>(turns - centre)));
  // The centre is a float, so it may be a few hundred turns off.
  return greater(apart - 0.5F * turns_per_cell - 1024, 0.0F) * units_per_turn;
}

/// Calls `visit(first, last)` with runs of slots that hold every particle of a level within `range` of a
/// point. `Side` squared threads may share the runs, each with its own `part`.
template <int Side, class Visit>
CAROM_HD void for_slots_near(const World& world, const Level& level, const Turns& at, float range, int part,
                             Visit&& visit) {
  const Float3& unit = world.survey.units_per_turn;
  const Float3& turns = world.survey.turns_per_unit;
  const std::array<int, 3>& cells = level.cells;
  const CellRun planes = cells_within(at[2], range, turns[2], cells[2]);
  const CellRun lines = cells_within(at[1], range, turns[1], cells[1]);
  const float plane_turns = 0x1p32F / static_cast<float>(cells[2]);
  const float line_turns = 0x1p32F / static_cast<float>(cells[1]);
  for (int plane = planes.first + part / Side; plane < planes.first + planes.count; plane += Side) {
    const int z = plane < cells[2] ? plane : plane - cells[2];
    const float dz = distance_to_cell(at[2], z, plane_turns, unit[2]);
    for (int line = lines.first + part % Side; line < lines.first + lines.count; line += Side) {
      const int y = line < cells[1] ? line : line - cells[1];
      const float dy = distance_to_cell(at[1], y, line_turns, unit[1]);
      const float chord_squared = range * range - dz * dz - dy * dy;
      if (chord_squared <= 0) continue;
      const CellRun run = cells_within(at[0], rough_root(chord_squared), turns[0], cells[0]);
      const int* starts = world.cell_starts + first_cell_of_line(level, y, z);
      const int beyond = run.first + run.count - cells[0];
      visit(starts[run.first], starts[lesser(run.first + run.count, cells[0])]);
      if (beyond > 0) visit(starts[0], starts[beyond]);
    }
  }
}

/// The same for all levels, and every particle whose surface is within `reach`.
template <int Side, class Visit>
CAROM_HD void for_slots_within(const World& world, const Epoch& epoch, const Turns& at, float reach, int part,
                               Visit&& visit) {
  for (int index = 0; index < world.level_count; ++index) {
    const Level& level = world.levels[index];
    for_slots_near<Side>(world, level, at, reach + static_cast<float>(level.radius_bound) * epoch.radius_step,
                         part, visit);
  }
}

/// The particle whose row is being built.
struct RowOwner {
  int slot = 0;
  Turns position{};
  /// Its radius and twice the cover.
  float reach = 0;

  [[nodiscard]] CAROM_HD bool reaches(const World& world, const Anchor& other) const {
    const Float3 offset = separation(world.survey, other.position, position);
    return dot(offset, offset) < (reach + other.radius) * (reach + other.radius);
  }
};

/// Collects a row four entries at a time, and counts on past its capacity.
class RowWriter {
 public:
  CAROM_HD RowWriter(Row row, const RowOwner& owner) : row_(row), owner_(owner) {}

  /// Adds those of the slots from `first` to `last` that the owner reaches.
  CAROM_HD void add_near(const World& world, int first, int last) {
    for (int slot = first; slot < last; slot += 4) {
      std::array<Anchor, 4> others;
      CAROM_UNROLL
      for (int k = 0; k < 4; ++k) others[k] = fetch(world.anchors + slot + k);
      CAROM_UNROLL
      for (int k = 0; k < 4; ++k) {
        if (owner_.reaches(world, others[k]) && slot + k < last && slot + k != owner_.slot) add(slot + k);
      }
    }
  }

  /// Pads the row, and returns its length without the padding.
  CAROM_HD int finish() {
    const int length = length_;
    while (length_ % row_padding != 0) add(owner_.slot);
    return length;
  }

 private:
  CAROM_HD void add(int slot) {
    quad_ = {{quad_.slots[1], quad_.slots[2], quad_.slots[3], slot}};
    if (++length_ % 4 == 0 && length_ <= row_.capacity)
      *reinterpret_cast<Quad*>(row_.entries + length_ - 4) = quad_;
  }

  Row row_;
  RowOwner owner_;
  Quad quad_{};
  int length_ = 0;
};

/// Takes each particle back from the log, and lists all that it can touch while both keep within the cover.
template <class Writer>
struct BuildRows {
  static constexpr int width = 1;
  Epoch epoch;

  CAROM_HD void operator()(const World& world, int slot, Sums<width>& entries) const {
    const Particles& particles = world.particles;
    const int id = sorted_ids(world)[slot];
    particles.put(slot, world.log.mover(slot, {}));
    particles.ids[slot] = id;
    if (particles.bodies != nullptr) particles.bodies[slot] = particles.bodies_by_id[id];

    const Anchor own = fetch(world.anchors + slot);
    const float reach = own.radius + 2 * (world.survey.cover + world.survey.margin);
    const Row row = world.row(slot);
    Writer writer(row, {slot, own.position, reach});
    for_slots_within<1>(world, epoch, own.position, reach, 0,
                        [&](int first, int last) { writer.add_near(world, first, last); });

    int length = writer.finish();
    if (length > row.capacity) {
      // An exit at the very start leaves the epoch empty, and the host makes room.
      atomic_max(&world.ledger->longest_row[world.level_of(slot)], length);
      store_shared(&world.ledger->overflowed, std::uint64_t{1});
      atomic_min(&world.ledger->signals.exit, ordered(epoch.start));
      length = 0;
    }
    world.agendas[slot] = {{}, ~std::uint64_t{0}, length};
    world.dues[slot] = due::unsearched;
    entries[0] += length;
  }
};

}  // namespace carom::rounds
