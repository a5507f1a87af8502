#pragma once

// A stage is cut into laps, each with a clock that runs from T to 2 T, so time resolution does not decay in a
// long run. The constants here are part of the trajectory: changing one changes every digest.

#include <algorithm>

#include "dynamics/rules.hpp"
#include "dynamics/widths.hpp"

namespace carom {

inline double power_of_two_below(double value) { return std::ldexp(1.0, std::ilogb(value)); }

inline double longest_side(const Box& box) { return std::max({box.length.x, box.length.y, box.length.z}); }

/// The least width along a periodic axis, or `never`.
inline double shortest_period(const Box& box) {
  double shortest = never;
  for (int axis = 0; axis < 3; ++axis) {
    if (box.periodic(axis)) shortest = std::min(shortest, width_of(box, axis));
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

/// The most that a lap may shear a box, and the share by which it may change a side.
inline constexpr double shear_per_lap = 0.5;
inline constexpr double stretch_per_lap = 0.125;

/// A further limit on a lap, from the box's deformation and the windows at whose ends laps end.
inline double longest_driven_lap(const Box& box, const Physics& physics, Vec3 stretching) {
  double longest = shear_per_lap * std::min(1.0, box.length.x / box.length.y) / std::fabs(physics.shear_rate);
  for (int axis = 0; axis < box.dimensions; ++axis)
    longest = std::min(longest, stretch_per_lap * box.length[axis] / std::fabs(stretching[axis]));
  for (const WallPhysics& wall : physics.walls)
    longest = std::min(longest, longest_travel(box) / wall.top_speed());
  for (const double window : {physics.barostat.every, physics.swaps.every}) {
    if (window > 0) longest = std::min(longest, 2 * window);
  }
  return longest < never ? power_of_two_below(longest) : never;
}

/// How many periods along x to take off a sheared box's tilt, to bring it within half a period at `duration`.
inline double folds_of(const Edges& edges, double shear_rate, double duration) {
  return shear_rate != 0
             ? std::rint(std::fma(shear_rate * edges.length.y, duration, edges.tilt.xy) / edges.length.x)
             : 0;
}

CAROM_HD void fold(Wraps& wraps, double folds) {
  // A long run may overflow the count, which costs only the unwrapped position along the flow.
  wraps[0] = static_cast<std::int32_t>(wraps[0] + static_cast<std::int64_t>(folds) * wraps[1]);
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
  /// With `Feature::deformation`: the next lap's box and its rates, and `folds_of` that.
  Box box{};
  Edges edge_rates{};
  double folds = 0;
};

/// By the trapezoidal rule within a lap, which overstates diffusion along the flow by 2% at the most.
template <Model M>
CAROM_HD Vec3 unconvected_position(const Rules<M>& rules, const Wander& wander, Vec3 position, double time) {
  const Vec3 flow = rules.flow(wander.lap_start_position, rules.lap_length) + rules.flow(position, time);
  return wander.sum +
         scaled_add(-0.5 * (time - rules.lap_length), flow, position - wander.lap_start_position);
}

template <Model M>
CAROM_HD void restart_clock(const Rules<M>& rules, const LapChange& change, Flight& flight, Wraps& wraps,
                            Wander* wander) {
  flight = advanced(rules, flight, change.end);
  if (rules.uses(Feature::deformation)) {
    const Vec3 peculiar = peculiar_velocity_at(rules, flight, change.end);
    if (wander != nullptr) wander->sum = unconvected_position(rules, *wander, flight.position, change.end);
    fold(wraps, change.folds);
    flight.position = wrap(change.box, flight.position, wraps);
    flight.velocity = scaled_add(change.velocity_factor, peculiar,
                                 change.edge_rates.times(change.box.edges().fractions(flight.position)));
    if (wander != nullptr) wander->lap_start_position = flight.position;
  } else {
    flight.position = wrap(rules.box, flight.position, wraps);
    flight.velocity = change.velocity_factor * flight.velocity;
  }
  flight.time = change.next_length;
}

CAROM_HD void restart_clock(const LapChange& change, Sides& sides) {
  Sides::for_each([&](auto side) { move_clock(sides[side], change.end, change.next_length); });
  Vec3& spin = static_cast<Spin&>(sides).angular_velocity;
  spin = change.velocity_factor * spin;
}

}  // namespace carom
