#pragma once

// During an epoch, each particle keeps its own copy of the shell that it shares with each neighbour, beside
// its list. A pair's event ends both flights, so a searcher's copy holds along the neighbour's whole path.
// Between epochs the shells are kept as `Captures`.

#include "engine/rounds/team.hpp"

namespace carom::rounds {

/// The shell at an entry of a neighbour list.
template <Model M>
CAROM_HD ShellIndex shell_at(const World<M>& world, const int* entry) {
  return has_shells<M> ? world.list_shells[entry - world.neighbours] : 0;
}

CAROM_HD Surfaces surfaces_of(const FloatFrame& frame, const Steps& pair) {
  const double steps_per_length = 0.5 * frame.steps_per_radius;
  const auto outer =
      static_cast<std::uint32_t>(lesser(pair.outer() * steps_per_length, double{no_outer_surface}));
  return outer << 16 | (static_cast<std::uint32_t>(pair.inner() * steps_per_length) + 1);
}

/// A particle's entry for a neighbour. It is null if rounding put the pair in only the other's list; the
/// audit then ends the epoch before their event.
template <Model M>
CAROM_HD const int* entry_for(const World<M>& world, int slot, int neighbour) {
  if constexpr (!has_shells<M>) return nullptr;
  constexpr int quads = 4;
  const int* list = world.list(slot).entries;
  const int length = fetch(&world.agendas[slot].list_length);
  for (int first = 0; first < length; first += 4 * quads) {
    std::uint32_t matches = 0;
    CAROM_UNROLL
    for (int number = 0; number < quads; ++number) {
      const Quad quad = fetch(reinterpret_cast<const Quad*>(list + first) + number);
      CAROM_UNROLL
      for (int k = 0; k < 4; ++k) matches |= quad.slots[k] == neighbour ? 1U << (4 * number + k) : 0;
    }
    if (matches != 0)
      return first + lowest_bit(matches) < length ? list + first + lowest_bit(matches) : nullptr;
  }
  return nullptr;
}

template <Model M>
CAROM_HD void set_shell(const World<M>& world, const int* entry, ShellIndex shell, Surfaces surfaces) {
  if (entry == nullptr) return;
  world.list_shells[entry - world.neighbours] = shell;
  world.list_surfaces[entry - world.neighbours] = surfaces;
}

/// Puts a particle's copy back to what it was before the event that began `undone`.
template <Model M>
CAROM_HD void restore_shell(const World<M>& world, int slot, const Flight& undone) {
  if constexpr (has_shells<M>) {
    if (!undone.partner.is_particle()) return;
    const auto partner = static_cast<int>(undone.partner.index());
    const ShellIndex shell = world.log.shells[undone.previous / 2].before[undone.previous % 2];
    const Steps pair = world.pair_in(shell, world.particles.body(slot), world.particles.body(partner));
    set_shell(world, entry_for(world, slot, partner), shell, surfaces_of(world.frame, pair));
  }
}

/// Gives a new list its shells.
struct OpenShells {
  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int slot) const {
    struct alignas(8) FourShells {
      std::array<ShellIndex, 4> shells;
    };
    const std::uint32_t id = world.particles.ids[slot];
    const CaptureRow captured = world.captures.row(id);
    const Body body = world.particles.body(slot);
    const std::ptrdiff_t start = world.list(slot).entries - world.neighbours;
    const std::ptrdiff_t end = start + world.agendas[slot].list_length;
    for (std::ptrdiff_t first = start; first < end; first += 4) {
      const Quad others = fetch(reinterpret_cast<const Quad*>(world.neighbours + first));
      FourShells four{};
      Quad surfaces{};
      CAROM_UNROLL
      for (int k = 0; k < 4; ++k) {
        const std::uint32_t other = world.particles.ids[others.slots[k]];
        four.shells[k] = captured.shell_with(other, world.potentials.outermost_of(id, other));
        const Steps pair = world.pair_in(four.shells[k], body, world.particles.body(others.slots[k]));
        surfaces.slots[k] = static_cast<int>(surfaces_of(world.frame, pair));
      }
      *reinterpret_cast<FourShells*>(world.list_shells + first) = four;
      *reinterpret_cast<Quad*>(world.list_surfaces + first) = surfaces;
    }
  }
};

/// Calls `visit(entry)` for the neighbours that a particle has captured or is tethered to.
template <Model M, class Visit>
CAROM_HD void for_each_captured(const World<M>& world, int slot, Visit visit) {
  const int* list = world.list(slot).entries;
  const int length = world.agendas[slot].list_length;
  const Surfaces* surfaces = world.list_surfaces + (list - world.neighbours);
  for (int first = 0; first < length; first += 32) {
    std::uint32_t captured = 0;
    for (int k = 0; k < lesser(length - first, 32); ++k)
      captured |= surfaces[first + k] >> 16 != no_outer_surface ? 1U << k : 0;
    for (; captured != 0; captured &= captured - 1) visit(list + first + lowest_bit(captured));
  }
}

struct SizeCaptureRow {
  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int slot) const {
    int partners = 0;
    for_each_captured(world, slot, [&](const int* /*entry*/) { ++partners; });
    world.scratch[world.particles.ids[slot]] = CaptureRow::size_for(partners);
  }
};

struct FillCaptureRow {
  int entries;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int slot) const {
    if (entries > world.captures.capacity) {
      if (slot == 0) world.counters->capture_entries = entries;
      return;
    }
    const CaptureRow row = world.captures.row(world.particles.ids[slot]);
    for (int index = 0; index < row.size; ++index) row.entries[index] = {};
    for_each_captured(
        world, slot, [&](const int* entry) { row.set(world.particles.ids[*entry], shell_at(world, entry)); });
  }
};

/// Copies a closed epoch's shells out of its lists. Returns false if they do not fit: the host must then make
/// room and call this again, before the next epoch.
CAROM_TEAM_CODE
template <Model M, Team<M> T>
CAROM_HD bool keep_captures(T& team, const World<M>& world) {
  const int particles = world.particles.count;
  team.each(world, particles, SizeCaptureRow{});
  team.scan(world.scratch, world.captures.starts, particles + 1);
  const int entries = team.read(world.captures.starts + particles);
  team.each(world, particles, FillCaptureRow{entries});
  return entries <= world.captures.capacity;
}

}  // namespace carom::rounds
