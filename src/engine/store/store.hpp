#pragma once

// Views of the device memory that both engines use. The owners are in src/engine.

#include "carom/dynamics/bins.hpp"
#include "dynamics/assert.hpp"
#include "dynamics/event_record.hpp"
#include "dynamics/laps.hpp"
#include "dynamics/models.hpp"
#include "dynamics/order.hpp"
#include "engine/store/captures.hpp"
#include "engine/store/job_counters.hpp"

namespace carom {

/// The arrays that every round reads.
enum class Busy { flights, sketches, agendas, anchors, dues, scratch, words };

/// Such an array is a pointer, but for a GPU's blocks that keep it in shared memory: see
/// kernels/rounds/shared_memory.cuh. Add to it once only, since its items may lie among those of others.
template <class M, Busy Which, class Item>
struct BusyArrayOf {
  using Type = Item*;
};
template <class M, Busy Which, class Item>
using BusyArray = typename BusyArrayOf<M, Which, Item>::Type;

template <class M>
inline constexpr bool is_in_shared_memory = !std::is_pointer_v<BusyArray<M, Busy::flights, Flight>>;

/// Arrays are indexed by slot unless they are `ById`, and flights name their partners by slot.
template <Model M = DrivenModel>
struct Particles {
  int count = 0;
  BusyArray<M, Busy::flights, Flight> flights{};
  Id* ids = nullptr;
  SideViews<M> sides;
  /// Null if every particle is `common_body`.
  Body* bodies = nullptr;
  Body common_body;
  ById<Body> bodies_by_id;
  ById<Wraps> wraps_by_id;
  double total_mass = 0;
  /// With `Feature::shells`.
  ById<const double> reaches_by_id;
  /// Each is null unless the state has its array.
  ById<Wander> wanders_by_id;
  ById<std::uint32_t> origins_by_id;
  ById<std::int64_t> height_integrals_by_id;

  [[nodiscard]] CAROM_HD Path path_of(Id id) const {
    return {wanders_by_id.find(id), height_integrals_by_id.find(id)};
  }

  [[nodiscard]] CAROM_HD Body body(int slot) const {
    return bodies != nullptr ? *in_main_memory(bodies + slot) : common_body;
  }
  [[nodiscard]] CAROM_HD Mover mover(int slot, SideSet set = SideSet::all) const {
    return {fetch(flights + slot), sides.load(slot, set), body(slot)};
  }
  CAROM_HD void put(int slot, const Mover& mover, Write how = Write::alone,
                    SideSet set = SideSet::all) const {
    deposit(flights + slot, mover.flight, how);
    sides.store(slot, mover.sides, set);
  }
  /// See `PairRule`.
  [[nodiscard]] CAROM_HD double reach(int slot) const {
    return M::Pair::reach(body(slot), reaches_by_id.find(ids[slot]));
  }

