#pragma once

// An event's two passages through the log: firing writes it, and committing counts it once it is final.

#include <bit>

#include "dynamics/laps.hpp"
#include "dynamics/solo.hpp"
#include "engine/store/store.hpp"

namespace carom {

/// Logs a pair's event as `entry`, and turns `a` and `b` into the particles just after it. `shells` are their
/// copies of the pair's shell, of which the first counts.
template <Model M>
CAROM_HD Passage fire_pair_event(const Store<M>& store, int entry, int slot, Encounter event, Mover& a,
                                 Mover& b, std::array<ShellIndex, 2> shells, Write how = Write::alone) {
  CAROM_ASSERT(entry < store.log.capacity && event.time > a.flight.time && event.time > b.flight.time);
  *in_main_memory(store.log.entries + entry) = {event.time, slot, event.partner};
  store.log.put(2 * entry, a, how, SideSet::of_pairs);
  store.log.put(2 * entry + 1, b, how, SideSet::of_pairs);
  const Passage passage = store.pair_in(shells[0], a.body, b.body)
                              .apply(store.rules, a, b, event.time, event.partner.parity())
                              .passage;
  if constexpr (has_shells<M>) store.log.shells[entry] = {shells, passage};
  a.flight.partner = event.partner;
  a.flight.previous = 2 * entry;
  b.flight.partner = Partner::of(slot, event.partner.parity());
  b.flight.previous = 2 * entry + 1;
  return passage;
}

/// Logs a wall hit or kick as `entry`, and returns the particle just after it.
template <Model M>
CAROM_HD Mover fire_solo_event(const Store<M>& store, int entry, int slot, Encounter event,
                               const Mover& before) {
  store.log.entries[entry] = {event.time, slot, event.partner};
  store.log.put(2 * entry, before);
  Mover after = after_solo_event(store.rules, before, number_of(store.particles.ids[slot]), event);
  after.flight.previous = 2 * entry;
  return after;
}

/// If `undone` began with a hit or kick, puts all the particle's side arrays back, and returns true.
template <Model M>
CAROM_HD bool restore_after_solo(const Store<M>& store, int slot, const Flight& undone) {
  if (!store.rules.may_use(Feature::solo_events) || undone.partner.is_particle()) return false;
  store.particles.sides.store(slot, store.log.sides.load(undone.previous));
  return true;
}

/// The record's time is on the lap's clock, and fixed particles are numbered on from the others. `index` is a
/// `Touch`'s.
template <Model M>
CAROM_COLD void record(const Store<M>& store, LogEntry event, Vec3 velocity, Vec3 partner_velocity,
                       Passage passage, int index) {
  const auto id = static_cast<std::int32_t>(store.particles.ids[event.slot]);
  const auto other = static_cast<std::int32_t>(store.particles.by_id(event.partner).index());
  EventRecord& kept = store.records[atomic_add(&store.counters->recorded, 1)];
  if (M::features().has(Feature::fixed_tethers) && other == Partner::tether) {
    kept = {event.time, id, index >= 0 ? store.particles.count + index : point_tether_code,
            velocity,   {}, Passage::rebound};
  } else if (!event.partner.is_particle()) {
    const std::int32_t code = static_cast<std::int32_t>(Partner::first_wall) - 1 - other - index;
    kept = {event.time,
            id,
            other == Partner::fixed_particle ? store.particles.count + index : code,
            velocity,
            {}};
  } else if (id < other) {
    kept = {event.time, id, other, velocity, partner_velocity, passage};
  } else {
    kept = {event.time, other, id, partner_velocity, velocity, passage};
  }
}

/// Spreads an event's virial along its lever, as Irving and Kirkwood do.
template <Model M>
CAROM_COLD void bin_virial(const Store<M>& store, Vec3 position, double time, Impact impact) {
  constexpr int points = 16;
  const auto [box, corner] = standing_box(store.rules, time);
  // Fixed points would fall into the same layers at every hit on a wall. The time's last bits are as good as
  // random.
  const double shift = (static_cast<double>(std::bit_cast<std::uint64_t>(time) & 0xffff) + 0.5) * 0x1p-16;
  const auto point = [&, first = position - corner](double index) {
    return scaled_add(-(index + shift) / points, impact.offset, first);
  };
  for (int first = 0, last = 0; first < points; first = last) {
    const int bin = store.bins.at(box, point(first));
    // In shells each point has axes of its own. In slabs the points of one bin go together.
    for (++last; store.bins.axis != Bins::radial && last < points && store.bins.at(box, point(last)) == bin;)
      ++last;
    const Vec3 middle = point(0.5 * (first + last - 1));
    const Impact local{store.bins.components(box, middle, impact.offset), impact.strength, impact.passage,
                       store.bins.components(box, middle, impact.tangential)};
    const Tensor share = virial_of(store.quanta_per_virial * (last - first) / points, local, true);
    for (int k = 0; k < 6; ++k) atomic_add(store.binned_virial + (6 * bin + k), whole(share[k]));
  }
}

/// Which of the two logs an event depends on the engine, so the lever starts at the lower id.
template <Model M>
CAROM_COLD void bin_pair_virial(const Store<M>& store, LogEntry event, Vec3 position, Vec3 partner_position,
                                Impact impact) {
  if (number_of(store.particles.ids[event.slot]) > store.particles.by_id(event.partner).index()) {
    position = partner_position;
    impact.offset = -1 * impact.offset;
    impact.tangential = -1 * impact.tangential;
  }
  bin_virial(store, position, event.time, impact);
}

/// Adds a flight that has ended to its particle's entry of `State::height_integrals`.
template <Model M>
CAROM_COLD void add_height(const Store<M>& store, int slot, int logged_flight, double until) {
  std::int64_t& sum = store.particles.height_integrals_by_id[store.particles.ids[slot]];
  atomic_add(reinterpret_cast<std::uint64_t*>(&sum),
             whole(height_integral(store.log.flights[logged_flight], until) / height_quantum(store.rules)));
}

/// Tallies a log entry that comes before `end`. The event is worked out again here, so firing stays light and
/// an undone event leaves nothing to take back.
struct Commit {
  static constexpr int width = tallied::count;
  Key end;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int entry, EventSums& sums) const {
    const Accumulator<width, Counter> tally{sums, store.counters->remainders.data()};
    const LogEntry event = store.log.entries[entry];
    if (!store.particles.before(event.slot, {event.time, event.partner}, end)) return;
    const bool is_solo = store.rules.may_use(Feature::solo_events) && !event.partner.is_particle();
    if (store.rules.may_use(Feature::deformation) &&
        store.particles.height_integrals_by_id.items != nullptr) {
      add_height(store, event.slot, 2 * entry, event.time);
      if (!is_solo) add_height(store, static_cast<int>(event.partner.index()), 2 * entry + 1, event.time);
    }
    Mover a = store.log.mover(2 * entry, store.particles.body(event.slot),
                              is_solo ? SideSet::all : SideSet::of_pairs);
    Vec3 partner_velocity;
    Passage passage = Passage::collision;
    int index = 0;
    if (is_solo) {
      Touch touch;
      const Mover after = after_solo_event(store.rules, a, number_of(store.particles.ids[event.slot]),
                                           {event.time, event.partner},
                                           store.rules.may_use(Feature::surfaces) ? &touch : nullptr);
      tally_solo_event(tally, store.counters->surface_tally.data(), store.rules, store.resolution, a, after,
                       touch);
      if (store.rules.uses(Feature::binned_virial) && event.partner.index() != Partner::kick) {
        const Vec3 change = after.flight.velocity - velocity_at(store.rules, a.flight, event.time);
        bin_virial(store, after.flight.position, event.time,
                   impact_of_hit(store.rules, after, change, touch));
      }
      a.flight = after.flight;
      index = touch.index;
    } else {
      Mover b = store.log.mover(2 * entry + 1, store.particles.body(static_cast<int>(event.partner.index())),
                                SideSet::of_pairs);
      const ShellIndex shell = has_shells<M> ? store.log.shells[entry].before[0] : 0;
      const Impact impact =
          tally_pair_event(tally, store.rules, store.resolution, store.pair_in(shell, a.body, b.body), a, b,
                           event.time, event.partner.parity());
      if (store.rules.uses(Feature::binned_virial))
        bin_pair_virial(store, event, a.flight.position, b.flight.position, impact);
      passage = impact.passage;
      partner_velocity = b.flight.velocity;
    }
    if (store.rules.uses(Feature::event_records))
      record(store, event, a.flight.velocity, partner_velocity, passage, index);
  }
};

}  // namespace carom
