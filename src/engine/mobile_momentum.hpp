#pragma once

#include "carom/system.hpp"

namespace carom {

/// The total momentum and mass of the particles that are not fixed.
struct MobileMomentum {
  Vec3 momentum;
  double mass = 0;
};

inline MobileMomentum mobile_momentum(const System& system) {
  MobileMomentum total;
  for (std::size_t id = 0; id < system.size(); ++id) {
    if (system.is_fixed(id)) continue;
    total.momentum = total.momentum + system.mass[id] * system.velocity[id];
    total.mass += system.mass[id];
  }
  return total;
}

}  // namespace carom
