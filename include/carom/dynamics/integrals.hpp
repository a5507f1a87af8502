#pragma once

#include "carom/dynamics/obstacle.hpp"

namespace carom {

/// A symmetric tensor, in the order xx, yy, zz, xy, xz, yz.
using Tensor = std::array<double, 6>;

/// Time integrals of the fluxes since a stage began. Differences of two give exact time averages.
struct Integrals {
  /// The sum over collisions and step events of r (x) dp, made symmetric.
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
};

inline double trace(const Tensor& tensor) { return tensor[0] + tensor[1] + tensor[2]; }

/// The number of doubles in `Integrals`.
inline constexpr int integral_count = 26 + 3 * surface::count;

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

}  // namespace carom
