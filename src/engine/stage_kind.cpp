#include "engine/stage_kind.hpp"

#include <algorithm>
#include <bit>

#include "actions/action.hpp"
#include "carom/dynamics/bins.hpp"

namespace carom {
namespace {

constexpr Coordinates every_coordinate = 0b1111;
Coordinates only(std::int64_t coordinate) { return 1U << coordinate; }

/// A surface that resists any motion along these axes.
void resist(Axes axes, Coordinates coordinates, Declared& kind) {
  for (int axis = 0; axis < 3; ++axis) {
    kind.brakes[axis] |= axes[axis];
    if (axes[axis]) kind.shapes[axis] |= coordinates;
  }
}

void declare_losses(double restitution, Roughness roughness, Declared& kind) {
  if (restitution < 1 || roughness.rubs()) kind.dissipates = kind.may_collapse = kind.has_sink = true;
}

void declare_contacts(const StageFacts& facts, Declared& kind) {
  declare_losses(facts.has_lossy_pair ? 0 : facts.physics.restitution, facts.physics.roughness, kind);
  if (facts.physics.delta > 0) {
    kind.is_driven = kind.is_forced = kind.has_source = true;
    kind.may_collapse = false;
  }
  // Bridges take energy only as they break, so wet grains that are otherwise elastic stay warm.
  if (facts.is_wet) kind.dissipates = kind.has_sink = true;
  for (const WallPhysics& wall : facts.physics.walls) {
    declare_losses(wall.restitution, wall.roughness, kind);
    if (wall.top_speed() > 0) kind.is_driven = kind.is_stirred = true;
  }
}

/// A rough or thermal surface drags along every axis, and sets the particles moving if it slides.
void declare_drag(const WallPhysics& wall, int coordinate, Declared& kind) {
  resist({true, true, true}, only(coordinate), kind);
  for (int axis = 0; axis < 3; ++axis) kind.pushes[axis] |= axis != coordinate && wall.velocity[axis] != 0;
}

void declare_walls(const StageFacts& facts, Declared& kind) {
  kind.has_surfaces |= facts.box.has_walls();
  for (int index = 0; index < wall_count; ++index) {
    const WallPhysics& wall = facts.physics.walls[index];
    const int axis = index / 2;
    const bool is_thermal = facts.physics.wall_temperature[index] > 0;
    if (is_thermal) kind.declare_bath();
    if (facts.box.has_flat_walls(axis) && (is_thermal || wall.roughness.is_rough()))
      declare_drag(wall, axis, kind);
    if (wall.velocity[axis] != 0) {
      kind.declare_volume_change("a piston");
      kind.sloshes[axis] = true;
      kind.has_steady_state = false;
    }
    if (wall.amplitude > 0) kind.may_collapse = true;
    if (wall.amplitude > 0 && wall.frequency > 0) {
      kind.sloshes[axis] = kind.pushes[axis] = true;
      kind.periods.push_back(1 / wall.frequency);
      kind.shaker_period = std::max(kind.shaker_period, kind.periods.back());
    }
  }
}

void declare_container(const StageFacts& facts, Declared& kind) {
  const Container& container = facts.box.container;
  if (!container.exists()) return;
  const WallPhysics& wall = facts.physics.walls[container_wall];
  if (wall.roughness.is_rough()) declare_drag(wall, Bins::radial, kind);
}

void declare_obstacles(const StageFacts& facts, Declared& kind) {
  kind.is_obstructed = facts.has_fixed_particles || !facts.obstacles.empty();
  kind.has_surfaces |= kind.is_obstructed;
  if (facts.has_fixed_particles) resist({true, true, true}, every_coordinate, kind);
  const bool is_rough = facts.physics.walls[obstacle_wall].roughness.is_rough();
  for (const Obstacle& obstacle : facts.obstacles) {
    Axes blocked{};
    Coordinates coordinates = every_coordinate;
    for (int axis = 0; axis < 3; ++axis) {
      const double along = std::fabs(obstacle.direction[axis]);
      const bool is_parallel = obstacle.shape == Shape::plane ? along == 0 : along == 1;
      blocked[axis] = is_rough || obstacle.shape == Shape::sphere || !is_parallel;
      if (obstacle.shape == Shape::plane && along == 1) coordinates = only(axis);
    }
    resist(blocked, coordinates, kind);
  }
}

void declare_actions(const StageFacts& facts, Declared& kind) {
  kind.bathed_share = facts.bathed_share;
  kind.has_some_swimmers = facts.drives_by_species && facts.physics.renewal.swim_speed > 0;
  for (const Action* action : actions_of(facts.physics)) {
    action->declare(facts.physics, kind);
    if (const double every = action->windows(facts.physics, {}).every; every > 0)
      kind.periods.push_back(every);
  }
}

void declare_forces(const StageFacts& facts, Declared& kind) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!kind.forced[axis]) continue;
    kind.brakes[axis] = true;
    (facts.box.walled[axis] ? kind.sloshes : kind.pushes)[axis] = true;
    kind.sorts[axis] = facts.box.periodic(axis);
  }
}

