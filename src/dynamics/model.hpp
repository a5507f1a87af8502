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
  /// The rest belong to the engines, and change no trajectory. The collision log:
  event_records,
  /// The particles share a velocity, which the search for neighbours follows.
  drift,
  /// The box is so small that a pair may meet in more than one periodic image.
  multi_image,
};

struct Features {
  std::uint32_t bits = 0;

  [[nodiscard]] CAROM_HD constexpr bool has(Feature feature) const { return (bits & bit(feature)) != 0; }
  [[nodiscard]] constexpr bool covers(Features others) const { return (others.bits & ~bits) == 0; }
  constexpr void set(Feature feature, bool present) {
    bits = present ? bits | bit(feature) : bits & ~bit(feature);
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

/// Elastic spheres in a periodic box.
struct PlainModel {
  using Pair = HardSpheres;
  CAROM_HD static constexpr Features features() { return {}; }
};

/// Hard spheres with any feature. Host code and `argmin` use this one.
struct GeneralModel {
  using Pair = HardSpheres;
  CAROM_HD static constexpr Features features() { return {~0U}; }
};

}  // namespace carom
