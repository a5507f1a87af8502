// How a temperature is held. All of it is part of the trajectory.
//
// Rescaling feeds whatever motion the contacts do not damp. So it leaves the centre of mass alone, and among
// grains it takes away a rigid rotation in a container, or all the energy would end up in those.
#pragma once

#include "dynamics/laps.hpp"
#include "engine/body_statistics.hpp"
#include "engine/engine.hpp"
#include "engine/stage_kind.hpp"

namespace carom {

/// A rigid rotation about the container's centre, and the kinetic energy that goes if it is taken away.
struct Whirl {
  Vec3 angular_velocity;
  double energy = 0;
};

inline bool loses_its_whirl(const StageKind& kind, const Box& box) {
  return kind.holds_temperature && kind.dissipates && !kind.is_lone && box.container.exists();
}

/// The arrays are in id order.
Whirl whirl_of(const Box& box, std::span<const Vec3> position, std::span<const Vec3> velocity,
               std::span<const Body> bodies);

/// What the end of a lap does to the velocities.
struct Holding {
  Rescaling rescaling;
  /// Afterwards: as `Progress::lap_start_speed`, and `lap_start_rim_speed`.
  double speed = 0;
  double rim_speed = 0;
  double energy_put_in = 0;
  /// As in `Progress`.
  std::int64_t lap_events_allowed = 0;
};

/// The events that the first lap may have, as `Progress::lap_events_allowed`.
std::int64_t first_lap_events(const StageKind& kind, std::size_t particles);

/// It changes nothing if no temperature is held. `lap` and `progress` are those of the lap that is ending.
///
/// Grains cool between two rescalings. Their laps are kept so short that they lose a few percent in one, and
/// each starts above the held temperature by half of that.
Holding hold(const StageKind& kind, const Rules<>& rules, const BodyStatistics& statistics,
             const Totals& totals, const Integrals& lap, const Progress& progress, const Whirl& whirl);

/// The kT that a stage of this kind would hold, if it began with this system.
double temperature_to_hold(const StageKind& kind, const System& system);

/// Rescales a system to a temperature, and returns the factor.
double restore_temperature(const StageKind& kind, double temperature, System& system);

/// A drift whose share of the kinetic energy is below this is rounding.
inline constexpr double rounding_share = 0x1p-50;

}  // namespace carom
