#pragma once

#include <optional>

#include "base/bond_graph.hpp"
#include "carom/system.hpp"
#include "dynamics/random.hpp"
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

/// Places every molecule bead by bead, as a random walk that avoids all that is there. False if it had to
/// leave overlaps, or bonds outside their limits, as it does in a molecule with several loops.
bool walk_molecules(Inserted& inserted, std::uint64_t seed);

/// Moves particles until nothing overlaps and every bond is within its limits; false if it gets stuck.
/// Molecules must be in one piece, and stay so. It is for mending a loose system, and samples no ensemble.
bool relax(System& system, const BondGraph& graph);

/// Random positions at which nothing overlaps and every bond is within its limits, if all radii and bonds are
/// multiplied by `scale`. It lowers `scale` if they do not fit, and gives nothing if the bonds cannot be met.
std::optional<std::vector<Vec3>> insert(const System& system, std::uint64_t seed, double& scale);

/// The system with its radii and bonds times `scale`, its cores but no steps, and no motion.
System shrunken(const System& system, std::vector<Vec3> position, double scale);

}  // namespace carom
