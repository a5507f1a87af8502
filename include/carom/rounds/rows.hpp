#pragma once

// Each particle's row of neighbours, built once the particles are sorted.

#include "carom/rounds/sort.hpp"

namespace carom::rounds {

/// The particle whose row is being built, or audited.
struct RowOwner {
  int slot = 0;
  Turns position{};
  /// From its centre to the surfaces of those that belong.
  float reach = 0;
  float radius_step = 0;

  /// `gap` is the most that lies between the two surfaces.
  CAROM_HD static RowOwner of(const Epoch& epoch, int slot, const Anchor& own, float gap) {
    return {slot, own.position, std::fma(static_cast<float>(own.radius_steps), epoch.radius_step, gap),
            epoch.radius_step};
  }

  [[nodiscard]] CAROM_HD bool reaches(const World& world, const Anchor& other) const {
    const Float3 offset = separation(world.survey, other.position, position);
    const float range = std::fma(static_cast<float>(other.radius_steps), radius_step, reach);
    return dot(offset, offset) < range * range;
  }
};

CAROM_HD RowOwner owner_of_row(const World& world, const Epoch& epoch, int slot) {
  return RowOwner::of(epoch, slot, fetch(world.anchors + slot),
                      2 * (world.survey.cover + world.survey.margin));
}

/// Calls `visit(slot)` for the other particles whose anchors `choose` picks, from all that the owner reaches
/// and some more. `Side` and `part` are as in `for_slots_near`.
template <int Side, class Choose, class Visit>
CAROM_HD void for_each_chosen(const World& world, const Epoch& epoch, const RowOwner& owner, int part,
                              Choose&& choose, Visit&& visit) {
  for_slots_within<Side>(world, epoch, {owner.position}, owner.reach, part, [&](int first, int last) {
    for (; first < last; first += 32) {
      // Few are chosen, so a warp saves by visiting them in a loop of their own.
      const int count = lesser(last - first, 32);
      std::uint32_t chosen = 0;
      for (int number = 0; number < count; number += 4) {
        std::array<Anchor, 4> others;
        CAROM_UNROLL
        for (int k = 0; k < 4; ++k) others[k] = fetch(world.anchors + first + number + k);
        std::uint32_t four = 0;
        CAROM_UNROLL
        for (int k = 0; k < 4; ++k) four |= choose(others[k]) ? 1U << k : 0;
        chosen |= four << number;
      }
      if (const auto own = static_cast<unsigned>(owner.slot - first); own < 32) chosen &= ~(1U << own);
      for (chosen &= ~0U >> (32 - count); chosen != 0; chosen &= chosen - 1)
        visit(first + lowest_bit(chosen));
    }
  });
}

struct RowSize {
  /// Without the padding. It may exceed the capacity.
  int length = 0;
  /// This many entries from the start include every slot below the owner's.
  int lower = 0;
};

/// Collects a row four entries at a time, and counts on past its capacity.
class RowWriter {
 public:
  CAROM_HD RowWriter(Row row, int owner) : row_(row), owner_(owner) {}

  CAROM_HD void add(int slot) {
    quad_ = {{quad_.slots[1], quad_.slots[2], quad_.slots[3], slot}};
    if (++length_ % 4 == 0 && length_ <= row_.capacity)
      *reinterpret_cast<Quad*>(row_.entries + length_ - 4) = quad_;
    if (slot < owner_) lower_ = length_;
  }

  /// Pads the row.
  CAROM_HD RowSize finish() {
    const RowSize size{length_, lower_};
    while (length_ % row_padding != 0) add(owner_);
    return size;
  }

 private:
  Row row_;
  int owner_;
  Quad quad_{};
  int length_ = 0;
  int lower_ = 0;
};

/// Lists all that a particle can touch while both keep within the cover.
CAROM_HD RowSize fill_row(const World& world, const Epoch& epoch, int slot) {
  const RowOwner owner = owner_of_row(world, epoch, slot);
  RowWriter writer(world.row(slot), slot);
  for_each_chosen<1>(
      world, epoch, owner, 0, [&](const Anchor& other) { return owner.reaches(world, other); },
      [&](int other) { writer.add(other); });
  return writer.finish();
}

/// Takes a particle whose row is filled back from the log, and readies it for the first round.
CAROM_HD void open_agenda(const World& world, const Epoch& epoch, int slot, RowSize size, Sums<1>& entries) {
  const Particles& particles = world.particles;
  const int id = sorted_ids(world)[slot];
  particles.put<Write::paired>(slot, world.log.mover(slot, {}));
  particles.ids[slot] = id;
  if (particles.bodies != nullptr) particles.bodies[slot] = particles.bodies_by_id[id];

  if (size.length > world.row(slot).capacity) {
    // An exit at the very start leaves the epoch empty, and the host makes room.
    atomic_max(&world.ledger->longest_row[world.level_of(slot)], size.length);
    store_shared(&world.ledger->overflowed, std::uint64_t{1});
    atomic_min(&world.ledger->signals.exit, ordered(epoch.start));
    size = {};
  }
  deposit<Write::paired>(world.agendas + slot, {{}, ~std::uint64_t{0}, size.length, {}});
  world.dues[slot] = due::opening + size.lower;
  entries[0] += size.length;
}

struct BuildRow {
  static constexpr int width = 1;
  Epoch epoch;

  CAROM_HD void operator()(const World& world, int slot, Sums<width>& entries) const {
    open_agenda(world, epoch, slot, fill_row(world, epoch, slot), entries);
  }
};

}  // namespace carom::rounds
