#pragma once

#include "dynamics/state.hpp"

namespace carom {

/// How the particles fill their box. They may be a dense drop or a thin sheet in an empty one, where the mean
/// density says nothing of a particle's surroundings. It only steers the search for neighbours.
struct Crowding {
  /// `diameter` is the mean one.
  Crowding(const State& state, double diameter);

  /// The typical distance between neighbours.
  double spacing = 0;
  /// How much of each side of the box has particles.
  Vec3 occupied;
};

}  // namespace carom
