#pragma once

// A cheap lower bound on a flight's wait for a fixed particle, from one cell of their grid in single
// precision. Among many of them a distance alone would nearly always be too short.

#include "dynamics/surfaces/fixed_grid.hpp"
#include "engine/rounds/sketch.hpp"

namespace carom::rounds {

/// The least time in which a gap closes, from this speed and with this acceleration. The last term keeps a
/// particle at rest from dividing by 0.
CAROM_HD float least_wait(float gap, float speed, float acceleration) {
  return rough_quotient(2 * gap, speed + rough_root(std::fma(speed, speed, 2 * acceleration * gap)) + 1e-15F);
}

/// All fixed particles that come this near to a cell are among its entries.
template <Model M>
CAROM_HD double room_around_cell(const Rules<M>& rules, int empty_layers, double time) {
  const Scenery& scenery = rules.scenery;
  // The grid holds them at their first size.
  return scenery.padding + greater(empty_layers - 1, 0) * scenery.cell_width -
         scenery.largest_radius * greater(rules.scale(time) - 1, 0.0);
}

/// No more than the distance from a place to the surface of any fixed particle.
template <Model M>
CAROM_HD double distance_to_fixed(const Rules<M>& rules, Vec3 place, double time) {
  const Scenery& scenery = rules.scenery;
  const int layers = scenery.empty_layers[wrapped(scenery, cell_at(rules, place)).number];
  return layers == 0 ? 0 : room_around_cell(rules, layers, time);
}

/// In laps from `time`. `velocity` is in the frame's units.
template <Model M>
CAROM_HD float wait_for_fixed(const World<M>& world, Vec3 place, const Float3& velocity, double radius,
                              double time) {
  const Scenery& scenery = world.rules.scenery;
  const FloatFrame& frame = world.frame;
  const auto in_units = [&](double length) { return static_cast<float>(length * frame.units_per_length); };
  const FixedCell cell = cell_at(world.rules, place);
  const int number = wrapped(scenery, cell).number;
  const int first = fetch(scenery.cell_starts + number);
  const int last = fetch(scenery.cell_starts + number + 1);
  const double scale = world.rules.scale(time);
  const float beyond =
      in_units(room_around_cell(world.rules, scenery.empty_layers[number], time) - radius * scale);
  // The path is taken as straight, for as long as gravity and growth bring nothing nearer than this.
  const float tolerance = greater(0.03F * in_units(radius * scale), first == last ? 0.5F * beyond : 0);
  const float bend = frame.fall > 0 || frame.surface_speed > 0 ? tolerance : 0;
  float wait = bend > 0 ? least_wait(bend, frame.surface_speed, frame.fall) : far_future;
  const float allowance = bend + frame.margin;
  const float step = in_units(scenery.step);

  const Vec3 from_middle = place - middle_of(scenery, cell);
  const Float3 offset{in_units(from_middle.x), in_units(from_middle.y), in_units(from_middle.z)};
  CAROM_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (axis >= world.rules.box.dimensions) continue;
    // A step covers the rounding of the offset, however large the cell.
    const float room = in_units(scenery.cell_sides[axis] / 2) + beyond - (allowance + step);
    if (std::fabs(offset[axis]) >= room) return 0;
    const float ahead = room - (velocity[axis] < 0 ? -offset[axis] : offset[axis]);
    wait = lesser(wait, rough_quotient(ahead, std::fabs(velocity[axis]) + 1e-15F));
  }

  const float radius_step = in_units(scenery.step * scale);
  const float own = in_units(radius * scale) + allowance;
  const float speed_squared = dot(velocity, velocity);
  // On a straight path, one that it has just bounced off is left behind.
  const float leaving = bend > 0 ? far_future : (rough_root(speed_squared) + 1e-15F) * (step + frame.margin);
  const auto take = [&](const FixedEntry& entry) {
    const auto along = [&](int axis) {
      return std::fma(-step, static_cast<float>(entry.centre[axis]), offset[axis]);
    };
    const Float3 apart{along(0), along(1), along(2)};
    const float contact = std::fma(radius_step, static_cast<float>(entry.radius), own);
    // The discriminant's error grows with the square of the distance.
    const float gap = std::fma(-contact, contact, dot(apart, apart) * (1 - 0x1p-18F));
    const float closing = dot(apart, velocity);
    const float discriminant = std::fma(-gap, speed_squared, closing * closing);
    const float hit = rough_quotient(gap, rough_root(std::fabs(discriminant)) - closing);
    const bool meets = gap <= 0 ? closing <= leaving : lesser(-closing, discriminant) > 0;
    wait = lesser(wait, meets ? (gap <= 0 ? 0 : hit) : far_future);
  };
  for (int index = first; index < last; index += 4) {
    std::array<FixedEntry, 4> four;
    CAROM_UNROLL
    for (int k = 0; k < 4; ++k) four[k] = fetch(scenery.entries + lesser(index + k, last - 1));
    CAROM_UNROLL
    for (int k = 0; k < 4; ++k) take(four[k]);
  }
  return wait;
}

}  // namespace carom::rounds
