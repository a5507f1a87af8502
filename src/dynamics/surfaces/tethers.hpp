#pragma once

// A tether to a point or a fixed particle is a smooth, elastic sphere that only one particle's centre meets.

#include "dynamics/images.hpp"
#include "dynamics/surfaces/bounce.hpp"
#include "dynamics/surfaces/gaps.hpp"

namespace carom {

/// Those of one particle.
struct Tethers {
  const Tether* first = nullptr;
  const Tether* last = nullptr;

  [[nodiscard]] CAROM_HD bool any() const { return first != last; }
  /// A bond replaces the core of the fixed particle that it leads to.
  [[nodiscard]] CAROM_HD bool lead_to(int fixed) const {
    for (const Tether* tether = first; tether != last; ++tether) {
      if (tether->fixed == fixed) return true;
    }
    return false;
  }
};

/// The id is a reference, so that it is loaded only in a stage that has tethers.
template <Model M, class Id>
CAROM_HD Tethers tethers_of(const Rules<M>& rules, const Id& id) {
  const Scenery& scenery = rules.scenery;
  if (!rules.may_use(Feature::fixed_tethers) || scenery.tethers == nullptr) return {};
  return {scenery.tethers + scenery.tether_starts[id], scenery.tethers + scenery.tether_starts[id + 1]};
}

/// Calls `visit(tether, gap, limit)` for each limit. The longest is given as negative.
template <Model M, class Visit>
CAROM_HD void for_each_limit(const Rules<M>& rules, const Flight& flight, Tethers tethers, Visit visit) {
  for (const Tether* tether = tethers.first; tether != tethers.last; ++tether) {
    const Vec3 apart = flight.position - tether->anchor;
    const Vec3 offset = in_image(rules, apart, nearest_image(rules, apart, flight.time), flight.time);
    for (int end = 0; end < (tether->shortest > 0 ? 2 : 1); ++end) {
      const double length = end == 0 ? tether->longest : tether->shortest;
      const double side = end == 0 ? -1 : 1;
      visit(*tether,
            RoundGap{offset, flight.velocity, rules.physics.gravity, length * rules.scale(flight.time),
                     length * rules.physics.growth_rate, side},
            side * length);
    }
  }
}

/// When a flight first reaches a limit. If that is after `until`, it may give `never`.
template <Model M>
CAROM_HD double tether_time(const Rules<M>& rules, const Flight& flight, Tethers tethers, double until) {
  double first = never;
  for_each_limit(rules, flight, tethers,
                 [&](const Tether& /*tether*/, const RoundGap& gap, double /*limit*/) {
                   first = lesser(first, first_touch(rules, flight.time, until, gap));
                 });
  return first;
}

/// The limit that a flight reaches at `time`.
template <Model M>
CAROM_HD Touch touch_of_tether(const Rules<M>& rules, const Flight& flight, Tethers tethers, double time) {
  Touch touch;
  for_each_limit(rules, flight, tethers, [&](const Tether& tether, const RoundGap& gap, double limit) {
    if (touch.tether_limit != 0 || first_touch(rules, flight.time, time, gap) != time) return;
    const Vec3 offset = gap.offset_after(time - flight.time);
    touch.surface = surface::fixed_particles;
    touch.normal = (gap.side / norm(offset)) * offset;
    touch.growth = limit * rules.physics.growth_rate;
    touch.index = tether.fixed;
    touch.tether_limit = limit;
  });
  return touch;
}

}  // namespace carom
