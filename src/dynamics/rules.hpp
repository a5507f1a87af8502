#pragma once

#include "dynamics/scenery.hpp"
#include "dynamics/side_arrays.hpp"

namespace carom {

inline Edges rates_of(const Edges& edges, Vec3 stretching, double shear_rate) {
  const double along_x = stretching.x / edges.length.x;
  return {stretching,
          {along_x * edges.tilt.xy + shear_rate * edges.length.y, along_x * edges.tilt.xz,
           stretching.y / edges.length.y * edges.tilt.yz}};
}

/// To a few roundings. A GPU's exact division has a branch, which keeps the work around it from overlapping.
CAROM_HD double rough_inverse(double value) {
#ifdef __CUDA_ARCH__
  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(value));
  // That has 20 good bits, and a step of third order triples them.
  const double error = std::fma(-value, inverse, 1);
  return std::fma(std::fma(error, error, error), inverse, inverse);
#else
  return 1 / value;
#endif
}

/// The constants of one lap. With the flights, they are all that an event depends on.
///
/// The model changes no member, only which code is compiled.
template <Model M = DrivenModel>
struct Rules {
  Rules() = default;
  Rules(const Box& stage_box, const Physics& stage_physics, std::uint64_t run_seed,
        std::uint32_t stage_stream)
      : box(stage_box), physics(stage_physics), seed(run_seed), stream(stage_stream) {
    set_edges(box.edges(), physics.stretching);
    features.set(Feature::gravity, physics.gravity != Vec3{});
    features.set(Feature::growth, physics.growth_rate != 0);
    features.set(Feature::solo_events, box.has_walls() || physics.kicks.rate > 0);
    features.set(Feature::timers, needs_timers(physics));
    features.set(Feature::contact_times, needs_contact_times(physics));
    features.set(Feature::spin, physics.is_rough());
    features.set(Feature::deformation, box.tilt.any() || physics.has_flow());
    features.set(Feature::surfaces, box.container.exists() || (box.has_walls() && (physics.walls != Walls{} ||
                                                                                   physics.has_flow())));
    features.set(Feature::grain_laws, physics.has_grain_laws());
  }

  /// For a lap that starts with these edges, while the sides lengthen at these rates.
  void set_edges(const Edges& edges, Vec3 stretching) {
    box.length = edges.length;
    box.tilt = edges.tilt;
    edge_rates = rates_of(edges, stretching, physics.shear_rate);
    for (int axis = 0; axis < 3; ++axis) {
      if (!box.periodic(axis)) continue;
      period[axis] = box.length[axis];
      inverse_period[axis] = 1 / box.length[axis];
    }
  }

  [[nodiscard]] CAROM_HD Edges edges_at(double time) const {
    return box.edges().after(time - lap_length, edge_rates);
  }

  /// As `Edges::fractions` to a few roundings, and quicker: its one inverse does not wait for the place.
  [[nodiscard]] CAROM_HD Vec3 rough_fractions(Vec3 place, double time) const {
    const auto [length, tilt] = edges_at(time);
    const double depth = length.z != 0 ? length.z : 1;
    const double inverse = rough_inverse(length.x * length.y * depth);
    const double z = place.z * (inverse * length.x * length.y);
    const double y = std::fma(-tilt.yz, z, place.y) * (inverse * length.x * depth);
    return {std::fma(-tilt.xy, y, std::fma(-tilt.xz, z, place.x)) * (inverse * length.y * depth), y, z};
  }

  /// The velocity with which a deforming box carries a place along.
  [[nodiscard]] CAROM_HD Vec3 flow(Vec3 place, double time) const {
    return edge_rates.times(edges_at(time).fractions(place));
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

  /// As at the start of the lap, but with no wall moved.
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
  bool is_obstructed = false;
  Edges edge_rates;
  /// As in `Progress`.
  std::array<double, wall_count> wall_phases{};
  SpeciesTable species;
  Scenery scenery;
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

/// Relative to the flow.
template <Model M>
CAROM_HD Vec3 peculiar_velocity_at(const Rules<M>& rules, const Flight& flight, double time) {
  const Vec3 velocity = velocity_at(rules, flight, time);
  return rules.uses(Feature::deformation) ? velocity - rules.flow(position_at(rules, flight, time), time)
                                          : velocity;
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
