#pragma once

#include "carom/dynamics/flight.hpp"
#include "carom/dynamics/physics.hpp"

namespace carom {

/// The constants of one lap. With the flights, they are all that an event depends on.
struct Rules {
  Rules() = default;
  Rules(const Box& stage_box, const Physics& stage_physics, std::uint64_t run_seed,
        std::uint32_t stage_stream)
      : box(stage_box),
        physics(stage_physics),
        seed(run_seed),
        stream(stage_stream),
        has_gravity(physics.gravity != Vec3{}),
        has_solo_events(box.has_walls() || physics.kick_rate > 0),
        has_timers(uses_timers(physics)) {
    for (int axis = 0; axis < 3; ++axis) {
      if (!box.periodic(axis)) continue;
      period[axis] = box.length[axis];
      inverse_period[axis] = 1 / box.length[axis];
    }
  }

  static bool uses_timers(const Physics& physics) {
    return physics.restitution < 1 || physics.kick_rate > 0 ||
           physics.wall_temperature != std::array<double, wall_count>{};
  }

  /// The factor on every radius.
  [[nodiscard]] CAROM_HD double scale(double time) const {
    return std::fma(physics.growth_rate, time - lap_length, lap_start_scale);
  }

  Box box;
  Physics physics;
  /// Both are 0 along an axis that is not periodic, which leaves it the single image 0.
  Vec3 period;
  Vec3 inverse_period;
  double lap_length = 1;
  double lap_start_scale = 1;
  std::uint64_t seed = 0;
  std::uint32_t stream = 0;
  bool has_gravity = false;
  bool has_solo_events = false;
  bool has_timers = false;
};

CAROM_HD Vec3 position_at(const Rules& rules, const Flight& flight, double time) {
  const double elapsed = time - flight.time;
  return scaled_add(elapsed, scaled_add(0.5 * elapsed, rules.physics.gravity, flight.velocity),
                    flight.position);
}

CAROM_HD Vec3 velocity_at(const Rules& rules, const Flight& flight, double time) {
  return scaled_add(time - flight.time, rules.physics.gravity, flight.velocity);
}

/// The same motion, described from `time` on and with no partner.
CAROM_HD Flight advanced(const Rules& rules, const Flight& flight, double time) {
  return {position_at(rules, flight, time), time, velocity_at(rules, flight, time), {}, -1};
}

/// All that an event reads or changes of one particle.
struct Mover {
  Flight flight;
  Timers timers;
  Body body;
};

}  // namespace carom
