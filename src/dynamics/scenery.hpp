#pragma once

// Views of a stage's tables: its species, and what stands in the box. engine/stage_tables.hpp makes them.

#include "carom/dynamics/obstacle.hpp"
#include "dynamics/flight.hpp"

namespace carom {

struct SpeciesTable {
  int count = 0;
  /// I / (m r^2).
  const double* inertias = nullptr;
  /// For each two species. Null if all have the stage's.
  const double* restitutions = nullptr;
};

/// One image of a fixed particle, in one of the cells that it overlaps when padded.
struct alignas(16) FixedEntry {
  std::int32_t index = 0;
  std::array<std::int8_t, 3> image{};
  /// A bit for each axis along which this is the lowest of those cells.
  std::uint8_t lowest = 0;
  /// A sphere that holds it, in `Scenery::step` from the middle of the cell. This rules most contacts out.
  std::array<std::int16_t, 3> centre{};
  std::uint16_t radius = 0;
};

struct Scenery {
  int obstacle_count = 0;
  const Obstacle* obstacles = nullptr;
  /// Null if there are none.
  const FixedParticle* fixed = nullptr;
  double largest_radius = 0;
  /// A grid over the box, which only speeds the search up.
  std::array<int, 3> cells{1, 1, 1};
  Vec3 cells_per_length;
  Vec3 cell_sides;
  double cell_width = 0;
  double step = 0;
  /// It holds each particle as this much larger, so that a flight of that radius need only look where its
  /// centre goes.
  double padding = 0;
  const int* cell_starts = nullptr;
  const FixedEntry* entries = nullptr;
  /// For each cell, how many layers of cells are empty, up to a few. The first layer is the cell itself.
  const std::uint8_t* empty_layers = nullptr;
  /// Null if there are none. They are sorted by particle, and `tether_starts` has each id's first.
  const Tether* tethers = nullptr;
  const int* tether_starts = nullptr;
};

}  // namespace carom
