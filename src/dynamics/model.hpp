#pragma once

// A model is a type that says what pairs do, and which features its code has. The hot code is compiled once
// for each model, so a plain fluid spends no instructions or registers on what it does not use. models.hpp
// lists them.

#include <concepts>

#include "carom/dynamics/portable.hpp"

namespace carom {

/// What only some runs need.
enum class Feature : std::uint32_t {
  gravity,
  growth,
  /// Walls or kicks.
  solo_events,
  /// See side_arrays.hpp.
  timers,
  /// Some collisions lose energy, so every one notes its time for the TC rule.
  contact_times,
  /// Steps, tethers, or cores other than the sum of the radii.
  shells,
  /// Rough particles, or a restitution that goes by species.
  spin,
  /// A box that is tilted, or changes its shape.
  deformation,
  /// Any but flat, smooth, elastic walls at rest.
  surfaces,
  /// To points or to fixed particles.
  fixed_tethers,
  /// A restitution that depends on the speed, a delta, or wet bridges.
  grain_laws,
  /// The rest belong to the engines, and change no trajectory. The collision log:
  event_records,
  /// The particles share a velocity, which the search for neighbours follows.
  drift,
  /// The box is so small that a pair may meet in more than one periodic image.
  multi_image,
  binned_virial,
};

struct Features {
  std::uint32_t bits = 0;

  [[nodiscard]] CAROM_HD constexpr bool has(Feature feature) const { return (bits & bit(feature)) != 0; }
  [[nodiscard]] constexpr bool covers(Features others) const { return (others.bits & ~bits) == 0; }
  constexpr void set(Feature feature, bool present) {
    bits = present ? bits | bit(feature) : bits & ~bit(feature);
  }

  template <class... Each>
  [[nodiscard]] CAROM_HD constexpr Features without(Each... features) const {
    return {bits & ~(bit(features) | ...)};
  }
  CAROM_HD static constexpr std::uint32_t bit(Feature feature) {
    return 1U << static_cast<std::uint32_t>(feature);
  }
};

/// `Pair` must be a `PairRule`, which models.hpp checks.
template <class M>
concept Model = requires {
  typename M::Pair;
  { M::features() } -> std::same_as<Features>;
};

class HardSpheres;
class Steps;

/// Elastic spheres in a periodic box.
struct PlainModel {
  using Pair = HardSpheres;
  CAROM_HD static constexpr Features features() { return {}; }
};

/// The same in a box of any size, which `argmin` tells only as it runs.
struct PeriodicModel {
  using Pair = HardSpheres;
  CAROM_HD static constexpr Features features() { return {Features::bit(Feature::multi_image)}; }
};

/// Hard spheres with any feature. Host code uses this one.
struct DrivenModel {
  using Pair = HardSpheres;
  CAROM_HD static constexpr Features features() { return Features{~0U}.without(Feature::shells); }
};

/// A pair has one shell, so the box must be large enough for it to be near in one image only.
struct DrivenSteppedModel {
  using Pair = Steps;
  CAROM_HD static constexpr Features features() { return Features{~0U}.without(Feature::multi_image); }
};

/// Without the features that take the most registers.
CAROM_HD constexpr Features undriven(Features features) {
  return features.without(Feature::spin, Feature::deformation, Feature::surfaces, Feature::binned_virial,
                          Feature::fixed_tethers, Feature::grain_laws);
}

struct GeneralModel {
  using Pair = HardSpheres;
  CAROM_HD static constexpr Features features() { return undriven(DrivenModel::features()); }
};

struct SteppedModel {
  using Pair = Steps;
  CAROM_HD static constexpr Features features() { return undriven(DrivenSteppedModel::features()); }
};

/// Rough, inelastic or sheared spheres in a periodic box.
struct BulkGrainModel {
  using Pair = HardSpheres;
  CAROM_HD static constexpr Features features() {
    return {Features::bit(Feature::spin) | Features::bit(Feature::deformation) |
            Features::bit(Feature::timers) | Features::bit(Feature::contact_times)};
  }
};

/// Smooth spheres among any surfaces.
struct SurfaceModel {
  using Pair = HardSpheres;
  CAROM_HD static constexpr Features features() {
    return DrivenModel::features().without(Feature::spin, Feature::deformation, Feature::binned_virial,
                                           Feature::fixed_tethers, Feature::grain_laws);
  }
};

/// For the passes between strides, which are too short to gain from a lean model.
struct PassModel {
  using Pair = Steps;
  CAROM_HD static constexpr Features features() { return {~0U}; }
};

}  // namespace carom
