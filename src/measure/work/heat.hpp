// The passes that split velocities into a mean flow and heat: see measure/thermal_motion.hpp.
#pragma once

#include "carom/dynamics/bins.hpp"
#include "dynamics/flight.hpp"
#include "measure/work/sums.hpp"

namespace carom::measure {

/// Exact sums of m v (x) v, in the order of a `Tensor`, for velocities relative to `frame`.
struct SumKinetic {
  const Vec3* velocity;
  const Body* bodies;
  Vec3 frame;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    const Vec3 v = velocity[id] - frame;
    const Vec3 p = bodies[id].mass * v;
    const std::array<double, 6> terms{p.x * v.x, p.y * v.y, p.z * v.z, p.x * v.y, p.x * v.z, p.y * v.z};
    for (int k = 0; k < 6; ++k) add_exactly(sums, k, terms[k]);
  }
};

/// Thin layers, and the particles' velocities in them.
struct Layered {
  Box box;
  Bins bins;
  Vec3 frame;
  const Vec3* position;
  const Vec3* velocity;
  const Body* bodies;
  /// Unless this is null, each species counts as a layer.
  const std::int32_t* species = nullptr;

  struct Place {
    int bin;
    /// From the bin's lower edge, in widths. A vibrating wall lets particles out of the bins.
    double within;
  };

  [[nodiscard]] CAROM_HD Place place_of(std::size_t id) const {
    if (species != nullptr) return {species[id], 0};
    const double widths = bins.coordinate(box, position[id]) / bins.width;
    const auto bin = static_cast<int>(greater(0.0, lesser(widths, bins.count - 1.0)));
    return {bin, greater(-32.0, lesser(widths - bin, 32.0))};
  }
};

/// Sums in slots [bin, and then the count, m, m s, m s^2, m v and m s v], where s is `Place::within`.
struct SumLayers {
  static constexpr int slots = 10;

  Layered layers;
  /// These turn m and v into fixed point.
  double per_mass, per_speed;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    const auto [bin, s] = layers.place_of(id);
    const double m = per_mass * layers.bodies[id].mass;
    const Vec3 p =
        m * per_speed *
        layers.bins.components(layers.box, layers.position[id], layers.velocity[id] - layers.frame);
    const std::array<double, slots> terms{1, m, m * s, m * s * s, p.x, p.y, p.z, s * p.x, s * p.y, s * p.z};
    for (int k = 0; k < slots; ++k) sums.add(slots * bin + k, nearest_integer(terms[k]));
  }
};

/// The straight line that fits the velocities in and around a bin, with each particle weighted by its mass.
struct FlowFit {
  /// The mean of `Place::within`, and the velocity there.
  double middle = 0;
  Vec3 velocity;
  Vec3 slope;
  /// One over the mass, and over its second moment about the middle.
  double per_mass = 0;
  double per_spread = 0;
};

/// Takes the drift off every velocity, and the fit off the components that flow.
struct TakeFlowOff {
  Layered layers;
  Vec3 drift;
  std::array<bool, 3> flows;
  /// Null if none does.
  const FlowFit* fits;
  Vec3* thermal;

  CAROM_HD void operator()(std::size_t id) const {
    Vec3 own = layers.velocity[id] - drift;
    if (fits != nullptr) {
      const auto [bin, s] = layers.place_of(id);
      const FlowFit fit = fits[bin];
      const double away = s - fit.middle;
      const Vec3 flow = fit.velocity + away * fit.slope;
      // The fit has taken this share of the particle's own heat, which the factor restores.
      const double leverage = layers.bodies[id].mass * (fit.per_mass + away * away * fit.per_spread);
      const double restoring = 1 / std::sqrt(greater(1 - leverage, 1e-9));
      for (int axis = 0; axis < 3; ++axis) {
        if (!flows[axis]) continue;
        const Vec3 unit{axis == 0 ? 1.0 : 0, axis == 1 ? 1.0 : 0, axis == 2 ? 1.0 : 0};
        const Vec3 basis = layers.bins.components(layers.box, layers.position[id], unit);
        own[axis] = restoring * (layers.velocity[id][axis] - layers.frame[axis] -
                                 (basis.x * flow.x + basis.y * flow.y + basis.z * flow.z));
      }
    }
    thermal[id] = own;
  }
};

}  // namespace carom::measure