  [[nodiscard]] CAROM_HD Partner by_id(Partner partner) const {
    return partner.is_particle() ? Partner::of(number_of(ids[partner.index()]), partner.parity()) : partner;
  }
  /// An encounter with nobody comes before all events at its time.
  [[nodiscard]] CAROM_HD std::uint64_t rank(int slot, Partner partner) const {
    return partner.index() == Partner::nobody ? 0 : rank_of(number_of(ids[slot]), by_id(partner));
  }
  /// The full order. Ids are read only to settle a tie.
  [[nodiscard]] CAROM_HD bool before(int a_slot, Encounter a, int b_slot, Encounter b) const {
    // A flat round must stay short enough for a GPU to keep its instructions near, so there a tie is a call.
    if constexpr (is_in_shared_memory<M>) {
      bool is_earlier = a.time < b.time;
      if (a.time == b.time) is_earlier = ranks_before(a_slot, a.partner, b_slot, b.partner);
      return is_earlier;
    }
    if (a.time != b.time) return a.time < b.time;
    return rank(a_slot, a.partner) < rank(b_slot, b.partner);
  }
  [[nodiscard]] CAROM_COLD bool ranks_before(int a_slot, Partner a, int b_slot, Partner b) const {
    return rank(a_slot, a) < rank(b_slot, b);
  }
  [[nodiscard]] CAROM_HD bool before(int slot, Encounter event, Key key) const {
    if (event.time != key.time || event.time == never) return event.time < key.time;
    return rank(slot, event.partner) < key.rank;
  }
};

struct alignas(16) LogEntry {
  /// `never` once the event is undone.
  double time = never;
  int slot = 0;
  Partner partner;
};

/// What a model with shells logs besides. Each particle of a pair keeps its own copy of their shell.
struct alignas(8) LoggedShells {
  std::array<ShellIndex, 2> before{};
  Passage passage = Passage::collision;
};

/// Events in the order they fired. Entry e ended the flight at index 2e and, if it has a second particle, the
/// one at 2e + 1. Between epochs the arrays serve as scratch, so they have room for every particle.
template <Model M = DrivenModel>
struct Log {
  int capacity = 0;
  LogEntry* entries = nullptr;
  Flight* flights = nullptr;
  SideViews<M> sides;
  LoggedShells* shells = nullptr;

  /// Whether an entry is a contact of cores.
  [[nodiscard]] CAROM_HD bool is_collision(int entry, Partner partner) const {
    if (!partner.is_particle())
      return M::features().has(Feature::surfaces) && partner.index() == Partner::fixed_particle;
    return !has_shells<M> || carom::is_collision(shells[entry].passage);
  }
  [[nodiscard]] CAROM_HD Mover mover(int index, Body body, SideSet set = SideSet::all) const {
    return {fetch(in_main_memory(flights + index)), sides.load(index, set), body};
  }
  CAROM_HD void put(int index, const Mover& mover, Write how = Write::alone,
                    SideSet set = SideSet::all) const {
    deposit(in_main_memory(flights + index), mover.flight, how);
    sides.store(index, mover.sides, set);
  }
};

/// A view of a `ShellTable`.
struct Potentials {
  const Shell* shells = nullptr;
  /// For each two kinds of particle.
  const ShellIndex* outermost = nullptr;
  int kinds = 0;
  ById<const std::uint16_t> kinds_by_id;

  [[nodiscard]] CAROM_HD ShellIndex outermost_of(Id a_id, Id b_id) const {
    return outermost[kinds > 1 ? kinds_by_id[a_id] * kinds + kinds_by_id[b_id] : 0];
  }
};

template <Model M = DrivenModel>
struct Store {
  Rules<M> rules;
  Resolution resolution;
  /// With `Feature::drift`: the velocity that the particles shared when the lap began.
  Vec3 drift;
  Particles<M> particles;
  Log<M> log;
  JobCounters* counters = nullptr;
  /// With `Feature::event_records`: room for a full log.
  EventRecord* records = nullptr;
  bool profile = false;
  /// With `Feature::shells`.
  Potentials potentials;
  /// The clock will not pass this in the lap.
  double lap_end = 0;
  /// With `Feature::binned_virial`.
  Bins bins;
  double quanta_per_virial = 0;
  std::uint64_t* binned_virial = nullptr;

  /// A model without shells ignores that argument.
  [[nodiscard]] CAROM_HD typename M::Pair pair_in(ShellIndex shell, Body a, Body b) const {
    if constexpr (has_shells<M>) {
      return {potentials.shells[shell], a, b};
    } else {
      return {a, b};
    }
  }
  /// The shell of a pair that is out of each other's reach.
  [[nodiscard]] CAROM_HD ShellIndex outermost_shell(int a_slot, int b_slot) const {
    return has_shells<M> ? potentials.outermost_of(particles.ids[a_slot], particles.ids[b_slot]) : 0;
  }
};

/// How far a job may go.
struct Budget {
  /// Events before this reading of the clock may happen.
  double until = 0;
  std::int64_t collisions = 0;
  std::int64_t events = 0;
};

}  // namespace carom
