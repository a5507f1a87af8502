#pragma once

#include <string>
#include <vector>

#include "carom/dynamics/box.hpp"
#include "carom/interactions.hpp"

namespace carom {

inline constexpr std::size_t max_particles = 500'000'000;

/// Particles at one moment, in id order and the user's units: what a stage starts from and ends with.
struct System {
  Box box;
  /// Inside the box, to within rounding.
  std::vector<Vec3> position;
  /// `unwrap(box, position, wraps)` is the unwrapped position.
  std::vector<Wraps> wraps;
  std::vector<Vec3> velocity;
  std::vector<double> radius;
  std::vector<double> mass;
  /// Indices into `species_names`.
  std::vector<std::int32_t> species;
  std::vector<std::string> species_names;
  Interactions interactions{};

  [[nodiscard]] std::size_t size() const { return position.size(); }
};

}  // namespace carom
