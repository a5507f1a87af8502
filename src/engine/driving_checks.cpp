#include "engine/driving_checks.hpp"

#include <algorithm>
#include <utility>

#include "engine/demand.hpp"
#include "engine/mobile_ids.hpp"
#include "engine/stage_rules.hpp"

namespace carom {
namespace {

bool lies_in(const Box& box, Vec3 vector) {
  return is_amount(dot(vector, vector)) && (box.dimensions == 3 || vector.z == 0);
}

void check_tilt(const Box& box) {
  const auto [xy, xz, yz] = box.tilt;
  demand(is_amount(norm({xy, xz, yz})), "a tilt must be finite");
  demand(box.dimensions == 3 || (xz == 0 && yz == 0), "in 2 dimensions the only tilt is xy");
  demand((xy == 0 && xz == 0) || box.periodic(0), "the tilts xy and xz need a box that is periodic along x");
  demand(yz == 0 || box.periodic(1), "the tilt yz needs a box that is periodic along y");
}

void check_container(const Box& box) {
  const Container& container = box.container;
  demand((container.shape == Shape::sphere || container.shape == Shape::cylinder) &&
             within(container.axis, 0, 2) && container.diameter > 0,
         "a container is a sphere or a cylinder, with a positive diameter");
  demand(box.dimensions == 3 || container.axis == 2,
         "in 2 dimensions a container is a circle, so its axis can only be z");
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (!container.encloses(axis)) continue;
    demand(box.walled[axis], "the container encloses {}, so that axis cannot be periodic", "xyz"[axis]);
    demand(container.diameter <= box.length[axis] * (1 + 1e-12),
           "the container is {:.6g} wide, and the box only {:.6g} along {}", container.diameter,
           box.length[axis], "xyz"[axis]);
  }
}

void check_obstacle(const Box& box, const Obstacle& obstacle, std::size_t index) {
  const auto& [shape, centre, direction, radius] = obstacle;
  demand(shape >= Shape::sphere && shape <= Shape::plane && lies_in(box, centre) && is_amount(radius),
         "obstacle {} has an impossible shape, centre or radius", index);
  demand(shape == Shape::sphere || std::fabs(norm(direction) - 1) < 1e-14,
         "obstacle {} needs a unit vector as its direction", index);
  demand(box.dimensions == 3 || shape == Shape::sphere ||
             std::fabs(direction.z) == (shape == Shape::plane ? 0 : 1),
         "obstacle {} does not stand upright on the plane of the disks", index);
  for (int axis = 0; axis < 3; ++axis) {
    if (!box.periodic(axis)) continue;
    const double along = shape == Shape::sphere ? 0 : std::fabs(direction[axis]);
    demand(
        along == 0 || (shape == Shape::cylinder && along == 1),
        "obstacle {} slopes along {}, which is periodic; give the box walls there, or tilt gravity instead",
        index, "xyz"[axis]);
    demand(radius < 4 * box.length[axis] || along == 1, "obstacle {} would fill the periodic box", index);
  }
}

void check_roughness(Roughness roughness) {
  demand(within(roughness.tangential_restitution, -1, 1), "a tangential restitution must be from -1 to 1");
  demand(roughness.friction >= 0, "friction must be 0 or more");
}

void check_wall(const Box& box, const Physics& physics, int index) {
  constexpr std::array names{"x_low", "x_high", "y_low",     "y_high",
                             "z_low", "z_high", "container", "obstacles"};
  const char* name = names[index];
  const WallPhysics& wall = physics.walls[index];
  check_roughness(wall.roughness);
  demand(within(wall.restitution, 0, 1), "the restitution of wall.{} must be from 0 to 1", name);
  demand(lies_in(box, wall.velocity) && is_amount(wall.amplitude) && is_amount(wall.frequency),
         "the motion of wall.{} must be finite, and in the box's dimensions", name);
  if (wall.top_speed() == 0) return;
  demand(index < wall_count || wall.amplitude == 0, "only flat walls can vibrate, and wall.{} is not one",
         name);
  demand(index != obstacle_wall, "obstacles cannot move");
  demand(index != container_wall || box.across(wall.velocity) == Vec3{},
         "a container can only slide along its axis");
  if (index == container_wall) return;
  demand(box.has_flat_walls(index / 2), "the box has no wall {}", name);
}

void check_flow(const Combination& with) {
  const auto& [box, physics, is_obstructed, has_shells, is_wet] = with;
  demand(is_amount(std::fabs(physics.shear_rate)) && lies_in(box, physics.stretching),
         "the rates of shear and stretching must be finite");
  const auto [x, y, z] = physics.stretching;
  const bool stretches = physics.stretching != Vec3{};
  demand(!physics.has_advancing_wall() || (!stretches && physics.growth_rate == 0),
         "a piston or a vibrating wall cannot go with a compression");
  if (physics.shear_rate != 0) {
    check_deformation(with, "shear", {});
    demand(!stretches, "shear cannot go with a compression along axes");
    demand(box.periodic(0) && box.periodic(1),
           "shear needs a box that is periodic along x and y; between walls, give them a velocity");
    demand(box.tilt.yz == 0, "shear cannot go with the tilt yz");
  }
  if (stretches) check_deformation(with, "a compression along axes", {x != 0, y != 0, z != 0});
}

void check_fixed(const State& state) {
  std::int32_t last = -1;
  for (const FixedParticle& fixed : state.fixed) {
    demand(fixed.id > std::exchange(last, fixed.id) &&
               fixed.id < std::ssize(state.flights) + std::ssize(state.fixed) && fixed.species >= 0 &&
               fixed.species < std::ssize(state.materials),
           "fixed particle {} is out of order, or of no species", fixed.id);
    demand(lies_in(state.box, fixed.position) && is_amount(fixed.radius) && fixed.radius > 0,
           "particle {} needs a finite position and a positive radius", fixed.id);
    for (int axis = 0; axis < 3; ++axis)
      demand(!state.box.periodic(axis) || within(fixed.position[axis] / state.box.length[axis], -1, 2),
             "fixed particle {} is outside the box", fixed.id);
  }
  if (!state.fixed.empty()) check_fixed_pairs(state.materials, state.interactions.pairs);
}

void check_drives(const State& state) {
  if (state.drives.empty()) return;
  const auto has_drive = [&](std::int32_t species) {
    return species >= 0 && species < std::ssize(state.drives);
  };
  demand(state.species.size() == state.flights.size() && std::ranges::all_of(state.species, has_drive) &&
             state.physics.swaps.every == 0,
         "driving by species needs a drive for each particle's species, and no swaps");
  for (const Drive& drive : state.drives)
    demand(lies_in(state.box, drive.force), "a force must be finite, and in the box's dimensions");
}

void check_bath_arrays(const State& state) {
  const Renewal& renewal = state.physics.renewal;
  const std::size_t count = state.flights.size();
  demand(state.masses.size() == (renewal.is_brownian() ? count : 0) &&
             state.swimmers.size() == (renewal.is_active ? count : 0) && state.progress.renewal.count >= 0,
         "the state lacks the arrays of its bath: make it with begin_stage");
  for (const double mass : state.masses) demand(is_amount(mass) && mass > 0, "a mass is impossible");
  for (const Swimmer& swimmer : state.swimmers)
    demand(lies_in(state.box, swimmer.direction), "a direction must be finite, and in the box's dimensions");
}

}  // namespace

