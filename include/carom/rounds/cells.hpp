#pragma once

// The grids of cells, and the runs of slots that lie near a place.

#include "carom/rounds/sketch.hpp"

namespace carom::rounds {

CAROM_HD int cell_along(std::uint32_t turns, int cells) {
  return static_cast<int>(std::uint64_t{turns} * static_cast<std::uint32_t>(cells) >> 32);
}

/// A position within one repeat of a level's grid. The products wrap around.
CAROM_HD Turns in_grid(const Level& level, const Turns& position) {
  return {position[0] * level.repeats[0], position[1] * level.repeats[1], position[2] * level.repeats[2]};
}

/// The first cell of a line along x. Lines are stored in strips that are narrow in y and run through all z,
/// so that the next plane is still in the cache when it is needed.
CAROM_HD int first_cell_of_line(const Level& level, int y, int z) {
  constexpr int strip_width = 16;
  const int strip = y & -strip_width;
  const int line = strip * level.cells[2] + z * lesser(strip_width, level.cells[1] - strip) + (y - strip);
  return level.first_cell + line * level.cells[0];
}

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

/// No more than the distance from a point to a cell along one axis. Negative inside it.
CAROM_HD float distance_to_cell(std::uint32_t turns, int cell, float turns_per_cell, float units_per_turn) {
  const auto centre = static_cast<std::uint32_t>((static_cast<float>(cell) + 0.5F) * turns_per_cell);
  const float apart = std::fabs(static_cast<float>(static_cast<std::int32_t>(turns - centre)));
  // The centre is a float, so it may be a few hundred turns off.
  return (apart - 0.5F * turns_per_cell - 1024) * units_per_turn;
}

/// A box along the axes, or a point.
struct Place {
  Turns centre{};
  Float3 half_sides{};
};

/// Calls `visit(first, last)` with runs of slots that hold every particle of a level within `range` of a
/// place. `Side` squared threads may share the runs, each with its own `part`.
template <int Side, class Visit>
CAROM_HD void for_slots_near(const World& world, const Level& level, const Place& place, float range,
                             int part, Visit&& visit) {
  const Turns at = in_grid(level, place.centre);
  const Float3& half = place.half_sides;
  const Float3& unit = level.units_per_turn;
  const Float3& turns = level.turns_per_unit;
  const std::array<int, 3>& cells = level.cells;
  const CellRun planes = cells_within(at[2], range + half[2], turns[2], cells[2]);
  const CellRun lines = cells_within(at[1], range + half[1], turns[1], cells[1]);
  const float plane_turns = 0x1p32F / static_cast<float>(cells[2]);
  const float line_turns = 0x1p32F / static_cast<float>(cells[1]);
  for (int plane = planes.first + part / Side; plane < planes.first + planes.count; plane += Side) {
    const int z = plane < cells[2] ? plane : plane - cells[2];
    const float dz = greater(distance_to_cell(at[2], z, plane_turns, unit[2]) - half[2], 0.0F);
    for (int line = lines.first + part % Side; line < lines.first + lines.count; line += Side) {
      const int y = line < cells[1] ? line : line - cells[1];
      const float dy = greater(distance_to_cell(at[1], y, line_turns, unit[1]) - half[1], 0.0F);
      const float chord_squared = range * range - dz * dz - dy * dy;
      if (chord_squared <= 0) continue;
      const CellRun run = cells_within(at[0], rough_root(chord_squared) + half[0], turns[0], cells[0]);
      const int* starts = world.cell_starts + first_cell_of_line(level, y, z);
      const int beyond = run.first + run.count - cells[0];
      visit(starts[run.first], starts[lesser(run.first + run.count, cells[0])]);
      if (beyond > 0) visit(starts[0], starts[beyond]);
    }
  }
}

/// The same for all levels, and every particle whose surface is within `reach`.
template <int Side, class Visit>
CAROM_HD void for_slots_within(const World& world, const Epoch& epoch, const Place& place, float reach,
                               int part, Visit&& visit) {
  for (int index = 0; index < world.level_count; ++index) {
    const Level& level = world.levels[index];
    for_slots_near<Side>(world, level, place,
                         reach + static_cast<float>(level.radius_bound) * epoch.radius_step, part, visit);
  }
}

}  // namespace carom::rounds