/// After every feature that brakes.
void declare_gravity(const StageFacts& facts, Declared& kind) {
  for (int axis = 0; axis < 3; ++axis) {
    if (facts.physics.gravity[axis] == 0) continue;
    kind.is_pressed |= facts.box.walled[axis] || kind.shapes[axis] != 0;
    kind.sloshes[axis] |= facts.box.walled[axis];
    kind.pushes[axis] |= facts.box.periodic(axis) && kind.brakes[axis];
    kind.sorts[axis] |=
        kind.pushes[axis] && facts.box.periodic(axis) && (kind.is_brownian || facts.drives_by_species);
  }
}

/// Under gravity, a gas that is warmer at some places than at others of the same height cannot be still.
void declare_convection(const StageFacts& facts, Declared& kind) {
  const Physics& physics = facts.physics;
  if (!(kind.has_source || kind.is_stirred) || bath_of(physics).rate > 0) return;
  const auto takes_heat = [&](int wall) {
    const double own = wall < wall_count ? physics.wall_temperature[wall] : 0;
    const auto differs = [&](double other) { return other > 0 && other != own; };
    return own > 0 ? kind.dissipates || std::ranges::any_of(physics.wall_temperature, differs)
                   : physics.walls[wall].restitution < 1 || physics.walls[wall].roughness.rubs();
  };
  for (int up = 0; up < 3; ++up) {
    if (physics.gravity[up] == 0 || !facts.box.walled[up]) continue;
    Coordinates sides = facts.box.container.exists() && takes_heat(container_wall) ? only(Bins::radial) : 0;
    for (int wall = 0; wall < wall_count; ++wall) {
      if (wall / 2 != up && facts.box.has_flat_walls(wall / 2) && takes_heat(wall)) sides |= only(wall / 2);
    }
    kind.shapes[up] |= sides;
    kind.pushes[up] |= sides != 0;
  }
}

void declare_shear(const StageFacts& facts, Declared& kind) {
  const double rate = std::fabs(facts.physics.shear_rate);
  if (rate == 0) return;
  kind.deforms = kind.is_driven = kind.is_stirred = true;
  // What is pulled across the flow lags behind it.
  kind.pushes[0] |= kind.sorts[1];
  kind.sorts[0] |= kind.sorts[1];
  kind.periods.push_back(facts.box.length.x / (facts.box.length.y * rate));
}

void declare_compression(const StageFacts& facts, Declared& kind) {
  const bool stretches = facts.physics.stretching != Vec3{};
  if (!stretches && facts.physics.growth_rate == 0) return;
  kind.changes_density = true;
  kind.has_steady_state = false;
  kind.deforms |= stretches;
  if (stretches) kind.declare_volume_change("a compression");
}

void declare_start(const StageFacts& facts, Declared& kind) {
  if (kind.is_brownian) return;
  const StartFlow& flow = facts.start_flow;
  for (int axis = 0; axis < 3; ++axis) {
    kind.flows[axis] |= flow.layers[axis];
    if (facts.box.periodic(axis))
      kind.coasts[axis] = kind.brakes[axis] && (flow.drifts[axis] || flow.layers[axis]);
    kind.sloshes[axis] |= facts.box.walled[axis] && flow.drifts[axis];
  }
}

