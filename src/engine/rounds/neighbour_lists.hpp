#pragma once

// Each particle's neighbour list, built once the particles are sorted.

#include "engine/rounds/solo_time.hpp"
#include "engine/rounds/sort.hpp"

namespace carom::rounds {

/// The particle whose list is being built, or audited.
struct ListOwner {
  int slot = 0;
  FixedPosition position{};
  /// From its centre to the surfaces of those that belong.
  float reach = 0;
  float radius_step = 0;
  /// As in `Epoch`.
  float middle_share = 0;

  /// `gap` is the most that lies between the two surfaces.
  CAROM_HD static ListOwner of(const Epoch& epoch, int slot, const Anchor& own, float gap) {
    return {slot, own.position, std::fma(static_cast<float>(own.radius_steps), epoch.radius_step, gap),
            epoch.radius_step, epoch.middle_share};
  }

  template <Model M>
  [[nodiscard]] CAROM_HD bool reaches(const World<M>& world, const Anchor& other) const {
    Float3 offset = separation(world.frame, other.position, position);
    if (world.rules.uses(Feature::deformation))
      apply_skew<FloatMath>(list_metric(world.frame.deformation, middle_share), offset);
    const float range = std::fma(static_cast<float>(other.radius_steps), radius_step, reach);
    return dot(offset, offset) < range * range;
  }
};

template <Model M>
CAROM_HD ListOwner owner_of_list(const World<M>& world, const Epoch& epoch, int slot) {
  return ListOwner::of(epoch, slot, fetch(world.anchors + slot),
                       2 * (world.frame.half_skin + world.frame.margin));
}

/// Calls `visit(slot)` for the other particles whose anchors `choose` picks, from a run of slots.
template <class Choose, class Visit, Model M>
CAROM_HD void for_each_chosen_of(const World<M>& world, int own_slot, int first, int last, Choose&& choose,
                                 Visit&& visit) {
  for (; first < last; first += 32) {
    // Few are chosen, so a warp saves by visiting them in a loop of their own.
    const int count = lesser(last - first, 32);
    std::uint32_t chosen = 0;
    for (int number = 0; number < count; number += 4) {
      std::array<Anchor, 4> others;
      CAROM_UNROLL
      for (int k = 0; k < 4; ++k) others[k] = fetch(world.anchors + (first + number + k));
      std::uint32_t four = 0;
      CAROM_UNROLL
      for (int k = 0; k < 4; ++k) four |= choose(others[k]) ? 1U << k : 0;
      chosen |= four << number;
    }
    if (const auto own = static_cast<unsigned>(own_slot - first); own < 32) chosen &= ~(1U << own);
    for (chosen &= ~0U >> (32 - count); chosen != 0; chosen &= chosen - 1) visit(first + lowest_bit(chosen));
  }
}

/// The same, from all that the owner reaches and some more. `Side` and `part` are as in `for_slots_near`.
template <int Side, class Choose, class Visit, Model M>
CAROM_HD void for_each_chosen(const World<M>& world, const Epoch& epoch, const ListOwner& owner, int part,
                              Choose&& choose, Visit&& visit) {
  for_slots_within<Side>(world, epoch, {owner.position}, owner.reach, part, [&](int first, int last) {
    for_each_chosen_of(world, owner.slot, first, last, choose, visit);
  });
}

struct ListSize {
  /// It may exceed the capacity.
  int length = 0;
  /// This many entries from the start include every slot below the owner's.
  int lower = 0;
};

/// Collects a list four entries at a time, and counts on past its capacity.
class ListWriter {
 public:
  CAROM_HD ListWriter(NeighbourList list, int owner) : list_(list), owner_(owner) {}

  CAROM_HD void add(int slot) {
    quad_ = {{quad_.slots[1], quad_.slots[2], quad_.slots[3], slot}};
    if (++length_ % 4 == 0 && length_ <= list_.capacity)
      *reinterpret_cast<Quad*>(list_.entries + length_ - 4) = quad_;
    if (slot < owner_) lower_ = length_;
  }

  /// Writes the last entries.
  CAROM_HD ListSize finish() {
    const ListSize size{length_, lower_};
    while (length_ % 4 != 0) add(owner_);
    return size;
  }

 private:
  NeighbourList list_;
  int owner_;
  Quad quad_{};
  int length_ = 0;
  int lower_ = 0;
};

/// Lists all that a particle can touch while both keep within the half skin.
template <Model M>
CAROM_HD ListSize fill_list(const World<M>& world, const Epoch& epoch, int slot) {
  const ListOwner owner = owner_of_list(world, epoch, slot);
  ListWriter writer(world.list(slot), slot);
  for_each_chosen<1>(
      world, epoch, owner, 0, [&](const Anchor& other) { return owner.reaches(world, other); },
      [&](int other) { writer.add(other); });
  return writer.finish();
}

/// Takes a particle whose list is filled back from the log, and readies it for the first round.
template <Model M>
CAROM_HD void open_agenda(const World<M>& world, const Epoch& epoch, int slot, ListSize size,
                          Sums<1>& entries) {
  const Particles<M>& particles = world.particles;
  const auto id = static_cast<Id>(sorted_ids(world)[slot]);
  const Mover mover =
      world.log.mover(slot, particles.bodies != nullptr ? particles.bodies_by_id[id] : particles.common_body);
  particles.put(slot, mover, Write::paired);
  particles.ids[slot] = id;
  if (particles.bodies != nullptr) particles.bodies[slot] = mover.body;
  History history;
  if (world.rules.uses(Feature::solo_events)) {
    history.is_clear = is_clear_of_surfaces(world, epoch, mover) ? 1 : 0;
    note_solo_time(world, epoch, slot, mover, history.is_clear != 0);
  }

  if (size.length > world.list(slot).capacity) {
    // An exit at the very start leaves the epoch empty, and the host makes room.
    atomic_max(&world.counters->longest_list[world.class_of(slot)], size.length);
    store_shared(&world.counters->overflowed, std::uint64_t{1});
    atomic_min(&world.words->signals.exit, ordered(epoch.start));
    size = {};
  }
  deposit(world.agendas + slot, Agenda{{}, ~std::uint64_t{0}, size.length, history}, Write::paired);
  world.dues[slot] = due::opening + size.lower;
  if (world.lower_lengths != nullptr) world.lower_lengths[slot] = size.lower;
  entries[0] += size.length;
}

/// Readies a particle for the first round with the anchor and the list that it has. It is still within its
/// displacement limit, whatever has been done to its velocity since.
struct ReopenAgenda {
  Epoch epoch;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int slot) const {
    const Flight flight = fetch(world.particles.flights + slot);
    const int length = fetch(&world.agendas[slot].list_length);
    world.dues[slot] = due::opening + world.lower_lengths[slot];
    if (flight.previous >= 0) world.particles.flights[slot].previous = -1;
    deposit(world.sketches + slot, sketch_of(world, epoch, flight, world.particles.body(slot), {}),
            Write::paired);
    deposit(world.agendas + slot, Agenda{{}, ~std::uint64_t{0}, length, {}}, Write::paired);
    if (slot == 0) clear_epoch_words(world);
  }
};

struct BuildList {
  static constexpr int width = 1;
  Epoch epoch;

  template <Model M>
  CAROM_HD void operator()(const World<M>& world, int slot, Sums<width>& entries) const {
    open_agenda(world, epoch, slot, fill_list(world, epoch, slot), entries);
  }
};

}  // namespace carom::rounds
