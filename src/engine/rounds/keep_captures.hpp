#pragma once

// The next epoch may sort the particles anew, so each one ends by copying its lists' shells into `Captures`,
// which go by id.

#include "engine/rounds/team.hpp"

namespace carom::rounds {

/// Calls `visit(entry)` for this lane's share of the neighbours that a particle has captured or is tethered
/// to.
template <Model M, class Lanes, class Visit>
CAROM_HD void for_each_captured(const World<M>& world, int slot, Lanes lanes, Visit visit) {
  for_each_quad(world, slot, lanes, [&](std::ptrdiff_t place, int left) {
    const Quad surfaces = fetch(reinterpret_cast<const Quad*>(world.list_surfaces + place));
    std::uint32_t captured = 0;
    CAROM_UNROLL
    for (int k = 0; k < 4; ++k)
      captured |=
          k < left && static_cast<Surfaces>(surfaces.slots[k]) >> 16 != no_outer_surface ? 1U << k : 0;
    for (; captured != 0; captured &= captured - 1) visit(world.neighbours + place + lowest_bit(captured));
  });
}

struct SizeCaptureRow {
  CAROM_TEAM_CODE
  template <Model M, class Lanes>
  CAROM_HD void operator()(const World<M>& world, int slot, Lanes lanes) const {
    int partners = 0;
    for_each_captured(world, slot, lanes, [&](const int* /*entry*/) { ++partners; });
    partners = lanes.sum(partners);
    if (lanes.index == 0)
      world.scratch[number_of(world.particles.ids[slot])] = CaptureRow::size_for(partners);
  }
};

struct FillCaptureRow {
  int entries;

  CAROM_TEAM_CODE
  template <Model M, class Lanes>
  CAROM_HD void operator()(const World<M>& world, int slot, Lanes lanes) const {
    if (entries > world.captures.capacity) {
      if (slot == 0 && lanes.index == 0) world.counters->capture_entries = entries;
      return;
    }
    const CaptureRow row = world.captures.row(world.particles.ids[slot]);
    for (int index = lanes.index; index < row.size; index += Lanes::count) row.entries[index] = {};
    lanes.sync();
    for_each_captured(world, slot, lanes, [&](const int* entry) {
      if constexpr (Lanes::count == 1) {
        row.set(world.particles.ids[*entry], shell_at(world, entry));
      } else {
        row.add_atomically({world.particles.ids[*entry], shell_at(world, entry)});
      }
    });
  }
};

/// Copies a closed epoch's shells out of its lists. Returns false if they do not fit: the host must then make
/// room and call this again, before the next epoch.
CAROM_TEAM_CODE
template <Model M, Team<M> T>
CAROM_HD bool keep_captures(T& team, const World<M>& world) {
  const int particles = world.particles.count;
  team.each_list(world, SizeCaptureRow{});
  team.scan(world.scratch, world.captures.starts, particles + 1);
  const int entries = team.read(world.captures.starts + particles);
  team.each_list(world, FillCaptureRow{entries});
  return entries <= world.captures.capacity;
}

}  // namespace carom::rounds
