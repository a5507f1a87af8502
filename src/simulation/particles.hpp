#pragma once

#include "carom/measure/table.hpp"
#include "engine/engine.hpp"

// Particles in the forms that a run hands out.

namespace carom {

/// Puts one value for each mobile particle in its place among `all`, which has one for every particle.
template <class Value>
std::vector<Value> among_fixed(std::vector<Value> mobile, std::vector<Value> all, const System& system) {
  if (mobile.empty() || mobile.size() == system.size()) return mobile;
  all.resize(system.size());
  for (std::size_t id = 0, next = 0; id < all.size(); ++id) {
    if (!system.is_fixed(id)) all[id] = mobile[next++];
  }
  return all;
}

/// Fixed particles get 0, and no cluster.
Property among_fixed(Property mobile, const System& system);

/// What has changed since `start`: the box, unwrapped positions, velocities and obstacles, and whichever of
/// spins, directions, radii, masses, species and bonds have. Positions count from `corner`, which is where
/// pistons have moved the box to.
System changes_in(const Snapshot& snapshot, const System& start, Vec3 corner, bool shows_growth);

std::vector<Vec3> unwrapped_positions(const System& system);

/// Divides every length of the box, of the obstacles and of the positions by `factor`.
void shrink_box(double factor, System& system);

/// The digest as summaries give it.
std::string digest_text(const State& state);

}  // namespace carom
