#pragma once

// A stage is cut into laps, each with a clock that runs from T to 2 T, so time resolution does not decay in a
// long run. The constants here are part of the trajectory: changing one changes every digest.

#include <algorithm>

#include "dynamics/rules.hpp"

namespace carom {

inline double power_of_two_below(double value) { return std::ldexp(1.0, std::ilogb(value)); }

inline double longest_side(const Box& box) { return std::max({box.length.x, box.length.y, box.length.z}); }

/// The shortest periodic side, or `never`.
inline double shortest_period(const Box& box) {
  double shortest = never;
  for (int axis = 0; axis < 3; ++axis) {
    if (box.periodic(axis)) shortest = std::min(shortest, box.length[axis]);
  }
  return shortest;
}

/// A lap ends after this many events, if not at 2 T. Growth heats, so a held temperature needs short laps.
inline std::int64_t lap_event_limit(const Physics& physics, std::size_t particles) {
  return (physics.held_temperature > 0 ? 8 : 128) * (static_cast<std::int64_t>(particles) + 8);
}

/// Positions are wrapped only between laps, so a lap must not carry a particle further than this.
inline double longest_travel(const Box& box) {
  return 16 * std::min(shortest_period(box), longest_side(box));
}

inline double longest_lap(const Box& box, double speed) {
  return power_of_two_below(std::min(0x1p400, longest_travel(box) / speed));
}

inline double next_lap_length(double length, double duration, std::int64_t events, std::int64_t event_limit) {
  if (events >= event_limit) return power_of_two_below(std::max(duration / 2, length / 1024));
  return events < event_limit / 4 ? 2 * length : length;
}

/// Whether a lap is too short to change a position by more than rounding.
inline bool stalled(const Box& box, double lap_length, double speed) {
  return lap_length * speed < 0x1p-46 * longest_side(box);
}

/// Whether a compression has gone on for so many laps with its growth lost in rounding that it never will
/// grow. The wait lets a packing that is still settling find room.
inline bool growth_has_ended(std::int64_t laps_without_growth, std::int64_t event_limit) {
  return laps_without_growth >= std::max<std::int64_t>(256, (1 << 20) / event_limit);
}

/// The end of one lap and the start of the next.
struct LapChange {
  double end = 0;
  double next_length = 0;
  double velocity_factor = 1;
};

template <Model M>
CAROM_HD void restart_clock(const Rules<M>& rules, const LapChange& change, Flight& flight, Wraps& wraps) {
  flight = advanced(rules, flight, change.end);
  flight.position = wrap(rules.box, flight.position, wraps);
  flight.velocity = change.velocity_factor * flight.velocity;
  flight.time = change.next_length;
}

CAROM_HD void restart_clock(const LapChange& change, Sides& sides) {
  Sides::for_each([&](auto side) { move_clock(sides[side], change.end, change.next_length); });
}

}  // namespace carom
