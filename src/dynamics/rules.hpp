#pragma once

#include "dynamics/side_arrays.hpp"

namespace carom {

/// The constants of one lap. With the flights, they are all that an event depends on.
///
/// The model changes no member, only which code is compiled.
template <Model M = GeneralModel>
struct Rules {
  Rules() = default;
  Rules(const Box& stage_box, const Physics& stage_physics, std::uint64_t run_seed,
        std::uint32_t stage_stream)
      : box(stage_box), physics(stage_physics), seed(run_seed), stream(stage_stream) {
    for (int axis = 0; axis < 3; ++axis) {
      if (!box.periodic(axis)) continue;
      period[axis] = box.length[axis];
      inverse_period[axis] = 1 / box.length[axis];
    }
    features.set(Feature::gravity, physics.gravity != Vec3{});
    features.set(Feature::growth, physics.growth_rate != 0);
    features.set(Feature::solo_events, box.has_walls() || physics.kick_rate > 0);
    features.set(Feature::timers, needs_timers(physics));
  }

  /// Whether the model has code for a feature. It is a constant, so code behind it vanishes.
  CAROM_HD static constexpr bool may_use(Feature feature) { return M::features().has(feature); }
  [[nodiscard]] CAROM_HD bool uses(Feature feature) const {
    return may_use(feature) && features.has(feature);
  }

  /// The factor on every radius.
  [[nodiscard]] CAROM_HD double scale(double time) const {
    return may_use(Feature::growth) ? std::fma(physics.growth_rate, time - lap_length, lap_start_scale)
                                    : lap_start_scale;
  }

  /// `value` + `factor` g, with the same bits in every model.
  [[nodiscard]] CAROM_HD Vec3 with_gravity(double factor, Vec3 value) const {
    return may_use(Feature::gravity) ? scaled_add(factor, physics.gravity, value) : value;
  }

  Box box;
  Physics physics;
  /// Both are 0 along an axis that is not periodic, which leaves it the single image 0.
  Vec3 period;
  Vec3 inverse_period;
  double lap_length = 1;
  double lap_start_scale = 1;
  double lap_start_time = 0;
  std::uint64_t seed = 0;
  std::uint32_t stream = 0;
  /// Those in use. They also choose the model, so no run gets one that lacks any.
  Features features;
};

template <Model M>
CAROM_HD Vec3 position_at(const Rules<M>& rules, const Flight& flight, double time) {
  const double elapsed = time - flight.time;
  return scaled_add(elapsed, rules.with_gravity(0.5 * elapsed, flight.velocity), flight.position);
}

template <Model M>
CAROM_HD Vec3 velocity_at(const Rules<M>& rules, const Flight& flight, double time) {
  return rules.with_gravity(time - flight.time, flight.velocity);
}

/// The same motion, described from `time` on and with no partner.
template <Model M>
CAROM_HD Flight advanced(const Rules<M>& rules, const Flight& flight, double time) {
  return {position_at(rules, flight, time), time, velocity_at(rules, flight, time), {}, -1};
}

/// All that an event reads or changes of one particle.
struct Mover {
  Flight flight;
  Sides sides;
  Body body;
};

/// A particle's next event: when, and with whom.
struct Encounter {
  double time = never;
  Partner partner;
};

}  // namespace carom
