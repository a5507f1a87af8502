#pragma once

// The grids of cells, and the runs of slots that lie near a place.

#include "engine/rounds/sketch.hpp"

namespace carom::rounds {

CAROM_HD int cell_along(std::uint32_t position, int cells) {
  return static_cast<int>(std::uint64_t{position} * static_cast<std::uint32_t>(cells) >> 32);
}

/// A position within one repeat of a size class's grid. The products wrap around.
CAROM_HD FixedPosition in_grid(const SizeClass& size_class, const FixedPosition& position) {
  return {position[0] * size_class.repeats[0], position[1] * size_class.repeats[1],
          position[2] * size_class.repeats[2]};
}

/// The first cell of a line along x. Lines are stored in strips that are narrow in y and run through all z,
/// so that the next plane is still in the cache when it is needed.
CAROM_HD int first_cell_of_line(const SizeClass& size_class, int y, int z) {
  constexpr int strip_width = 16;
  const int strip = y & -strip_width;
  const int line =
      strip * size_class.cells[2] + z * lesser(strip_width, size_class.cells[1] - strip) + (y - strip);
  return size_class.first_cell + line * size_class.cells[0];
}

/// The cells along one axis that come within some distance of a point. They may run past the last cell, and
/// wrap.
struct CellRun {
  int first = 0;
  int count = 0;
};

CAROM_HD CellRun cells_within(std::uint32_t position, float distance, float lsb_per_unit, int cells) {
  const float half_width = distance * lsb_per_unit;
  if (half_width >= 0x1p31F) return {0, cells};
  const auto half = static_cast<std::uint32_t>(half_width);
  const std::uint64_t low = position - half;
  const auto last =
      static_cast<int>((low + 2 * std::uint64_t{half}) * static_cast<std::uint32_t>(cells) >> 32);
  const int first = cell_along(position - half, cells);
  return {first, lesser(last - first + 1, cells)};
}

/// No more than the distance from a point to a cell along one axis. Negative inside it.
CAROM_HD float distance_to_cell(std::uint32_t position, int cell, float lsb_per_cell, float units_per_lsb) {
  const auto centre = static_cast<std::uint32_t>((static_cast<float>(cell) + 0.5F) * lsb_per_cell);
  const float apart = std::fabs(static_cast<float>(static_cast<std::int32_t>(position - centre)));
  // The centre is a float, so it may be a few hundred lsb off.
  return (apart - 0.5F * lsb_per_cell - 1024) * units_per_lsb;
}

/// A box along the axes, or a point.
struct Place {
  FixedPosition centre{};
  Float3 half_sides{};
};

/// Calls `visit(first, last)` with runs of slots that hold every particle of a size class within `range` of a
/// place. `Side` squared threads may share the runs, each with its own `part`.
template <int Side, class Visit, Model M>
CAROM_HD void for_slots_near(const World<M>& world, const SizeClass& size_class, const Place& place,
                             float range, int part, Visit&& visit) {
  const FixedPosition at = in_grid(size_class, place.centre);
  const Float3& half = place.half_sides;
  const Float3& unit = size_class.units_per_lsb;
  const Float3& lsb = size_class.lsb_per_unit;
  const std::array<int, 3>& cells = size_class.cells;
  const CellRun planes = cells_within(at[2], range + half[2], lsb[2], cells[2]);
  const CellRun lines = cells_within(at[1], range + half[1], lsb[1], cells[1]);
  const float lsb_per_plane = 0x1p32F / static_cast<float>(cells[2]);
  const float lsb_per_line = 0x1p32F / static_cast<float>(cells[1]);
  for (int plane = planes.first + part / Side; plane < planes.first + planes.count; plane += Side) {
    const int z = plane < cells[2] ? plane : plane - cells[2];
    const float dz = greater(distance_to_cell(at[2], z, lsb_per_plane, unit[2]) - half[2], 0.0F);
    for (int line = lines.first + part % Side; line < lines.first + lines.count; line += Side) {
      const int y = line < cells[1] ? line : line - cells[1];
      const float dy = greater(distance_to_cell(at[1], y, lsb_per_line, unit[1]) - half[1], 0.0F);
      const float chord_squared = range * range - dz * dz - dy * dy;
      if (chord_squared <= 0) continue;
      const CellRun run = cells_within(at[0], rough_root(chord_squared) + half[0], lsb[0], cells[0]);
      const int* starts = world.cell_starts + first_cell_of_line(size_class, y, z);
      const int beyond = run.first + run.count - cells[0];
      visit(starts[run.first], starts[lesser(run.first + run.count, cells[0])]);
      if (beyond > 0) visit(starts[0], starts[beyond]);
    }
  }
}

/// The same for all size classes, and every particle whose surface is within `reach`.
template <int Side, class Visit, Model M>
CAROM_HD void for_slots_within(const World<M>& world, const Epoch& epoch, const Place& place, float reach,
                               int part, Visit&& visit) {
  for (int index = 0; index < world.class_count; ++index) {
    const SizeClass& size_class = world.size_classes[index];
    for_slots_near<Side>(world, size_class, place,
                         reach + static_cast<float>(size_class.radius_bound) * epoch.radius_step, part,
                         visit);
  }
}

}  // namespace carom::rounds
