#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "carom/dynamics/obstacle.hpp"
#include "carom/interactions.hpp"

namespace carom {

inline constexpr std::size_t max_particles = 500'000'000;

/// What all the particles of a species share.
struct Material {
  /// I / (m r^2). 0 stands for that of a solid sphere or disk.
  double inertia = 0;
  /// They never move, and may overlap each other and the walls.
  bool fixed = false;

  [[nodiscard]] double inertia_in(int dimensions) const {
    return inertia > 0 ? inertia : dimensions == 3 ? 0.4 : 0.5;
  }
  bool operator==(const Material&) const = default;
};

/// Where a flat wall is in its vibration. Both lengths count from its rest position, along its axis.
struct Swing {
  /// In turns.
  double phase = 0;
  double displacement = 0;
  /// Where the box's face is shown: at `displacement` between stages, and at 0 during a vibration.
  double face = 0;

  bool operator==(const Swing&) const = default;
};
using Swings = std::array<Swing, wall_count>;

/// Particles at one moment, in id order and the user's units: what a stage starts from and ends with.
struct System {
  Box box;
  /// Inside the box, to within rounding.
  std::vector<Vec3> position;
  /// `unwrap(box, position, wraps)` is the unwrapped position.
  std::vector<Wraps> wraps;
  /// Relative to the flow, if the box deforms.
  std::vector<Vec3> velocity;
  std::vector<double> radius;
  std::vector<double> mass;
  /// Indices into `species_names`.
  std::vector<std::int32_t> species;
  std::vector<std::string> species_names;
  Interactions interactions{};
  /// Angular velocities. Empty stands for 0.
  std::vector<Vec3> spin{};
  /// By species. Those that it leaves out have the default.
  std::vector<Material> materials{};
  std::vector<Obstacle> obstacles{};
  Swings swings{};
  /// Where active particles head. One that has none, or 0, draws its own when it first swims.
  std::vector<Vec3> direction{};

  [[nodiscard]] std::size_t size() const { return position.size(); }
  [[nodiscard]] Material material_of(std::size_t id) const {
    const auto own = static_cast<std::size_t>(species.empty() ? 0 : species[id]);
    return own < materials.size() ? materials[own] : Material{};
  }
  [[nodiscard]] bool is_fixed(std::size_t id) const { return !materials.empty() && material_of(id).fixed; }
  [[nodiscard]] bool has_fixed_species() const {
    return std::any_of(materials.begin(), materials.end(), [](Material material) { return material.fixed; });
  }
  [[nodiscard]] bool is_obstructed() const { return !obstacles.empty() || has_fixed_species(); }
};

/// The particles that are not fixed, in their order: those that engines and measurements count. Bonds and
/// captures follow their new ids.
System mobile_part(const System& system);
std::size_t mobile_count(const System& system);

}  // namespace carom