void fold_flow(const StageFacts& facts, Declared& kind) {
  const StartFlow& start = facts.start_flow;
  Coordinates lasting = 0;
  Coordinates passing = start.layers != Axes{} ? only(start.coordinate) : 0;
  int steepest = -1;
  for (int axis = 0; axis < facts.box.dimensions; ++axis) {
    if (kind.pushes[axis] || kind.coasts[axis]) {
      kind.flows[axis] = kind.streams[axis] = true;
      // What is pushed against a wall must come back some other way.
      lasting |= kind.shapes[axis] | (facts.box.walled[axis] ? only(axis) : 0);
    }
    const Vec3 gravity = facts.physics.gravity;
    if (kind.sloshes[axis] && (steepest < 0 || std::fabs(gravity[axis]) > std::fabs(gravity[steepest])))
      steepest = axis;
    kind.flows[axis] |= kind.sloshes[axis];
  }
  if (steepest >= 0) passing = only(steepest);
  // A passing flow alone is taken off along its main coordinate, whatever the walls around it are like.
  const Coordinates coordinates = lasting | passing;
  kind.flow = kind.flows == Axes{}               ? Flow::none
              : coordinates == 0                 ? Flow::uniform
              : std::has_single_bit(coordinates) ? Flow::layered
                                                 : Flow::general;
  if (kind.flow == Flow::layered) kind.flow_coordinate = std::countr_zero(coordinates);
  // Each species' drift is fitted only as a whole, and at no one moment can that of one particle be told from
  // its heat.
  if (facts.has_several_species && kind.sorts != Axes{} && !kind.is_brownian)
    kind.flow = lasting == 0 && !facts.pulls_one_particle ? Flow::uniform : Flow::general;
  // With no heat to tell it from, any flow will do.
  if (kind.is_brownian && kind.flow == Flow::general) kind.flow = Flow::layered;
  if (!kind.is_lone) return;
  kind.flow = Flow::none;
  kind.flows = {};
}

}  // namespace

StageKind kind_of(const StageFacts& facts) {
  Declared kind;
  for (const auto declare : {declare_contacts, declare_walls, declare_container, declare_obstacles,
                             declare_actions, declare_forces, declare_gravity, declare_convection,
                             declare_shear, declare_compression, declare_start})
    declare(facts, kind);

  const Box& box = facts.box;
  kind.is_lone = facts.mobile_particles == 1;
  for (int axis = 0; axis < 3; ++axis) {
    kind.keeps_momentum[axis] = box.periodic(axis) && !kind.brakes[axis];
    kind.fall[axis] = kind.keeps_momentum[axis] ? facts.physics.gravity[axis] : 0;
    kind.drifts[axis] =
        kind.keeps_momentum[axis] && !kind.is_lone && (kind.fall[axis] != 0 || facts.start_flow.drifts[axis]);
  }
  const bool is_isolated = std::ranges::count(kind.keeps_momentum, true) == box.dimensions &&
                           kind.fall == Vec3{} && facts.mobile_particles > 1;
  kind.freedom = box.dimensions * static_cast<double>(facts.mobile_particles - (is_isolated ? 1 : 0));
  fold_flow(facts, kind);

  const bool is_worked_on = kind.pushes != Axes{} || facts.physics.shear_rate != 0;
  const bool runs_down = kind.dissipates && !kind.has_source && !is_worked_on;
  const bool heats_up = (is_worked_on || facts.physics.delta > 0) && !kind.has_sink;
  if (facts.awaits_change || runs_down || heats_up) kind.has_steady_state = false;
  return static_cast<StageKind&&>(kind);
}

StageKind kind_of(const State& state) {
  const auto is_lossy = [](const PairRestitution& pair) { return pair.restitution < 1; };
  return kind_of(StageFacts{state.box,
                            state.physics,
                            state.flights.size(),
                            state.obstacles,
                            !state.fixed.empty() || !state.tethers.empty(),
                            std::ranges::any_of(state.restitutions, is_lossy),
                            false,
                            {},
                            state.interactions.is_wet()});
}

StageKind kind_of(const System& system, const Physics& physics) {
  return kind_of(StageFacts{system.box,
                            physics,
                            mobile_count(system),
                            system.obstacles,
                            system.has_fixed_species(),
                            false,
                            false,
                            {},
                            system.interactions.is_wet()});
}

double stirring_speed(const Physics& physics, double diameter) {
  double speed = std::max(std::fabs(physics.shear_rate) * diameter, 2 * physics.delta);
  for (const WallPhysics& wall : physics.walls) speed = std::max(speed, wall.top_speed());
  return speed;
}

}  // namespace carom