void check_fixed_pairs(const std::vector<Material>& materials, const std::vector<PairPotential>& pairs) {
  for (std::int32_t species = 0; species < std::ssize(materials); ++species) {
    if (!materials[species].fixed) continue;
    // A later entry overrides an earlier one, so only the last for each partner counts.
    std::vector<std::int32_t> settled;
    for (std::size_t index = pairs.size(); index-- > 0;) {
      const PairPotential& pair = pairs[index];
      const auto names = [&](std::int32_t one) {
        return one == species || one == PairPotential::any_species;
      };
      if (!names(pair.first) && !names(pair.second)) continue;
      const std::int32_t other = names(pair.first) && pair.second != species ? pair.second : pair.first;
      if (std::ranges::count(settled, other) + std::ranges::count(settled, PairPotential::any_species) > 0)
        continue;
      demand(pair.core == 1 && pair.steps.empty(),
             "fixed particles are plain hard spheres: give each [[pair]] with steps or a core the species "
             "that it is for");
      settled.push_back(other);
    }
  }
}

void check_shapes(const Box& box, const std::vector<Obstacle>& obstacles, bool has_fixed_particles) {
  check_tilt(box);
  if (box.container.exists()) check_container(box);
  demand(obstacles.size() <= max_obstacles, "the limit is {} obstacles; fixed particles can be millions",
         max_obstacles);
  for (std::size_t index = 0; index < obstacles.size(); ++index) check_obstacle(box, obstacles[index], index);
  demand(!box.tilt.any() || (!box.container.exists() && obstacles.empty() && !has_fixed_particles),
         "a tilted box cannot hold a container, obstacles or fixed particles");
}

