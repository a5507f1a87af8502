#pragma once

#include "carom/config.hpp"

namespace carom {

/// The cell of a crystal in which each site belongs to one species.
struct UnitCell {
  Edges edges;
  /// In shares of the edges, from 0 to 1.
  std::vector<Vec3> sites{};
  /// Of each site.
  std::vector<std::int32_t> species{};
};

[[nodiscard]] bool is_binary_crystal(Start start);

/// That of the config's `basis` or binary crystal. Nothing for a lattice whose sites take any particle.
std::optional<UnitCell> ordered_cell(const Config& config);

}  // namespace carom
