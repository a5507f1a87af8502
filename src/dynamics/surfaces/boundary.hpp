#pragma once

// What holds the particles in: flat walls that may move, and the container.

#include "dynamics/surfaces/bounce.hpp"
#include "dynamics/surfaces/gaps.hpp"

namespace carom {

/// These three are along the wall's axis, and leave its vibration out.
template <Model M>
CAROM_HD double piston_travel(const Rules<M>& rules, int wall, double time) {
  return rules.physics.walls[wall].velocity[wall / 2] * (rules.lap_start_time + (time - rules.lap_length));
}

template <Model M>
CAROM_HD double wall_position(const Rules<M>& rules, int wall, double time) {
  const double side =
      std::fma(time - rules.lap_length, rules.edge_rates.length[wall / 2], rules.box.length[wall / 2]);
  return (wall % 2 == 0 ? 0 : side) + piston_travel(rules, wall, time);
}

template <Model M>
CAROM_HD double wall_speed(const Rules<M>& rules, int wall) {
  return (wall % 2 == 0 ? 0 : rules.edge_rates.length[wall / 2]) +
         rules.physics.walls[wall].velocity[wall / 2];
}

/// In turns.
template <Model M>
CAROM_HD double wall_phase(const Rules<M>& rules, int wall, double time) {
  return std::fma(rules.physics.walls[wall].frequency, time - rules.lap_length, rules.wall_phases[wall]);
}

/// The box between the walls as they stand, and its low corner.
struct StandingBox {
  Box box;
  Vec3 corner;
};

template <Model M>
CAROM_HD StandingBox standing_box(const Rules<M>& rules, double time, bool with_vibration = false) {
  StandingBox standing{rules.box, {}};
  if (rules.uses(Feature::deformation)) {
    const Edges edges = rules.edges_at(time);
    standing.box.length = edges.length;
    standing.box.tilt = edges.tilt;
  }
  for (int axis = 0; rules.uses(Feature::surfaces) && axis < 3; ++axis) {
    const auto displacement = [&](int wall) {
      const double swing = with_vibration ? rules.physics.walls[wall].amplitude *
                                                portable_sine(wall_phase(rules, wall, time)).sine
                                          : 0;
      return piston_travel(rules, wall, time) + swing;
    };
    standing.corner[axis] = displacement(2 * axis);
    standing.box.length[axis] += displacement(2 * axis + 1) - standing.corner[axis];
  }
  return standing;
}

template <Model M>
CAROM_HD FlatGap gap_to_wall(const Rules<M>& rules, const Flight& flight, double radius, int wall) {
  const int axis = wall / 2;
  const double sign = inward_sign(wall);
  const WallPhysics& own = rules.physics.walls[wall];
  return {sign * (flight.position[axis] - wall_position(rules, wall, flight.time)) -
              radius * rules.scale(flight.time),
          sign * (flight.velocity[axis] - wall_speed(rules, wall)) - radius * rules.physics.growth_rate,
          sign * rules.physics.gravity[axis],
          sign * own.amplitude,
          own.frequency,
          wall_phase(rules, wall, flight.time)};
}

template <Model M>
CAROM_HD RoundGap gap_to_container(const Rules<M>& rules, const Flight& flight, double radius) {
  const Box& box = rules.box;
  return {
      box.from_centre(flight.position),    box.across(flight.velocity),
      box.across(rules.physics.gravity),   0.5 * box.container.diameter - radius * rules.scale(flight.time),
      -radius * rules.physics.growth_rate, -1};
}

/// A surface with the properties of one of `Physics::walls`. Along itself it moves with the flow.
template <Model M>
CAROM_HD Touch touch_of(const Rules<M>& rules, const Mover& mover, int wall, int surface, Vec3 normal) {
  const WallPhysics& own = rules.physics.walls[wall];
  Vec3 velocity = own.velocity;
  if (rules.uses(Feature::deformation))
    velocity = velocity + rules.flow(mover.flight.position, mover.flight.time);
  return {.surface = surface,
          .normal = normal,
          .velocity = scaled_add(-dot(velocity, normal), normal, velocity),
          .growth = mover.body.radius * rules.physics.growth_rate,
          .restitution = own.restitution,
          .roughness = own.roughness,
          .restitution_speed = rules.physics.wall_restitution_speeds[wall]};
}

template <Model M>
CAROM_HD Touch touch_of_wall(const Rules<M>& rules, const Mover& mover, int wall) {
  const WallPhysics& own = rules.physics.walls[wall];
  Vec3 normal;
  normal[wall / 2] = inward_sign(wall);
  Touch touch = touch_of(rules, mover, wall, wall, normal);
  const SineCosine wave = portable_sine(wall_phase(rules, wall, mover.flight.time));
  const double angular = full_turn * own.frequency;
  touch.velocity[wall / 2] = std::fma(own.amplitude * angular, wave.cosine, wall_speed(rules, wall));
  touch.acceleration = -inward_sign(wall) * own.amplitude * angular * angular * wave.sine;
  touch.temperature = rules.physics.wall_temperature[wall];
  return touch;
}

template <Model M>
CAROM_HD Touch touch_of_container(const Rules<M>& rules, const Mover& mover) {
  const Vec3 outwards = rules.box.from_centre(mover.flight.position);
  return touch_of(rules, mover, container_wall, surface::container, (-1 / norm(outwards)) * outwards);
}

}  // namespace carom