void check_deformation(const Combination& with, const char* cause, std::array<bool, 3> stretched) {
  const Box& box = with.box;
  demand(!with.is_obstructed, "{} deforms the box, so it cannot go with obstacles or fixed particles", cause);
  for (int axis = 0; axis < box.dimensions; ++axis) {
    demand(with.physics.gravity[axis] == 0 || box.walled[axis],
           "{} cannot go with gravity along a periodic axis", cause);
    demand(!stretched[axis] || !box.container.encloses(axis),
           "in a container, {} can act only along a cylinder's axis", cause);
  }
}

void check_driving(const Combination& with) {
  const Physics& physics = with.physics;
  check_roughness(physics.roughness);
  for (int wall = 0; wall < std::ssize(physics.walls); ++wall) check_wall(with.box, physics, wall);
  check_flow(with);
  for (const Action* action : actions_of(physics)) action->check(with);
}

void check_driving(const State& state) {
  check_shapes(state.box, state.obstacles, !state.fixed.empty());
  check_driving(Combination{state.box, state.physics, is_obstructed(state), !state.interactions.plain(),
                            state.interactions.is_wet()});
  check_fixed(state);
  every_tether(state);
  check_drives(state);
  const auto is_species = [&](std::int64_t species) {
    return species >= 0 && species < std::ssize(state.materials);
  };
  for (const Material& material : state.materials)
    demand(is_amount(material.inertia), "an inertia must be positive and finite");
  for (const auto& [a, b, restitution] : state.restitutions)
    demand(is_species(a) && is_species(b) && within(restitution, 0, 1),
           "a pair's restitution needs two species, and a value from 0 to 1");
  const bool has_spins = state.physics.is_rough() || !state.restitutions.empty();
  demand(state.spins.size() == (has_spins ? state.flights.size() : 0),
         "a state has spins if and only if it needs them: make it with begin_stage");
  for (std::size_t id = 0; id < state.spins.size(); ++id) {
    const auto& [spin, species] = state.spins[id];
    demand(is_species(species) && is_possible(state.spins[id]),
           "particle {} has an impossible spin or species", id);
    demand(state.box.dimensions == 3 || (spin.x == 0 && spin.y == 0), "disk {} can spin only about z", id);
  }
}

void check_driven_progress(const State& state) {
  const Progress& progress = state.progress;
  const std::size_t count = state.flights.size();
  demand(state.wanders.size() == (state.physics.has_flow() ? count : 0) &&
             state.origins.size() == (state.physics.swaps.every > 0 ? count : 0),
         "the state lacks the arrays of its flow or swaps: make it with begin_stage");
  check_bath_arrays(state);
  demand(state.height_integrals.empty() ||
             (state.physics.shear_rate != 0 && state.height_integrals.size() == count),
         "the state's paths are impossible");
  std::vector<bool> taken(state.origins.size());
  for (const std::uint32_t origin : state.origins) {
    demand(origin < count && !taken[origin], "the state's swaps are impossible");
    taken[origin] = true;
  }
  demand(std::ranges::all_of(progress.wall_phases, is_amount) && is_amount(progress.lap_start_rim_speed),
         "the state's phases are impossible");
  if (!state.physics.has_flow()) return;
  const Box box = rules_of(state).box;
  demand(lies_in(box, box.length) && box.length.x > 0 && box.length.y > 0 && box.volume() > 0 &&
             lies_in(box, progress.stretching) &&
             progress.lap_length <= longest_driven_lap(box, state.physics, progress.stretching),
         "the state's box is impossible");
  check_tilt(box);
}

}  // namespace carom
