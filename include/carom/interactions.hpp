#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace carom {

inline constexpr std::size_t max_steps = 64;

struct Step {
  /// Over the mean of the two diameters.
  double distance = 0;
  /// The pair's energy from here inwards, as far as the next step or the core.
  double energy = 0;

  bool operator==(const Step&) const = default;
};

/// What acts between two species, in either order.
struct PairPotential {
  static constexpr std::int32_t any_species = -1;

  /// Indices into `System::species_names`.
  std::int32_t first = any_species;
  std::int32_t second = any_species;
  /// The contact distance over the mean of the two diameters. With 0 the particles pass through each other.
  double core = 1;
  /// From the core outwards. The energy is 0 beyond the last.
  std::vector<Step> steps{};
  /// Makes its only step a liquid bridge, which forms at contact. Leaving the step breaks it, and costs the
  /// step's depth, which is lost. The pair has no potential energy.
  bool is_wet = false;

  bool operator==(const PairPotential&) const = default;
};

/// A tether, which keeps two particles between two distances. It replaces their `PairPotential`.
struct Bond {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  /// In the user's lengths. They grow with the diameters.
  double shortest = 0;
  double longest = 0;

  bool operator==(const Bond&) const = default;
};

/// The restitution between two species, in either order, in the place of `Physics::restitution`.
struct PairRestitution {
  std::int32_t first = 0;
  std::int32_t second = 0;
  double restitution = 1;
};

/// A pair that is inside a step, or has a bridge.
struct Capture {
  /// The lower id, and the higher.
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  /// The index of the innermost such step, whose energy the pair has.
  std::uint32_t step = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): the 0 is the compiler's own.
  auto operator<=>(const Capture&) const = default;
};

/// All that acts between particles other than as hard spheres of their own diameters.
struct Interactions {
  /// A later entry overrides an earlier one.
  std::vector<PairPotential> pairs;
  std::vector<Bond> bonds;
  /// In increasing order. A stage begins with the shells that the distances give, and only a pair within
  /// rounding of a step is looked up here. Without the list, such a pair takes the side that it moves
  /// towards. Distances cannot tell the bridges: they are those listed here that are not too long.
  std::optional<std::vector<Capture>> captures;

  /// Whether the particles are plain hard spheres after all.
  [[nodiscard]] bool plain() const {
    for (const PairPotential& pair : pairs) {
      if (pair.core != 1 || !pair.steps.empty()) return false;
    }
    return bonds.empty();
  }

  [[nodiscard]] bool is_wet() const { return std::ranges::any_of(pairs, &PairPotential::is_wet); }
  /// For when the particles or their rules have changed.
  void forget_captures() {
    if (!is_wet()) captures.reset();
  }

  bool operator==(const Interactions&) const = default;
};

}  // namespace carom
