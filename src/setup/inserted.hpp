#pragma once

#include "dynamics/random.hpp"
#include "setup/bond_graph.hpp"
#include "setup/insertion_grid.hpp"
#include "setup/pair_table.hpp"

namespace carom {

/// The shrunken particles that a random start has placed so far.
struct Inserted {
  Inserted(const System& full_size, const BondGraph& bonds, double first_scale);

  /// Whether a particle would overlap none of them at its `position`.
  [[nodiscard]] bool is_free(std::uint32_t id) const;
  void add(std::uint32_t id) { grid.add(inside(id), search_radius[id], id); }
  /// Uniform in the box, but for a margin at each wall.
  [[nodiscard]] Vec3 draw_position(double margin, Random& random) const;

  const System& system;
  const BondGraph& graph;
  const PairTable table;
  /// It may fall as long as there are no bonds.
  double scale;
  /// All beads have that of the largest, so that the grid takes them in any order.
  const std::vector<double> search_radius;
  InsertionGrid grid;
  /// Molecules are in one piece, and so may reach out of a periodic box.
  std::vector<Vec3> position;

 private:
  [[nodiscard]] Vec3 inside(std::uint32_t id) const;
};

}  // namespace carom
