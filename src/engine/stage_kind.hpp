// What kind of stage this is. Each feature declares what it does, in stage_kind.cpp or in its action, and
// that is folded once. Schedules, sums, checks and warnings read the result, and never ask which features are
// on.
#pragma once

#include <span>

#include "dynamics/state.hpp"

namespace carom {

using Axes = std::array<bool, 3>;

/// The shape of a mean flow that has to be sampled from the particles.
enum class Flow : std::uint8_t {
  none,
  uniform,
  /// It varies along one coordinate.
  layered,
  /// It varies along several, and cannot be told from heat.
  general
};

/// A mean flow that the particles bring into a stage.
struct StartFlow {
  /// The axes along which the centre of mass moves.
  Axes drifts{};
  /// The components that differ from layer to layer, and the layers' coordinate, as `Bins::axis`.
  Axes layers{};
  std::int64_t coordinate = 0;
};

constexpr auto sections_of(const StartFlow*) {
  return std::tuple{Section("drifts", &StartFlow::drifts), Section("layers", &StartFlow::layers),
                    Section("coordinate", &StartFlow::coordinate)};
}

/// What a stage's kind follows from.
struct StageFacts {
  const Box& box;
  const Physics& physics;
  std::size_t mobile_particles = 0;
  std::span<const Obstacle> obstacles{};
  /// Or tethers to points, which take up momentum as they do.
  bool has_fixed_particles = false;
  /// Whether two species have a restitution of their own that is below 1.
  bool has_lossy_pair = false;
  /// Whether the stage waits for a change, as it does for a crystal.
  bool awaits_change = false;
  StartFlow start_flow{};
  bool is_wet = false;
  /// Whether a force or a bath goes by species, and the share of the particles that a bath reaches.
  bool drives_by_species = false;
  double bathed_share = 1;
  /// Whether a force acts on a species of one particle, among others.
  bool pulls_one_particle = false;
  bool has_several_species = false;
};

struct StageKind {
  /// Along these axes only gravity changes the total momentum, so the centre of mass's motion is known.
  Axes keeps_momentum{};
  /// Its acceleration along them.
  Vec3 fall;
  /// kT is twice the kinetic energy about the mean flow, over this.
  double freedom = 0;
  /// A lone particle's motion is all the heat that it has.
  bool is_lone = false;

  Flow flow = Flow::none;
  /// The components that flow, and for a layered flow its coordinate, as `Bins::axis`.
  Axes flows{};
  int flow_coordinate = 0;
  /// Those of them that do more than slosh: in a steady state, the others have come to rest.
  Axes streams{};
  /// The axes that keep their momentum, and along which the centre of mass moves faster than heat would move
  /// it.
  Axes drifts{};
  /// The periodic axes along which a force or gravity may give each particle a drift of its own.
  Axes sorts{};
  /// Whether the box carries the particles along. Velocities then count from that flow.
  bool deforms = false;

  /// Whether walls, a container, obstacles or fixed particles take up momentum.
  bool has_surfaces = false;
  /// Whether obstacles, fixed particles or tethers do.
  bool is_obstructed = false;
  /// Whether a contact can lose energy.
  bool dissipates = false;
  /// Whether collisions can come ever faster, which the TC rule prevents.
  bool may_collapse = false;
  /// Whether gravity presses the particles on a surface.
  bool is_pressed = false;
  /// Whether a bath, a moving wall, shear, a delta or a moving box gives them energy.
  bool is_driven = false;
  /// Whether shear or a moving wall does.
  bool is_stirred = false;
  /// Whether white noise, a force on a species, swimming or a delta does.
  bool is_forced = false;
  /// Whether the dynamics is Brownian or Langevin.
  bool has_solvent = false;
  /// Whether there are swimmers, and species that may be driven otherwise.
  bool has_some_swimmers = false;
  /// Brownian particles have no velocities, and their kT is the solvent's.
  bool is_brownian = false;
  bool holds_temperature = false;
  bool holds_pressure = false;
  /// Whether the particles grow or the box's volume changes; and the latter alone.
  bool changes_density = false;
  bool changes_volume = false;
  /// What changes it, for messages.
  const char* volume_changer = "";
  /// Whether the averages can settle.
  bool has_steady_state = true;

  /// The longest time over which a feature lets the energy or the volume wander.
  double relaxation_time = 0;
  const char* slowest_feature = "";
  /// The least time that a block of the averages should span.
  double shortest_block = 0;

  /// After each of these times a feature repeats itself.
  std::vector<double> periods;
  /// The longest that a shaker has; 0 without one.
  double shaker_period = 0;

  /// The part of the centre of mass's velocity that it keeps.
  [[nodiscard]] Vec3 drift_of(Vec3 velocity) const {
    for (int axis = 0; axis < 3; ++axis)
      velocity[axis] = keeps_momentum[axis] && !is_lone ? velocity[axis] : 0;
    return velocity;
  }
  /// Whether the flow's share of a component of the sum of m v (x) v has to be sampled. That of a drift is
  /// known, but not its product with the motion towards a wall.
  [[nodiscard]] bool is_sampled(int a, int b) const {
    return flow != Flow::general && !is_brownian &&
           ((flows[a] && flows[b]) || (drifts[a] && !keeps_momentum[b]) || (drifts[b] && !keeps_momentum[a]));
  }
  /// Whether the particles only lose energy. Unless they are wet, the mean free time then grows without
  /// bound.
  [[nodiscard]] bool cools_freely() const {
    return dissipates && !is_driven && !holds_temperature && !is_pressed;
  }
  /// Whether the particles end up at rest on a surface.
  [[nodiscard]] bool comes_to_rest() const {
    return dissipates && may_collapse && !is_driven && !holds_temperature && is_pressed;
  }
  /// Whether the energy has a budget to report.
  [[nodiscard]] bool exchanges_energy() const { return dissipates || is_driven; }
};

/// A set of coordinates: a bit for each value of `Bins::axis`.
using Coordinates = unsigned;

/// What the features declare, beyond what goes straight into the kind.
struct Declared : StageKind {
  /// The axes along which something takes up momentum.
  Axes brakes{};
  /// For each axis, the coordinates along which surfaces make a flow along it vary.
  std::array<Coordinates, 3> shapes{};
  /// The axes along which something keeps up a flow, and those along which one dies away.
  Axes pushes{};
  Axes coasts{};
  /// The walled axes along which the particles fall, slosh or are swept.
  Axes sloshes{};
  /// The axes along which a force acts on some species.
  Axes forced{};
  /// Whether something can make up for losses, and whether something can take heat away.
  bool has_source = false;
  bool has_sink = false;
  /// As in `StageFacts`. A bath on a few particles is slow to set the temperature of all.
  double bathed_share = 1;

  void declare_bath() { is_driven = has_source = has_sink = true; }
  void declare_volume_change(const char* cause) {
    changes_volume = changes_density = true;
    volume_changer = cause;
  }
  void declare_relaxation(double time, const char* feature) {
    if (time > relaxation_time) std::tie(relaxation_time, slowest_feature) = std::pair(time, feature);
  }
};

StageKind kind_of(const StageFacts& facts);
StageKind kind_of(const State& state);
/// For a system that brings no flow with it.
StageKind kind_of(const System& system, const Physics& physics);

/// The speed that shear, a moving wall or a delta makes typical of particles of this diameter.
double stirring_speed(const Physics& physics, double diameter);

}  // namespace carom
