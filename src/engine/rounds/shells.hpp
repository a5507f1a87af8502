#pragma once

// During an epoch, each particle keeps its own copy of the shell that it shares with each neighbour, beside
// its list. A pair's event ends both flights, so a searcher's copy holds along the neighbour's whole path.
// Between epochs the shells are kept as `Captures`.

#include "engine/rounds/neighbour_lists.hpp"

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

/// Calls `visit(place, left)` for this lane's share of a list, four entries at a time. Their place counts
/// from the first list's start, and `left` entries remain from there on.
template <Model M, class Lanes, class Visit>
CAROM_HD void for_each_quad(const World<M>& world, int slot, Lanes lanes, Visit visit) {
  const std::ptrdiff_t start = world.list(slot).entries - world.neighbours;
  const int length = fetch(&world.agendas[slot].list_length);
  for (int first = 4 * lanes.index; first < length; first += 4 * Lanes::count)
    visit(start + first, length - first);
}

struct alignas(8) FourShells {
  std::array<ShellIndex, 4> shells;
};

/// Gives a new list its shells.
struct OpenShells {
  template <Model M, class Lanes>
  CAROM_HD void operator()(const World<M>& world, int slot, Lanes lanes) const {
    const Id id = world.particles.ids[slot];
    const CaptureRow captured = world.captures.row(id);
    const Body body = world.particles.body(slot);
    for_each_quad(world, slot, lanes, [&](std::ptrdiff_t place, int /*left*/) {
      const Quad others = fetch(reinterpret_cast<const Quad*>(world.neighbours + place));
      std::array<Id, 4> ids{};
      CAROM_UNROLL
      for (int k = 0; k < 4; ++k) ids[k] = fetch(world.particles.ids + others.slots[k]);
      const std::array<CaptureEntry, 4> entries = captured.entries_of(ids);
      FourShells four{};
      Quad surfaces{};
      CAROM_UNROLL
      for (int k = 0; k < 4; ++k) {
        four.shells[k] = entries[k].shell_or(world.potentials.outermost_of(id, ids[k]));
        const Steps pair = world.pair_in(four.shells[k], body, world.particles.body(others.slots[k]));
        surfaces.slots[k] = static_cast<int>(surfaces_of(world.frame, pair));
      }
      *reinterpret_cast<FourShells*>(world.list_shells + place) = four;
      *reinterpret_cast<Quad*>(world.list_surfaces + place) = surfaces;
    });
  }
};

}  // namespace carom::rounds
