#pragma once

// Views of the device memory that both engines use. The owners are in src/engine.

#include "carom/dynamics/event_record.hpp"
#include "carom/dynamics/order.hpp"
#include "carom/store/ledger.hpp"
#include "carom/store/memory.hpp"

namespace carom {

/// Arrays are indexed by slot unless their name says otherwise, and flights name their partners by slot.
struct Particles {
  int count = 0;
  Flight* flights = nullptr;
  std::uint32_t* ids = nullptr;
  /// Null unless the rules use timers.
  Timers* timers = nullptr;
  /// Null if every particle is `common_body`.
  Body* bodies = nullptr;
  Body common_body;
  const Body* bodies_by_id = nullptr;
  Wraps* wraps_by_id = nullptr;
  double total_mass = 0;

  [[nodiscard]] CAROM_HD Body body(int slot) const { return bodies != nullptr ? bodies[slot] : common_body; }
  [[nodiscard]] CAROM_HD Mover mover(int slot) const {
    return {fetch(flights + slot), unless_lean(timers != nullptr) ? timers[slot] : Timers{}, body(slot)};
  }
  template <Write How = Write::alone>
  CAROM_HD void put(int slot, const Mover& mover) const {
    deposit<How>(flights + slot, mover.flight);
    if (unless_lean(timers != nullptr)) timers[slot] = mover.timers;
  }

  [[nodiscard]] CAROM_HD Partner by_id(Partner partner) const {
    return partner.is_particle() ? Partner::of(ids[partner.index()], partner.parity()) : partner;
  }
  /// An encounter with nobody comes before all events at its time.
  [[nodiscard]] CAROM_HD std::uint64_t rank(int slot, Partner partner) const {
    return partner.index() == Partner::nobody ? 0 : rank_of(ids[slot], by_id(partner));
  }
  /// The full order. Ids are read only to settle a tie.
  [[nodiscard]] CAROM_HD bool before(int a_slot, Encounter a, int b_slot, Encounter b) const {
    if (a.time != b.time) return a.time < b.time;
    return rank(a_slot, a.partner) < rank(b_slot, b.partner);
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

/// Events in the order they fired. Entry e ended the flights at 2 e and, if it has a second particle, 2 e
/// + 1. Between epochs the arrays serve as scratch, so they hold at least one flight and timer a particle.
struct Log {
  int capacity = 0;
  LogEntry* entries = nullptr;
  Flight* flights = nullptr;
  Timers* timers = nullptr;

  [[nodiscard]] CAROM_HD Mover mover(int index, Body body) const {
    return {fetch(flights + index), unless_lean(timers != nullptr) ? timers[index] : Timers{}, body};
  }
  template <Write How = Write::alone>
  CAROM_HD void put(int index, const Mover& mover) const {
    deposit<How>(flights + index, mover.flight);
    if (unless_lean(timers != nullptr)) timers[index] = mover.timers;
  }
};

struct Store {
  Rules rules;
  Resolution resolution;
  /// The velocity that the particles shared when the lap began, if it is worth following. It steers only the
  /// search for neighbours.
  Vec3 drift;
  Particles particles;
  Log log;
  Ledger* ledger = nullptr;
  /// Null unless events are recorded; else it has room for a full log.
  EventRecord* records = nullptr;
  bool profile = false;
};

/// How far a job may go.
struct Budget {
  /// Events before this reading of the clock may happen.
  double until = 0;
  std::int64_t collisions = 0;
  std::int64_t events = 0;
};

}  // namespace carom
