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

/// A lap ends after this many events, if not at 2 T. Growth heats, so a held temperature needs short laps,
/// and among grains it may need shorter ones: see actions/held_temperature.cpp.
inline std::int64_t lap_event_limit(const Physics& physics, const Progress& progress, std::size_t particles) {
  if (progress.lap_events_allowed > 0) return progress.lap_events_allowed;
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

/// What restores a held temperature: `rotation` about the container's centre is taken away, and velocities
/// relative to `drift` are multiplied by `factor`.
struct Rescaling {
  double factor = 1;
  Vec3 drift{};
  Vec3 rotation{};

  [[nodiscard]] CAROM_HD Vec3 of(Vec3 velocity) const { return scaled_add(factor, velocity - drift, drift); }
};

/// The end of one lap and the start of the next.
struct LapChange {
  double end = 0;
  double next_length = 0;
  Rescaling rescaling{};
  /// With `Feature::deformation`: the next lap's box and its rates, and `folds_of` that.
  Box box{};
  Edges edge_rates{};
  double folds = 0;
};

/// The unit of `State::height_integrals`.
template <Model M>
CAROM_HD double height_quantum(const Rules<M>& rules) {
  return 0x1p-44 * rules.box.length.y * rules.lap_length;
}

/// The integral of y over a flight under shear, where no gravity acts along y.
CAROM_HD double height_integral(const Flight& flight, double until) {
  const double duration = until - flight.time;
  return duration * std::fma(0.5 * duration, flight.velocity.y, flight.position.y);
}

/// What a particle keeps of its way through a lap in which the box deforms. Each is null if it is not kept.
struct Path {
  Wander* wander = nullptr;
  std::int64_t* height_integral = nullptr;
};

/// Where a particle would be if the flow had not carried it. Shear takes its exact mean height. A box that
/// stretches changes so little in a lap that the mean of the two ends serves.
template <Model M>
CAROM_HD Vec3 unconvected_position(const Rules<M>& rules, Path path, const Flight& flight, double time) {
  const Wander& wander = *path.wander;
  const Vec3 position = position_at(rules, flight, time);
  Vec3 carried = 0.5 * (time - rules.lap_length) *
                 (rules.flow(wander.lap_start_position, rules.lap_length) + rules.flow(position, time));
  if (path.height_integral != nullptr)
    carried.x =
        rules.physics.shear_rate * std::fma(height_quantum(rules), static_cast<double>(*path.height_integral),
                                            height_integral(flight, time));
  return wander.sum + ((position - wander.lap_start_position) - carried);
}

template <Model M>
CAROM_HD void restart_clock(const Rules<M>& rules, const LapChange& change, Flight& flight, Wraps& wraps,
                            Path path) {
  const bool follows = rules.uses(Feature::deformation) && path.wander != nullptr;
  if (follows) path.wander->sum = unconvected_position(rules, path, flight, change.end);
  flight = advanced(rules, flight, change.end);
  const Rescaling& rescaling = change.rescaling;
  if (rules.uses(Feature::surfaces) && rules.box.container.exists())
    flight.velocity = flight.velocity - cross(rescaling.rotation, rules.box.from_centre(flight.position));
  if (rules.uses(Feature::deformation)) {
    const Vec3 peculiar = peculiar_velocity_at(rules, flight, change.end);
    fold(wraps, change.folds);
    flight.position = wrap(change.box, flight.position, wraps);
    flight.velocity =
        scaled_add(rescaling.factor, peculiar - rescaling.drift,
                   rescaling.drift + change.edge_rates.times(change.box.edges().fractions(flight.position)));
  } else {
    // Few have left the box, and only theirs are worth a scattered write.
    Wraps turns{};
    flight.position = wrap(rules.box, flight.position, turns);
    if ((turns[0] | turns[1] | turns[2]) != 0)
      wraps = {wraps[0] + turns[0], wraps[1] + turns[1], wraps[2] + turns[2]};
    flight.velocity = rescaling.of(flight.velocity);
  }
  flight.time = change.next_length;
  if (follows) path.wander->lap_start_position = flight.position;
  if (follows && path.height_integral != nullptr) *path.height_integral = 0;
}

CAROM_HD void restart_clock(const LapChange& change, Sides& sides) {
  Sides::for_each([&](auto side) { move_clock(sides[side], change.end, change.next_length); });
  Vec3& spin = static_cast<Spin&>(sides).angular_velocity;
  spin = change.rescaling.factor * spin;
}

}  // namespace carom
