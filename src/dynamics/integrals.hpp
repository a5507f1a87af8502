#pragma once

#include "base/sections.hpp"
#include "carom/dynamics/obstacle.hpp"

namespace carom {

/// What takes up momentum. The flat walls come first, by their numbers.
namespace surface {
inline constexpr int container = wall_count;
inline constexpr int fixed_particles = wall_count + 1;
inline constexpr int first_obstacle = wall_count + 2;
inline constexpr int count = first_obstacle + max_obstacles;
}  // namespace surface

/// A symmetric tensor, in the order xx, yy, zz, xy, xz, yz.
using Tensor = std::array<double, 6>;

/// Time integrals of the fluxes since a stage began. Differences of two give exact time averages.
struct Integrals {
  /// The sum of r (x) dp, made symmetric, over collisions, step events and hits on surfaces. For a hit, r
  /// leads to the particle's centre from the point of contact, or from the centre of a fixed particle or
  /// tether.
  Tensor virial{};
  /// The integral of the sum of m v (x) v, relative to the flow. With `virial` it is the Helfand moment of
  /// the stress.
  Tensor kinetic{};
  /// The Helfand moment of the energy current, with what flights carry and what events pass on.
  Vec3 energy_current;
  /// The normal momentum that each wall has taken.
  std::array<double, wall_count> wall_impulse{};
  /// The integral of `Totals::pair_energy`.
  double pair_energy = 0;
  /// The work of moving walls, flow and growth, with the heat from thermostats and thermal walls.
  double energy_put_in = 0;
  /// By restitution and friction.
  double energy_dissipated = 0;
  /// The integral of the rotational energy, relative to the flow's own rotation.
  double rotational_energy = 0;
  /// The normal momentum that the container has taken.
  double container_impulse = 0;
  /// The momentum that each `surface` has taken, unless all are flat, smooth, elastic and at rest.
  std::array<Vec3, surface::count> surface_impulse{};
  /// The share of the trace of `virial` that hits on surfaces have.
  double surface_virial = 0;
  /// The collisions with fixed particles, and the rebounds at tethers to them or to points.
  double fixed_hits = 0;
  /// The energy that each `surface` has given the particles, less what it has taken.
  std::array<double, surface::count> surface_energy{};
};

/// The two axes of each component.
inline constexpr std::array<std::array<int, 2>, 6> tensor_axes{
    {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};

inline double trace(const Tensor& tensor) { return tensor[0] + tensor[1] + tensor[2]; }

/// The number of doubles in `Integrals`.
inline constexpr int integral_count = 28 + 4 * surface::count;

struct EventCounts {
  /// Contacts of cores, those of fixed particles included.
  std::int64_t collisions = 0;
  std::int64_t wall_hits = 0;
  std::int64_t kicks = 0;
  /// Crossings and rebounds at steps and tethers.
  std::int64_t step_events = 0;

  [[nodiscard]] CAROM_HD std::int64_t events() const { return collisions + wall_hits + kicks + step_events; }
  bool operator==(const EventCounts&) const = default;
};

constexpr auto sections_of(const EventCounts*) {
  return std::tuple{Section("collisions", &EventCounts::collisions),
                    Section("wall_hits", &EventCounts::wall_hits), Section("kicks", &EventCounts::kicks),
                    Section("step_events", &EventCounts::step_events)};
}

constexpr auto sections_of(const Integrals*) {
  return std::tuple{Section("virial", &Integrals::virial),
                    Section("kinetic", &Integrals::kinetic),
                    Section("energy_current", &Integrals::energy_current),
                    Section("wall_impulse", &Integrals::wall_impulse),
                    Section("pair_energy", &Integrals::pair_energy),
                    Section("energy_put_in", &Integrals::energy_put_in),
                    Section("energy_dissipated", &Integrals::energy_dissipated),
                    Section("rotational_energy", &Integrals::rotational_energy),
                    Section("container_impulse", &Integrals::container_impulse),
                    Section("surface_impulse", &Integrals::surface_impulse),
                    Section("surface_virial", &Integrals::surface_virial),
                    Section("fixed_hits", &Integrals::fixed_hits),
                    Section("surface_energy", &Integrals::surface_energy)};
}

}  // namespace carom
